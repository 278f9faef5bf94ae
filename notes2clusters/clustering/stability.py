"""Markov stability of a graph's partitions (Delvenne et al., 2010)."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from notes2clusters.clustering import leiden
from notes2clusters.clustering.labels import canonical
from notes2clusters.groups import membership
from notes2clusters.jit import kernel

MOST_CONTINUOUS_NODES = 3000


class Stability:
    """The flow that a random walk keeps within clusters after time t, less that of chance.

    Linearised, it is `t * sum(A within) / sum(A) - sum(cluster's share of degree ** 2) + 1 - t`.
    The `continuous` form needs a dense matrix.
    """

    def __init__(self, adjacency: sparse.sparray | np.ndarray, *, continuous: bool = False) -> None:
        graph = sparse.csr_array(adjacency, dtype=np.float64)
        n_nodes, are_weights = graph.shape[0], np.isfinite(graph.data) & (graph.data >= 0)
        if n_nodes != graph.shape[1] or not are_weights.all():
            raise ValueError(
                f"Need a square matrix of finite weights, none negative; got shape {graph.shape}."
            )
        if continuous and n_nodes > MOST_CONTINUOUS_NODES:
            raise ValueError(
                f"Continuous stability takes at most {MOST_CONTINUOUS_NODES} nodes, not {n_nodes}."
            )
        self.flow = sparse.csr_array(graph + graph.T) / (2 * graph.sum() or 1)
        self.mass = self.flow.sum(axis=1)
        self._spectrum = None
        if continuous:
            root = np.sqrt(np.maximum(self.mass, 1e-300))
            values, vectors = np.linalg.eigh(self.flow.toarray() / root / root[:, None])
            self._spectrum = values, vectors * root[:, None]
        self._loops = self.flow.trace()
        self.flow = _without_loops(self.flow)

    def flow_at(self, scale: float) -> tuple[sparse.csr_array, float]:
        """The flow between different nodes, and the flow that stays at its node."""
        if self._spectrum is None:
            return self.flow * scale, 1 - scale + scale * self._loops
        values, vectors = self._spectrum
        dense = (vectors * np.exp(scale * (values - 1))) @ vectors.T
        symmetric = np.where(dense > 1e-12, dense + dense.T, 0) / 2
        return _without_loops(sparse.csr_array(symmetric)), np.trace(dense)

    def values(self, partitions: np.ndarray, scales: Iterable[float]) -> np.ndarray:
        """The stability of each partition (a column) at each scale (a row)."""
        chance = np.array([np.sum(np.bincount(labels, self.mass) ** 2) for labels in partitions])
        if self._spectrum is None:
            kept = _within(self.flow, partitions) + self._loops
            return np.array([scale * kept + 1 - scale - chance for scale in scales])
        flows = map(self.flow_at, scales)
        return np.array([_within(flow, partitions) + staying - chance for flow, staying in flows])

    def tries(
        self,
        scale: float,
        count: int,
        seed: Iterable[int],
        start: np.ndarray | None = None,
        passes: int = 1,
    ) -> np.ndarray:
        """`count` partitions that Leiden finds at a scale."""
        seeds = np.random.SeedSequence(list(seed)).generate_state(count, np.uint64)
        return leiden.optimise(self.flow_at(scale)[0], self.mass, seeds, start, passes)

    def scale_with(self, n_clusters: int, seed: int, *, at_least: bool) -> tuple[float, np.ndarray]:
        """A scale with `n_clusters` or, failing that, the fewest above or the most below it."""
        low, high, found = -2.5, 5.5, []
        for step in range(9):
            middle = (low + high) / 2
            labels = canonical(self.tries(10**middle, 1, (seed, step))[0])
            if labels.max() < 3 * n_clusters:
                labels = self.without_strays(labels, n_clusters)
            excess = (int(labels.max()) + 1 - n_clusters) * (1 if at_least else -1)
            found.append((excess < 0, abs(excess), 10**middle, labels))
            if not excess:
                break
            low, high = (middle, high) if (excess > 0) == at_least else (low, middle)
        return min(found, key=lambda one: one[:2])[2:]

    def merged_down(self, labels: np.ndarray, n_clusters: int, scale: float) -> np.ndarray:
        """Merge the pair of clusters that costs the least stability, until `n_clusters` remain."""
        count = int(labels.max()) + 1
        members = membership(labels)
        mass = members @ self.mass
        gain = (members @ self.flow_at(scale)[0] @ members.T).toarray() - np.outer(mass, mass)
        target = np.arange(count)
        for _ in range(count - n_clusters):
            np.fill_diagonal(gain, -np.inf)
            kept, gone = np.unravel_index(gain.argmax(), gain.shape)
            gain[kept] += gain[gone]
            gain[:, kept] += gain[:, gone]
            gain[gone], gain[:, gone] = -np.inf, -np.inf
            target[target == gone] = kept
        return canonical(target[labels])

    def without_strays(self, labels: np.ndarray, n_clusters: int) -> np.ndarray:
        """Give each cluster that is tiny among about `n_clusters` to the one it is most tied to.

        An outlier hangs on one edge of the spanning tree, and comes off at scales where the rest
        is already coarse. Counted as a cluster, it would take the place of a real one.
        """
        sizes, mean_size = np.bincount(labels), len(labels) / n_clusters
        fewest = 1 if mean_size < 4 else min(max(mean_size // 4, 2), 5)
        if sizes.min() >= fewest or sizes.max() < fewest:
            return labels
        members = membership(labels)
        strays, target = np.flatnonzero(sizes < fewest), np.arange(len(sizes))
        ties = (members[strays] @ self.flow @ members.T).toarray() * (sizes >= fewest)
        target[strays] = np.where(ties.any(axis=1), ties.argmax(axis=1), strays)
        joined = canonical(target[labels])
        return self.without_strays(joined, n_clusters) if ties.any() else joined

    def exactly(self, n_clusters: int, seed: int) -> np.ndarray:
        """A quick partition into `n_clusters`."""
        scale, labels = self.scale_with(n_clusters, seed, at_least=True)
        return self.merged_down(labels, n_clusters, scale)


def _without_loops(flow: sparse.csr_array) -> sparse.csr_array:
    flow = sparse.csr_array(flow - sparse.diags_array(flow.diagonal()))
    flow.eliminate_zeros()
    return flow


def _within(flow: sparse.csr_array, partitions: np.ndarray) -> np.ndarray:
    """The flow that each partition keeps within its clusters."""
    kept, labels = np.zeros(len(partitions)), np.ascontiguousarray(partitions, np.int32)
    _add_within(
        flow.indptr.astype(np.uint64), flow.indices.astype(np.uint32), flow.data, labels, kept
    )
    return kept


@kernel()
def _add_within(
    starts: np.ndarray, ends: np.ndarray, flow: np.ndarray, partitions: np.ndarray, kept: np.ndarray
) -> None:
    for at in range(len(partitions)):
        labels, total = partitions[at], 0.0
        for node in range(len(labels)):
            for edge in range(starts[node], starts[node + 1]):
                total += flow[edge] * (labels[ends[edge]] == labels[node])
        kept[at] = total

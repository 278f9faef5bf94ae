"""How far to believe a partition: silhouettes, stability under resampling, and a verdict."""

import math
from collections.abc import Mapping

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import euclidean_distances

from notes2clusters.clustering.graph import similarity_graph
from notes2clusters.clustering.kmeans import kmeans
from notes2clusters.clustering.linkage import ward_linkage
from notes2clusters.clustering.results import Method, Partition, Verdict
from notes2clusters.clustering.stability import Stability
from notes2clusters.clustering.tree import cut
from notes2clusters.groups import first_members
from notes2clusters.parallel import thread_map

_SAMPLE = 1500
_RESAMPLED = 2000
_NEAR_REPEAT = 0.08


def silhouettes(distances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Rousseeuw's silhouette of each point; 0 for one that is alone in its cluster."""
    labels = np.unique(labels, return_inverse=True)[1]
    sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
    sums = distances @ np.eye(len(sizes), dtype=distances.dtype)[labels]
    inside = sums[own] / np.maximum(sizes[labels] - 1, 1)
    sums[own] = np.inf
    outside = np.minimum((sums / sizes).min(axis=1), 1e30)
    values = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-30)
    return np.asarray(values * (sizes[labels] > 1) * (len(sizes) > 1))


class Judge:
    """Judges partitions of distinct `vectors` on a sample in which near-repeats count once.

    A pasted template with a word changed is as little evidence of structure as an exact copy.
    """

    def __init__(
        self,
        vectors: np.ndarray,
        partitions: Mapping[Method, np.ndarray],
        neighbours: int,
        seed: int,
    ) -> None:
        self.vectors, self.partitions = vectors, partitions
        self.neighbours, self.seed = neighbours, seed
        rows = np.random.default_rng(seed).permutation(len(vectors))[:_SAMPLE]
        distances = euclidean_distances(vectors[rows])
        closest = np.where(np.eye(len(rows), dtype=bool), np.inf, distances).min(axis=1)
        near = distances**2 < _NEAR_REPEAT * np.quantile(closest, 0.9) ** 2
        group = connected_components(sparse.csr_array(near), directed=False)[1]
        self.rows = rows[first_members(group)]
        for labels in partitions.values():
            firsts = first_members(labels)
            self.rows = np.append(self.rows, firsts[~np.isin(labels[firsts], labels[self.rows])])
        self.distances = euclidean_distances(vectors[self.rows])

    def silhouette(self, labels: np.ndarray) -> float:
        """The mean silhouette of any partition."""
        return float(silhouettes(self.distances, labels[self.rows]).mean())

    def partitions_judged(self, distinct_of: np.ndarray) -> dict[Method, Partition]:
        """Each method's partition of the visits, with its measures."""
        resamples = thread_map(self._resample, range(8 if len(self.vectors) < _RESAMPLED else 4))
        counts = sorted({int(labels.max()) + 1 for labels in self.partitions.values()})
        by_chance = dict(zip(counts, thread_map(self._by_chance, counts), strict=True))
        judged = {}
        for method, labels in self.partitions.items():
            sampled = labels[self.rows]
            values, sizes = silhouettes(self.distances, sampled), np.bincount(sampled)
            matches = np.array([resample[method] for resample in resamples])
            stability = np.nansum(matches, axis=0) / np.maximum(np.isfinite(matches).sum(axis=0), 1)
            silhouette, overall = float(values.mean()), np.average(stability, weights=sizes)
            judged[method] = Partition(
                labels=labels[distinct_of],
                silhouette=silhouette,
                silhouette_labels=sampled,
                silhouette_values=values,
                cluster_silhouettes=np.bincount(sampled, values) / sizes,
                cluster_stability=stability,
                verdict=_verdict(silhouette, by_chance[len(sizes)], overall, len(values)),
            )
        return judged

    def _resample(self, number: int) -> dict[Method, np.ndarray]:
        """Cluster a subsample anew; each cluster's best Jaccard index there (Hennig, 2007)."""
        size = min(_RESAMPLED, math.ceil(4 * len(self.vectors) / 5))
        rows = np.random.default_rng([self.seed, number]).permutation(len(self.vectors))[:size]
        sample, matches = self.vectors[rows], {}
        for method, labels in self.partitions.items():
            count = len(np.unique(labels[rows]))
            if method == "ward":
                again = cut(ward_linkage(sample), count)
            elif method == "kmeans":
                again = kmeans(sample, count, None, self.seed + number, starts=2)
            else:
                again = Stability(similarity_graph(sample, self.neighbours)).exactly(count, number)
            shape = labels.max() + 1, again.max() + 1
            shared = sparse.coo_array((np.ones(len(rows)), (labels[rows], again)), shape).toarray()
            sizes = shared.sum(axis=1)
            jaccard = (shared / (sizes[:, None] + shared.sum(axis=0) - shared)).max(axis=1)
            matches[method] = np.where(sizes > 0, jaccard, np.nan)
        return matches

    def _by_chance(self, n_clusters: int) -> float:
        """The silhouette of k-means on normal or uniform noise with the sample's spread."""
        sample = self.vectors[self.rows]
        centred = (sample - sample.mean(axis=0)) / np.sqrt(len(sample))
        spread = np.linalg.svd(centred, compute_uv=False)
        random, shape = np.random.default_rng(self.seed), (min(len(sample), 800), len(spread))
        scores = []
        for noise in (random.standard_normal(shape), random.uniform(-(3**0.5), 3**0.5, shape)):
            points = (noise * spread).astype(np.float32)
            labels = kmeans(points, min(n_clusters, len(points)), None, self.seed)
            scores.append(silhouettes(euclidean_distances(points), labels).mean())
        return float(max(scores))


def _verdict(silhouette: float, by_chance: float, stability: float, n_points: int) -> Verdict:
    # A small sample's silhouette strays further by chance.
    excess = silhouette - by_chance - 0.25 / np.sqrt(n_points)
    if excess >= 0.1 and stability >= (0.7 if silhouette >= 0.25 else 0.85):
        return "clear"
    return "weak" if excess >= 0.02 and stability >= 0.45 else "none"

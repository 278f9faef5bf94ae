"""The similarity graph: continuous k-nearest neighbours plus the minimum spanning tree."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from notes2clusters.neighbours import nearest, unit_rows

_LISTED = 20
_FARTHEST_SAMPLE = 1000


class NeighbourGraphs:
    """The graphs of one set of vectors, for any k up to `most` (Beaney et al., Methods).

    Distance is cosine distance over its maximum, and an edge weighs one minus its distance.
    """

    def __init__(self, vectors: np.ndarray, most: int = _LISTED) -> None:
        self.units = unit_rows(np.asarray(vectors, np.float64))
        self._rough = self.units.astype(np.float32)
        self.rows, squared = nearest(self._rough, max(most, _LISTED))
        self.distances = squared.astype(np.float64) / 2
        self.tree = self._spanning_tree()
        self.longest = self._longest_distance()

    def graph(self, k: int) -> sparse.csr_array:
        """Nodes i and j are joined where `d(i, j) ** 2 < d_k(i) * d_k(j)`, and along the tree."""
        n_nodes, k = len(self.units), min(k, self.rows.shape[1])
        if n_nodes < 2:
            return sparse.csr_array((n_nodes, n_nodes))
        reach = self.distances[:, k - 1]
        # Such a pair is closer than one of its two reaches, so it is in a list of neighbours.
        near = self.distances[:, :k] ** 2 < reach[:, None] * reach[self.rows[:, :k]] * (1 - 1e-5)
        pairs = np.hstack([[np.nonzero(near)[0], self.rows[:, :k][near]], self.tree])
        edges = np.unique(pairs.min(axis=0) * n_nodes + pairs.max(axis=0))
        first, second = np.divmod(edges, n_nodes)
        weights = np.maximum(1 - self._distances(first, second) / self.longest, 1e-6)
        upper = sparse.csr_array((weights, (first, second)), shape=(n_nodes, n_nodes))
        return sparse.csr_array(upper + upper.T)

    def _distances(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.asarray(1 - np.einsum("ij,ij->i", self.units[first], self.units[second]))

    def _longest_distance(self) -> float:
        """Exact for small inputs; else the farthest point of the farthest point of a sample."""
        ends = np.arange(0, len(self.units), len(self.units) // _FARTHEST_SAMPLE + 1)
        for _ in range(2):
            starts = np.unique(ends)
            ends = nearest(self._rough, 1, -self._rough[starts])[0][:, 0]
        return max(float(self._distances(starts, ends).max()), 1e-12)

    def _spanning_tree(self) -> np.ndarray:
        """Borůvka's algorithm. A node is searched anew only if its list may hide a shorter edge."""
        n_nodes = len(self.units)
        own, component = np.arange(n_nodes), np.arange(n_nodes)
        tree = sparse.coo_array((n_nodes, n_nodes))
        # What the last search found: components only grow, so its length stays a lower bound.
        searched, at_least = own.copy(), self.distances[:, -1:].ravel().copy()
        while component.any():
            outside = component[self.rows] != component[:, None]
            column, listed = outside.argmax(axis=1), outside.any(axis=1)
            target = np.where(listed, self.rows[own, column], searched)
            length = np.where(listed, self.distances[own, column], at_least)
            is_known = component[target] != component
            length[~is_known] = np.inf
            shortest = np.full(component.max() + 1, np.inf)
            np.minimum.at(shortest, component, length)
            # The largest component can wait for the others to reach it.
            seeking = component != np.bincount(component).argmax()
            unsure = seeking & ~is_known & (at_least < shortest[component])
            for number in np.unique(component[unsure]):
                asking = np.flatnonzero(unsure & (component == number))
                others = np.flatnonzero(component != number)
                rows, squared = nearest(self._rough[others], 1, self._rough[asking])
                target[asking], length[asking] = others[rows[:, 0]], squared[:, 0] / 2
            searched[unsure], at_least[unsure] = target[unsure], length[unsure]
            order = own[seeking][np.lexsort((length[seeking], component[seeking]))]
            best = order[np.diff(component[order], prepend=-1) > 0]
            found = sparse.coo_array((1 + length[best], (best, target[best])), shape=tree.shape)
            # Ties may close a cycle, which this opens again.
            tree = minimum_spanning_tree(sparse.csr_matrix(tree + found)).tocoo()
            component = connected_components(tree, directed=False)[1]
        return np.array([tree.row, tree.col], np.int64)


def similarity_graph(vectors: np.ndarray, k: int = 10) -> sparse.csr_array:
    """The symmetric adjacency matrix of `NeighbourGraphs`, in linear memory."""
    return NeighbourGraphs(vectors, k).graph(k)

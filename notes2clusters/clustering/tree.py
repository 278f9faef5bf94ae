"""Cut a linkage matrix into clusters, and keep its top for drawing."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from notes2clusters.clustering.labels import canonical
from notes2clusters.clustering.results import Dendrogram
from notes2clusters.groups import first_members

_LEAVES = 40


def cut(linkage: np.ndarray, n_clusters: int) -> np.ndarray:
    """Each point's cluster when the last `n_clusters - 1` merges are undone."""
    return canonical(_components(linkage, n_clusters)[: len(linkage) + 1])


def dendrogram(linkage: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> Dendrogram:
    """The top of the tree, for drawing. `labels` are a cut of it."""
    n_points, n_clusters = len(linkage) + 1, int(labels.max()) + 1
    n_leaves = min(n_points, max(_LEAVES, n_clusters))
    component = _components(linkage, n_leaves)
    leaf = np.unique(component[:n_points], return_inverse=True)[1]
    number = np.append(
        np.searchsorted(np.unique(component[:n_points]), component[: 2 * n_points - n_leaves]),
        n_leaves + np.arange(n_leaves - 1),
    )
    top = linkage[n_points - n_leaves :].copy()
    top[:, :2] = number[top[:, :2].astype(int)]
    sizes = [1] * n_leaves
    for row in top:
        row[3] = sizes[int(row[0])] + sizes[int(row[1])]
        sizes.append(row[3])
    heights = np.concatenate([[0], linkage[:, 2], linkage[-1:, 2]])
    height = heights[n_points - n_clusters : n_points - n_clusters + 2].mean()
    clusters = labels[first_members(leaf)]
    return Dendrogram(top, np.bincount(leaf, weights).astype(int), clusters, float(height))


def _components(linkage: np.ndarray, n_clusters: int) -> np.ndarray:
    n_points, done = len(linkage) + 1, len(linkage) + 1 - n_clusters
    children, parents = linkage[:done, :2].astype(int).ravel(), n_points + np.arange(done).repeat(2)
    tree = sparse.coo_array((np.ones(2 * done), (children, parents)), shape=(n_points + done,) * 2)
    return np.asarray(connected_components(tree, directed=False)[1])

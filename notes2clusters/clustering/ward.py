"""Ward's hierarchical clustering."""

import numpy as np

from notes2clusters.clustering.base import Clusterer
from notes2clusters.clustering.elbow import candidate_counts, elbow
from notes2clusters.clustering.linkage import ward_linkage
from notes2clusters.clustering.tree import cut


class Ward(Clusterer):
    """Exact Ward clustering; without `n_clusters`, at the elbow from 2 to 15.

    Attributes
    ----------
    linkage_ : of the distinct rows
    inertias_, cuts_ : for each k tried, its inertia and the distinct rows' labels
    """

    def __init__(self, n_clusters: int | None = None) -> None:
        self.n_clusters = n_clusters

    def _cluster(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        self.linkage_ = ward_linkage(X, weights)
        self.cuts_ = {k: cut(self.linkage_, k) for k in candidate_counts(len(X))}
        # A merge adds half its squared height to the sum of squares.
        left = np.append(0, np.cumsum(self.linkage_[:, 2] ** 2))
        self.inertias_ = {k: float(left[len(X) - k] / left[-1]) for k in self.cuts_}
        return cut(self.linkage_, self.n_clusters or elbow(self.inertias_))

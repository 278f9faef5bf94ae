"""What Ward, k-means and MMCD share as scikit-learn estimators."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from notes2clusters.clustering.labels import canonical
from notes2clusters.neighbours import distinct_rows
from notes2clusters.parallel import default_workers


class Clusterer(ClusterMixin, BaseEstimator):
    """Clusters the distinct rows, in an order of their own, so that row order changes nothing.

    Attributes
    ----------
    labels_ : each row's cluster, the largest first; equal rows share one
    n_clusters_ : their number
    distinct_of_ : each row's place among the distinct rows
    distinct_labels_ : the cluster of each distinct row
    """

    n_clusters: int | None

    @default_workers()
    def fit(self, X: np.ndarray, y: None = None, sample_weight: np.ndarray | None = None) -> Self:
        """Cluster the rows of `X`, of shape (n_samples, n_features)."""
        X = validate_data(self, X, dtype=[np.float64, np.float32])
        first, self.distinct_of_, _ = distinct_rows(X)
        if self.n_clusters is not None and not 1 <= self.n_clusters <= len(first):
            raise ValueError(
                f"n_clusters={self.n_clusters} must be from 1 to the {len(first)} distinct rows."
            )
        weights = np.bincount(self.distinct_of_, sample_weight).astype(float)
        labels = self._cluster(X[first], weights) if len(first) > 1 else np.zeros(1, int)
        self.distinct_labels_ = canonical(labels, weights)
        self.labels_ = self.distinct_labels_[self.distinct_of_]
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def _cluster(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        raise NotImplementedError

"""k-means, by scikit-learn."""

import numpy as np
from sklearn import cluster

from notes2clusters.clustering.base import Clusterer
from notes2clusters.clustering.elbow import candidate_counts, elbow
from notes2clusters.clustering.labels import canonical
from notes2clusters.neighbours import nearest

_ELBOW_SAMPLE = 2000
_ELBOW_STARTS = 2
_LLOYD = {"max_iter": 100, "tol": 1e-3}


class KMeans(Clusterer):
    """k-means from several starts; without `n_clusters`, at the elbow from 2 to 15.

    The elbow is found on a sample. `inertias_` and `cuts_` are as for `Ward`.
    """

    def __init__(self, n_clusters: int | None = None, *, seed: int = 0) -> None:
        self.n_clusters = n_clusters
        self.seed = seed

    def _cluster(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        rows = np.random.default_rng(self.seed).permutation(len(X))[:_ELBOW_SAMPLE]
        fits = _fits_by_count(X[rows].astype(np.float64), weights[rows], self.seed)
        self.inertias_ = {k: share for k, (share, _) in fits.items()}
        self.cuts_ = {k: nearest(centres, 1, X)[0][:, 0] for k, (_, centres) in fits.items()}
        starts = int(np.clip(40_000 // len(X), 3, 20))
        return kmeans(X, self.n_clusters or elbow(self.inertias_), weights, self.seed, starts)


def kmeans(
    X: np.ndarray, n_clusters: int, weights: np.ndarray | None, seed: int, starts: int = 1
) -> np.ndarray:
    """The labels of the best of several starts."""
    model = cluster.KMeans(n_clusters, n_init=starts, random_state=seed, **_LLOYD)
    # In single precision, k-means++ converts the points again for every centre.
    return canonical(model.fit_predict(X.astype(np.float64), sample_weight=weights), weights)


def _fits_by_count(
    X: np.ndarray, weights: np.ndarray, seed: int
) -> dict[int, tuple[float, np.ndarray]]:
    """For each k, the share of the sum of squares that is left within clusters, and the centres."""
    counts = candidate_counts(len(X))
    total = weights @ ((X - np.average(X, axis=0, weights=weights)) ** 2).sum(axis=1)
    # k-means++ adds one centre at a time, so one draw starts every k.
    draws = [
        cluster.kmeans_plusplus(X, counts[-1], sample_weight=weights, random_state=seed + start)[0]
        for start in range(_ELBOW_STARTS)
    ]
    fits = {}
    for k in counts:
        models = (cluster.KMeans(k, init=centres[:k], **_LLOYD) for centres in draws)
        fitted = (model.fit(X, sample_weight=weights) for model in models)
        best = min(fitted, key=lambda model: model.inertia_)
        fits[k] = float(best.inertia_ / total), best.cluster_centers_
    return fits

"""Ward, k-means and MMCD as scikit-learn estimators. Equal rows always share a cluster."""

import warnings
from dataclasses import replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn import cluster
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from notes2clusters.clustering import scan, ward
from notes2clusters.clustering.graph import NeighbourGraphs
from notes2clusters.clustering.labels import canonical
from notes2clusters.clustering.stability import Stability
from notes2clusters.neighbours import distinct_rows, nearest
from notes2clusters.parallel import default_workers

ELBOW_RANGE = range(2, 16)
_ELBOW_SAMPLE = 2000


def inertia(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """The share of the total sum of squares that is left within clusters."""
    centred = X - np.average(X, axis=0, weights=weights).astype(X.dtype)
    between = np.bincount(labels, weights) @ (centroids(centred, labels, weights) ** 2).sum(axis=1)
    return float(1 - between / max(weights @ np.einsum("ij,ij->i", centred, centred), 1e-300))


def centroids(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of each cluster."""
    shares = (weights / np.bincount(labels, weights)[labels]).astype(X.dtype)
    return np.asarray(sparse.csr_array((shares, (labels, np.arange(len(X))))) @ X)


def elbow(inertias: dict[int, float]) -> int:
    """The k whose inertia lies farthest below the line from k = 1 to the last k."""
    last = max(inertias)
    return max(
        inertias, key=lambda k: 1 + (inertias[last] - 1) * (k - 1) / (last - 1) - inertias[k]
    )


def kmeans(
    X: np.ndarray, n_clusters: int, weights: np.ndarray | None, seed: int, starts: int = 1
) -> np.ndarray:
    """Labels from scikit-learn's k-means."""
    with warnings.catch_warnings(action="ignore"):  # about rows that differ only by rounding
        model = cluster.KMeans(n_clusters, n_init=starts, max_iter=100, tol=1e-3, random_state=seed)
        return canonical(model.fit_predict(X, sample_weight=weights), weights)


class _Clusterer(ClusterMixin, BaseEstimator):
    """Clusters the distinct rows, in an order of their own, so that row order changes nothing."""

    n_clusters: int | None

    @default_workers()
    def fit(self, X: np.ndarray, y: None = None, sample_weight: np.ndarray | None = None) -> Self:
        """Set `labels_`, with the largest cluster first, and `n_clusters_`."""
        X = validate_data(self, X, dtype=[np.float64, np.float32])
        first, self.distinct_of_, _ = distinct_rows(X)
        if self.n_clusters is not None and not 1 <= self.n_clusters <= len(first):
            raise ValueError(
                f"n_clusters={self.n_clusters} must be from 1 to the {len(first)} distinct rows."
            )
        weights = np.bincount(self.distinct_of_, sample_weight).astype(float)
        labels = self._cluster(X[first], weights) if len(first) > 1 else np.zeros(1, int)
        self.labels_ = canonical(labels, weights)[self.distinct_of_]
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def _cluster(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Ward(_Clusterer):
    """Exact Ward clustering; without `n_clusters`, at the elbow from 2 to 15.

    Attributes
    ----------
    linkage_ : of the distinct rows; `distinct_of_` gives each row's place among them
    inertias_, cuts_ : for each k tried, its inertia and the distinct rows' labels
    """

    def __init__(self, n_clusters: int | None = None) -> None:
        self.n_clusters = n_clusters

    def _cluster(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        self.linkage_ = ward.ward_linkage(X, weights)
        self.cuts_ = {k: ward.cut(self.linkage_, k) for k in ELBOW_RANGE if k <= len(X)}
        # A merge adds half its squared height to the sum of squares.
        left = np.append(0, np.cumsum(self.linkage_[:, 2] ** 2))
        self.inertias_ = {k: float(left[len(X) - k] / left[-1]) for k in self.cuts_}
        return ward.cut(self.linkage_, self.n_clusters or elbow(self.inertias_))


class KMeans(_Clusterer):
    """k-means from several starts; without `n_clusters`, at the elbow from 2 to 15.

    The elbow is found on a sample. `inertias_` and `cuts_` are as for `Ward`.
    """

    def __init__(self, n_clusters: int | None = None, *, seed: int = 0) -> None:
        self.n_clusters = n_clusters
        self.seed = seed

    def _cluster(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        rows = np.random.default_rng(self.seed).permutation(len(X))[:_ELBOW_SAMPLE]
        sample, own = X[rows], weights[rows]
        self.cuts_, self.inertias_ = {}, {}
        for k in range(ELBOW_RANGE.start, min(ELBOW_RANGE.stop, len(X) + 1)):
            labels = kmeans(sample, k, own, self.seed, starts=2)
            self.inertias_[k] = inertia(sample, labels, own)
            self.cuts_[k] = nearest(centroids(sample, labels, own), 1, X)[0][:, 0]
        starts = int(np.clip(40_000 // len(X), 3, 20))
        return kmeans(X, self.n_clusters or elbow(self.inertias_), weights, self.seed, starts)


class MMCD(_Clusterer):
    """Markov multiscale community detection on the similarity graph of the distinct rows.

    It leads with the most robust scale within `cluster_range`. For `n_clusters`, it takes the
    nearest finer scale and merges down. Repeats of a row do not weigh on the graph.

    Parameters
    ----------
    neighbours : k of the graph; by default a twentieth of the rows, from 5 to 25
    scales, tries : how many scales, and Leiden runs at each; by default budgeted by size

    Attributes
    ----------
    graphs_ : the `NeighbourGraphs` of the distinct rows
    scan_ : their `MarkovScan`
    scale_ : the index of the scale that `labels_` come from
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        neighbours: int | None = None,
        cluster_range: tuple[int, int] = (4, 30),
        scales: int | None = None,
        tries: int | None = None,
        engine: scan.Engine = "builtin",
        seed: int = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.neighbours = neighbours
        self.cluster_range = cluster_range
        self.scales = scales
        self.tries = tries
        self.engine = engine
        self.seed = seed

    def _cluster(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        self.neighbours_ = self.neighbours or int(np.clip(len(X) // 20, 5, 25))
        self.graphs_ = NeighbourGraphs(X, self.neighbours_)
        graph = self.graphs_.graph(self.neighbours_)
        most = min(self.cluster_range[1], max(2, len(X) // 5))
        fewest = min(self.cluster_range[0], max(2, len(X) // 10), most)
        span = min(fewest, self.n_clusters or fewest), max(most, self.n_clusters or most)
        scales = scan.scales_for(
            graph, span, self.scales or (40 if len(X) < 3000 else 20), self.seed
        )
        tries = self.tries or int(np.clip(40_000 // len(X), 4, 100))
        found = scan.markov_scan(graph, scales, tries, self.seed, engine=self.engine)
        stability = Stability(graph)
        smallest = stability.smallest_cluster(span[1])
        found = replace(
            found,
            partitions=np.array(
                [stability.without_strays(own, smallest) for own in found.partitions]
            ),
        )
        counts, doubt = found.n_clusters, found.block_nvi + found.nvi_tries
        outside = np.maximum(0, np.maximum(fewest - counts, counts - most))
        selected = found.selected[outside[found.selected] == 0]
        if self.n_clusters:
            excess = np.where(counts >= self.n_clusters, counts - self.n_clusters, len(X) - counts)
            self.scale_ = int(np.lexsort((doubt, excess))[0])
        else:
            self.scale_ = int(
                np.lexsort((doubt, ~np.isin(np.arange(len(doubt)), selected), outside))[0]
            )
        others = selected[counts[selected] != counts[self.scale_]]
        self.scan_ = replace(found, selected=np.union1d(others, [self.scale_]))
        labels = found.partitions[self.scale_]
        if not self.n_clusters:
            return np.asarray(labels)
        if counts[self.scale_] < self.n_clusters:  # nearly as many clusters as rows
            labels = np.arange(len(X))
        return stability.merged_down(labels, self.n_clusters, scales[self.scale_])

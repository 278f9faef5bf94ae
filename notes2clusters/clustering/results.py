"""What clustering one group of vectors yields. Labels are 0-based, the largest cluster first."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

Method = Literal["mmcd", "ward", "kmeans"]
METHODS: tuple[Method, ...] = ("mmcd", "ward", "kmeans")
Verdict = Literal["clear", "weak", "none"]


@dataclass(frozen=True)
class Partition:
    """One method's clusters, and how far to trust them.

    Attributes
    ----------
    labels : int32 array of shape (n_visits,)
    silhouette : float
        The mean over distinct vectors, so that repeats do not raise it.
    silhouette_labels, silhouette_values : arrays of shape (n_sampled,)
        The sample of distinct vectors behind `silhouette`. Every cluster is in it.
    cluster_silhouettes : array of shape (n_clusters,)
    cluster_stability : array of shape (n_clusters,)
        Mean Jaccard index of each cluster with its best match in the clusterings of resamples.
        Below 0.5 a cluster is unstable, from 0.75 stable.
    verdict : "clear", "weak" or "none"
        "none" means no clear structure: the clusters are no better than cuts through noise.
    """

    labels: np.ndarray
    silhouette: float
    silhouette_labels: np.ndarray
    silhouette_values: np.ndarray
    cluster_silhouettes: np.ndarray
    cluster_stability: np.ndarray
    verdict: Verdict

    @property
    def n_clusters(self) -> int:
        return len(self.cluster_stability)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)


@dataclass(frozen=True)
class MarkovScan:
    """The best partition of a graph at each Markov scale, and the robust scales among them.

    Attributes
    ----------
    scales : array of shape (n_scales,)
        Markov times, ascending, so from fine to coarse.
    partitions : int32 array of shape (n_scales, n_nodes)
    stability : array of shape (n_scales,)
    nvi_tries : array of shape (n_scales,)
        Mean normalised variation of information (NVI) between the tries at a scale.
    nvi_scales : array of shape (n_scales, n_scales)
        NVI between the best partitions of two scales.
    block_nvi : array of shape (n_scales,)
        `nvi_scales` averaged around the diagonal: low where a partition persists.
    selected : int array
        Indices of the robust scales, ascending.
    """

    scales: np.ndarray
    partitions: np.ndarray
    stability: np.ndarray
    nvi_tries: np.ndarray
    nvi_scales: np.ndarray
    block_nvi: np.ndarray
    selected: np.ndarray

    @property
    def n_clusters(self) -> np.ndarray:
        return np.asarray(self.partitions.max(axis=1) + 1)


@dataclass(frozen=True)
class Dendrogram:
    """The top of Ward's tree.

    Attributes
    ----------
    linkage : array of shape (n_leaves - 1, 4)
        A valid SciPy linkage matrix whose leaves are branches of the whole tree.
    leaf_sizes : array of shape (n_leaves,)
        Visits in each leaf. Leaves can be as small as one visit.
    leaf_clusters : array of shape (n_leaves,)
        The Ward cluster that each leaf belongs to.
    cut_height : float
        A height at which the tree falls into the Ward clusters.
    """

    linkage: np.ndarray
    leaf_sizes: np.ndarray
    leaf_clusters: np.ndarray
    cut_height: float


@dataclass(frozen=True)
class GroupClustering:
    """One group of visits clustered by all three methods.

    Attributes
    ----------
    method : "mmcd", "ward" or "kmeans"
        The leading method, whose partition `labels` and `verdict` come from.
    partitions : dict of method to Partition
    elbow : DataFrame
        One row per `method` (ward, kmeans) and `k`: `inertia` (the within-cluster share of the
        total sum of squares), `silhouette`, and `chosen` (true at that method's elbow).
    agreement : DataFrame
        One row per pair of methods `first`, `second`: `ari` (adjusted Rand index) and `nvi`.
    scan : MarkovScan
        Its nodes are not visits: read a scale's clusters with `scale_labels`.
    leading_scale : int
        Index of the scale that MMCD's partition comes from; one of `scan.selected`.
    scale_partitions : int32 array of shape (len(scan.selected), n_distinct)
    distinct_of : int32 array of shape (n_visits,)
        Which distinct vector each visit has.
    sensitivity : DataFrame
        One row per number of graph `neighbours`: `n_clusters`, and `ari` and `nvi` against
        MMCD's partition.
    dendrogram : Dendrogram
    n_representatives : int or None
        How many weighted representatives stood in for the distinct vectors in Ward and MMCD.
        None when the group was clustered exactly.
    reach : float
        A new vector whose squared distance to every visit is greater is unlike any cluster.
    """

    method: Method
    partitions: dict[Method, Partition]
    elbow: pd.DataFrame
    agreement: pd.DataFrame
    scan: MarkovScan
    leading_scale: int
    scale_partitions: np.ndarray
    distinct_of: np.ndarray
    sensitivity: pd.DataFrame
    dendrogram: Dendrogram
    n_representatives: int | None
    reach: float

    @property
    def leading(self) -> Partition:
        return self.partitions[self.method]

    @property
    def labels(self) -> np.ndarray:
        return self.leading.labels

    @property
    def verdict(self) -> Verdict:
        return self.leading.verdict

    @property
    def n_distinct(self) -> int:
        return int(self.scale_partitions.shape[1])

    @property
    def scale_labels(self) -> dict[int, np.ndarray]:
        """Each visit's cluster at every selected scale, keyed by scale index, finest first.

        At `leading_scale` these are the labels of MMCD's partition.
        """
        rows = zip(self.scan.selected, self.scale_partitions, strict=True)
        return {int(scale): labels[self.distinct_of] for scale, labels in rows}


@dataclass(frozen=True)
class Skipped:
    """Why a group was not clustered: it has `found` visits, or distinct ones, of `needed`."""

    cause: Literal["too_small", "uniform"]
    found: int
    needed: int

    @property
    def reason(self) -> str:
        if self.cause == "too_small":
            return f"too few visits in the specialty ({self.found}; {self.needed} needed)"
        return f"too few distinct visits in the specialty ({self.found}; {self.needed} needed)"

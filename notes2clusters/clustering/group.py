"""Cluster one group of visits by all three methods, and compare them."""

from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from notes2clusters.clustering.elbow import elbow
from notes2clusters.clustering.kmeans import KMeans
from notes2clusters.clustering.labels import canonical, nvi
from notes2clusters.clustering.mmcd import MMCD
from notes2clusters.clustering.results import GroupClustering, Method, Partition, Skipped
from notes2clusters.clustering.stability import Stability
from notes2clusters.clustering.tree import dendrogram
from notes2clusters.clustering.trust import Judge
from notes2clusters.clustering.ward import Ward
from notes2clusters.groups import centroids
from notes2clusters.neighbours import distinct_rows, nearest
from notes2clusters.parallel import default_workers, thread_map

MOST_EXACT = 30_000
REPRESENTATIVES = 15_000
FEWEST_DISTINCT = 10
_SENSITIVITY = (5, 10, 15, 20)


@default_workers()
def cluster_group(
    vectors: np.ndarray,
    mmcd: MMCD,
    *,
    method: Method = "mmcd",
    min_visits: int = 20,
    most_exact: int = MOST_EXACT,
) -> GroupClustering | Skipped:
    """Cluster `vectors`. The unfitted `mmcd` also gives the other methods `n_clusters` and `seed`.

    Equal visits are one weighted point. k-means clusters the points; Ward and MMCD cluster nodes,
    which are the points or, above `most_exact`, their representatives.
    """
    wanted, seed = mmcd.n_clusters, mmcd.seed
    if len(vectors) < (needed := max(min_visits, wanted or 0)):
        return Skipped("too_small", len(vectors), needed)
    first, distinct_of, weights = distinct_rows(vectors)
    if len(first) < (needed := wanted or FEWEST_DISTINCT):
        return Skipped("uniform", len(first), needed)
    points, weights = vectors[first], weights.astype(float)
    nodes, node_of = points, np.arange(len(points))
    if is_reduced := len(points) > most_exact:
        node_of = representatives(points, min(REPRESENTATIVES, most_exact), seed)
        nodes = centroids(points, node_of, weights)
    node_weights = np.bincount(node_of, weights)

    mmcd, ward, kmeans = clone(mmcd), Ward(wanted), KMeans(wanted, seed=seed)
    fits = [(mmcd, nodes, node_weights), (ward, nodes, node_weights), (kmeans, points, weights)]
    thread_map(lambda fit: fit[0].fit(fit[1], sample_weight=fit[2]), fits)
    labels: dict[Method, np.ndarray] = {
        "mmcd": mmcd.labels_[node_of],
        "ward": ward.labels_[node_of],
        "kmeans": kmeans.labels_,
    }
    judge = Judge(points, labels, mmcd.neighbours_, seed)
    partitions = judge.partitions_judged(distinct_of)
    curves = [
        *_elbow_rows("ward", ward, ward.distinct_of_[node_of], judge),
        *_elbow_rows("kmeans", kmeans, kmeans.distinct_of_, judge),
    ]
    leaf_weights = np.bincount(ward.distinct_of_, node_weights)
    return GroupClustering(
        method=method,
        partitions=partitions,
        elbow=pd.DataFrame(curves),
        agreement=_agreements(partitions),
        scan=mmcd.scan_,
        leading_scale=mmcd.scale_,
        scale_partitions=_at_selected_scales(mmcd, node_of, weights),
        distinct_of=distinct_of,
        sensitivity=sensitivity(mmcd),
        dendrogram=dendrogram(ward.linkage_, leaf_weights, ward.distinct_labels_),
        n_representatives=len(nodes) if is_reduced else None,
        reach=_reach(points, judge.rows),
    )


def representatives(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each point's nearest among a random `count` of them, numbered from 0."""
    chosen = np.random.default_rng(seed).permutation(len(points))[:count]
    return np.unique(nearest(points[chosen], 1, points)[0][:, 0], return_inverse=True)[1]


def sensitivity(mmcd: MMCD) -> pd.DataFrame:
    """How a fitted MMCD's clusters change with the graph's k, at the same number of clusters."""

    def row(k: int) -> dict[str, float]:
        labels = mmcd.distinct_labels_
        if k != mmcd.neighbours_:
            labels = Stability(mmcd.graphs_.graph(k)).exactly(mmcd.n_clusters_, mmcd.seed)
        agreement = _agreement(mmcd.distinct_labels_, labels)
        return {"neighbours": k, "n_clusters": int(labels.max()) + 1, **agreement}

    return pd.DataFrame(thread_map(row, sorted({*_SENSITIVITY, mmcd.neighbours_})))


def _elbow_rows(
    method: Method, model: Ward | KMeans, row_of_point: np.ndarray, judge: Judge
) -> list[dict[str, object]]:
    return [
        {
            "method": method,
            "k": k,
            "inertia": inertia,
            "silhouette": judge.silhouette(model.cuts_[k][row_of_point]),
            "chosen": k == elbow(model.inertias_),
        }
        for k, inertia in model.inertias_.items()
    ]


def _at_selected_scales(mmcd: MMCD, node_of: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The points' clusters at each selected scale; at the leading one, after any merging down."""
    row_of_point = mmcd.distinct_of_[node_of]
    return np.array(
        [
            mmcd.labels_[node_of]
            if scale == mmcd.scale_
            else canonical(mmcd.scan_.partitions[scale][row_of_point], weights)
            for scale in mmcd.scan_.selected
        ]
    )


def _agreements(partitions: dict[Method, Partition]) -> pd.DataFrame:
    return pd.DataFrame(
        {"first": first, "second": second, **_agreement(one.labels, other.labels)}
        for (first, one), (second, other) in combinations(partitions.items(), 2)
    )


def _agreement(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    return {"ari": adjusted_rand_score(first, second), "nvi": nvi(first, second)}


def _reach(points: np.ndarray, sampled: np.ndarray) -> float:
    """A little over the squared distance within which 99% of points have a neighbour."""
    return 1.2 * float(np.quantile(nearest(points, 2, points[sampled])[1][:, -1], 0.99))

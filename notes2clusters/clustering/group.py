"""Cluster one group of visits by all three methods, and compare them."""

from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from notes2clusters.clustering import ward
from notes2clusters.clustering.estimators import MMCD, KMeans, Ward, centroids, elbow
from notes2clusters.clustering.labels import canonical, nvi
from notes2clusters.clustering.results import GroupClustering, Method, Skipped
from notes2clusters.clustering.stability import Stability
from notes2clusters.clustering.trust import Judge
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
    """Cluster `vectors`. The unfitted `mmcd` also gives the other methods `n_clusters` and `seed`."""
    wanted, seed = mmcd.n_clusters, mmcd.seed
    if len(vectors) < max(min_visits, wanted or 0):
        return Skipped("too_small", len(vectors), max(min_visits, wanted or 0))
    first, distinct_of, weights = distinct_rows(vectors)
    if len(first) < (wanted or FEWEST_DISTINCT):
        return Skipped("uniform", len(first), wanted or FEWEST_DISTINCT)
    points, weights = vectors[first], weights.astype(float)
    is_reduced = len(points) > most_exact
    node_of = (
        representatives(points, min(REPRESENTATIVES, most_exact), seed)
        if is_reduced
        else np.arange(len(points))
    )
    nodes = centroids(points, node_of, weights) if is_reduced else points
    node_weights = np.bincount(node_of, weights)

    mmcd = MMCD(**mmcd.get_params())
    by_ward, by_kmeans = Ward(wanted), KMeans(wanted, seed=seed)
    fits = [
        (mmcd, nodes, node_weights),
        (by_ward, nodes, node_weights),
        (by_kmeans, points, weights),
    ]
    thread_map(lambda fit: fit[0].fit(fit[1], sample_weight=fit[2]), fits)
    labels: dict[Method, np.ndarray] = {
        "mmcd": mmcd.labels_[node_of],
        "ward": by_ward.labels_[node_of],
        "kmeans": by_kmeans.labels_,
    }
    judge = Judge(points, labels, mmcd.neighbours_, seed)
    partitions = judge.partitions_judged(distinct_of)
    curves = [
        ("ward", by_ward, by_ward.distinct_of_[node_of]),
        ("kmeans", by_kmeans, by_kmeans.distinct_of_),
    ]
    elbows = pd.DataFrame(
        {
            "method": name,
            "k": k,
            "inertia": value,
            "silhouette": judge.silhouette(model.cuts_[k][place]),
        }
        | {"chosen": k == elbow(model.inertias_)}
        for name, model, place in curves
        for k, value in model.inertias_.items()
    )
    agreement = pd.DataFrame(
        {
            "first": one,
            "second": other,
            **_agreement(partitions[one].labels, partitions[other].labels),
        }
        for one, other in combinations(partitions, 2)
    )
    place = mmcd.distinct_of_[node_of]
    at_scales = [
        labels["mmcd"]
        if scale == mmcd.scale_
        else canonical(mmcd.scan_.partitions[scale][place], weights)
        for scale in mmcd.scan_.selected
    ]
    tree_labels = by_ward.labels_[np.unique(by_ward.distinct_of_, return_index=True)[1]]
    tree = ward.dendrogram(
        by_ward.linkage_, np.bincount(by_ward.distinct_of_, node_weights), tree_labels
    )
    return GroupClustering(
        method,
        partitions,
        elbows,
        agreement,
        mmcd.scan_,
        mmcd.scale_,
        np.array(at_scales),
        distinct_of,
        sensitivity(mmcd),
        tree,
        len(nodes) if is_reduced else None,
        _reach(points, judge.rows),
    )


def representatives(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each point's nearest among a random `count` of them, numbered from 0."""
    chosen = np.random.default_rng(seed).permutation(len(points))[:count]
    return np.unique(nearest(points[chosen], 1, points)[0][:, 0], return_inverse=True)[1]


def sensitivity(mmcd: MMCD) -> pd.DataFrame:
    """How a fitted MMCD's clusters change with the graph's k, at the same number of clusters."""
    leading = mmcd.labels_[np.unique(mmcd.distinct_of_, return_index=True)[1]]

    def row(k: int) -> dict[str, float]:
        labels = (
            leading
            if k == mmcd.neighbours_
            else Stability(mmcd.graphs_.graph(k)).exactly(mmcd.n_clusters_, mmcd.seed)
        )
        return {"neighbours": k, "n_clusters": int(labels.max()) + 1, **_agreement(leading, labels)}

    return pd.DataFrame(thread_map(row, sorted({*_SENSITIVITY, mmcd.neighbours_})))


def _agreement(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    return {"ari": adjusted_rand_score(first, second), "nvi": nvi(first, second)}


def _reach(points: np.ndarray, sampled: np.ndarray) -> float:
    """A little over the squared distance within which 99% of points have a neighbour."""
    return 1.2 * float(np.quantile(nearest(points, 2, points[sampled])[1][:, -1], 0.99))

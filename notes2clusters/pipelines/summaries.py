"""A run's clusters by visit, and by specialty."""

from typing import Any

import numpy as np
import pandas as pd

from notes2clusters.clustering import METHODS, GroupClustering, Skipped
from notes2clusters.pipelines.stages import Clustered, Extracted
from notes2clusters.pipelines.visits import EXCLUSIONS

_VERDICTS = {"clear": "clear structure", "weak": "weak structure", "none": "no clear structure"}


def clusters_table(extracted: Extracted, clustered: Clustered) -> pd.DataFrame:
    """One row for each visit and specialty, as in `clusters.csv`."""
    rows, visits = clustered.rows, extracted.visits
    labels: dict[str, np.ndarray] = {method: np.zeros(len(rows), int) for method in METHODS}
    excluded = rows["excluded"].map(EXCLUSIONS).fillna("").to_numpy(object, copy=True)
    for name, group in clustered.groups.items():
        places = clustered.places[name]
        if isinstance(group, Skipped):
            excluded[places[excluded[places] == ""]] = group.reason
        else:
            for method, partition in group.partitions.items():
                labels[method][places[excluded[places] == ""]] = partition.labels + 1
    numbers = {method: pd.arrays.IntegerArray(own, own == 0) for method, own in labels.items()}
    leading = next((group.method for group in clustered.finished.values()), "mmcd")
    own = visits.iloc[rows["visit"]].reset_index(drop=True)
    table = own[["visit_id"]].assign(
        specialty=rows["specialty"],
        cluster=numbers[leading],
        excluded=pd.array(excluded, dtype="str"),
        **numbers,
    )
    if extracted.summary.made_ids:
        table = table.join(own[["source_file", "source_row"]])
    return table.sort_values(["visit_id", "specialty"], ignore_index=True)


def overview_table(clustered: Clustered) -> pd.DataFrame:
    """One row for each specialty, like the paper's Table 4."""
    return pd.DataFrame(
        {"specialty": name, "visits": len(clustered.places[name]), **_outcome(group)}
        for name, group in clustered.groups.items()
    )


def _outcome(group: GroupClustering | Skipped) -> dict[str, Any]:
    if isinstance(group, Skipped):
        return {"clustered": 0, "clusters": 0, "verdict": group.reason}
    return {
        "clustered": len(group.labels),
        "clusters": group.leading.n_clusters,
        "verdict": _VERDICTS[group.verdict],
        "silhouette": group.leading.silhouette,
        "ari": group.agreement.query("first == 'ward' and second == 'kmeans'")["ari"].item(),
    }

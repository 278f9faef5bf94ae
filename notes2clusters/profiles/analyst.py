"""Lists for the analyst. They name visits, so they stay outside the report."""

import numpy as np
import pandas as pd

from notes2clusters.groups import centroids
from notes2clusters.profiles.records import Records

_TYPICAL = 10
_FEWEST = 20


def analyst_tables(records: Records, labels: np.ndarray) -> dict[str, pd.DataFrame]:
    """One specialty's `typical_visits`, `unusual_diagnoses` and `split_diagnoses`."""
    offsets = records.vectors - centroids(records.vectors, labels)[labels]
    visits = pd.DataFrame(
        {
            "cluster": labels + 1,
            "visit_id": records.ids,
            "distance": np.linalg.norm(offsets, axis=1).round(4),
        }
    )
    typical = (
        visits.sort_values(["cluster", "distance", "visit_id"]).groupby("cluster").head(_TYPICAL)
    )

    visit, code = records.codes.nonzero()
    coded = visits.iloc[visit][["cluster", "visit_id"]].assign(
        code=np.array(records.code_names, object)[code]
    )
    in_cluster = coded.groupby("cluster")["visit_id"].transform("nunique")
    coded["share_of_cluster"] = (
        coded.groupby(["cluster", "code"])["visit_id"].transform("size") / in_cluster
    ).round(4)
    # A rare second diagnosis beside a usual one is no surprise.
    likeliest = coded.groupby("visit_id")["share_of_cluster"].transform("max")
    unusual = coded[(likeliest <= 0.05) & (in_cluster >= _FEWEST)].sort_values(
        ["cluster", "share_of_cluster", "visit_id"]
    )

    spread = coded.groupby(["code", "cluster"]).size().rename("visits").reset_index()
    total = spread.groupby("code")["visits"].transform("sum")
    spread["share_of_code"] = (spread["visits"] / total).round(4)
    parts = spread[(spread["share_of_code"] >= 0.2) & (total >= _FEWEST)]
    split = parts[parts.duplicated("code", keep=False)]
    return {"typical_visits": typical, "unusual_diagnoses": unusual, "split_diagnoses": split}

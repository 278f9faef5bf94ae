"""How clusters go with diagnoses, with doctors and with the next visit's cluster."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.privacy import PrivacyFilter, impersonal
from notes2clusters.profiles.records import Records
from notes2clusters.projection import correspondence

_MOST_POINTS = 25


@dataclass(frozen=True)
class Association:
    """A correspondence analysis of the counts that may be shown."""

    clusters: Cleared
    values: Cleared
    explained: tuple[float, float]
    cramers_v: float


def by_cluster(counts: pd.DataFrame, labels: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """Name the values of a tally over `labels + 1`, and add their shares; the commonest first."""
    counts = counts[(counts["group"] > 0) & (counts["value"] >= 0)]
    return counts.assign(
        cluster=counts["group"] - 1,
        label=pd.array([names[value] for value in counts["value"]], dtype="str"),
        share=counts["count"] / np.bincount(labels + 1)[counts["group"]],
        baseline=counts["total"] / len(labels),
    ).sort_values(["cluster", "count"], ascending=[True, False], kind="stable")


def association(counts: pd.DataFrame, privacy: PrivacyFilter) -> Association | None:
    """Analyse a table of `by_cluster`; None if it has under two clusters or values."""
    table = counts.pivot(index="cluster", columns="label", values="count").fillna(0)
    found = correspondence(table)
    if found is None:
        return None
    values = counts.groupby("label")[["count", "patients"]].agg({"count": "sum", "patients": "max"})
    values = values.join(found.columns).nlargest(_MOST_POINTS, "count").reset_index()
    return Association(
        impersonal(found.rows.reset_index()),
        privacy.clear(values),
        found.explained,
        found.cramers_v,
    )


def pathways(records: Records, labels: np.ndarray) -> pd.DataFrame:
    """How often a patient's next visit, on a later day, is in cluster `value`; and the base rate."""
    days = records.dates.astype("datetime64[D]")
    dated = np.flatnonzero(~np.isnat(days))
    order = dated[np.lexsort((records.dates[dated], records.privacy.patients[dated]))]
    earlier, later = order[:-1], order[1:]
    patients = records.privacy.patients
    follows = (patients[earlier] == patients[later]) & (days[earlier] < days[later])
    earlier, later = earlier[follows], later[follows]
    counts = records.privacy.take(earlier).count(labels[later], labels[earlier] + 1)
    return by_cluster(counts, labels[earlier], [""] * (labels.max() + 1))

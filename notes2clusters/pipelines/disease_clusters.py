"""Cluster diseases' vectors, and compare the methods (Beaney et al., Methods)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from notes2clusters import progress
from notes2clusters.clustering import MMCD, MarkovScan, Ward, nvi
from notes2clusters.clustering.kmeans import kmeans
from notes2clusters.clustering.labels import canonical
from notes2clusters.errors import UserError
from notes2clusters.exports.disease_lists import FEWEST_DISEASES, read_groups
from notes2clusters.neighbours import distinct_rows
from notes2clusters.pipelines.cohort import Cohort
from notes2clusters.settings import DiseaseSettings
from notes2clusters.validation import known_pairs

_SCALES, _MOST_TRIES, _NEIGHBOURS = 120, 200, 10
_TRIED_NODES = 50_000  # at each scale, so that a long list of diseases gets fewer tries
_KMEANS_STARTS = 100


@dataclass(frozen=True)
class DiseaseClusters:
    """The scan; the partitions at its robust scales, the finest first; and each method's measures."""

    scan: MarkovScan
    levels: list[np.ndarray]
    comparison: pd.DataFrame


def cluster_diseases(
    vectors: pd.DataFrame,
    pairs: np.ndarray | None,
    cohort: Cohort | None,
    settings: DiseaseSettings,
) -> DiseaseClusters:
    """`vectors` are indexed by disease. Ready ones have no `cohort` behind them."""
    names, points = list(vectors.index), vectors.to_numpy()
    if len(distinct_rows(points)[0]) < FEWEST_DISEASES:
        raise UserError(
            f"Fewer than {FEWEST_DISEASES} diseases have different vectors, so there is nothing "
            "to cluster. Check the input."
        )
    neighbours = settings.neighbours or min(_NEIGHBOURS, len(names) // 3)
    tries = int(np.clip(_TRIED_NODES // len(names), 10, _MOST_TRIES))
    shared = settings.model_dump(include={"cluster_range", "engine", "seed"})
    with progress.step("Markov scan"):
        mmcd = MMCD(neighbours=neighbours, scales=_SCALES, tries=tries, **shared).fit(points)
    robust = mmcd.scan_.partitions[mmcd.scan_.selected][:, mmcd.distinct_of_]
    by_count = {labels.max(): canonical(labels) for labels in robust}
    levels = [by_count[count] for count in sorted(by_count, reverse=True)]

    named = cohort.mapping.groups if cohort else {}
    named = read_groups(settings.groups, names) if settings.groups else named
    groups = pd.factorize(pd.Series(names).map(named))[0]
    comparison = _compared(levels, points, pairs, groups, cohort, settings.seed)
    return DiseaseClusters(mmcd.scan_, levels, comparison)


def _compared(
    levels: list[np.ndarray],
    vectors: np.ndarray,
    pairs: np.ndarray | None,
    groups: np.ndarray,
    cohort: Cohort | None,
    seed: int,
) -> pd.DataFrame:
    """As in the paper, k-means and Ward work on the vectors as they are."""
    sampled = known_pairs.sampled_pairs(cohort.sample.unique(), seed) if cohort else None
    grouped, rows = groups >= 0, []
    for mmcd in levels:
        count = int(mmcd.max()) + 1
        methods = {
            "mmcd": mmcd,
            "kmeans": kmeans(vectors, count, None, seed, _KMEANS_STARTS),
            "ward": Ward(count).fit_predict(vectors),
        }
        for method, labels in methods.items():
            row: dict[str, Any] = {"clusters": count, "method": method}
            if pairs is not None:
                row["odds_ratio"] = known_pairs.odds_ratio(labels, pairs)
            if sampled is not None:
                row["jaccard"], row["patients_assigned"] = known_pairs.patient_jaccard(
                    labels, sampled
                )
            if grouped.any():
                row["nvi_groups"] = nvi(labels[grouped], groups[grouped])
            rows.append(row)
    return pd.DataFrame(rows)

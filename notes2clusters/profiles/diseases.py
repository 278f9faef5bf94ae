"""The tables of the disease page."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from notes2clusters.clustering import MarkovScan
from notes2clusters.embedding.codes import Mca
from notes2clusters.embedding.sequences import AGE_BANDS, CONDITION_BANDS, SequenceCounts
from notes2clusters.groups import centroids
from notes2clusters.neighbours import nearest, unit_rows
from notes2clusters.profiles import scales
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.code_names import CodeNames
from notes2clusters.profiles.privacy import PrivacyFilter, impersonal
from notes2clusters.validation.known_pairs import observed_to_expected

_NEAREST = 5


def disease_tables(
    vectors: pd.DataFrame,
    code_names: CodeNames | None,
    levels: Sequence[np.ndarray],
    counts: SequenceCounts | None,
    mca: Mca | None,
    minimum: int,
) -> dict[str, Cleared]:
    """Diseases, their neighbours and clusters, and MCA. Ready vectors have no patients behind them."""
    privacy, units = PrivacyFilter(np.empty(0, int), minimum), unit_rows(vectors.to_numpy())
    table = pd.DataFrame(
        {column: f"{code} {name}".strip() for column, name in code_names(code).items()}
        if code_names
        else {"name_pl": code, "name_en": code}
        for code in vectors.index
    ).assign(disease=range(len(vectors)))
    if counts:
        diseases = privacy.clear(table.assign(patients=np.diag(counts.together)))
    else:
        diseases = impersonal(table.assign(patients=0), labels=("name_pl", "name_en"))

    members, ratios = [], []
    for level, labels in enumerate(levels):
        centrality = np.einsum("ij,ij->i", units, centroids(units, labels)[labels])
        order = np.argsort(-(np.diag(counts.together) if counts else centrality), kind="stable")
        members.append(pd.DataFrame({"level": level, "cluster": labels[order], "disease": order}))
        if counts:
            for cluster in range(labels.max() + 1):
                own = np.flatnonzero(labels == cluster)
                ratio, patients = observed_to_expected(own, counts.together, counts.patients)
                ratios.append((level, cluster, ratio, patients))
    rows, squared = nearest(units, _NEAREST)
    neighbours = {
        "disease": np.arange(len(rows)).repeat(rows.shape[1]),
        "other": rows.ravel(),
        "similarity": 1 - squared.ravel() / 2,
    }
    tables = {
        "diseases": diseases,
        "members": impersonal(pd.concat(members)),
        "neighbours": impersonal(neighbours),
        "ratios": privacy.clear(
            pd.DataFrame(ratios, columns=["level", "cluster", "ratio", "patients"])
        ),
    }
    if counts and mca:
        shares = (mca.inertia / mca.inertia.sum())[:50]
        tables["scree"] = impersonal({"axis": np.arange(len(shares)) + 1, "share": shares})
        plane = mca.supplementary(counts.bands[:, :-1] / np.maximum(counts.bands[:, -1:], 1))
        bands = pd.DataFrame(
            [*_bands("age", AGE_BANDS), *_bands("conditions", CONDITION_BANDS)],
            columns=["variable", "value"],
        )
        tables["supplementary"] = privacy.clear(
            bands.assign(x=plane[:, 0], y=plane[:, 1], patients=counts.bands[:, -1])
        )
    return tables


def method_tables(
    scan: MarkovScan,
    levels: Sequence[np.ndarray],
    embeddings: pd.DataFrame,
    comparison: pd.DataFrame,
    accounts: Mapping[str, int],
) -> dict[str, Cleared]:
    """The scan, the comparisons and what was left out."""
    kinds = embeddings["embedding"] + embeddings["settings"].str.contains("unique").astype(str)
    left_out = pd.DataFrame([row for row in accounts.items() if row[1]], columns=["name", "count"])
    return {
        "scan": scales.scan_table(scan),
        "flows": scales.flow_table(levels, None),
        "embeddings": impersonal(embeddings[~kinds.duplicated()], labels=("embedding", "settings")),
        "comparison": impersonal(comparison, labels=("method",)),
        "accounts": impersonal(left_out, labels=("name",)),
    }


def _bands(variable: str, edges: np.ndarray) -> list[tuple[str, str]]:
    spans = [f"{low}–{high - 1}" if high > low + 1 else str(low) for low, high in pairwise(edges)]
    return [(variable, span) for span in [*spans, f"{edges[-1]}+"]]

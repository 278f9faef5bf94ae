"""Tables about the whole export: its terms, its codes and its concept vectors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.embedding import ConceptVectors
from notes2clusters.exports import CLUSTERED_SECTIONS
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.code_names import CodeNames
from notes2clusters.profiles.privacy import impersonal
from notes2clusters.profiles.records import Records
from notes2clusters.projection import pca, tsne
from notes2clusters.terminology.mentions import N_STATUSES
from notes2clusters.validation import Validation
from notes2clusters.validation.tasks import mean_of_tasks

_SUPPORTING_VISITS = 30_000
_MAPPED_CODES, _MAPPED_CONCEPTS = 120, 400


@dataclass(frozen=True)
class AnalogyProfile:
    """The fields of `Validation` that may be shown, with points to draw."""

    accuracy: Cleared
    headline: Cleared
    fitted: Cleared
    sweep: Cleared | None
    pretrained: Cleared | None
    vocabularies: Cleared
    pairs: Cleared
    concepts: Cleared
    recommended_dimension: int | None
    memr_rule: bool
    sampled_visits: int


def supported_terms(records: Records) -> pd.DataFrame:
    """The terms with the `patients` behind each. A sample gives a lower bound, which is enough."""
    sample = records.take(
        np.arange(0, len(records.ids), len(records.ids) // _SUPPORTING_VISITS + 1)
    )
    n_terms = len(records.terms)
    counts = sparse.csr_array(
        sum(own.counts(np.arange(n_terms)) for own in sample.mentions.values())
    )
    by_term = sparse.csr_array(
        (counts.data, counts.indices // N_STATUSES, counts.indptr), (counts.shape[0], n_terms)
    )
    return records.terms.assign(patients=sample.privacy.column_support(by_term))


def term_tables(terms: pd.DataFrame, records: Records) -> tuple[Cleared, Cleared]:
    """The top phrases, and each label's counts and examples (the paper's Tables 1 to 3)."""
    shown = records.privacy.clear(terms).frame
    phrases = shown[shown["words"] > 1].nlargest(15, "c_value")[
        ["term", "label", "c_value", "count", "patients"]
    ]
    frequent = shown[shown["label"] != ""].sort_values("count", ascending=False, kind="stable")
    labels = frequent.groupby("label").agg(
        terms=("term", "size"),
        count=("count", "sum"),
        patients=("patients", "max"),
        examples=("term", lambda own: ", ".join(own[:4])),
    )
    return records.privacy.clear(phrases), records.privacy.clear(
        labels.nlargest(20, "count").reset_index()
    )


def code_map(records: Records, names: CodeNames, seed: int) -> Cleared:
    """Each frequent code at the mean vector of its visits (the paper's Figure 8)."""
    codes = sparse.csr_array(records.codes * records.vectors.any(axis=1, keepdims=True))
    codes.eliminate_zeros()
    table = pd.DataFrame(
        {
            "label": records.code_names,
            "count": codes.sum(axis=0),
            "patients": records.privacy.column_support(codes),
        }
    )
    table = table[table["patients"] >= records.privacy.minimum].nlargest(_MAPPED_CODES, "count")
    means = (
        codes[:, table.index.to_numpy()].T.astype(np.float32)
        @ records.vectors
        / table[["count"]].to_numpy()
    )
    plane = tsne(means, seed) if len(table) > 2 else np.zeros((len(table), 2))
    named = pd.DataFrame(
        map(names, table["label"]), index=table.index, columns=["name_pl", "name_en"]
    )
    return records.privacy.clear(table.join(named).assign(x=plane[:, 0], y=plane[:, 1]))


def analogy_profile(
    validation: Validation,
    sections: dict[str, ConceptVectors],
    terms: pd.DataFrame,
    records: Records,
    seed: int,
) -> AnalogyProfile:
    """`terms` are those of `supported_terms`."""

    def scores(table: pd.DataFrame) -> Cleared:
        return impersonal(table, labels=("section", "category", "vectors"))

    return AnalogyProfile(
        scores(validation.accuracy),
        scores(validation.headline),
        scores(mean_of_tasks(validation.fitted_accuracy, ["section"])),
        None
        if validation.sweep is None
        else scores(mean_of_tasks(validation.sweep, ["section", "dimension"])),
        None
        if validation.pretrained is None
        else scores(mean_of_tasks(validation.pretrained, ["section", "vectors"])),
        scores(validation.vocabularies),
        records.privacy.clear(_pair_points(validation, terms)),
        records.privacy.clear(_concept_points(sections, terms, records.privacy.minimum, seed)),
        validation.recommended_dimension,
        validation.memr_rule,
        validation.sampled_visits,
    )


def _pair_points(validation: Validation, terms: pd.DataFrame) -> pd.DataFrame:
    pairs = validation.examples
    ends = pairs[["first", "second"]].to_numpy(int)
    planes = np.zeros((len(pairs), 4))
    for (vectors, _, _), rows in pairs.groupby(["vectors", "section", "category"]).indices.items():
        own = validation.example_vectors[vectors][pairs["place"].to_numpy()[rows]]
        planes[rows] = pca(own.reshape(2 * len(rows), -1)).reshape(-1, 4)
    spelled = terms["term"].to_numpy(object)[ends]
    return pairs.assign(
        first=spelled[:, 0],
        second=spelled[:, 1],
        patients=terms["patients"].to_numpy()[ends].min(axis=1),
        personal=terms["personal"].to_numpy()[ends].any(axis=1),
        **dict(zip(("x", "y", "x_to", "y_to"), planes.T, strict=True)),
    )


def _concept_points(
    sections: dict[str, ConceptVectors], terms: pd.DataFrame, minimum: int, seed: int
) -> pd.DataFrame:
    tables = []
    for section in filter(sections.__contains__, CLUSTERED_SECTIONS):
        own = sections[section]
        table = own.table(terms)
        table["patients"] = np.minimum(
            terms["patients"].to_numpy()[own.concepts[table.index] // N_STATUSES], table["visits"]
        )
        table = table[
            (table["status"] == "affirmed")
            & (table["label"] != "")
            & (table["patients"] >= minimum)
        ]
        table = table.nlargest(_MAPPED_CONCEPTS, "visits").drop(columns="visits")
        plane = (
            tsne(own.vectors[table.index], seed) if len(table) > 2 else np.zeros((len(table), 2))
        )
        tables.append(table.assign(section=section, x=plane[:, 0].round(2), y=plane[:, 1].round(2)))
    return pd.concat(tables, ignore_index=True)

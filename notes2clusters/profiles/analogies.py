"""The tables of the page that checks the concept vectors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from notes2clusters.embedding import ConceptVectors
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.privacy import impersonal
from notes2clusters.profiles.records import Records
from notes2clusters.projection import pca, tsne
from notes2clusters.terminology.mentions import N_STATUSES
from notes2clusters.validation import Validation
from notes2clusters.validation.tasks import mean_of_tasks

_MAPPED_CONCEPTS = 400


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

    def means(table: pd.DataFrame | None, by: str) -> Cleared | None:
        return None if table is None else scores(mean_of_tasks(table, ["section", by]))

    privacy = records.privacy
    return AnalogyProfile(
        accuracy=scores(validation.accuracy),
        headline=scores(validation.headline),
        fitted=scores(mean_of_tasks(validation.fitted_accuracy, ["section"])),
        sweep=means(validation.sweep, "dimension"),
        pretrained=means(validation.pretrained, "vectors"),
        vocabularies=scores(validation.vocabularies),
        pairs=privacy.clear(_pair_points(validation, terms)),
        concepts=privacy.clear(_concept_points(sections, terms, privacy.minimum, seed)),
        recommended_dimension=validation.recommended_dimension,
        memr_rule=validation.memr_rule,
        sampled_visits=validation.sampled_visits,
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
    for section, own in sections.items():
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
        plane = tsne(own.vectors[table.index], seed)
        tables.append(table.assign(section=section, x=plane[:, 0].round(2), y=plane[:, 1].round(2)))
    return pd.concat(tables, ignore_index=True)

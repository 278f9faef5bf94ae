"""Place new visits in a fitted run, without refitting anything."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.clustering import GroupClustering, Method
from notes2clusters.clustering.placing import place
from notes2clusters.exports import CLUSTERED_SECTIONS, Source, check_language, read_visits
from notes2clusters.exports.specialties import ALL_VISITS, specialty_key
from notes2clusters.groups import membership
from notes2clusters.neighbours import NeighbourIndex
from notes2clusters.parallel import one_thread_if
from notes2clusters.pipelines.stages import Clustered, Embedded, Extracted
from notes2clusters.pipelines.visits import EXCLUSIONS, unusable
from notes2clusters.profiles.recommendations import recommendation_sets
from notes2clusters.profiles.records import Records
from notes2clusters.settings import Settings
from notes2clusters.terminology.mentions import N_STATUSES

_LISTED = 3
_FEW_VISITS = 100
_USUAL_VOTERS = 10
_NO_SUCH_SPECIALTY = "the run has no such specialty"
_TEXT_COLUMNS = ("similar_visits", "likely_diagnoses", "likely_recommendations")


class Assigner:
    """Holds what placing needs, so that a single visit is quick."""

    def __init__(
        self,
        settings: Settings,
        extracted: Extracted,
        embedded: Embedded,
        clustered: Clustered,
        records: Records,
    ) -> None:
        self.settings = settings
        self.extractor, self.embedder = extracted.extractor, embedded.embedder
        self.groups = {
            specialty_key(name): (name, group) for name, group in clustered.groups.items()
        }
        self.members = {name: clustered.members(name) for name in clustered.groups}
        self.indexes = {
            name: NeighbourIndex(embedded.vectors[own]) for name, own in self.members.items()
        }
        self.ids = records.ids.to_numpy(object)
        self.codes, self.code_names = records.codes, records.code_names
        # Only what was advised: "stop taking X" must never suggest X.
        self.advice = recommendation_sets(records)[:, ::N_STATUSES]
        self.advice = sparse.csr_array(self.advice * ~records.terms["personal"].to_numpy())
        self.usual = {name: _usual(self.advice[own]) for name, own in self.members.items()}
        self.terms = records.terms["term"].tolist()

    def assign(self, source: Source, method: Method | None = None, **reading: Any) -> pd.DataFrame:
        """The columns of `clusters.csv`, then what the nearest fitted visits suggest."""
        given = Settings.resolve(given=reading | {"method": method})
        date_order = given.date_order or self.settings.date_order
        export = read_visits(
            source, given.columns, given.encoding, date_order, usual=self.settings.columns
        )
        texts = {name: export.sections[name] for name in CLUSTERED_SECTIONS}
        check_language(list(texts.values()), self.extractor.language)
        with one_thread_if(len(export.visits) < _FEW_VISITS):
            found = self.extractor.transform(texts)
        vectors = self.embedder.transform({name: own.mentions for name, own in found.items()})[0]
        content, unknown = np.sum([(own.content, own.unknown) for own in found.values()], axis=0)
        reasons = unusable(export.visits["has_text"].to_numpy(), vectors)

        visit, specialty = self._specialties(export.specialties)
        columns: dict[str, Any] = {
            "visit_id": export.visits["visit_id"].to_numpy(object)[visit],
            "specialty": specialty,
            "cluster": np.zeros(len(visit), int),
            "excluded": np.array([EXCLUSIONS.get(key, "") for key in reasons], object)[visit],
            "confidence": np.full(len(visit), np.nan),
            "unknown_share": (unknown / np.maximum(content, 1)).round(3)[visit],
            **{name: np.full(len(visit), "", object) for name in _TEXT_COLUMNS},
        }
        for name in set(specialty):
            rows = np.flatnonzero((specialty == name) & (columns["excluded"] == ""))
            group = self.groups.get(specialty_key(name), ("", None))[1]
            if isinstance(group, GroupClustering):
                placed = self._placed(name, group, method, vectors[visit[rows]])
                for column, values in placed.items():
                    columns[column][rows] = values
            else:
                columns["excluded"][rows] = group.reason if group else _NO_SUCH_SPECIALTY
        for name in ("source_file", "source_row") if export.summary.made_ids else ():
            columns[name] = export.visits[name].to_numpy()[visit]
        columns["cluster"] = pd.arrays.IntegerArray(columns["cluster"], columns["cluster"] == 0)
        order = np.lexsort((specialty, columns["visit_id"]))
        return pd.DataFrame({name: values[order] for name, values in columns.items()})

    def _specialties(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each visit with the run's spelling of its specialties. With no specialties on one side,
        a run of one group takes every visit."""
        visit, names = table["visit"].to_numpy(), table["specialty"].tolist()
        if len(self.groups) == 1 and (ALL_VISITS in self.groups or set(names) == {ALL_VISITS}):
            visit = np.unique(visit)
            names = list(self.groups) * len(visit)
        return visit, np.array(
            [self.groups.get(specialty_key(name), (name,))[0] for name in names], object
        )

    def _placed(
        self, name: str, group: GroupClustering, method: Method | None, vectors: np.ndarray
    ) -> dict[str, Any]:
        placed = place(vectors, self.indexes[name], group.partitions[method or group.method].labels)
        is_like = placed.squared_distance <= group.reach
        similar = self.members[name][placed.neighbours]
        voted_for = np.where(is_like, np.arange(len(similar)), -1).repeat(similar.shape[1])
        voters = membership(voted_for, len(similar))
        codes, advice = (voters @ own[similar.ravel()] for own in (self.codes, self.advice))
        advice += sparse.csr_array(is_like[:, None]) @ self.usual[name]
        return {
            "cluster": (placed.labels + 1) * is_like,
            "excluded": np.where(is_like, "", "unlike any cluster"),
            "confidence": np.where(is_like, placed.confidence.round(3), np.nan),
            "similar_visits": [" | ".join(ids) for ids in self.ids[similar[:, :_LISTED]]],
            "likely_diagnoses": _commonest(codes, self.code_names),
            "likely_recommendations": _commonest(advice, self.terms),
        }


def _usual(advice: sparse.csr_array) -> sparse.csr_array:
    """The specialty's commonest advice, as the votes of `_USUAL_VOTERS` more visits."""
    shares = advice.sum(axis=0) / max(np.count_nonzero(np.diff(advice.indptr)), 1)
    return sparse.csr_array(_USUAL_VOTERS * (shares * (shares >= 0.05))[None])


def _commonest(votes: sparse.csr_array, names: Sequence[str]) -> list[str]:
    listed = []
    for start, end in pairwise(votes.indptr):
        columns = votes.indices[start:end]
        best = columns[np.lexsort((columns, -votes.data[start:end]))[:_LISTED]]
        listed.append(" | ".join(names[column] for column in best))
    return listed

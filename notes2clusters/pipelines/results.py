"""A fitted run on visits, as DataFrames."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.clustering import METHODS, GroupClustering, Skipped
from notes2clusters.errors import UserError
from notes2clusters.exports import Source
from notes2clusters.parallel import thread_map
from notes2clusters.pipelines.assigning import Assigner
from notes2clusters.pipelines.cluster_names import read_names
from notes2clusters.pipelines.stages import Clustered, Embedded, Extracted
from notes2clusters.pipelines.visits import EXCLUSIONS
from notes2clusters.profiles.code_names import CodeNames
from notes2clusters.profiles.privacy import PrivacyFilter
from notes2clusters.profiles.records import Records
from notes2clusters.profiles.specialty import ClusterTables, cluster_tables
from notes2clusters.settings import Settings
from notes2clusters.terminology import annotate
from notes2clusters.validation import Validation

Stage = TypeVar("Stage")

_COUNTS = ["count", "share", "baseline", "at_least"]
_VERDICTS = {"clear": "clear structure", "weak": "weak structure", "none": "no clear structure"}


@dataclass(frozen=True, repr=False)
class Results:
    """What `run` returns and `load` reads. Clusters are numbered from 1, the largest first.

    `profiles`, `concepts`, `diagnoses` and `recommendations` have passed the privacy filter; the
    other tables name visits or rare terms. A stage that has not run yet is None.
    """

    settings: Settings
    extracted: Extracted
    embedded: Embedded | None = None
    clustered: Clustered | None = None
    validation: Validation | None = None
    folder: Path | None = None

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """One row for each visit and specialty, as in `clusters.csv`."""
        rows, visits = self.clustering.rows, self.extracted.visits
        labels: dict[str, np.ndarray] = {method: np.zeros(len(rows), int) for method in METHODS}
        excluded = rows["excluded"].map(EXCLUSIONS).fillna("").to_numpy(object, copy=True)
        for name, group in self.clustering.groups.items():
            places = self.clustering.places[name]
            if isinstance(group, Skipped):
                excluded[places[excluded[places] == ""]] = group.reason
            else:
                for method, partition in group.partitions.items():
                    labels[method][places[excluded[places] == ""]] = partition.labels + 1
        numbers = {method: pd.arrays.IntegerArray(own, own == 0) for method, own in labels.items()}
        leading = next((group.method for group in self.groups.values()), "mmcd")
        own = visits.iloc[rows["visit"]].reset_index(drop=True)
        table = own[["visit_id"]].assign(
            specialty=rows["specialty"],
            cluster=numbers[leading],
            excluded=pd.array(excluded, dtype="str"),
            **numbers,
        )
        if self.extracted.summary.made_ids:
            table = table.join(own[["source_file", "source_row"]])
        return table.sort_values(["visit_id", "specialty"], ignore_index=True)

    @cached_property
    def overview(self) -> pd.DataFrame:
        """One row for each specialty, like the paper's Table 4."""

        def row(name: str, group: GroupClustering | Skipped) -> dict[str, Any]:
            visits = {"specialty": name, "visits": len(self.clustering.places[name])}
            if isinstance(group, Skipped):
                return visits | {"clustered": 0, "clusters": 0, "verdict": group.reason}
            ari = group.agreement.query("first == 'ward' and second == 'kmeans'")["ari"].item()
            counts = {"clustered": len(group.labels), "clusters": group.leading.n_clusters}
            return (
                visits
                | counts
                | {
                    "verdict": _VERDICTS[group.verdict],
                    "silhouette": group.leading.silhouette,
                    "ari": ari,
                }
            )

        return pd.DataFrame([row(*both) for both in self.clustering.groups.items()])

    @property
    def profiles(self) -> pd.DataFrame:
        """Each cluster's name, size, stability and warnings."""
        flags = ["one_doctor", "one_template", "one_patient"]
        return self._stacked(
            "clusters", ["name", "count", "share", "patients", "stability", "silhouette", *flags]
        )

    @property
    def concepts(self) -> pd.DataFrame:
        """Each cluster's distinctive concepts."""
        return self._stacked("concepts", ["section", "term", "status", *_COUNTS])

    @property
    def diagnoses(self) -> pd.DataFrame:
        """Each cluster's ICD-10 categories."""
        return self._stacked("diagnoses", ["label", *_COUNTS]).rename(columns={"label": "code"})

    @property
    def recommendations(self) -> pd.DataFrame:
        """Each cluster's characteristic recommendations."""
        return self._stacked("recommendations", ["kind", "term", "status", *_COUNTS])

    @property
    def terms(self) -> pd.DataFrame:
        """`TermExtractor.terms_`, for the terms that occur, the best first."""
        terms = self.extracted.extractor.terms_
        return terms[terms["count"] > 0].sort_values("c_value", ascending=False, kind="stable")

    @property
    def vectors(self) -> pd.DataFrame:
        """Each visit's vector, by `visit_id`."""
        return pd.DataFrame(self.embedding.vectors, index=self.extracted.visits["visit_id"])

    @property
    def analogies(self) -> pd.DataFrame:
        """Accuracy on each analogy task."""
        return self._stage(self.validation, "validate").accuracy

    def nearest(
        self, term: str, section: str = "interview", status: str = "affirmed", count: int = 10
    ) -> pd.DataFrame:
        """The concepts closest to a term in a section."""
        sections = self.embedding.embedder.sections_
        if section not in sections:
            raise UserError(
                f"The section {section!r} has no vectors. Use one of: {', '.join(sections)}."
            )
        return sections[section].nearest(
            term, self.extracted.extractor.terms_, status=status, count=count
        )

    def annotate(self, texts: str | Sequence[str]) -> list[dict[str, list[dict[str, Any]]]]:
        """The tokens and concepts of each text, by this run's terminology."""
        return annotate(self.extracted.extractor, [texts] if isinstance(texts, str) else texts)

    def assign(self, source: Source, **options: Any) -> pd.DataFrame:
        """Place new visits. `options` are `method`, `columns`, `encoding` and `date_order`."""
        return self._assigner.assign(source, **options)

    @property
    def embedding(self) -> Embedded:
        return self._stage(self.embedded, "embed")

    @property
    def clustering(self) -> Clustered:
        return self._stage(self.clustered, "cluster")

    @property
    def groups(self) -> dict[str, GroupClustering]:
        """The clusterings of the specialties that were not skipped."""
        return {
            name: g for name, g in self.clustering.groups.items() if isinstance(g, GroupClustering)
        }

    @cached_property
    def records(self) -> Records:
        """All visits, as profiles count them."""
        extracted, visits = self.extracted, self.extracted.visits
        code, categories = pd.factorize(extracted.codes["code"].str[:3], sort=True)
        visit = extracted.codes["visit"].to_numpy()
        codes = sparse.csr_array(
            (np.ones(len(code), bool), (visit, code)), (len(visits), len(categories))
        )
        diagnosis = np.full(len(visits), -1)
        diagnosis[visit[::-1]] = code[::-1]
        return Records(
            PrivacyFilter(visits["patient"].to_numpy(), self.settings.min_patients),
            bool((visits["patient"] >= 0).any()),
            visits["visit_id"],
            visits["date"].to_numpy(),
            extracted.doctors,
            self.embedding.templates,
            diagnosis,
            self.embedding.vectors,
            codes.astype(np.int32),
            extracted.mentions,
            extracted.extractor.terms_,
            list(categories),
            self.doctor_key["doctor_id" if self.settings.show_doctor_ids else "alias"].tolist(),
        )

    @cached_property
    def doctor_key(self) -> pd.DataFrame:
        """Each doctor's alias. Aliases go by the number of visits, so they hide the ids' order."""
        ids = self.extracted.visits["doctor_id"]
        visits = ids[ids != ""].value_counts().sort_index()
        aliases = [f"dr {rank:.0f}" for rank in visits.rank(method="first", ascending=False)]
        return pd.DataFrame({"alias": aliases, "doctor_id": visits.index})

    @cached_property
    def code_names(self) -> CodeNames:
        return CodeNames(self.extracted.extractor.language, self.settings.code_names)

    @cached_property
    def tables(self) -> dict[str, ClusterTables]:
        """The cleared tables of each specialty that was not skipped."""
        renamed = read_names(self.settings.cluster_names, self.folder, self.groups)
        records, code_names = self.records, self.code_names

        def describe(name: str) -> ClusterTables:
            return cluster_tables(
                records.take(self.clustering.members(name)),
                self.groups[name],
                code_names,
                renamed[name],
            )

        return dict(zip(self.groups, thread_map(describe, self.groups), strict=True))

    @cached_property
    def _assigner(self) -> Assigner:
        return Assigner(
            self.settings, self.extracted, self.embedding, self.clustering, self.records
        )

    def _stacked(self, table: str, columns: list[str]) -> pd.DataFrame:
        frames = [
            getattr(own, table).frame.assign(specialty=name) for name, own in self.tables.items()
        ]
        columns = ["specialty", "cluster", *columns]
        whole = (
            pd.concat(frames, ignore_index=True)[columns]
            if frames
            else pd.DataFrame(columns=columns)
        )
        return whole.assign(cluster=whole["cluster"] + 1)

    def _stage(self, result: Stage | None, command: str) -> Stage:
        if result is None:
            raise UserError(
                f"This run has not reached that stage. Run: notes2clusters {command} {self.folder}"
            )
        return result

    def __repr__(self) -> str:
        head = f"Results of {len(self.extracted.visits):,} visits"
        return (
            head
            if self.clustered is None
            else f"{head}\n{self.overview.round(2).to_string(index=False)}"
        )

    def _repr_html_(self) -> str | None:
        return (
            None
            if self.clustered is None
            else self.overview.round(2).to_html(index=False, na_rep="")
        )

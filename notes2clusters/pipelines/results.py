"""A fitted run on visits, as DataFrames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from notes2clusters.clustering import GroupClustering
from notes2clusters.errors import UserError
from notes2clusters.exports import Source
from notes2clusters.parallel import distribute, one_thread_if
from notes2clusters.pipelines.assigning import Assigner
from notes2clusters.pipelines.cluster_names import read_names
from notes2clusters.pipelines.records import records_of
from notes2clusters.pipelines.stages import Clustered, Embedded, Extracted
from notes2clusters.pipelines.summaries import clusters_table, overview_table
from notes2clusters.profiles.clusters import ClusterTables, cluster_tables
from notes2clusters.profiles.code_names import CodeNames
from notes2clusters.profiles.records import Records
from notes2clusters.settings import Settings
from notes2clusters.terminology import Annotation, annotate
from notes2clusters.validation import Validation

Stage = TypeVar("Stage")

_COUNTS = ["count", "share", "baseline", "at_least"]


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
        return clusters_table(self.extracted, self.clustering)

    @cached_property
    def overview(self) -> pd.DataFrame:
        """One row for each specialty, like the paper's Table 4."""
        return overview_table(self.clustering)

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

    def annotate(self, texts: str | Sequence[str]) -> list[Annotation]:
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
        return self.clustering.finished

    @cached_property
    def records(self) -> Records:
        """All visits, as profiles count them."""
        return records_of(self.extracted, self.embedding, self.settings)

    @cached_property
    def code_names(self) -> CodeNames:
        return CodeNames(self.extracted.extractor.language, self.settings.code_names)

    @cached_property
    def tables(self) -> dict[str, ClusterTables]:
        """The cleared tables of each specialty that was not skipped."""
        renamed = read_names(self.settings.cluster_names, self.folder, self.groups)
        specialties = [(self.specialty(name), renamed[name]) for name in self.groups]
        described = distribute(_describe, specialties, self.code_names)
        return dict(zip(self.groups, described, strict=True))

    def specialty(self, name: str) -> tuple[Records, GroupClustering]:
        """A specialty's clustered visits, and their clusters."""
        return self.records.take(self.clustering.members(name)), self.groups[name]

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
        whole = pd.concat(frames or [pd.DataFrame(columns=columns)], ignore_index=True)[columns]
        return whole.assign(cluster=whole["cluster"] + 1)

    def _stage(self, result: Stage | None, command: str) -> Stage:
        if result is None:
            raise UserError(
                f"This run has not reached that stage. Run: notes2clusters {command} {self.folder}"
            )
        return result

    def __repr__(self) -> str:
        head = f"Results of {len(self.extracted.visits):,} visits"
        if self.clustered is None:
            return head
        return f"{head}\n{self.overview.round(2).to_string(index=False)}"

    def _repr_html_(self) -> str | None:
        if self.clustered is None:
            return None
        return str(self.overview.round(2).to_html(index=False, na_rep=""))


def _describe(
    specialty: tuple[tuple[Records, GroupClustering], Mapping[tuple[int, str], str]],
    code_names: CodeNames,
) -> ClusterTables:
    (records, group), renamed = specialty
    with one_thread_if(records.are_few):
        return cluster_tables(records, group, code_names, renamed)

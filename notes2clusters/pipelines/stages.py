"""What each stage of a run on visits yields. These are stored in the run folder."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from notes2clusters.clustering import GroupClustering, Skipped
from notes2clusters.embedding import VisitEmbedder
from notes2clusters.exports import ExportSummary
from notes2clusters.terminology import TermExtractor
from notes2clusters.terminology.mentions import Mentions
from notes2clusters.validation import Validation

SYNTHETIC_PREFIX = "SYNTHETIC-"
CLUSTERED_SECTIONS = ("interview", "examination")


@dataclass(frozen=True)
class Extracted:
    """The export, with its text replaced by concepts.

    Attributes
    ----------
    visits, specialties, codes, summary
        As in `exports.Export`. `visits` also says whether each `has_text` to cluster by.
    mentions
        For each of the four sections, over all visits.
    """

    visits: pd.DataFrame
    specialties: pd.DataFrame
    codes: pd.DataFrame
    summary: ExportSummary
    extractor: TermExtractor
    mentions: dict[str, Mentions]

    @property
    def is_synthetic(self) -> bool:
        return bool(self.visits["visit_id"].str.startswith(SYNTHETIC_PREFIX).any())

    @property
    def clustered_mentions(self) -> dict[str, Mentions]:
        """The only sections that visit vectors may learn from."""
        return {section: self.mentions[section] for section in CLUSTERED_SECTIONS}

    @property
    def patients(self) -> np.ndarray:
        """A number for each visit's patient; -1 where the export names none."""
        return _numbered(self.visits["patient_id"])

    @property
    def doctors(self) -> np.ndarray:
        """A number for each visit's doctor; -1 where the export names none."""
        return _numbered(self.visits["doctor_id"])


@dataclass(frozen=True)
class Embedded:
    """A float32 vector for every visit; it is meaningless where `has_vector` is false."""

    embedder: VisitEmbedder
    vectors: np.ndarray
    has_vector: np.ndarray


@dataclass(frozen=True)
class Clustered:
    """Every specialty's clusters, and the fate of every visit.

    Attributes
    ----------
    rows
        One for each `visit` (its position) and `specialty`. `excluded` is empty for a clustered
        visit, else "no_text", "no_concepts", "no_recommendation", "too_small" or "uniform".
    groups
        By specialty, the largest first. A clustering's arrays follow `members(specialty)`.
    """

    rows: pd.DataFrame
    groups: dict[str, GroupClustering | Skipped]

    def members(self, specialty: str) -> np.ndarray:
        """The positions of a specialty's clustered visits."""
        own = (self.rows["specialty"] == specialty) & (self.rows["excluded"] == "")
        return self.rows["visit"].to_numpy()[own.to_numpy()]

    @property
    def clusterings(self) -> dict[str, GroupClustering]:
        """The groups that were not skipped."""
        return {name: g for name, g in self.groups.items() if isinstance(g, GroupClustering)}


@dataclass(frozen=True)
class FittedRun:
    """Everything that a report is made from."""

    extracted: Extracted
    embedded: Embedded
    clustered: Clustered
    validation: Validation


def _numbered(ids: pd.Series) -> np.ndarray:
    return np.asarray(pd.factorize(ids.where(ids != ""), sort=True)[0])

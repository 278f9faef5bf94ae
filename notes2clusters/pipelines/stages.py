"""What each stage of a run on visits yields. These are stored in the run folder."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from notes2clusters.clustering import GroupClustering, Skipped
from notes2clusters.embedding import VisitEmbedder
from notes2clusters.exports import CLUSTERED_SECTIONS, SYNTHETIC_PREFIX, ExportSummary
from notes2clusters.terminology import TermExtractor
from notes2clusters.terminology.mentions import Mentions


@dataclass(frozen=True)
class Extracted:
    """The export, with its text replaced by concepts.

    Attributes
    ----------
    visits, specialties, codes, summary
        As in `exports.Export`.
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
    def doctors(self) -> np.ndarray:
        """A number for each visit's doctor; -1 where the export names none."""
        ids = self.visits["doctor_id"]
        return np.asarray(pd.factorize(ids.where(ids != ""), sort=True)[0])


@dataclass(frozen=True)
class Embedded:
    """A float32 vector for every visit, zero if it has no concept; and its pasted template or -1."""

    embedder: VisitEmbedder
    vectors: np.ndarray
    templates: np.ndarray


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

    @cached_property
    def places(self) -> dict[str, np.ndarray]:
        """Each specialty's places in `rows`."""
        return dict(self.rows.groupby("specialty").indices)

    @property
    def finished(self) -> dict[str, GroupClustering]:
        """The groups that were not skipped."""
        return {name: own for name, own in self.groups.items() if isinstance(own, GroupClustering)}

    def members(self, specialty: str) -> np.ndarray:
        """The positions of a specialty's clustered visits."""
        own = self.rows.iloc[self.places[specialty]]
        return own["visit"].to_numpy()[(own["excluded"] == "").to_numpy()]


STORED_CLASSES = (Extracted, Embedded, Clustered)

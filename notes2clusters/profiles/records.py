"""What is known of visits, as arrays that profiles count."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.profiles.privacy import PrivacyFilter
from notes2clusters.terminology import Mentions


@dataclass(frozen=True)
class Records:
    """Visits of a run, or of one of its specialties.

    Attributes
    ----------
    doctors, templates, diagnosis : a number for each visit, or -1; `diagnosis` is its first code
    codes : 0/1 matrix of visits by `code_names`, which are three-character categories
    """

    privacy: PrivacyFilter
    has_patients: bool
    ids: pd.Series
    dates: np.ndarray
    doctors: np.ndarray
    templates: np.ndarray
    diagnosis: np.ndarray
    vectors: np.ndarray
    codes: sparse.csr_array
    mentions: dict[str, Mentions]
    terms: pd.DataFrame
    code_names: list[str]
    doctor_names: list[str]

    @property
    def are_few(self) -> bool:
        """Whether describing them costs little beyond the overhead of pandas."""
        return len(self.ids) < 3000

    def take(self, visits: np.ndarray) -> "Records":
        """The records of the given visits."""
        arrays = ("dates", "doctors", "templates", "diagnosis", "vectors", "codes")
        return replace(
            self,
            privacy=self.privacy.take(visits),
            ids=self.ids.iloc[visits].reset_index(drop=True),
            mentions={name: own.take(visits) for name, own in self.mentions.items()},
            **{name: getattr(self, name)[visits] for name in arrays},
        )

    def concept_sets(self, section: str) -> sparse.csr_array:
        """0/1 matrix of visits by concepts."""
        counts = self.mentions[section].counts(self.terms["canonical"].to_numpy())
        return (counts > 0).astype(np.int32)

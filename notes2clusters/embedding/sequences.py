"""Patients' disease sequences, reduced to counts that add up over buckets of patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse

from notes2clusters import hashing

WINDOW = 5
KINDS = ("multiple", "unique")
AGE_BANDS = np.arange(0, 100, 10)
CONDITION_BANDS = np.array([2, 3, 4, 6, 10])


@dataclass(frozen=True)
class Sequences:
    """Patient `p` has the diseases `codes[starts[p]:starts[p + 1]]`, in order."""

    codes: np.ndarray
    starts: np.ndarray

    @staticmethod
    def concatenate(parts: Sequence["Sequences"]) -> "Sequences":
        lengths = np.concatenate([np.diff(part.starts) for part in parts])
        return Sequences(
            np.concatenate([part.codes for part in parts]), np.append(0, np.cumsum(lengths))
        )

    @property
    def patients(self) -> np.ndarray:
        """The patient of each code."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def unique(self) -> "Sequences":
        """Each disease at its first occurrence only."""
        keys = self.patients.astype(np.int64) * (self.codes.max(initial=0) + 1) + self.codes
        return self.keep(np.sort(np.unique(keys, return_index=True)[1]))

    def keep(self, places: np.ndarray) -> "Sequences":
        """The same patients, with only the codes at the ascending `places`."""
        return Sequences(self.codes[places], np.searchsorted(places, self.starts))

    def of_patients(self, wanted: np.ndarray) -> "Sequences":
        """The sequences that the mask `wanted` marks."""
        lengths = np.diff(self.starts)
        return Sequences(
            self.codes[np.repeat(wanted, lengths)], np.append(0, np.cumsum(lengths[wanted]))
        )

    def pair_counts(self, n_diseases: int) -> np.ndarray:
        """`counts[d - 1, i, j]`: how often j stands d places after or before i."""
        patients, counts = self.patients, []
        firsts = self.codes.astype(np.int32) * n_diseases
        for distance in range(1, WINDOW + 1):
            pairs = (firsts[:-distance] + self.codes[distance:])[
                patients[:-distance] == patients[distance:]
            ]
            after = np.bincount(pairs, minlength=n_diseases**2).reshape(n_diseases, n_diseases)
            counts.append(after + after.T)
        return np.array(counts)


@dataclass(frozen=True)
class SequenceCounts:
    """All that the embeddings need to know of the patients with two or more diseases.

    Attributes
    ----------
    pairs, codes : for each of `KINDS`, `Sequences.pair_counts` and each disease's occurrences
    together : patients with both of two diseases; on the diagonal, with one
    bands : for each of `AGE_BANDS` and then `CONDITION_BANDS`, its patients with each disease
        and, in the last column, in all
    """

    pairs: np.ndarray
    codes: np.ndarray
    together: np.ndarray
    bands: np.ndarray

    @classmethod
    def of(
        cls, multiple: Sequences, unique: Sequences, ages: np.ndarray, n_diseases: int
    ) -> "SequenceCounts":
        ones = np.ones(len(unique.codes), np.int64)
        has = sparse.csr_array((ones, unique.codes, unique.starts), (len(ages), n_diseases))
        bands = [
            np.searchsorted(AGE_BANDS, ages, "right") - 1,
            np.searchsorted(CONDITION_BANDS, np.diff(unique.starts), "right") - 1,
        ]
        members = np.hstack(
            [
                own[:, None] == np.arange(len(edges))
                for own, edges in zip(bands, (AGE_BANDS, CONDITION_BANDS), strict=True)
            ]
        )
        return cls(
            np.array([own.pair_counts(n_diseases) for own in (multiple, unique)]),
            np.array([np.bincount(own.codes, minlength=n_diseases) for own in (multiple, unique)]),
            (has.T @ has).toarray(),
            np.column_stack([(has.T @ members.astype(np.int64)).T, members.sum(axis=0)]),
        )

    def __add__(self, other: "SequenceCounts") -> "SequenceCounts":
        return SequenceCounts(*(own + getattr(other, name) for name, own in vars(self).items()))

    def of_diseases(self, kept: np.ndarray) -> "SequenceCounts":
        """The counts of the diseases at the places `kept`."""
        return SequenceCounts(
            self.pairs[..., kept[:, None], kept],
            self.codes[:, kept],
            self.together[kept[:, None], kept],
            self.bands[:, np.append(kept, -1)],
        )

    @property
    def patients(self) -> int:
        return int(self.bands[len(AGE_BANDS) :, -1].sum())


def in_order(
    events: np.ndarray, diseases: sparse.csr_array, seed: int
) -> tuple[Sequences, np.ndarray]:
    """Each patient's sequence and highest age. `diseases` has a row for each event's `cell`.

    Events at one time are ordered by a hash with the seed, so the file's order plays no part.
    """
    found = diseases[events["cell"]]
    row, code = np.repeat(np.arange(len(events)), np.diff(found.indptr)), found.indices
    patient, time = events["patient"][row], events["time"][row]
    tie = reduce(hashing.extended, (time, code, seed, 0), patient) >> np.uint64(32)
    order = np.lexsort((tie.astype(np.uint32), time, patient))
    patient = patient[order]
    starts = np.flatnonzero(np.append(patient[:1] >= 0, patient[1:] != patient[:-1]))
    ages = (
        np.maximum.reduceat(events["age"][row[order]], starts) if len(starts) else np.zeros(0, int)
    )
    return Sequences(code[order].astype(np.int32), np.append(starts, len(order))), ages

"""Concepts found in a section of every visit, as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy import sparse


class Status(IntEnum):
    """What the note says of a term. Where several apply, the highest value wins."""

    AFFIRMED = 0
    HISTORY = 1
    UNCERTAIN = 2
    FAMILY = 3
    NEGATED = 4


N_STATUSES = len(Status)
STATUS_NAMES = [status.name.lower() for status in Status]


@dataclass(frozen=True)
class Mentions:
    """Term matches of one section, visit after visit, in text order.

    A concept is a term with a status, numbered `term * N_STATUSES + status`.

    Attributes
    ----------
    visit_starts : int64 array of shape (n_visits + 1,)
        Visit `v` owns the mentions `visit_starts[v]:visit_starts[v + 1]`.
    term : int32 array of shape (n_mentions,)
        Row of the term table, as written: synonyms are not merged yet.
    status : uint8 array of shape (n_mentions,)
    nested : bool array of shape (n_mentions,)
        False for a longest match; true for the terms inside it, which directly follow it.
    """

    visit_starts: np.ndarray
    term: np.ndarray
    status: np.ndarray
    nested: np.ndarray

    @property
    def n_visits(self) -> int:
        return len(self.visit_starts) - 1

    @property
    def visit(self) -> np.ndarray:
        """Each mention's visit."""
        return np.repeat(np.arange(self.n_visits), np.diff(self.visit_starts))

    def concepts(self, canonical: np.ndarray) -> np.ndarray:
        """Each mention's concept, after mapping its term through `canonical`."""
        return canonical.astype(np.int32, copy=False)[self.term] * N_STATUSES + self.status

    def counts(self, canonical: np.ndarray, weights: np.ndarray | None = None) -> sparse.csr_array:
        """The mentions' `weights` summed by visit and concept, in n_terms * N_STATUSES columns."""
        weights = np.ones(len(self.term)) if weights is None else weights
        return self.summed(self.concepts(canonical), len(canonical) * N_STATUSES, weights)

    def summed(self, columns: np.ndarray, width: int, weights: np.ndarray) -> sparse.csr_array:
        """The mentions' `weights` summed by visit and by their `columns`."""
        starts = self.visit_starts.astype(sparse.get_index_dtype(maxval=len(self.term)))
        entries = weights.astype(np.float32), columns.astype(np.int32), starts
        matrix = sparse.csr_array(entries, shape=(self.n_visits, width))
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix

    def take(self, visits: np.ndarray) -> "Mentions":
        """The mentions of the given visits, in that order."""
        lengths = self.visit_starts[visits + 1] - self.visit_starts[visits]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        rows = np.repeat(self.visit_starts[visits] - starts[:-1], lengths) + np.arange(starts[-1])
        return Mentions(starts, self.term[rows], self.status[rows], self.nested[rows])

    @staticmethod
    def concatenate(parts: Sequence["Mentions"]) -> "Mentions":
        """Join partitions of consecutive visits."""
        lengths = np.concatenate([[0], *(np.diff(part.visit_starts) for part in parts)])
        return Mentions(
            np.cumsum(lengths, dtype=np.int64),
            np.concatenate([part.term for part in parts]),
            np.concatenate([part.status for part in parts]),
            np.concatenate([part.nested for part in parts]),
        )

"""What the tagger needs to know of a language."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from notes2clusters.text.tagged import ANY_AGREEMENT, Pos

# What may hold between two neighbouring words; each has a table of scores.
ALWAYS, AGREE, DISAGREE, GENITIVE_NEXT, NOMINATIVE_NEXT, OBJECT_NEXT, LOCATIVE_NEXT = range(7)


class Candidate(NamedTuple):
    """A possible reading of a word. `prior` is its log-odds before context and corpus are seen."""

    lemma: str
    pos: int
    agreement: int = ANY_AGREEMENT
    flags: int = 0
    prior: float = 0.0


class Language(Protocol):
    """The modules `polish` and `english` each provide this."""

    CONTEXT: np.ndarray

    def look_up(self, form: str) -> tuple[Candidate, ...]:
        """The dictionary's readings of a lower-case word."""

    def guess(self, form: str, attested: Collection[str]) -> tuple[Candidate, ...]:
        """Readings of a word that the dictionary lacks, given the corpus's other such words."""

    def without_negation(self, form: str, candidate: Candidate) -> Candidate:
        """The reading with a fused negation moved from its lemma to its flags."""

    def respellings(self, form: str) -> Iterator[str]:
        """The word with diacritics that it may have lost."""

    def is_first_name(self, form: str) -> bool: ...

    def versions(self) -> dict[str, str]: ...


def context_scores(rules: Sequence[tuple[int, Sequence[Pos], Sequence[Pos], float]]) -> np.ndarray:
    """Sum `(condition, previous, next, score)` rules into tables. A sentence starts after punctuation."""
    tables = np.zeros((LOCATIVE_NEXT + 1, len(Pos), len(Pos)), np.float32)
    for condition, previous, following, score in rules:
        tables[condition][np.ix_(previous, following)] += score
    return tables


def closed_class(classes: Mapping[str, frozenset[str]], form: str) -> Pos | None:
    """The part of speech under which `words.csv` lists a form."""
    return next((pos for pos in Pos if form in classes.get(pos.name.lower(), ())), None)

"""Tagged text as phrases see it: hyphens and possessives closed up, statuses read."""

from dataclasses import dataclass

import numpy as np

from notes2clusters.terminology.status import StatusReader
from notes2clusters.text import Boundary, Pos, Readings, TaggedText

_HYPHEN, _POSSESSIVE = 1, 2
_JOINERS = {"-": _HYPHEN, "‑": _HYPHEN, "'s": _POSSESSIVE}


@dataclass(frozen=True)
class Words:
    """One partition's tokens without the joiners inside words: "x-ray" is "x ray".

    `place` is each word's position among the tagged tokens, and `barred` marks names and
    identifiers, which no term may contain.
    """

    place: np.ndarray
    reading: np.ndarray
    opens_sentence: np.ndarray
    status: np.ndarray
    is_cue: np.ndarray
    barred: np.ndarray
    document_starts: np.ndarray


@dataclass(frozen=True)
class Scanner:
    """Turns tokens into `Words`. It holds arrays alone, so it travels cheaply to a worker."""

    pos: np.ndarray
    joiners: np.ndarray
    statuses: StatusReader

    @classmethod
    def of(cls, readings: Readings, language: str) -> "Scanner":
        joiners = np.array([_JOINERS.get(form, 0) for form in readings.form], np.uint8)
        return cls(readings.pos, joiners, StatusReader.of(readings, language))

    def scan(self, tagged: TaggedText) -> Words:
        """Read the statuses, and close up the joiners. The partition needs no readings."""
        tokens, boundaries, document_starts = (
            tagged.tokens,
            tagged.boundaries,
            tagged.document_starts,
        )
        status, is_cue = self.statuses.read(tokens, boundaries, document_starts)
        kind, glued = self.joiners[tokens], boundaries & Boundary.GLUED > 0
        is_glued_to_next = np.append(glued[1:], False)[: len(kind)]
        inside = (kind == _POSSESSIVE) | ((kind == _HYPHEN) & is_glued_to_next)
        place = np.flatnonzero(~(glued & inside))
        reading = tokens[place]
        sentence = np.cumsum(boundaries & Boundary.SENTENCE, dtype=np.int32)[place]
        return Words(
            place,
            reading,
            np.diff(sentence, prepend=0) > 0,
            status[place],
            is_cue[place],
            (boundaries[place] & Boundary.NAME > 0) | (self.pos[reading] == Pos.IDENTIFIER),
            np.searchsorted(place, document_starts),
        )

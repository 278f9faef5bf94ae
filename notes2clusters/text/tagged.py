"""Tagged text: integer arrays over a table of distinct readings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np


class Pos(IntEnum):
    """Parts of speech, as fine as a noun-phrase grammar needs them."""

    OTHER = 0
    NOUN = 1  # also verbal nouns, acronyms, eponyms and unknown words that look like nouns
    ADJECTIVE = 2
    PARTICIPLE = 3  # adjectival: "powiększone", "enlarged", "radiating"
    VERB = 4
    AUXILIARY = 5  # "być", "be", "have", "do" and the modals
    ADVERB = 6
    PREPOSITION = 7
    CONJUNCTION = 8
    PARTICLE = 9  # "nie", "się", "not", "'s"
    PRONOUN = 10
    DETERMINER = 11  # "ten", "każdy", "the", "no"
    NUMBER = 12  # digits, dates, ranges and number words
    UNIT = 13  # "mg", "mmHg", "%"
    DOSING = 14  # "2x1", "1-0-1", "b.i.d."
    PUNCTUATION = 15
    IDENTIFIER = 16  # a phone or PESEL number, an e-mail or web address, a record number


# The next two are plain integers: `&` on an `IntFlag` is slow, and widens NumPy's small types.
class Flag:
    """Properties of a reading, as bits."""

    NEGATED = 1  # fused negation; the lemma is the positive one: "niebolesny" -> "bolesny"
    UNKNOWN = 2  # in no dictionary; lemma and part of speech are guessed
    NAME_LIKE = 4  # the dictionary has this form as a name too
    ACRONYM = 8  # written in capitals and not inflected: "EKG", "POChP"
    PROPER = 16  # a proper noun that may stand in a term: "Hashimoto", "Blumberga"


class Boundary:
    """What stands before a token, and what its context makes of it, as bits."""

    SENTENCE = 1  # the first token of a sentence; every document starts one
    LINE = 2  # the first token of a line; it starts a sentence unless the line was only wrapped
    GLUED = 4  # no space before it, as for "-" and "ray" in "x-ray"
    NAME = 8  # the token is a person's name


CASES = ("nom", "gen", "dat", "acc", "inst", "loc")
NUMBERS = ("sg", "pl")
GENDERS = ("m1", "m2", "m3", "f", "n")


def agreement_bits(
    cases: Sequence[str] = CASES, numbers: Sequence[str] = NUMBERS, genders: Sequence[str] = GENDERS
) -> int:
    """One bit for each combination of case, number and gender. Words agree if they share a bit."""
    return sum(
        1 << (CASES.index(case) * 10 + NUMBERS.index(number) * 5 + GENDERS.index(gender))
        for case in cases
        for number in numbers
        for gender in genders
    )


ANY_AGREEMENT = agreement_bits()
NOMINATIVE = agreement_bits(cases=["nom"])
GENITIVE = agreement_bits(cases=["gen"])
SINGULAR = agreement_bits(numbers=["sg"])
PLURAL = agreement_bits(numbers=["pl"])


class Reading(NamedTuple):
    """One way to read a token.

    Attributes
    ----------
    written
        As in the text, case kept; for an expanded abbreviation, the word of its expansion.
    form
        In lower case, with spelling repaired.
    lemma
        In lower case. A Polish verbal noun's lemma is its nominative ("leczenie"), a participle's
        its masculine form ("powiększony"). An English participle or -ing noun is its own lemma.
    agreement
        Every combination of `agreement_bits` that the form can have with this lemma; for a
        preposition, the cases that it governs. Words that do not inflect have all bits, and
        English nouns those of `SINGULAR` or `PLURAL`.
    """

    written: str
    form: str
    lemma: str
    pos: int
    agreement: int = ANY_AGREEMENT
    flags: int = 0


@dataclass(frozen=True)
class Readings:
    """The fields of `Reading` as columns. A row need not be used by any token."""

    written: list[str]
    form: list[str]
    lemma: list[str]
    pos: np.ndarray  # uint8
    agreement: np.ndarray  # int64
    flags: np.ndarray  # uint16

    @classmethod
    def from_rows(cls, rows: Sequence[Reading]) -> "Readings":
        written, form, lemma, pos, agreement, flags = zip(*rows, strict=True) if rows else [()] * 6
        return cls(
            list(written),
            list(form),
            list(lemma),
            np.array(pos, np.uint8),
            np.array(agreement, np.int64),
            np.array(flags, np.uint16),
        )

    def __len__(self) -> int:
        return len(self.pos)

    def __getitem__(self, row: int) -> Reading:
        numbers = int(self.pos[row]), int(self.agreement[row]), int(self.flags[row])
        return Reading(self.written[row], self.form[row], self.lemma[row], *numbers)


@dataclass(frozen=True)
class TaggedText:
    """The tokens of consecutive documents, punctuation included.

    Attributes
    ----------
    readings
        Partitions that were tagged in one call share this table.
    tokens : int32 array of shape (n_tokens,)
        Rows of `readings`.
    boundaries : uint8 array of shape (n_tokens,)
        `Boundary` bits.
    document_starts : int64 array of shape (n_documents + 1,)
        Document `d` owns the tokens `document_starts[d]:document_starts[d + 1]`.
    offsets : int32 array of shape (n_tokens, 2), or None
        Start and end of each token in the characters of its document, as it was given. All words
        of an expansion have the offsets of their abbreviation.
    """

    readings: Readings
    tokens: np.ndarray
    boundaries: np.ndarray
    document_starts: np.ndarray
    offsets: np.ndarray | None = None

    def document(self, index: int) -> list[Reading]:
        """The readings of one document's tokens."""
        start, end = self.document_starts[index : index + 2]
        return [self.readings[row] for row in self.tokens[start:end]]

    def without_readings(self) -> "TaggedText":
        """The same tokens, light enough to send to a worker."""
        return replace(self, readings=Readings.from_rows([]))

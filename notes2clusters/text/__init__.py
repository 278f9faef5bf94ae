"""Text to tokens, sentences, lemmas and tags."""

from notes2clusters.text.tagged import (
    ANY_AGREEMENT,
    GENITIVE,
    NOMINATIVE,
    PLURAL,
    SINGULAR,
    Boundary,
    Flag,
    Pos,
    Reading,
    Readings,
    TaggedText,
    agreement_bits,
)

__all__ = [
    "ANY_AGREEMENT",
    "GENITIVE",
    "NOMINATIVE",
    "PLURAL",
    "SINGULAR",
    "Boundary",
    "Flag",
    "Pos",
    "Reading",
    "Readings",
    "TaggedText",
    "agreement_bits",
]

"""Text to tokens, sentences, lemmas and tags."""

from notes2clusters.text.detection import check_language, detect_language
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
from notes2clusters.text.tagger import Tagger, nominative_phrase

STORED_CLASSES = (Tagger,)

__all__ = [
    "ANY_AGREEMENT",
    "GENITIVE",
    "NOMINATIVE",
    "PLURAL",
    "SINGULAR",
    "STORED_CLASSES",
    "Boundary",
    "Flag",
    "Pos",
    "Reading",
    "Readings",
    "TaggedText",
    "Tagger",
    "agreement_bits",
    "check_language",
    "detect_language",
    "nominative_phrase",
]

"""Texts to tagged tokens."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator

from notes2clusters.text.tagged import (
    ANY_AGREEMENT,
    CASES,
    GENDERS,
    NUMBERS,
    Boundary,
    Flag,
    Pos,
    Reading,
    Readings,
    TaggedText,
    agreement_bits,
)

_TOKEN = re.compile(r"\d+(?:[.,/]\d+)*|\w+|\S")
_POLISH = {
    "prep": Pos.PREPOSITION,
    "conj": Pos.CONJUNCTION,
    "comp": Pos.CONJUNCTION,
    "part": Pos.PARTICLE,
    "adj": Pos.ADJECTIVE,
    "subst": Pos.NOUN,
    "ger": Pos.NOUN,
    "ppas": Pos.PARTICIPLE,
    "pact": Pos.PARTICIPLE,
    "fin": Pos.VERB,
    "praet": Pos.VERB,
    "inf": Pos.VERB,
    "adv": Pos.ADVERB,
    "num": Pos.NUMBER,
}
_ENGLISH = {
    Pos.DETERMINER: "a an the no any some this that these those",
    Pos.PREPOSITION: "of in on at to for with without from by after since as",
    Pos.CONJUNCTION: "and or but nor if when which",
    Pos.PRONOUN: "he she it they we i his her their there",
    Pos.AUXILIARY: "is are was were be been has have had do does did will can cannot may",
    Pos.PARTICLE: "not",
}


@cache
def _morfeusz() -> Any:
    import morfeusz2

    return morfeusz2.Morfeusz(generate=False, praet="composite")


def _polish(word: str) -> Reading:
    form = word.lower()
    found = [
        (lemma.split(":")[0], tag.split(":"))
        for _, _, (_, lemma, tag, _, _) in _morfeusz().analyse(form)
    ]
    found = [(lemma, tag) for lemma, tag in found if tag[0] in _POLISH and lemma.islower()]
    if not found:
        return Reading(word, form, form, Pos.NOUN, flags=Flag.UNKNOWN)
    lemma, best = min(found, key=lambda item: list(_POLISH).index(item[1][0]))
    bits = 0
    for other, tag in found:
        values = set(re.split(r"[:.]", ":".join(tag)))
        if (other, tag[0]) == (lemma, best[0]):
            bits |= agreement_bits(
                *([v for v in kind if v in values] or kind for kind in (CASES, NUMBERS, GENDERS))
            )
    if best[0] in ("ppas", "pact"):
        lemma = re.sub(
            r"(ego|emu|ymi|ych|ym|ej|[aeąi])$", "y", form.removeprefix("nie" * ("neg" in best))
        )
    if best[0] == "ger":
        lemma = re.sub(r"(?<=i)(ami|ach|em|om|a|u)$", "e", form)
    return Reading(word, form, lemma, _POLISH[best[0]], bits, Flag.NEGATED * ("neg" in best))


def _english(word: str) -> Reading:
    import simplemma

    form = word.lower()
    for pos, words in _ENGLISH.items():
        if form in words.split():
            return Reading(word, form, form, pos)
    if form.endswith("ed"):
        return Reading(word, form, form, Pos.PARTICIPLE)
    if form.endswith(("al", "ic", "ous", "ive")):
        return Reading(word, form, form, Pos.ADJECTIVE)
    lemma = simplemma.lemmatize(form, "en").lower() if form.endswith("s") else form
    return Reading(word, form, lemma, Pos.ADVERB if form.endswith("ly") else Pos.NOUN)


class Tagger(BaseEstimator):
    """Split texts into sentences and tokens, and give each token a reading."""

    def __init__(
        self, language: str = "pl", spacy_model: str | None = None, protected: Sequence[str] = ()
    ) -> None:
        self.language = language
        self.spacy_model = spacy_model
        self.protected = protected

    def fit_transform(self, texts: Sequence[pa.Array]) -> list[list[TaggedText]]:
        return [self.transform(array) for array in texts]

    def transform(
        self, texts: pa.Array | Sequence[str], *, offsets: bool = False
    ) -> list[TaggedText]:
        rows: dict[str, int] = {}
        tokens, boundaries, spans, starts = [], [], [], [0]
        for text in texts.to_pylist() if isinstance(texts, pa.Array) else texts:
            end, previous = 0, ""
            for match in _TOKEN.finditer(text):
                line = not previous or "\n" in text[end : match.start()]
                sentence = line or previous in ".!?"
                glued = bool(previous) and end == match.start()
                boundaries.append(
                    sentence * Boundary.SENTENCE + line * Boundary.LINE + glued * Boundary.GLUED
                )
                tokens.append(rows.setdefault(match[0], len(rows)))
                spans.append(match.span())
                end, previous = match.end(), match[0]
            starts.append(len(tokens))
        readings = Readings.from_rows([self._read(word) for word in rows])
        found = np.array(spans, np.int32).reshape(-1, 2) if offsets else None
        return [
            TaggedText(
                readings,
                np.array(tokens, np.int32),
                np.array(boundaries, np.uint8),
                np.array(starts),
                found,
            )
        ]

    def versions(self) -> dict[str, str]:
        return {"simplemma": version("simplemma")}

    def _read(self, word: str) -> Reading:
        if word[0].isalpha():
            return _polish(word) if self.language == "pl" else _english(word)
        return Reading(
            word, word, word, Pos.NUMBER if word[0].isdigit() else Pos.PUNCTUATION, ANY_AGREEMENT
        )


def nominative_phrase(readings: Sequence[Reading], language: str) -> str:
    """The dictionary form of a noun phrase."""
    if len(readings) == 1:
        return readings[0].lemma
    return " ".join(reading.form for reading in readings)

"""What the extractor understands of a text, with offsets."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from notes2clusters.tables import arrays
from notes2clusters.terminology import matching
from notes2clusters.terminology.extractor import TermExtractor
from notes2clusters.terminology.mentions import STATUS_NAMES
from notes2clusters.terminology.words import Scanner
from notes2clusters.text import Flag, Pos, Reading, TaggedText

Annotation = dict[str, list[dict[str, Any]]]


def annotate(extractor: TermExtractor, texts: Sequence[str]) -> list[Annotation]:
    """For each text its `tokens` and its `concepts`, which are the longest matches."""
    partitions = extractor.tagger_.transform([arrays.texts(texts)], offsets=True)[0]
    return [found for tagged in partitions for found in _annotations(extractor, tagged)]


def _annotations(extractor: TermExtractor, tagged: TaggedText) -> Iterator[Annotation]:
    assert tagged.offsets is not None
    readings, trie = tagged.readings, extractor.trie("recommendations")
    words = Scanner.of(readings, extractor.language).scan(tagged)
    matches = trie.match(words, trie.numbers(readings), readings.pos)
    matches = matches[matches[:, matching.NESTED] == 0]
    status = np.zeros(len(tagged.tokens), np.uint8)
    status[words.place] = words.status
    spans, terms = tagged.offsets.tolist(), extractor.terms_
    canonical = terms.iloc[terms["canonical"].to_numpy()[matches[:, matching.TERM]]]
    concepts = []
    for (first, length, _, value, _), term, label in zip(
        matches.tolist(), canonical["term"], canonical["label"], strict=True
    ):
        places = words.place[first : first + length]
        if words.is_cue[first : first + length].any():
            status[places] = value
        span = {"start": spans[places[0]][0], "end": spans[places[-1]][1]}
        concepts.append(span | {"concept": term, "label": label, "status": STATUS_NAMES[value]})
    lemmas = [_dictionary_form(readings[row]) for row in range(len(readings))]
    tokens = [
        {"start": start, "end": end, "lemma": lemmas[row], "status": STATUS_NAMES[value]}
        for (start, end), row, value in zip(
            spans, tagged.tokens.tolist(), status.tolist(), strict=True
        )
    ]
    concept_starts = np.searchsorted(matches[:, matching.START], words.document_starts)
    for own_tokens, own_concepts in zip(
        pairwise(tagged.document_starts), pairwise(concept_starts), strict=True
    ):
        yield {"tokens": tokens[slice(*own_tokens)], "concepts": concepts[slice(*own_concepts)]}


def _dictionary_form(word: Reading) -> str:
    if word.flags & Flag.NEGATED and word.pos == Pos.ADJECTIVE and word.form.startswith("nie"):
        return f"nie{word.lemma}"
    if word.flags & Flag.ACRONYM and word.lemma.lower() == word.form:
        return word.written
    is_proper = word.flags & Flag.PROPER and word.written[0].isupper()
    return word.lemma.capitalize() if is_proper else word.lemma

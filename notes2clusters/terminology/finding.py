"""Match a section's partitions, and add up what they yield."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from notes2clusters.parallel import distribute
from notes2clusters.terminology import grammar, matching
from notes2clusters.terminology.matching import Trie
from notes2clusters.terminology.mentions import Mentions
from notes2clusters.terminology.words import Scanner
from notes2clusters.text import Pos, TaggedText

_COVERAGE = ("tokens", "covered_tokens", "characters", "covered_characters")


@dataclass(frozen=True)
class Found:
    """A section's mentions, its coverage, and each visit's `content` words and `unknown` ones."""

    mentions: Mentions
    coverage: dict[str, int]
    content: np.ndarray
    unknown: np.ndarray


def find_terms(
    partitions: Sequence[TaggedText], trie: Trie, language: str, label: str | None = None
) -> Found:
    """The terms of `trie` in partitions that share their readings."""
    readings = partitions[0].readings
    lengths = np.array([len(word) for word in readings.written], np.int32)
    lengths[readings.pos == Pos.PUNCTUATION] = 0
    roles = grammar.phrase_roles(readings, language)
    is_content = (roles == grammar.NOUN) | (roles == grammar.MODIFIER)
    shared = Scanner.of(readings, language), trie, trie.numbers(readings), lengths, is_content
    parts = distribute(_find, map(TaggedText.without_readings, partitions), *shared, label=label)
    return Found(
        Mentions.concatenate([part.mentions for part in parts]),
        {name: sum(part.coverage[name] for part in parts) for name in _COVERAGE},
        np.concatenate([part.content for part in parts]),
        np.concatenate([part.unknown for part in parts]),
    )


def _find(
    tagged: TaggedText,
    scanner: Scanner,
    trie: Trie,
    numbers: np.ndarray,
    lengths: np.ndarray,
    is_content: np.ndarray,
) -> Found:
    words = scanner.scan(tagged)
    matches = trie.match(words, numbers, scanner.pos)
    start, nested = matches[:, matching.START], matches[:, matching.NESTED] > 0
    mentions = Mentions(
        np.searchsorted(start, words.document_starts),
        matches[:, matching.TERM].copy(),
        matches[:, matching.STATUS].astype(np.uint8),
        nested,
    )
    edges = np.zeros(len(words.reading) + 1, np.int8)
    longest = matches[~nested]
    edges[longest[:, matching.START]] = 1
    edges[longest[:, matching.START] + longest[:, matching.LENGTH]] -= 1
    in_term = np.cumsum(edges[:-1], dtype=np.int8) > 0
    # As in the paper, numbers count as understood.
    is_number = np.isin(scanner.pos, (Pos.NUMBER, Pos.UNIT, Pos.DOSING))[words.reading]
    size = lengths[words.reading]
    covered = size[in_term | is_number]
    totals = np.count_nonzero(size), np.count_nonzero(covered), size.sum(), covered.sum()
    content = is_content[words.reading] & ~words.is_cue & ~words.barred

    def per_visit(marked: np.ndarray) -> np.ndarray:
        return np.diff(np.searchsorted(np.flatnonzero(marked), words.document_starts))

    coverage = dict(zip(_COVERAGE, map(int, totals), strict=True))
    return Found(mentions, coverage, per_visit(content), per_visit(content & ~in_term))

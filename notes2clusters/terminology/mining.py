"""Rank a corpus's noun phrases by C-value (Frantzi et al.; visits paper, section 3.1)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from notes2clusters import hashing
from notes2clusters.parallel import distribute
from notes2clusters.terminology import grammar
from notes2clusters.terminology.words import Scanner, Words
from notes2clusters.text import Pos, Readings, TaggedText, nominative_words
from notes2clusters.text.tagged import PLURAL, SINGULAR

# Visits come in the order of their hashes, so the first partitions are a random sample.
SAMPLED_TOKENS = 3_000_000
MOST_TERMS = 50_000
_MOSTLY_NESTED = 0.85


def c_value(
    words: np.ndarray, frequency: np.ndarray, nested: np.ndarray, contexts: np.ndarray
) -> np.ndarray:
    """`log2(words) * (frequency - nested / contexts)`, with 0.1 as the factor of one word."""
    return np.where(words > 1, np.log2(words), 0.1) * (frequency - nested / np.maximum(contexts, 1))


def mine(sections: Sequence[Sequence[TaggedText]], language: str) -> pd.DataFrame:
    """Each frequent phrase's `term`, `key` (its lemmas), `head` (a place in it) and `c_value`."""
    sample = _sample(sections)
    readings = sample[0].readings
    parts = distribute(
        Scanner.of(readings, language).scan, map(TaggedText.without_readings, sample)
    )
    reading = np.concatenate([part.reading for part in parts])
    lemma = pd.factorize(np.array(readings.lemma, object))[0].astype(np.int32)[reading]
    phrases = _phrases(parts, readings, reading, lemma, language)

    number = pd.factorize(_hashes(phrases, lemma))[0]
    is_frequent = np.bincount(number) >= np.clip(round(len(reading) ** 0.5 / 600), 2, 5)
    kept = is_frequent[number]
    phrases, number = phrases[kept], (np.cumsum(is_frequent) - 1)[number[kept]]
    size = int(is_frequent.sum())
    words_by_document = np.concatenate([np.diff(part.document_starts) for part in parts])
    document = np.searchsorted(np.cumsum(words_by_document), phrases[:, grammar.START], "right")

    def distinct(values: np.ndarray, where: np.ndarray) -> np.ndarray:
        return np.bincount(pd.unique(number[where] << 32 | values[where]) >> 32, minlength=size)

    sides = phrases[:, grammar.LEFT], phrases[:, grammar.RIGHT]
    # Counted in visits: what one note repeats is not yet a term.
    frequency = distinct(document, document >= 0)
    nested = frequency - distinct(document, np.maximum(*sides) < 0)
    contexts = [distinct(side, side >= 0) for side in sides]
    examples = phrases[_usual_spellings(phrases, number, readings, reading)]
    lengths = examples[:, grammar.LENGTH]
    value = c_value(lengths, frequency, nested, np.maximum(*contexts))
    # A phrase that hardly ever stands alone is a fragment; a word is kept anyway.
    best = np.argsort(-np.where(lengths == 1, frequency, value), kind="stable")[:MOST_TERMS]
    best = best[(nested[best] <= _MOSTLY_NESTED * frequency[best]) | (lengths[best] == 1)]

    joiner = np.concatenate([_joiners_before(*both) for both in zip(sample, parts, strict=True)])
    spans = (slice(start, start + length) for start, length in examples[best, :2].tolist())
    rows = [_described(readings, reading[span], joiner[span], language) for span in spans]
    table = pd.DataFrame(rows, columns=["term", "key", "head"]).assign(c_value=value[best])
    return table.sort_values(["c_value", "key"], ascending=[False, True], ignore_index=True)


def _sample(sections: Sequence[Sequence[TaggedText]]) -> list[TaggedText]:
    total = sum(len(part.tokens) for parts in sections for part in parts)
    share = min(1, SAMPLED_TOKENS / max(total, 1))
    return [part for parts in sections for part in parts[: max(1, round(share * len(parts)))]]


def _phrases(
    parts: Sequence[Words],
    readings: Readings,
    reading: np.ndarray,
    lemma: np.ndarray,
    language: str,
) -> np.ndarray:
    role = grammar.phrase_roles(readings, language)[reading]
    unusable = np.concatenate([part.is_cue | part.barred for part in parts])
    role[unusable] = grammar.NOTHING
    opens = np.concatenate([part.opens_sentence for part in parts])
    link = _links(lemma, role > 0, opens)
    # A compound is cut last, and its first part belongs to it whatever it is: "all-cause".
    joined = np.flatnonzero(np.concatenate([np.diff(part.place, prepend=-1) > 1 for part in parts]))
    joined = joined[~unusable[joined - 1] & (readings.pos[reading[joined - 1]] != Pos.PUNCTUATION)]
    link[joined] = 1
    order = grammar.word_order(language)
    prefix = grammar.LETTER if order == grammar.HEAD_LAST else grammar.MODIFIER
    role[joined - 1] = np.where(role[joined - 1] > 0, role[joined - 1], prefix)
    phrases = np.empty((2 * np.count_nonzero(role), 4), np.int32)
    text = lemma, role, readings.agreement[reading], opens, link
    count = grammar.find_phrases(*text, order, phrases, np.empty((64, 4), np.int64))
    return phrases[:count]


def _links(lemma: np.ndarray, usable: np.ndarray, opens: np.ndarray) -> np.ndarray:
    """Each word's normalised pointwise mutual information with the word before it."""
    second = np.flatnonzero(usable[1:] & usable[:-1] & ~opens[1:]) + 1
    pair, pairs = pd.factorize(lemma[second - 1].astype(np.int64) << 32 | lemma[second])
    # The thousand keeps the words of a tiny corpus from all looking independent.
    total, alone = len(lemma) + 1000, np.bincount(lemma)
    joint = np.bincount(pair) / total
    expected = alone[pairs >> 32] / total * alone[pairs & 0xFFFFFFFF] / total
    link = np.zeros(len(lemma), np.float32)
    link[second] = (np.log(joint / expected) / -np.log(joint))[pair]
    return link


def _hashes(phrases: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each phrase's sequence of `values`."""
    hashes = np.zeros(len(phrases), np.uint64)
    rows = np.arange(len(phrases))
    for offset in range(grammar.LONGEST):
        rows = rows[phrases[rows, grammar.LENGTH] > offset]
        own = values[phrases[rows, grammar.START] + offset]
        hashes[rows] = hashing.extended(hashes[rows], own + 1)
    return hashes


def _usual_spellings(
    phrases: np.ndarray, number: np.ndarray, readings: Readings, reading: np.ndarray
) -> np.ndarray:
    """For each phrase, a row of its commonest spelling among those that show their number."""
    spelling = pd.factorize(_hashes(phrases, reading))[0]
    # Spellings are numbered as they first appear, which spares a sort.
    row = np.flatnonzero(np.diff(np.maximum.accumulate(spelling), prepend=-1))
    bits = readings.agreement[reading[phrases[row, grammar.START]]]
    is_vague = (bits & SINGULAR > 0) & (bits & PLURAL > 0)
    is_noun = readings.pos[reading[phrases[row, grammar.START]]] == Pos.NOUN
    order = np.lexsort((-np.bincount(spelling) * np.where(is_vague & is_noun, 0.2, 1), number[row]))
    return row[order[np.diff(number[row][order], prepend=-1) > 0]]


def _joiners_before(tagged: TaggedText, words: Words) -> np.ndarray:
    """The reading of the joiner that was closed up before each word, or -1."""
    follows_gap = np.diff(words.place, prepend=-1) > 1
    return np.where(follows_gap, tagged.tokens[words.place - 1], -1)


def _described(
    readings: Readings, rows: np.ndarray, joiner: np.ndarray, language: str
) -> tuple[str, str, int]:
    phrase = [readings[row] for row in rows.tolist()]
    words = nominative_words(phrase, language)
    term = words[0]
    for word, before in zip(words[1:], joiner[1:].tolist(), strict=True):
        mark = readings.form[before] if before >= 0 else ""
        term += (mark if mark == "-" else f"{mark} ") + word
    nouns = [at for at, word in enumerate(phrase) if word.pos == Pos.NOUN] or [0]
    head = nouns[-1] if grammar.word_order(language) == grammar.HEAD_LAST else nouns[0]
    return term, " ".join(word.lemma for word in phrase), head

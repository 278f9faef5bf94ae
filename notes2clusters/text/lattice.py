"""Every distinct chunk's tokens and their candidate readings; the best path through them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from notes2clusters.jit import kernel
from notes2clusters.text import language
from notes2clusters.text.tagged import (
    ANY_AGREEMENT,
    GENITIVE,
    NOMINATIVE,
    Boundary,
    Pos,
    agreement_bits,
)
from notes2clusters.text.tokens import Ending

MOST_CANDIDATES = 6
# Columns of `Lattice.pieces`.
WORD, START, END, ENDING, GLUED = range(5)
# Columns of `Lattice.words`. A line that ends in a joining word was only wrapped.
FIRST, COUNT, CAPITAL, JOINS = range(4)

_OBJECT = agreement_bits(["nom", "acc", "gen", "inst"])
_LOCATIVE_OR_DATIVE = agreement_bits(["loc", "dat"])
# Kernels can read a module's constants, but not those of a class.
_SENTENCE, _LINE, _GLUED = Boundary.SENTENCE, Boundary.LINE, Boundary.GLUED
_ALWAYS, _AGREE, _DISAGREE = language.ALWAYS, language.AGREE, language.DISAGREE
_GENITIVE_NEXT, _NOMINATIVE_NEXT = language.GENITIVE_NEXT, language.NOMINATIVE_NEXT
_OBJECT_NEXT, _LOCATIVE_NEXT = language.OBJECT_NEXT, language.LOCATIVE_NEXT


@dataclass(frozen=True)
class Lattice:
    """Chunk `c` is `pieces[chunk_starts[c]:chunk_starts[c + 1]]`; a line break has word -1.

    A word's candidates are `COUNT` consecutive readings from `FIRST`, with their `priors`.
    `mid_sentence` is added to the prior where the word does not open a sentence.
    """

    chunk_starts: np.ndarray
    pieces: np.ndarray
    words: np.ndarray
    priors: np.ndarray
    mid_sentence: np.ndarray
    pos: np.ndarray
    agreement: np.ndarray
    context: np.ndarray

    def walk(self, chunks: np.ndarray, document_starts: np.ndarray) -> Sequence[np.ndarray]:
        """The tokens' readings, boundaries, pieces and places in `chunks`; the documents' starts."""
        counts = np.diff(self.chunk_starts)[chunks]
        owner = np.repeat(np.arange(len(chunks), dtype=np.int32), counts)
        ends = np.append(0, np.cumsum(counts))
        piece = np.arange(len(owner)) + (self.chunk_starts[chunks] - ends[:-1])[owner]
        word, starts = self.pieces[piece, WORD], ends[document_starts]
        boundaries = np.zeros(len(word), np.uint8)
        _mark_boundaries(piece, starts, self.pieces, self.words, boundaries)
        is_token = word >= 0
        word, boundaries = word[is_token], boundaries[is_token]
        tokens = self.words[word, FIRST]
        _choose(
            tokens,
            self.words[word, COUNT],
            boundaries,
            self.priors,
            self.mid_sentence,
            self.pos,
            self.agreement,
            self.context,
            np.empty((len(word), MOST_CANDIDATES), np.uint8),
            np.empty((2, MOST_CANDIDATES), np.float32),
            np.empty((2, MOST_CANDIDATES), np.int64),
        )
        starts = np.append(0, np.cumsum(is_token))[starts]
        return tokens, boundaries, piece[is_token], owner[is_token], starts


@kernel()
def _mark_boundaries(
    piece: np.ndarray,
    starts: np.ndarray,
    pieces: np.ndarray,
    words: np.ndarray,
    boundaries: np.ndarray,
) -> None:
    for document in range(len(starts) - 1):
        breaks, ending, joins = 2, 0, 0
        for at in range(starts[document], starts[document + 1]):
            word = pieces[piece[at], WORD]
            if word < 0:
                breaks += 1
                continue
            stops = ending == Ending.YES.value or (ending > 0 and words[word, CAPITAL] > 0)
            opens = stops or breaks > 1 or (breaks == 1 and not joins)
            boundaries[at] = (
                opens * _SENTENCE + (breaks > 0) * _LINE + pieces[piece[at], GLUED] * _GLUED
            )
            breaks, ending, joins = 0, pieces[piece[at], ENDING], words[word, JOINS]


@kernel()
def _choose(
    tokens: np.ndarray,
    counts: np.ndarray,
    boundaries: np.ndarray,
    priors: np.ndarray,
    mid_sentence: np.ndarray,
    pos: np.ndarray,
    agreement: np.ndarray,
    context: np.ndarray,
    back: np.ndarray,
    scores: np.ndarray,
    narrowed: np.ndarray,
) -> None:
    """Viterbi's algorithm. A path carries the agreement that is left, so that a preposition's
    case reaches its noun across adjectives."""
    scores[1, 0] = 0
    for at in range(len(tokens)):
        now, before = at & 1, 1 - (at & 1)
        opens = boundaries[at] & _SENTENCE
        for option in range(counts[at]):
            reading = tokens[at] + option
            own, bits = pos[reading], agreement[reading]
            best = np.float32(-np.inf)
            for earlier in range(counts[at - 1] if at else 1):
                last = Pos.PUNCTUATION.value if opens else pos[tokens[at - 1] + earlier]
                shared = bits & (ANY_AGREEMENT if opens else narrowed[before, earlier])
                score = scores[before, earlier] + context[_ALWAYS, last, own]
                agreed = context[_AGREE if shared else _DISAGREE, last, own]
                genitive = context[_GENITIVE_NEXT, last, own]
                score += max(agreed, genitive) if bits & GENITIVE and genitive > 0 else agreed
                if bits & NOMINATIVE:
                    score += context[_NOMINATIVE_NEXT, last, own]
                if bits & _OBJECT:
                    score += context[_OBJECT_NEXT, last, own]
                if not bits & ~_LOCATIVE_OR_DATIVE:
                    score += context[_LOCATIVE_NEXT, last, own]
                if score > best:
                    best, back[at, option] = score, earlier
                    narrowed[now, option] = shared if agreed > 0 and shared else bits
            scores[now, option] = best + priors[reading] + (0 if opens else mid_sentence[reading])
        # Only differences count. Dropping the rest makes a choice independent of earlier text.
        for option in range(counts[at] - 1, -1, -1):
            scores[now, option] -= scores[now, 0]
        if at + 1 == len(tokens) or boundaries[at + 1] & _SENTENCE:
            chosen = 0
            for option in range(counts[at]):
                if scores[now, option] > scores[now, chosen]:
                    chosen = option
            for place in range(at, -1, -1):
                tokens[place] += chosen
                chosen = back[place, chosen]
                if boundaries[place] & _SENTENCE:
                    break
            counts[at], scores[now, 0] = 1, 0

"""Texts to tagged tokens. Each distinct chunk and word is analysed once."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator

from notes2clusters.parallel import distribute, thread_map
from notes2clusters.tables import arrays
from notes2clusters.text import chunks, lattice, names
from notes2clusters.text.language import Candidate
from notes2clusters.text.lattice import Lattice
from notes2clusters.text.tagged import (
    ANY_AGREEMENT,
    Boundary,
    Flag,
    Pos,
    Reading,
    Readings,
    TaggedText,
)
from notes2clusters.text.tokens import Token, split_chunk
from notes2clusters.text.vocabulary import LANGUAGES, Vocabulary

_JOINING = (Pos.PREPOSITION, Pos.CONJUNCTION, Pos.DETERMINER)
_CAPITAL_MID_SENTENCE = 4.5

# A token without its place: its text, its part of speech if that is plain, and whether it is
# part of an expansion.
_Word = tuple[str, Pos | None, bool]


class Tagger(BaseEstimator):
    """Split Polish or English texts into sentences and tokens, and give each token a reading.

    Parameters
    ----------
    protected : the lexicons' words, which are preferred as lemmas and never respelled
    """

    def __init__(self, language: str = "pl", protected: Sequence[str] = ()) -> None:
        self.language = language
        self.protected = protected

    def fit_transform(self, texts: Sequence[pa.Array]) -> list[list[TaggedText]]:
        """Learn spelling and lemma evidence from all `texts`, and tag each in partitions."""
        return self._tag(texts, fit=True)

    def transform(
        self, texts: Sequence[pa.Array], *, offsets: bool = False
    ) -> list[list[TaggedText]]:
        """Tag new texts. A word that was seen in fitting is read as it was then."""
        return self._tag(texts, offsets=offsets)

    def versions(self) -> dict[str, str]:
        """The version of the dictionary."""
        return LANGUAGES[self.language].versions()

    def _tag(
        self, texts: Sequence[pa.Array], *, fit: bool = False, offsets: bool = False
    ) -> list[list[TaggedText]]:
        partitioned = [list(arrays.partitions(column)) for column in texts]
        sizes = [len(parts) for parts in partitioned]
        cut = distribute(
            chunks.cut, (part for parts in partitioned for part in parts), self.language
        )
        starts = (
            [chunks.chunk_offsets(part, self.language) for parts in partitioned for part in parts]
            if offsets
            else None
        )
        del partitioned
        distinct, numbers = chunks.merge(cut)
        chunk_starts, pieces, words = self._split(distinct)
        if fit:
            counts = np.zeros(len(distinct))
            for part, own in zip(cut, numbers, strict=True):
                counts[own] += np.bincount(part.chunks, minlength=len(own))
            written = _written_counts(words, pieces, np.repeat(counts, np.diff(chunk_starts)))
            self.vocabulary_ = Vocabulary(self.language, self.protected).fit(written)
        readings, paths = self._lattice(chunk_starts, pieces, words)
        module = LANGUAGES[self.language]
        signs = names.name_signs(
            readings, self.language, self.vocabulary_.is_medical, module.is_first_name
        )

        def walk(index: int) -> TaggedText:
            part, cut[index] = cut[index], cut[-1]  # frees the partition's chunks
            tokens, boundaries, piece, chunk, documents = paths.walk(
                numbers[index][part.chunks], part.document_starts
            )
            boundaries[names.find_names(tokens, boundaries, signs)] |= Boundary.NAME.value
            spans = (
                pieces[piece][:, [lattice.START, lattice.END]] + starts[index][chunk, None]
                if starts
                else None
            )
            return TaggedText(readings, tokens, boundaries, documents, spans)

        tagged = iter(thread_map(walk, range(len(cut))))
        return [list(islice(tagged, size)) for size in sizes]

    def _split(self, distinct: list[str]) -> tuple[np.ndarray, np.ndarray, list[_Word]]:
        """Where each chunk's pieces start, the pieces, and the distinct words among them."""
        words: dict[_Word, int] = {}
        pieces: list[int] = []
        starts = [0]
        for chunk in distinct:
            if chunk == chunks.NEWLINE:
                pieces += (-1, 0, 0, 0, 0)
            previous = Token("", -1, -1)
            for token in split_chunk(chunk, self.language):
                word = words.setdefault((token.text, token.pos, token.expanded), len(words))
                pieces += (word, token.start, token.end, token.ending, token.start == previous.end)
                previous = token
            starts.append(len(pieces) // 5)
        return np.array(starts), np.array(pieces, np.int32).reshape(-1, 5), list(words)

    def _lattice(
        self, chunk_starts: np.ndarray, pieces: np.ndarray, words: list[_Word]
    ) -> tuple[Readings, Lattice]:
        rows: list[Reading] = []
        priors, table = [], []
        for text, pos, expanded in words:
            if pos is None:
                found = sorted(self.vocabulary_.readings(text), key=lambda one: -one[1].prior)
            else:
                found = [(text.lower(), Candidate(text.lower(), pos.value))]
            found = found[: lattice.MOST_CANDIDATES]
            joins = (
                text == ","
                or (found[0][1].pos in _JOINING and len(text) > 1)
                or text in ("i", "w", "z")
            )
            table.append((len(rows), len(found), text.istitle() and text.isalpha(), joins))
            for form, one in found:
                bits = ANY_AGREEMENT if expanded else one.agreement  # an abbreviation shows no case
                rows.append(Reading(text, form, one.lemma, one.pos, bits, one.flags))
                priors.append(one.prior)
        readings = Readings.from_rows(rows)
        # A capital favours a proper noun, unless it only opens the sentence.
        proper = readings.flags & Flag.PROPER.value > 0
        titled = np.array([word.istitle() for word in readings.written], bool)
        return readings, Lattice(
            chunk_starts,
            pieces,
            np.array(table, np.int32).reshape(-1, 4),
            np.array(priors, np.float32) - np.float32(2) * proper,
            np.float32(_CAPITAL_MID_SENTENCE) * (proper & titled),
            readings.pos,
            readings.agreement,
            LANGUAGES[self.language].CONTEXT,
        )


def _written_counts(
    words: list[_Word], pieces: np.ndarray, piece_counts: np.ndarray
) -> Counter[str]:
    """How often each word is written. Line breaks are word -1."""
    counts = np.bincount(pieces[:, lattice.WORD] + 1, piece_counts, len(words) + 1)[1:]
    written: Counter[str] = Counter()
    for (text, pos, _), count in zip(words, counts.tolist(), strict=True):
        if pos is None:
            written[text] += int(count)
    return written

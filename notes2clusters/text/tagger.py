"""Texts to tagged tokens. Each distinct chunk and word is analysed once."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator

from notes2clusters.parallel import distribute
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
        sizes, parts = list(map(len, partitioned)), list(chain.from_iterable(partitioned))
        cut = distribute(chunks.cut, parts, self.language)
        starts = [chunks.chunk_offsets(part, self.language) if offsets else None for part in parts]
        del partitioned, parts  # they are a second copy of the text
        distinct, numbers = chunks.merge(cut)
        chunk_starts, pieces, words = self._split(distinct)
        if fit:
            counts = np.zeros(len(distinct))
            for part, own in zip(cut, numbers, strict=True):
                counts[own] += np.bincount(part.chunks, minlength=len(own))
            written = _written_counts(words, pieces, np.repeat(counts, np.diff(chunk_starts)))
            self.vocabulary_ = Vocabulary(self.language, self.protected).fit(written)
        readings, paths = self._lattice(chunk_starts, pieces, words)
        signs = names.name_signs(readings, self.vocabulary_)
        walked = distribute(_walk, zip(cut, numbers, starts, strict=True), paths, signs)
        tagged = (TaggedText(readings, *columns) for columns in walked)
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
                found = self.vocabulary_.readings(text)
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
        proper = readings.flags & Flag.PROPER > 0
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


def _walk(
    partition: tuple[chunks.Chunked, np.ndarray, np.ndarray | None],
    paths: Lattice,
    signs: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray | None]:
    """The arrays of a `TaggedText`, from chunks, their rows in `paths`, and their offsets if wanted."""
    cut, numbers, offsets = partition
    tokens, boundaries, piece, chunk, documents = paths.walk(
        numbers[cut.chunks], cut.document_starts
    )
    boundaries[names.find_names(tokens, boundaries, signs)] |= Boundary.NAME
    if offsets is not None:
        offsets = paths.pieces[piece][:, [lattice.START, lattice.END]] + offsets[chunk, None]
    return tokens, boundaries, documents, offsets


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

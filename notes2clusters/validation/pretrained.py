"""Comparison with pretrained vectors (visits paper, section 4.2)."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from notes2clusters.embedding import ConceptVectors
from notes2clusters.errors import UserError
from notes2clusters.lexicon.entries import spelling
from notes2clusters.neighbours import unit_rows
from notes2clusters.terminology.mentions import N_STATUSES
from notes2clusters.validation.tasks import Space


@dataclass(frozen=True)
class Pretrained:
    """The wanted `vectors` of a file by their `spelling`, and how many `words` it holds in all."""

    vectors: dict[str, np.ndarray]
    words: int
    dimension: int


def read_pretrained(path: Path | str, wanted: Collection[str]) -> Pretrained:
    """Stream a word2vec or GloVe text file; these differ only by word2vec's first line.

    Of several cases of a word the first is kept, since such files list frequent words first.
    """
    vectors: dict[str, np.ndarray] = {}
    words = dimension = number = 0
    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
            for number, line in enumerate(file, 1):
                if not (fields := line.split(maxsplit=1)):
                    continue
                if number == 1 and all(map(str.isdecimal, line.split())) and line.count(" ") < 3:
                    dimension = int(fields[1])
                    continue
                dimension = dimension or len(fields[1].split())
                words += 1
                if words == 1 or spelling(fields[0]) in wanted:
                    word, vector = _parse(line, dimension)
                    if word in wanted:
                        vectors.setdefault(word, vector)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check --pretrained.") from None
    except (ValueError, IndexError):
        raise UserError(
            f"{path}, line {number}: expected a word and then its vector. Give vectors in "
            "word2vec's or GloVe's text format, not binary or compressed."
        ) from None
    if not words:
        raise UserError(f"{path} holds no vectors. Give a word2vec or GloVe text file.")
    return Pretrained(vectors, words, dimension)


def _parse(line: str, dimension: int) -> tuple[str, np.ndarray]:
    # Split from the right, because a few of GloVe's words contain spaces.
    word, *numbers = line.rsplit(maxsplit=dimension)
    vector = np.array(numbers, np.float32)
    if len(vector) != dimension or not np.isfinite(vector).all():
        raise ValueError
    return spelling(word), vector


def shared_spaces(
    concepts: ConceptVectors, canonical: np.ndarray, terms: pd.DataFrame, pretrained: Pretrained
) -> dict[str, Space]:
    """Ours and theirs over the terms that both know: the same questions and the same candidates."""
    affirmed = np.flatnonzero(concepts.concepts % N_STATUSES == 0)
    spellings = terms["term"].iloc[concepts.concepts[affirmed] // N_STATUSES].map(spelling)
    known = np.array([word in pretrained.vectors for word in spellings], bool)
    shared = affirmed[known]
    theirs = np.array([pretrained.vectors[word] for word in spellings[known]], np.float32)
    ours = Space.of(
        ConceptVectors(
            concepts.concepts[shared], concepts.vectors[shared], concepts.counts[shared]
        ),
        canonical,
    )
    theirs = unit_rows(theirs.reshape(len(shared), pretrained.dimension))
    return {"ours": ours, "pretrained": Space(theirs, ours.rows, ours.terms)}

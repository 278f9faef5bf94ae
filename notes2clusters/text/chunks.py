"""Cut texts at white space and number the distinct chunks, so that each is analysed once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.tables import arrays
from notes2clusters.text.wordlists import abbreviations

NEWLINE = "\x01"
# Stands for the space inside an abbreviation, such as "kl. p.", and so keeps it one chunk.
TIE = "\x02"
_CHUNK = re.compile(r"\n|[^ \t-\r]+")


@dataclass(frozen=True)
class Chunked:
    """Consecutive documents as rows of `distinct`. A line break is the chunk `NEWLINE`."""

    distinct: pa.Array
    chunks: np.ndarray
    document_starts: np.ndarray


def cut(texts: pa.Array, language: str) -> Chunked:
    """The chunks of a partition of documents."""
    spaced = pc.replace_substring(_tied(texts, language), "\n", f" {NEWLINE} ")
    lists = pc.ascii_split_whitespace(spaced)
    flat = lists.flatten()
    written = arrays.filled(flat)  # space at either end of a text leaves an empty chunk
    starts = np.append(0, np.cumsum(written))[lists.offsets.to_numpy()]
    encoded = (flat if written.all() else flat.filter(written)).dictionary_encode()
    return Chunked(encoded.dictionary, encoded.indices.to_numpy(), starts)


def chunk_offsets(texts: pa.Array, language: str) -> np.ndarray:
    """Where each chunk of `cut` starts, in the characters of its document."""
    tied = _tied(texts, language).to_pylist()
    return np.array([match.start() for text in tied for match in _CHUNK.finditer(text)], np.int32)


def merge(partitions: Sequence[Chunked]) -> tuple[list[str], list[np.ndarray]]:
    """The distinct chunks of all partitions, and the row there of each partition's own."""
    encoded = arrays.concatenate([part.distinct for part in partitions]).dictionary_encode()
    ends = np.cumsum([len(part.distinct) for part in partitions])
    return encoded.dictionary.to_pylist(), np.split(encoded.indices.to_numpy(), ends[:-1])


def _tied(texts: pa.Array, language: str) -> pa.Array:
    pattern = _spaced_abbreviations(language)
    if not pattern:
        return texts
    tie = re.compile(pattern)
    return arrays.map_where(
        texts,
        arrays.matching(texts, pattern),
        lambda text: tie.sub(lambda match: match[0].replace(" ", TIE), text),
    )


@cache
def _spaced_abbreviations(language: str) -> str:
    spaced = [short.replace(".", r"\.") for short in abbreviations(language) if " " in short]
    return rf"(?i)\b(?:{'|'.join(spaced)})" if spaced else ""

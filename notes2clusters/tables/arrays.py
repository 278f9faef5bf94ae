"""Operations on Arrow arrays of text that Arrow lacks."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.parallel import blocks

TEXT = pa.large_string()
# Arrow compiles a pattern anew in every call, which would dominate the reading of one visit.
FEW_TEXTS = 16
_BLOCK = 10_000
_PARTITION_BYTES = 2**22


def texts(values: Iterable[str]) -> pa.Array:
    """An Arrow array of `values`."""
    return pa.array(list(values), TEXT)


def repeated(text: str, count: int) -> pa.Array:
    """`count` cells of one text."""
    return pa.repeat(pa.scalar(text, TEXT), count)


def for_pandas(cells: pa.Array) -> pd.api.extensions.ExtensionArray:
    """The cells as a column of a DataFrame, without a copy."""
    return pd.arrays.ArrowStringArray(cells, dtype=pd.StringDtype(na_value=np.nan))


def ranks(cells: pa.Array) -> np.ndarray:
    """Each cell's place among the distinct ones, sorted; -1 for an empty cell."""
    encoded = cells.dictionary_encode()
    places = pc.rank(encoded.dictionary).to_numpy().astype(np.int64) - 1
    return np.asarray(places[encoded.indices.to_numpy()] - (not filled(cells).all()))


def concatenate(parts: list[pa.Array]) -> pa.Array:
    """The parts end to end, without a copy if there is one."""
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


def filled(cells: pa.Array) -> np.ndarray:
    """Which cells are not empty."""
    return np.diff(_offsets(cells)) > 0


def matching(cells: pa.Array, pattern: str) -> np.ndarray:
    """Which cells hold a match of `pattern`, which means the same to RE2 and to `re`."""
    if len(cells) <= FEW_TEXTS:
        return np.array([bool(re.search(pattern, cell)) for cell in cells.to_pylist()], bool)
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def map_where(cells: pa.Array, where: np.ndarray, function: Callable[[str], str]) -> pa.Array:
    """`cells` with `function` applied to those marked, a block at a time to bound memory."""
    if not where.any():
        return cells
    marked = cells.filter(where)
    changed = [
        texts(map(function, marked[block].to_pylist())) for block in blocks(len(marked), _BLOCK)
    ]
    return pc.replace_with_mask(cells, where, pa.concat_arrays(changed))


def map_distinct(cells: pa.Array, function: Callable[[str], str]) -> pa.Array:
    """`function` of every cell, computed once for each distinct one."""
    encoded = cells.dictionary_encode()
    return texts(map(function, encoded.dictionary.to_pylist())).take(encoded.indices)


def join_groups(cells: pa.Array, groups: np.ndarray, count: int, separator: str) -> pa.Array:
    """For each of `count` groups, its cells joined. `groups` is ascending."""
    offsets = np.searchsorted(groups, np.arange(count + 1))
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, cells), pa.scalar(separator, TEXT))


def join_columns(columns: list[pa.Array], separator: str = "\n") -> pa.Array:
    """For each row, its non-empty cells joined."""
    used = [column for column in columns if filled(column).any()] or columns[:1]
    if len(used) == 1:
        return used[0]
    rows, places = np.nonzero(np.column_stack([filled(column) for column in used]))
    count = len(used[0])
    return join_groups(pa.concat_arrays(used).take(places * count + rows), rows, count, separator)


def partitions(cells: pa.Array) -> Iterator[pa.Array]:
    """Consecutive cells of about 4 MB. They are copies, since a slice pickles whole."""
    offsets = _offsets(cells) + np.arange(len(cells) + 1)
    cuts = np.searchsorted(offsets, np.arange(offsets[0], offsets[-1], _PARTITION_BYTES)[1:])
    for start, end in pairwise(sorted({0, *cuts.tolist(), len(cells)}) if len(cells) else (0, 0)):
        yield pa.concat_arrays([cells[start:end]])


def utf8_views(cells: pa.Array) -> Iterator[memoryview]:
    """The bytes of each cell, without a copy."""
    data = memoryview(cells.buffers()[2] or b"")
    offsets = _offsets(cells).tolist()
    return map(data.__getitem__, map(slice, offsets, offsets[1:]))


def _offsets(cells: pa.Array) -> np.ndarray:
    if not len(cells):
        return np.zeros(1, np.int64)
    return np.frombuffer(cells.buffers()[1], np.int64, len(cells) + 1, 8 * cells.offset)

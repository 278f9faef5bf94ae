"""Read tables whose cells have types: DataFrames and Parquet. Every cell becomes text."""

import datetime
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from notes2clusters.errors import UserError
from notes2clusters.tables import arrays, limits
from notes2clusters.tables.table import Table, from_columns


def as_text(value: Any) -> str:
    """A value as a spreadsheet shows it, with dates in ISO form and lists joined by "|"."""
    match value:
        case str():
            # Half of an emoji, cut by a length limit, has no UTF-8 form.
            return value if value.isascii() else value.encode(errors="ignore").decode()
        case bytes():
            return value.decode(errors="replace")
        case list() | tuple() | set() | np.ndarray():
            return "|".join(filter(None, map(as_text, value)))
        case dict():
            return " ".join(filter(None, map(as_text, value.values())))
        case _ if pd.isna(value):
            return ""
        case float() | np.floating() if float(value).is_integer():
            return str(int(value))
        case datetime.datetime():
            return value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def from_frame(frame: pd.DataFrame) -> Table:
    """A DataFrame as a table. A named index counts as a column; rows are numbered from 1."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    headers, columns = [], []
    for header, values in frame.items():
        headers.append(as_text(header))
        if isinstance(values.dtype, pd.StringDtype):
            columns.append(_text_column(pa.array(values.array)))
        else:
            columns.append(arrays.texts(map(as_text, values.tolist())))
    table = from_columns(headers, columns, np.arange(len(frame)) + 1, Path("DataFrame"))
    return replace(table, format="DataFrame")


def parquet_parts(source: Path | bytes, path: Path, rows: int = 1_000_000) -> Iterator[Table]:
    """A Parquet file as tables of `rows` rows, so that one of any size can be streamed."""
    try:
        file = pq.ParquetFile(pa.BufferReader(source) if isinstance(source, bytes) else source)
        first, batches, size = 1, [], 0
        for batch in file.iter_batches(min(rows, 8192)):
            batches.append(batch)
            size += batch.nbytes  # a repeated value is stored once, so the file's size says little
            limits.check_size(str(path), size, limits.MAX_FILE_BYTES)
            if sum(map(len, batches)) >= rows:
                yield _arrow_table(pa.Table.from_batches(batches), first, path)
                first, batches, size = first + sum(map(len, batches)), [], 0
        if batches or first == 1:
            yield _arrow_table(pa.Table.from_batches(batches, file.schema_arrow), first, path)
    except (pa.ArrowException, OSError):
        raise UserError(f"{path}: the Parquet file is damaged. Export it again.") from None


def read_parquet(data: bytes, path: Path) -> Table:
    """The whole table in a Parquet file."""
    return next(parquet_parts(data, path, sys.maxsize))


def _arrow_table(content: pa.Table, first_row: int, path: Path) -> Table:
    content = content.flatten()
    columns = [_text_column(column) for column in content.columns]
    table = from_columns(content.column_names, columns, np.arange(len(content)) + first_row, path)
    return replace(table, format="parquet")


def _text_column(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    kind = values.type
    if pa.types.is_dictionary(kind):
        return _text_column(values.cast(kind.value_type))
    if pa.types.is_temporal(kind) or pa.types.is_floating(kind):
        encoded = pa.chunked_array(values).combine_chunks().dictionary_encode()
        return (
            arrays.texts(map(as_text, encoded.dictionary.to_pylist()))
            .take(encoded.indices)
            .fill_null("")
        )
    if not (pa.types.is_string(kind) or kind == arrays.TEXT or pa.types.is_integer(kind)):
        return arrays.texts(map(as_text, values.to_pylist()))
    cells = values if kind == arrays.TEXT else values.cast(arrays.TEXT)
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    return cells.fill_null("") if cells.null_count else cells

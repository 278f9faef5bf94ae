"""Read tables whose cells have types: DataFrames, Parquet and JSON. Every cell becomes text."""

import datetime
import json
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


def read_json(data: bytes, path: Path) -> Table:
    """The records of a JSON or JSON Lines file. Nested objects give columns such as "visit.id"."""
    try:
        numbered = _json_records(data)
        records = [_flat(record, f"{path}, row {row}") for row, record in numbered.items()]
    except json.JSONDecodeError as error:
        raise UserError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}). "
            "Export a list of objects, or one object a line."
        ) from None
    except RecursionError:
        raise UserError(f"{path}: the JSON is nested too deeply. Export flat records.") from None
    headers = list(dict.fromkeys(key for record in records for key in record))
    limits.check_width(str(path), len(headers))
    columns = [arrays.texts(record.get(key, "") for record in records) for key in headers]
    return replace(
        from_columns(headers, columns, np.array(list(numbered), int), path), format="json"
    )


def _json_records(data: bytes) -> dict[int, Any]:
    """Records by their line in JSON Lines, or by their place in one document."""
    # Whole numbers stay as written, so that long ids keep every digit.
    decoder = json.JSONDecoder(parse_int=str, strict=False)
    text = data.decode()
    documents: dict[int, Any] = {}
    line, end, counted = 1, 0, 0
    while (start := _after_spaces(text, end)) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        document, end = decoder.raw_decode(text, start)
        documents[max(line, len(documents) + 1)] = document
    if len(documents) == 1:
        return dict(enumerate(_unwrapped(*documents.values()), start=1))
    return documents


def _after_spaces(text: str, position: int) -> int:
    while position < len(text) and text[position] in " \t\r\n":
        position += 1
    return position


def _unwrapped(document: Any) -> list[Any]:
    """The records of a document: a list, a list inside an envelope, or a layout of pandas."""
    match document:
        case list():
            return document
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return [dict(zip(map(as_text, names), row, strict=False)) for row in rows]
        case dict() if document:
            values = list(document.values())
            lists = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]
            if lists:
                return max(lists, key=len)
            if all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
                return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
            if all(isinstance(v, dict) and all(map(str.isdigit, v)) for v in values):
                rows = dict.fromkeys(row for column in values for row in column)
                return [{name: cells.get(row) for name, cells in document.items()} for row in rows]
            inner = [_unwrapped(v) for v in values if isinstance(v, dict)]
            return max([[document], *inner], key=len)
    return [document]


def _flat(record: Any, place: str, prefix: str = "") -> dict[str, str]:
    if not isinstance(record, dict):
        raise UserError(f"{place}: not a JSON object. Export each record as an object with names.")
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _flat(value, place, f"{prefix}{key}.")
        else:
            cells[as_text(prefix + key)] = as_text(value)
    return cells

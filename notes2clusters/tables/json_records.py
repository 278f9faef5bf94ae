"""Read JSON and JSON Lines, in the layouts that exports and pandas give them."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from notes2clusters.errors import UserError
from notes2clusters.tables import arrays, limits
from notes2clusters.tables.table import Table, from_columns
from notes2clusters.tables.typed import as_text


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

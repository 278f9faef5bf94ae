"""Read a user's table, whatever its format. The content decides the format, not the name."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

from notes2clusters.errors import UserError
from notes2clusters.tables.delimited import read_delimited
from notes2clusters.tables.files import read_bytes, to_utf8
from notes2clusters.tables.headers import KnownHeaders, count_known
from notes2clusters.tables.json_records import read_json
from notes2clusters.tables.table import Table
from notes2clusters.tables.typed import read_parquet
from notes2clusters.tables.workbooks import read_workbook

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'\s*+(?:\{\s*+["}]|\[\s*+[{\]])')
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_NOT_A_TABLE = re.compile(
    rb"%PDF|\{\\rtf|\s*+<(?i:\?xml|!doctype|html|table)|[^\x00]{0,200}\x00\x00"
)


def read_tables(
    path: str | PathLike[str],
    *,
    known_headers: KnownHeaders | None = None,
    encoding: str | None = None,
) -> list[Table]:
    """The tables in a file: one, or one for each sheet of a workbook that has any cells."""
    path = Path(path)
    # Held in a list and popped, so that the reader can free the bytes once it has parsed them.
    content = [read_bytes(path)]
    if content[0].startswith(_WORKBOOK):
        tables = read_workbook(content.pop(), path, known_headers)
    elif content[0].startswith(b"PAR1"):
        tables = [read_parquet(content.pop(), path)]
    else:
        content[0], encoding = to_utf8(content[0], str(path), encoding)
        if _NOT_A_TABLE.match(content[0]):
            raise UserError(
                f"{path} is not a table that can be read. Save it as CSV, xlsx, JSON or Parquet."
            )
        if _JSON.match(content[0]) or _JSON_SUFFIXES.intersection(path.suffixes[-2:]):
            table = read_json(content.pop(), path)
        else:
            table = read_delimited(content.pop(), path, known_headers)
        tables = [replace(table, encoding=encoding)]
    if not any(table.columns for table in tables):
        raise UserError(f"{path} is empty. Export it again, with a header and at least one row.")
    return [table for table in tables if table.columns]


def read_table(
    path: str | PathLike[str],
    *,
    known_headers: KnownHeaders | None = None,
    encoding: str | None = None,
) -> Table:
    """The table in a file; of a workbook, the sheet with the most known headers, then rows.

    `known_headers` says whether a cell is a header that the caller expects. It finds the header
    below title rows; if no row has one, the table has no header and every row is data. Without
    it, the header is the first row that is mostly filled.
    """
    return max(
        read_tables(path, known_headers=known_headers, encoding=encoding),
        key=lambda table: (count_known(list(table.columns), known_headers), len(table.rows)),
    )

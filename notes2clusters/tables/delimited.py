"""Read text whose cells are separated by commas, semicolons, tabs or pipes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from notes2clusters.errors import UserError
from notes2clusters.tables import arrays, limits, row_checks
from notes2clusters.tables.headers import ROWS_SEARCHED, KnownHeaders, count_known, find_header
from notes2clusters.tables.table import Table, from_grid, header_row

# A table of one column is split at a control character that text does not hold.
_NO_DELIMITER = "\x1f"
_DELIMITERS = ("\t", ";", "|", ",")
_DECLARED = re.compile(rb'"?sep=([ -~\t])"?[,;\t|]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_BYTES = 2**19


def read_delimited(data: bytes, path: Path, known: KnownHeaders | None) -> Table:
    """The table in UTF-8 `data`. Rows that are ragged or swallowed by a quote are refused."""
    declared = _DECLARED.match(data)
    if declared:
        data = data[declared.end() :]  # leaves an empty line, so rows keep their numbers
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    delimiter = declared[1].decode() if declared else _choose_delimiter(sample, known)
    head = _head(sample, delimiter)
    if any(len(row) > 1 and all(cell[:1] == " " for cell in row[1:]) for row in head[:1]):
        data = _without_spaces_before_quotes(data, delimiter)
    row_checks.check_quotes(data, delimiter, path)
    grid, widths = _parse(data, delimiter, _usual_width(head), path)
    del data
    header = header_row(grid, known)
    if header is not None:
        row_checks.check_widths(grid, widths, header, delimiter, path)
        row_checks.check_swallowed_rows(grid, header, int(widths[header]), delimiter, path)
    shown = "" if delimiter == _NO_DELIMITER else delimiter
    return replace(from_grid(grid, header, path), format="csv", delimiter=shown)


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    """Split as Arrow does. The `csv` module would need a process-wide limit raised."""
    mark = re.escape(delimiter)
    field = rf'(?:"((?:[^"]++|"")*+)")?([^{mark}\r\n]*+)({mark}|\r\n?|\n|\Z)'
    record = []
    for match in re.finditer(field, text):
        record.append((match[1] or "").replace('""', '"') + match[2])
        if match[3] != delimiter:
            yield record
            record = []


def _head(sample: str, delimiter: str) -> list[list[str]]:
    occupied = (row for row in _records(sample, delimiter) if "".join(row).strip())
    return list(islice(occupied, ROWS_SEARCHED))


def _usual_width(rows: list[list[str]]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=1)


def _choose_delimiter(sample: str, known: KnownHeaders | None) -> str:
    """The delimiter that yields the most known headers, then the most rows of one width."""

    def merit(delimiter: str) -> tuple[int, bool, float, int]:
        rows = _head(sample, delimiter)
        header = find_header(rows, known)
        recognised = 0 if header is None else count_known(rows[header], known)
        width = _usual_width(rows) if header is None else len(rows[header])
        body = rows[header or 0 :]
        regular = sum(len(row) == width for row in body) / max(len(body), 1)
        if not recognised and width > 1 and sum(len(row) > 1 for row in rows) <= len(rows) / 2:
            return 0, False, 0, 0  # a list in which some entries hold this character
        return recognised, width > 1, regular, width

    return max((_NO_DELIMITER, *_DELIMITERS), key=merit)


def _without_spaces_before_quotes(data: bytes, delimiter: str) -> bytes:
    """Make `a, "b, c"` two cells, in a file typed with a space after each delimiter."""
    mark = re.escape(delimiter).encode()
    return re.sub(rb'(?<![^%b\r\n]) *+("(?:[^"]++|"")*+")' % mark, rb"\1", data)


def _parse(
    data: bytes, delimiter: str, width: int, path: Path
) -> tuple[list[pa.Array], np.ndarray]:
    """Every row of the file by columns, and the number of cells that each row had."""
    limits.check_width(str(path), width)
    odd: dict[int, str] = {}

    def set_aside(row: csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        regular = csv.read_csv(
            pa.BufferReader(data or b"\n"),
            # Arrow numbers the rows only when it reads on one thread.
            csv.ReadOptions(column_names=names, use_threads=False, block_size=limits.MAX_ROW_BYTES),
            csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, arrays.TEXT), check_utf8=False),
        ).columns
    except pa.ArrowInvalid:
        raise UserError(
            f"{path}: a row is over the limit of {limits.MAX_ROW_BYTES // 2**20} MB. "
            "Export one record a row, without attachments."
        ) from None
    return _with_odd_rows(regular, odd, delimiter, path)


def _with_odd_rows(
    regular: list[pa.ChunkedArray], odd: dict[int, str], delimiter: str, path: Path
) -> tuple[list[pa.Array], np.ndarray]:
    """Put back the rows of another width, which may be titles, the header or mistakes."""
    count = len(regular[0])
    widths = np.full(count + len(odd), len(regular))
    if not odd:
        return [regular.pop(0).combine_chunks() for _ in range(len(regular))], widths
    rows = []
    for position, text in odd.items():
        limits.check_width(f"{path}, row {position + 1}", row_checks.count_cells(text, delimiter))
        rows.append(next(_records(text, delimiter)))
    is_odd = np.zeros(len(widths), bool)
    is_odd[list(odd)] = True
    widths[is_odd] = [len(row) for row in rows]
    order = np.where(is_odd, count + is_odd.cumsum(), (~is_odd).cumsum()) - 1
    # Columns further right could only show the same mistake again.
    width = max(len(regular), widths[: 2 * ROWS_SEARCHED].max()) + 1
    grid = []
    for column in range(width):
        cells = regular.pop(0).chunks if regular else [arrays.texts([""] * count)]
        last = None if column == width - 1 else column + 1
        added = arrays.texts("".join(row[column:last]) for row in rows)
        grid.append(pa.concat_arrays([*cells, added]).take(order))
    return grid, widths

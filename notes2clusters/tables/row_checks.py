"""Refuse delimited text in which cells have shifted or rows have merged."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.errors import UserError
from notes2clusters.tables import arrays

_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTE_REMEDY = 'Remove that quote, or enclose the cell in quotes and double those inside it ("").'


def count_cells(row: str, delimiter: str) -> int:
    """The number of cells in one row of text."""
    return re.sub(_QUOTED, "", row).count(delimiter) + 1


def check_quotes(data: bytes, delimiter: str, path: Path) -> None:
    """Refuse a quote that opens a cell and does not close it at the end of a cell."""
    ends = rf"{re.escape(delimiter)}\r\n"
    inside_a_cell = rf'(?<=[^{ends}])"'
    whole_cell = rf"{_QUOTED}(?=[ ]*+(?:[{ends}]|\Z))"
    first_words = r'"[^"\r\n]*+"(?!")'
    sound = re.match(f'(?:[^"]++|{inside_a_cell}|{whole_cell}|{first_words})*+'.encode(), data)
    if sound and sound.end() < len(data):
        before = re.sub(f"(?<![^{ends}]){_QUOTED}".encode(), b"-", sound[0])
        row = len(re.findall(rb"\r\n?|\n", before)) + 1
        raise UserError(
            f"{path}, row {row}: a stray quote opens a cell and is not closed at its end, so it "
            f"would swallow what follows. {_QUOTE_REMEDY}"
        )


def check_widths(
    grid: list[pa.Array], widths: np.ndarray, header: int, delimiter: str, path: Path
) -> None:
    """Refuse a row with more or fewer cells than the header, unless only delimiters trail."""
    filled = np.array([arrays.filled(pc.utf8_trim_whitespace(cells)) for cells in grid])
    body = np.flatnonzero(filled.any(axis=0))
    body = body[body > header]
    if not len(body):
        return
    named = np.flatnonzero(filled[:, header])[-1] + 1
    usual = np.bincount(widths[body]).argmax()
    ragged = (widths[body] < named) | filled[widths[header] :, body].any(axis=0)
    # An extra empty cell may be the last column's, pushed right by a delimiter inside a note.
    # It is a trailing delimiter if every row has it, or if that column is never empty.
    if not filled[named - 1, body].all() or filled[named:, body].any():
        ragged |= widths[body] > max(usual, widths[header])
    if ragged.any():
        row = body[ragged.argmax()]
        raise UserError(
            f"{path}, row {row + 1}: {widths[row]} cells, but the header has {named} columns "
            f"(ragged rows: {ragged.sum():,}). Give every row the header's columns, and put quotes "
            f"around cells that hold {delimiter!r} or a line break; or export as xlsx."
        )


def check_swallowed_rows(
    grid: list[pa.Array], header: int, width: int, delimiter: str, path: Path
) -> None:
    """Refuse two stray quotes in one column, which make one valid cell of the rows between them.

    Each line of such a row has as many cells as the header, and they resemble their columns.
    """
    for column, cells in enumerate(grid[:width] if width > 1 else []):
        cell = rf"[^{delimiter}\r\n]*"
        line = rf"(?:{cell}[{delimiter}])"
        opening = rf"^{line}{{{min(width - 1 - column, 20)}}}[^\r\n]*[\r\n]"
        closing = rf"[\r\n]{line}{{{min(column, 20)}}}[^\r\n]*$"
        suspects = np.flatnonzero(arrays.matching(cells, opening))
        suspects = suspects[arrays.matching(cells.take(suspects), closing)]
        rows = zip(*(other.take(suspects).to_pylist() for other in grid[:width]), strict=True)
        for position, row in zip(suspects, rows, strict=True):
            lines = [line.split(delimiter) for line in delimiter.join(row).splitlines() if line]
            if position > header and _are_rows(lines, width, column):
                raise UserError(
                    f"{path}, row {position + 1}: a stray quote swallows the {len(lines) - 1:,} "
                    f"row(s) after it into one cell. {_QUOTE_REMEDY}"
                )


def _are_rows(lines: list[list[str]], width: int, column: int) -> bool:
    if any(len(line) != width for line in lines):
        return False
    # A note's line may start with a decimal comma: "36,6".
    if column == 1 and any(line[1][:1].isdigit() or line[1][:1] == " " for line in lines[1:]):
        return False
    shapes = ({re.sub(r"\d+", "9", line[at]) for line in lines} for at in range(width))
    return any(len(shape) == 1 and shape != {""} for at, shape in enumerate(shapes) if at != column)

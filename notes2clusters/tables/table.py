"""A user's table, and the step that every format ends with: from a grid of cells to a table."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.errors import UserError
from notes2clusters.tables import arrays, limits
from notes2clusters.tables.cells import clean_cell, clean_column
from notes2clusters.tables.headers import ROWS_SEARCHED, KnownHeaders, find_header, unique_names


@dataclass(frozen=True)
class Table:
    """Cleaned cells under their headers, without empty rows, and where they came from."""

    columns: dict[str, pa.Array]
    rows: np.ndarray  # each row's number as a spreadsheet shows it
    path: Path
    has_header: bool = True  # if not, the names are "column 1", "column 2"...
    format: str = ""
    encoding: str = ""
    delimiter: str = ""
    sheet: str = ""

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The cells as strings, "" where empty."""
        return pd.DataFrame(
            {name: arrays.for_pandas(cells) for name, cells in self.columns.items()}
        )

    @property
    def name(self) -> str:
        """What a message calls this table."""
        return f"{self.path} [{self.sheet}]" if self.sheet else str(self.path)

    @property
    def short_name(self) -> str:
        """The same without the folder, which is all that a run records."""
        return f"{self.path.name} [{self.sheet}]" if self.sheet else self.path.name


def from_columns(
    headers: list[str], columns: list[pa.Array], rows: np.ndarray, path: Path, sheet: str = ""
) -> Table:
    """The table of raw `columns`, which it consumes so that each is in memory once."""
    table = Table({}, rows, path, sheet=sheet)
    limits.check_width(table.name, len(headers))
    headers = [clean_cell(header) for header in headers]
    kept = {}
    occupied = np.zeros(len(rows), bool)
    repeats_header = np.full(len(rows), sum(map(bool, headers)) > 1 and len(rows) > 1)
    for header, name in zip(headers, unique_names(headers), strict=True):
        _check_length(columns[0], table, name)
        cells = clean_column(columns.pop(0))
        filled = arrays.filled(cells)
        occupied |= filled
        if repeats_header.any():  # files joined end to end, or printed in pages
            repeats_header &= pc.equal(cells, header).to_numpy(zero_copy_only=False)
        if header or filled.any():
            kept[name] = cells
    wanted = occupied & ~repeats_header
    if not wanted.all():
        kept = {name: cells.filter(wanted) for name, cells in kept.items()}
    return replace(table, columns=kept, rows=rows[wanted])


def header_row(grid: list[pa.Array], known: KnownHeaders | None) -> int | None:
    """The position of the header in a grid given by columns; None if it has none."""
    if not grid:
        return None
    occupied = np.flatnonzero(np.any([arrays.filled(cells) for cells in grid], axis=0))
    head = occupied[:ROWS_SEARCHED]
    rows = zip(*(map(clean_cell, cells.take(head).to_pylist()) for cells in grid), strict=True)
    position = find_header(list(rows), known)
    return None if position is None else int(head[position])


def from_grid(grid: list[pa.Array], header: int | None, path: Path, sheet: str = "") -> Table:
    """The table below row `header` of a grid, which it consumes."""
    first = 0 if header is None else header + 1
    rows = np.arange(first, len(grid[0]) if grid else 0) + 1
    headers = ["" if header is None else cells[header].as_py() for cells in grid]
    grid[:] = [cells[first:] for cells in grid]
    table = from_columns(headers, grid, rows, path, sheet)
    if header is not None:
        return table
    columns = dict(
        zip(unique_names([""] * len(table.columns)), table.columns.values(), strict=True)
    )
    return replace(table, columns=columns, has_header=False)


def _check_length(cells: pa.Array, table: Table, column: str) -> None:
    if cells.nbytes <= limits.MAX_CELL_CHARACTERS:
        return
    too_long = pc.utf8_length(cells).to_numpy() > limits.MAX_CELL_CHARACTERS
    if too_long.any():
        raise UserError(
            f'{table.name}, row {table.rows[too_long.argmax()]}, column "{column}": the cell is '
            f"over the limit of {limits.MAX_CELL_CHARACTERS:,} characters. "
            "Remove what was pasted into it, such as an image, or split it into visits."
        )

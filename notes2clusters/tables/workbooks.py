"""Read the sheets of xlsx, xls and ods workbooks."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from notes2clusters.errors import UserError
from notes2clusters.tables import arrays, limits
from notes2clusters.tables.headers import KnownHeaders
from notes2clusters.tables.table import Table, from_grid, header_row
from notes2clusters.tables.typed import as_text

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')


def read_workbook(data: bytes, path: Path, known: KnownHeaders | None) -> list[Table]:
    """A table for each visible sheet."""
    try:
        if data.startswith(b"PK"):
            _check_archive(data, path)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tables = []
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                grid = _grid(workbook.get_sheet_by_name(sheet.name), path)
                table = from_grid(grid, header_row(grid, known), path, sheet.name)
                tables.append(replace(table, format="workbook"))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UserError(
            f"{path} is damaged, protected by a password, or not a workbook. "
            "Unpack it if it is an archive, or save it again as xlsx or CSV."
        ) from None
    return tables


def _check_archive(data: bytes, path: Path) -> None:
    """Check the sizes that the file declares, since a sheet is loaded as one dense block."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        limits.check_size(str(path), sum(member.file_size for member in members), len(data))
        for member in members:
            if member.filename.startswith("xl/worksheets/"):
                with archive.open(member) as sheet:
                    corner = _DIMENSION.search(sheet.read(4096))
                if corner and _column_number(corner[1]) * int(corner[2]) > limits.MAX_SHEET_CELLS:
                    raise UserError(
                        f"{path}: a sheet reaches to cell {(corner[1] + corner[2]).decode()}, over "
                        f"the limit of {limits.MAX_SHEET_CELLS:,} cells. Delete the rows and "
                        "columns outside the table, or save it as CSV."
                    )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))


def _grid(sheet: CalamineSheet, path: Path) -> list[pa.Array]:
    limits.check_width(f"{path} [{sheet.name}]", sheet.width)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged down over several rows, as a visit's over its diagnoses, belongs to each.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return [arrays.texts(map(as_text, column)) for column in zip(*rows, strict=True)]

"""Write tables whole or not at all, so that a spreadsheet never runs their text."""

import os
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from notes2clusters.errors import UserError
from notes2clusters.tables.cells import FORMULA_START

_FORMULA = re.compile(rf"\s*{FORMULA_START}")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
_SHEET_ROWS = 1_048_576
_SHEET_CELL_CHARACTERS = 32_767


def write_table(frame: pd.DataFrame, path: str | PathLike[str], *, bom: bool = False) -> None:
    """Write `frame` without its index: as xlsx if `path` ends so, and otherwise as UTF-8 CSV.

    In CSV, an apostrophe goes before text that would be a formula; `read_table` takes it off.
    `bom` starts a CSV file with the mark that Excel needs to show Polish letters.
    """
    path = Path(path)
    if path.suffix.lower() == ".xlsx":
        write_workbook({path.stem: frame}, path)
        return
    guarded = frame.rename(columns=_guard)
    for position, (_, values) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(values):
            guarded.isetitem(position, values.astype(object).map(_guard))
    with _replacing(path) as draft:
        encoding = "utf-8-sig" if bom else "utf-8"
        guarded.to_csv(draft, index=False, encoding=encoding, lineterminator="\n")


def write_workbook(sheets: Mapping[str, pd.DataFrame], path: str | PathLike[str]) -> None:
    """Write an xlsx workbook with a sheet for each frame. Text cells are typed as text."""
    path = Path(path)
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with _replacing(path) as draft:
        workbook = xlsxwriter.Workbook(draft, options | {"default_date_format": "yyyy-mm-dd"})
        for name, frame in zip(_sheet_names(list(sheets)), sheets.values(), strict=True):
            _fill(workbook.add_worksheet(name), frame, workbook.add_format({"bold": True}), path)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _guard(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    value = value.replace("\r\n", "\n").replace("\r", "\n")  # a lone CR would end the row
    return f"'{value.lstrip()}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def _fill(sheet: Any, frame: pd.DataFrame, bold: Any, path: Path) -> None:
    if len(frame) >= _SHEET_ROWS:
        raise UserError(f"{path}: {len(frame):,} rows do not fit in a sheet. Write a .csv file.")
    for column, (header, values) in enumerate(frame.items()):
        sheet.write_string(0, column, str(header), bold)
        width = len(str(header))
        for row, (value, missing) in enumerate(zip(values, values.isna(), strict=True), start=1):
            if missing:
                continue
            if not isinstance(value, str) and value not in (float("inf"), float("-inf")):
                sheet.write(row, column, value)
                continue
            text = str(value)
            if len(text) > _SHEET_CELL_CHARACTERS:
                raise UserError(f"{path}, row {row + 1}: too long for a cell. Write a .csv file.")
            # Reading takes an apostrophe off in every format, so one that is meant is doubled.
            sheet.write_string(row, column, _guard(text) if text.startswith("'") else text)
            width = max(width, len(text))
        sheet.set_column(column, column, min(width, 50) + 2)
    sheet.freeze_panes(1, 0)


def _sheet_names(wanted: list[str]) -> list[str]:
    """Excel wants distinct names of at most 31 characters, without some punctuation."""
    names: dict[str, str] = {}
    for title in wanted:
        name = stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title)[:31].strip() or "Sheet"
        copy = 1
        while name.lower() in names:
            copy += 1
            name = f"{stem[:25]} ({copy})"
        names[name.lower()] = name
    return list(names.values())


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Yield a file beside `path` that takes its place once it is complete."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f"{path} cannot be written: {error.strerror}. "
            "Close it in other programs, free some space, or choose another place."
        ) from None

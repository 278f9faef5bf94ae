"""The tables behind what a user names: files, folders of files or of notes, or a DataFrame."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from notes2clusters.errors import UserError
from notes2clusters.exports.dates import DateOrder, read_dates
from notes2clusters.exports.roles import Roles, missing_column
from notes2clusters.parallel import distribute
from notes2clusters.tables import Table, arrays, from_frame, read_tables
from notes2clusters.tables.files import read_bytes, to_utf8
from notes2clusters.tables.table import from_columns
from notes2clusters.tables.typed import parquet_parts

Source: TypeAlias = pd.DataFrame | str | PathLike[str] | Sequence[str | PathLike[str]]

# Ids that start like this mark an export, and every page made from it, as synthetic.
SYNTHETIC_PREFIX = "SYNTHETIC-"
_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".gz"}
_TABLE_SUFFIXES |= {".json", ".jsonl", ".ndjson"}


@dataclass(frozen=True)
class SourceSummary:
    """What was recognised in one table."""

    name: str
    format: str
    encoding: str
    delimiter: str
    rows: int
    roles: dict[str, list[str]]
    ignored_columns: int


@dataclass(frozen=True)
class RoleTable:
    """A table, and the headers of each role that it has."""

    table: Table
    roles: dict[str, list[str]]

    def columns(self, role: str) -> list[pa.Array]:
        """The role's columns; none if the table lacks it."""
        return [self.table.columns[header] for header in self.roles.get(role, [])]

    def joined(self, role: str, separator: str) -> pa.Array:
        """Each row's cells of the role as one; empty if the table lacks it."""
        columns = self.columns(role) or [arrays.repeated("", len(self.table.rows))]
        return arrays.join_columns(columns, separator)

    def dates(self, role: str, order: DateOrder | None) -> np.ndarray:
        """The role's column as dates; all missing if the table lacks it."""
        if role in self.roles:
            return read_dates(self.table, self.roles[role][0], order)
        return np.full(len(self.table.rows), np.datetime64("NaT", "s"))

    def summary(self) -> SourceSummary:
        table = self.table
        ignored = len(set(table.columns).difference(*self.roles.values()))
        saved_as = table.format, table.encoding, table.delimiter
        return SourceSummary(table.short_name, *saved_as, len(table.rows), self.roles, ignored)


def source_files(source: Source) -> tuple[list[Path], dict[Path, list[Path]]]:
    """The files that hold tables and, for each folder, those that hold one note each."""
    if isinstance(source, pd.DataFrame):
        return [], {}
    tables: dict[Path, Path] = {}
    notes = {}
    for path in map(Path, [source] if isinstance(source, str | PathLike) else source):
        if not path.is_dir():
            tables.setdefault(path.resolve(), path)
            continue
        inside = _files_in(path)
        found = [file for file in inside if file.suffix.lower() in _TABLE_SUFFIXES]
        tables.update({file.resolve(): file for file in found})
        if texts := [file for file in inside if file.suffix.lower() == ".txt"]:
            notes[path] = texts
        elif not found:
            raise UserError(f"The folder {path} holds no tables and no .txt notes. Check the path.")
    if not tables and not notes:
        raise UserError("No export was given. Name a file, a folder or a DataFrame.")
    return list(tables.values()), notes


def read_sources(
    source: Source, roles: Roles, needed: Collection[str], encoding: str | None
) -> list[RoleTable]:
    """Every table with the columns of its roles. Each file must have one of the `needed` roles."""
    if isinstance(source, pd.DataFrame):
        return _with_roles([from_frame(source)], roles, needed)
    files, notes = source_files(source)
    read = distribute(_read_file, files, roles, needed, encoding, label="Reading")
    found = [table for tables in read for table in tables]
    for folder, texts in notes.items():
        table = _notes_table(folder, texts, encoding)
        found.append(RoleTable(table, {"visit_id": ["visit_id"], "text": ["text"]}))
    return found


def stream_sources(
    source: Source, roles: Roles, needed: Collection[str], encoding: str | None
) -> Iterator[RoleTable]:
    """Like `read_sources` without folders of notes, a file or a part of a Parquet file at a time."""
    if isinstance(source, pd.DataFrame):
        yield from read_sources(source, roles, needed, encoding)
    for path in source_files(source)[0]:
        if path.suffix.lower() == ".parquet" and path.is_file():
            for part in parquet_parts(path, path):
                yield from _with_roles([part], roles, needed)
        else:
            yield from _read_file(path, roles, needed, encoding)


def _files_in(folder: Path) -> list[Path]:
    """Files at any depth, without hidden ones, Office's lock files and earlier runs."""
    files = []
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "~$")):
            continue
        if not entry.is_dir():
            files.append(entry)
        elif not entry.is_symlink() and not (entry / ".notes2clusters.lock").exists():
            files += _files_in(entry)
    return files


def _read_file(
    path: Path, roles: Roles, needed: Collection[str], encoding: str | None
) -> list[RoleTable]:
    return _with_roles(
        read_tables(path, known_headers=roles.knows, encoding=encoding), roles, needed
    )


def _with_roles(sheets: list[Table], roles: Roles, needed: Collection[str]) -> list[RoleTable]:
    """The sheets that are the export: the best one, and any with the same roles, such as months."""
    sheets = sorted(
        sheets, key=lambda sheet: (-sum(map(roles.knows, sheet.columns)), -len(sheet.rows))
    )
    best = roles.of(sheets[0])
    if not best.keys() & set(needed):
        raise missing_column(sheets[0], next(iter(needed)), roles)
    found = [RoleTable(sheets[0], best)]
    for sheet in sheets[1:]:
        try:
            own = roles.of(sheet)
        except UserError:  # a sheet of remarks lacks the columns that --column names
            continue
        if own.keys() & set(needed) and 2 * len(own.keys() & best.keys()) > len(best):
            found.append(RoleTable(sheet, own))
    return found


def _notes_table(folder: Path, files: list[Path], encoding: str | None) -> Table:
    texts = [to_utf8(read_bytes(file), str(file), encoding)[0].decode() for file in files]
    names = [file.relative_to(folder).with_suffix("").as_posix() for file in files]
    columns = [arrays.texts(names), arrays.texts(texts)]
    table = from_columns(["visit_id", "text"], columns, np.arange(len(files)) + 1, folder)
    return replace(table, format="folder of notes")

"""Read an export of visits."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.errors import UserError
from notes2clusters.exports.dates import DateOrder, read_dates
from notes2clusters.exports.headings import CLUSTERED_SECTIONS, SECTIONS, split_sections
from notes2clusters.exports.icd10 import parse_codes
from notes2clusters.exports.repeats import content_ids, digests, telling_rows
from notes2clusters.exports.roles import Roles
from notes2clusters.exports.sources import Source, SourceSummary, read_sources
from notes2clusters.tables import Table, arrays, normalise_header

_LABELS = ("visit_id", "patient_id", "doctor_id", "specialty", "icd10")
ROLES = (*_LABELS, "date", *SECTIONS, "text", "complaint")
_TEXT_ROLES = ("text", *CLUSTERED_SECTIONS, "complaint")
_TYPOGRAPHY = {"[‘’]": "'", "[“”„]": '"', "[‐‑–—−]": "-", "…": "..."}
ALL_VISITS, NO_SPECIALTY = "all", "unspecified"


@dataclass(frozen=True)
class ExportSummary:
    """Where the rows went: `rows - merged_rows` is the number of visits."""

    sources: list[SourceSummary]
    rows: int
    merged_rows: int
    made_ids: int
    unread_codes: int
    repeated_texts: int
    empty_sections: dict[str, int]


@dataclass(frozen=True)
class Export:
    """Visits in an order that depends on their interviews and examinations, not on the file's.

    Attributes
    ----------
    visits
        `visit_id`, `patient` (a number, or -1), `doctor_id`, `date`, `source_file`, `source_row`
        and `has_text` (an interview or examination).
    sections
        The text of each of `SECTIONS`.
    specialties, codes
        One row for each `visit` (its position in `visits`) and `specialty`, or `code`.
    """

    visits: pd.DataFrame
    sections: dict[str, pa.Array]
    specialties: pd.DataFrame
    codes: pd.DataFrame
    summary: ExportSummary


def read_visits(
    source: Source,
    columns: Mapping[str, Sequence[str]] = {},
    encoding: str | None = None,
    date_order: DateOrder | None = None,
    usual: Mapping[str, Sequence[str]] = {},
) -> Export:
    """Read files, folders or a DataFrame.

    `columns` names the headers of some `ROLES`; `usual` does too, for tables that have them.
    """
    tables = read_sources(source, Roles(ROLES, columns, usual), _TEXT_ROLES, encoding)
    sources = [SourceSummary.of(table, roles) for table, roles in tables]
    if not any(source.rows for source in sources):
        raise UserError(f"{tables[0][0].name} has a header but no visits. Export it again.")
    labels = [_labels(table, roles, date_order) for table, roles in tables]
    rows = pd.concat(labels, ignore_index=True) if len(labels) > 1 else labels[0]
    parts = [_sections(*tables.pop(0)) for _ in range(len(tables))]
    texts = {name: arrays.concatenate([part.pop(name) for part in parts]) for name in SECTIONS}
    hashes = {name: digests(cells) for name, cells in texts.items()}

    unnamed = (rows["visit_id"] == "").to_numpy()
    if unnamed.any():
        diagnoses = hashes["diagnosis"] ^ digests(arrays.texts(rows["icd10"]))
        own = {name: hashes[name][unnamed] for name in SECTIONS if name != "diagnosis"}
        rows.loc[unnamed, "visit_id"] = content_ids(rows[unnamed], own, diagnoses[unnamed])
    visit, ids = pd.factorize(rows["visit_id"], sort=True)
    patient = pd.factorize(rows["patient_id"].where(rows["patient_id"] != ""), sort=True)[0]
    fields = {name: hashes[name] for name in SECTIONS if name != "diagnosis"}
    row_of = {
        field: telling_rows(rows, visit, field, values)
        for field, values in (fields | {"patient": patient + 1}).items()
    }

    interview, examination = (hashes[name][row_of[name]] for name in CLUSTERED_SECTIONS)
    order = np.lexsort((examination, interview ^ (examination * np.uint64(3))))
    has_text = ((interview | examination) != 0)[order]
    visit = np.argsort(order)[visit]
    sections = {name: texts.pop(name).take(row_of[name][order]) for name in fields}
    sections["diagnosis"] = _joined_diagnoses(texts["diagnosis"], hashes["diagnosis"], visit)
    first = np.unique(visit, return_index=True)[1]
    visits = pd.DataFrame(
        {
            "visit_id": ids[order],
            "patient": patient[row_of["patient"][order]],
            "doctor_id": _least(rows["doctor_id"].where(rows["doctor_id"] != ""), visit, ""),
            "date": _least(rows["date"], visit, pd.NaT),
            "source_file": rows["source_file"].array[first],
            "source_row": rows["source_row"].array[first],
            "has_text": has_text,
        }
    )
    codes = _listed(rows["icd10"], visit, "code", parse_codes)
    has_codes = np.isin(visit, codes["visit"].to_numpy())
    distinct_texts = len(np.unique((interview ^ (examination * np.uint64(3)))[order][has_text]))
    summary = ExportSummary(
        sources,
        rows=len(rows),
        merged_rows=len(rows) - len(visits),
        made_ids=int(unnamed.sum()),
        unread_codes=int(((rows["icd10"] != "").to_numpy() & ~has_codes).sum()),
        repeated_texts=int(has_text.sum()) - distinct_texts,
        empty_sections={name: int((~arrays.filled(sections[name])).sum()) for name in SECTIONS},
    )
    ordered = {name: sections[name] for name in SECTIONS}
    return Export(visits, ordered, _specialties(rows["specialty"], visit), codes, summary)


def _column(table: Table, headers: Sequence[str], separator: str = "\n") -> pa.Array:
    if not headers:
        return pa.repeat(pa.scalar("", arrays.TEXT), len(table.rows))
    return arrays.join_columns([table.columns[header] for header in headers], separator)


def _labels(table: Table, roles: dict[str, list[str]], order: DateOrder | None) -> pd.DataFrame:
    """Everything but the text."""
    # A column called "Rozpoznanie" holds codes as often as words.
    roles = {"icd10": roles.get("diagnosis", []), **roles}
    cells = {role: _column(table, roles.get(role, []), "|") for role in _LABELS}
    if roles["icd10"] == roles.get("diagnosis"):
        cells["icd10"] = arrays.map_distinct(
            cells["icd10"], lambda cell: "|".join(parse_codes(cell))
        )
    dates = np.full(len(table.rows), np.datetime64("NaT", "s"))
    if "date" in roles:
        dates = read_dates(table, roles["date"][0], order)
    return pd.DataFrame(
        {role: pd.array(column, dtype="str") for role, column in cells.items()}
        | {"date": dates, "source_row": table.rows}
        | {"source_file": SourceSummary.of(table, {}).name}
    )


def _sections(table: Table, roles: dict[str, list[str]]) -> dict[str, pa.Array]:
    pieces: dict[str, list[pa.Array]] = {name: [] for name in SECTIONS}
    own = [(name, table.columns[header]) for name in SECTIONS for header in roles.get(name, [])]
    # A complaint is only a part of the interview, so it does not displace the whole note.
    own[:0] = [("interview", table.columns[header]) for header in roles.get("complaint", [])]
    if "text" in roles:
        note = _column(table, roles["text"])
        if headers := [header for name in CLUSTERED_SECTIONS for header in roles.get(name, [])]:
            has_sections = np.any([arrays.filled(table.columns[h]) for h in headers], axis=0)
            note = pc.if_else(has_sections, pa.scalar("", arrays.TEXT), note)
        own.append(("interview", note))
    for home, cells in own:
        for name, text in split_sections(_plain_punctuation(cells), home).items():
            pieces[name].append(text)
    return {
        name: arrays.join_columns(found or [_column(table, [])]) for name, found in pieces.items()
    }


def _plain_punctuation(cells: pa.Array) -> pa.Array:
    """Undo an editor's curly quotes and dashes."""
    if arrays.matching(cells, "|".join(_TYPOGRAPHY)).any():
        for pattern, plain in _TYPOGRAPHY.items():
            cells = pc.replace_substring_regex(cells, pattern, plain)
    return cells


def _joined_diagnoses(cells: pa.Array, hashes: np.ndarray, visit: np.ndarray) -> pa.Array:
    rows = np.lexsort((hashes, visit))
    is_new = (np.diff(visit[rows], prepend=-1) != 0) | (hashes[rows] != np.roll(hashes[rows], 1))
    rows = rows[is_new & (hashes[rows] != 0)]
    return arrays.join_groups(cells.take(rows), visit[rows], visit.max() + 1, "\n")


def _least(
    values: pd.Series, visit: np.ndarray, missing: object
) -> pd.api.extensions.ExtensionArray:
    """Each visit's lowest value among its rows."""
    numbers, distinct = pd.factorize(values, sort=True)
    lowest = np.full(visit.max() + 1, len(distinct))
    np.minimum.at(lowest, visit, np.where(numbers < 0, len(distinct), numbers))
    return distinct.array.take(
        np.where(lowest == len(distinct), -1, lowest), allow_fill=True, fill_value=missing
    )


def _listed(
    cells: pd.Series, visit: np.ndarray, name: str, parse: Callable[[str], list[str]]
) -> pd.DataFrame:
    """One row for each visit and each item that `parse` finds in its cells."""
    numbers, distinct = pd.factorize(cells)
    items = pa.array([parse(cell) for cell in distinct], pa.list_(arrays.TEXT)).take(numbers)
    owners, flat = visit[pc.list_parent_indices(items).to_numpy()], items.flatten()
    first = np.unique(
        owners * len(flat) + flat.dictionary_encode().indices.to_numpy(), return_index=True
    )[1]
    first = first[np.lexsort((first, owners[first]))]
    return pd.DataFrame({"visit": owners[first], name: pd.array(flat.take(first), dtype="str")})


def specialty_key(name: str) -> str:
    """Spellings of one specialty share a key."""
    return normalise_header(name) or name


def _specialties(cells: pd.Series, visit: np.ndarray) -> pd.DataFrame:
    def split(cell: str) -> list[str]:
        return [name for part in re.split(r"[|;,]", cell) if (name := " ".join(part.split()))]

    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    numbers, distinct = pd.factorize(cells)
    for cell, count in zip(distinct, np.bincount(numbers).tolist(), strict=True):
        for name in split(cell):
            spellings[specialty_key(name)][name] += count
    usual = {
        key: min(counts, key=lambda name: (-counts[name], name.isupper(), name))
        for key, counts in spellings.items()
    }
    # A row that only adds a diagnosis may leave its visit's specialty blank.
    is_named = np.array([bool(split(cell)) for cell in distinct])[numbers]
    rows = np.flatnonzero(is_named | ~np.isin(visit, visit[is_named]))
    fallback = [NO_SPECIALTY if usual else ALL_VISITS]
    return _listed(
        cells.take(rows),
        visit[rows],
        "specialty",
        lambda cell: [usual[specialty_key(name)] for name in split(cell)] or fallback,
    )

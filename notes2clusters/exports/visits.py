"""Read an export of visits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from notes2clusters.errors import UserError
from notes2clusters.exports import repeats
from notes2clusters.exports.dates import DateOrder
from notes2clusters.exports.headings import CLUSTERED_SECTIONS, SECTIONS
from notes2clusters.exports.icd10 import parse_codes
from notes2clusters.exports.roles import Roles
from notes2clusters.exports.rows import LABELS, Rows, items_by_visit
from notes2clusters.exports.sections import section_texts
from notes2clusters.exports.sources import Source, SourceSummary, read_sources
from notes2clusters.exports.specialties import specialties_by_visit
from notes2clusters.groups import first_members
from notes2clusters.tables import arrays

ROLES = (*LABELS, "date", *SECTIONS, "text", "complaint")
_TEXT_ROLES = ("text", *CLUSTERED_SECTIONS, "complaint")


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
    sources = [table.summary() for table in tables]
    if not any(source.rows for source in sources):
        raise UserError(f"{tables[0].table.name} has a header but no visits. Export it again.")
    rows = Rows.of(tables, date_order)
    # Popped, so that the text is in memory once.
    parts = [section_texts(tables.pop(0)) for _ in range(len(tables))]
    texts = {name: arrays.concatenate([part.pop(name) for part in parts]) for name in SECTIONS}
    return _merged(rows, texts, sources)


def _merged(rows: Rows, texts: dict[str, pa.Array], sources: list[SourceSummary]) -> Export:
    """One visit of all rows with its id. It consumes `texts`."""
    hashes = {name: repeats.digests(cells) for name, cells in texts.items()}
    ids = repeats.visit_ids(rows, hashes)
    visit = arrays.ranks(ids)
    patient, doctor = (arrays.ranks(rows.labels[role]) for role in ("patient_id", "doctor_id"))
    fixed = {name: hashes[name] for name in SECTIONS if name != "diagnosis"}
    row_of = {
        field: repeats.agreeing_rows(rows, visit, field, values)
        for field, values in (fixed | {"patient": patient + 1}).items()
    }

    interview, examination = (hashes[name][row_of[name]] for name in CLUSTERED_SECTIONS)
    has_text, both = (interview | examination) != 0, interview ^ (examination * np.uint64(3))
    order = np.lexsort((examination, both))
    visit = np.argsort(order)[visit]
    sections = {name: texts.pop(name).take(row_of[name][order]) for name in fixed}
    sections["diagnosis"] = repeats.joined_by_visit(texts["diagnosis"], hashes["diagnosis"], visit)
    first = first_members(visit)
    doctors = rows.labels["doctor_id"].take(repeats.lowest_rows(visit, doctor, doctor < 0))
    visits = {
        "visit_id": arrays.for_pandas(ids.take(first)),
        "patient": patient[row_of["patient"][order]],
        "doctor_id": arrays.for_pandas(doctors),
        "date": rows.dates[repeats.lowest_rows(visit, rows.dates, np.isnat(rows.dates))],
        "source_file": arrays.for_pandas(rows.files.take(first)),
        "source_row": rows.numbers[first],
        "has_text": has_text[order],
    }
    codes = items_by_visit(rows.labels["icd10"], visit, "code", parse_codes)
    lacks_codes = ~np.isin(visit, codes["visit"].to_numpy())
    summary = ExportSummary(
        sources,
        rows=len(visit),
        merged_rows=len(visit) - len(first),
        made_ids=int((~arrays.filled(rows.labels["visit_id"])).sum()),
        unread_codes=int((arrays.filled(rows.labels["icd10"]) & lacks_codes).sum()),
        repeated_texts=int(has_text.sum()) - len(np.unique(both[has_text])),
        empty_sections={name: int((~arrays.filled(sections[name])).sum()) for name in SECTIONS},
    )
    return Export(
        visits=pd.DataFrame(visits, copy=False),
        sections={name: sections[name] for name in SECTIONS},
        specialties=specialties_by_visit(rows.labels["specialty"], visit),
        codes=codes,
        summary=summary,
    )

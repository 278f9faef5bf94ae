"""Read code events as compact arrays, in buckets that each hold whole patients."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from notes2clusters.errors import UserError
from notes2clusters.exports.dates import read_dates
from notes2clusters.exports.roles import Roles, listed_headers
from notes2clusters.exports.sources import SYNTHETIC_PREFIX, Source, stream_sources
from notes2clusters.settings import DiseaseSettings
from notes2clusters.tables import Table, arrays

ROLES = ("patient_id", "date", "code", "visit_id", "age", "birth")
BUCKETS = 32
# A patient is a 64-bit hash of the id, and `time` is minutes or a visit's number.
EVENT = np.dtype([("patient", "u8"), ("time", "i8"), ("cell", "i4"), ("age", "i1")])
_YEAR = 365.2425 * 24 * 60


@dataclass
class Events:
    """`buckets` of `EVENT` arrays, whose `cell` is a place among the keys of `cells`.

    `order` is "date", "visit" or "unordered": the weakest that any table has.
    """

    buckets: list[list[np.ndarray]] = field(default_factory=lambda: [[] for _ in range(BUCKETS)])
    cells: dict[str, int] = field(default_factory=dict)
    cell_counts: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    order: str = ""
    is_synthetic: bool = False


def read_events(source: Source, settings: DiseaseSettings) -> Events:
    """Read long tables, tables with several code columns, or an export of visits."""
    named = {
        "code" if role == "icd10" else role: headers for role, headers in settings.columns.items()
    }
    events, roles = Events(), Roles(ROLES, named)
    for table, columns in stream_sources(source, roles, ["code"], settings.encoding):
        wanted = {
            "patient_id": True,
            "date": settings.censor_date,
            "age": settings.min_age and "birth" not in columns,
        }
        for role in (
            role for role, is_needed in wanted.items() if is_needed and role not in columns
        ):
            raise UserError(
                f"{table.name} has no {role} column. The headers found are: "
                f"{listed_headers(table, roles)}. Name the column with --column {role}=HEADER."
            )
        _add(events, table, columns, settings)
    if not events.cells:
        raise UserError(
            "The events hold no codes. Check the code column, or name it with --column code=HEADER."
        )
    return events


def _add(
    events: Events, table: Table, columns: dict[str, list[str]], settings: DiseaseSettings
) -> None:
    ids = table.columns[columns["patient_id"][0]]
    rows = np.zeros(len(ids), EVENT)
    encoded = ids.dictionary_encode()
    distinct = encoded.dictionary.to_numpy(zero_copy_only=False)
    rows["patient"] = pd.util.hash_array(distinct, categorize=False)[encoded.indices.to_numpy()]
    kept, order = arrays.filled(ids), "unordered"
    events.counts.update(rows=len(ids), rows_without_patient=int((~kept).sum()))
    dates = (
        read_dates(table, columns["date"][0], settings.date_order) if "date" in columns else None
    )
    if dates is not None and not np.isnat(dates).all():
        rows["time"], order = dates.astype("datetime64[m]").view(np.int64), "date"
        is_late = dates.astype("datetime64[D]") > np.datetime64(settings.censor_date or "NaT", "D")
        events.counts.update(
            rows_censored=int((kept & is_late).sum()),
            rows_undated=int((kept & np.isnat(dates)).sum()),
        )
        kept &= ~is_late
    elif (
        "visit_id" in columns
        and (numbers := _visit_numbers(table.columns[columns["visit_id"][0]])) is not None
    ):
        rows["time"], order = numbers, "visit"
    if events.order not in ("", order):
        raise UserError(
            f"{table.name} orders its events in another way than the files before it. Give all of them dates."
        )
    events.order = order
    rows["age"] = _ages(table, columns, dates, settings)
    first_ids = [
        table.columns[header][:1].to_pylist()
        for role in ("visit_id", "patient_id")
        for header in columns.get(role, [])
    ]
    events.is_synthetic |= any(own[0].startswith(SYNTHETIC_PREFIX) for own in first_ids if own)

    has_code = np.zeros(len(ids), bool)
    for header in columns["code"]:
        wanted = kept & arrays.filled(table.columns[header])
        has_code |= wanted
        encoded = table.columns[header].filter(wanted).dictionary_encode()
        cells, places = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        events.cell_counts.update(dict(zip(cells, np.bincount(places).tolist(), strict=True)))
        own = rows[wanted]
        own["cell"] = np.array(
            [events.cells.setdefault(cell, len(events.cells)) for cell in cells], np.int32
        )[places]
        bucket = (own["patient"] % BUCKETS).astype(np.uint8)
        ends = np.cumsum(np.bincount(bucket, minlength=BUCKETS))
        for parts, chosen in zip(
            events.buckets, np.split(np.argsort(bucket, kind="stable"), ends[:-1]), strict=True
        ):
            parts.append(own.take(chosen))
    events.counts.update(rows_without_code=int((kept & ~has_code).sum()))


def _visit_numbers(ids: pa.Array) -> np.ndarray | None:
    """The numbers in ids such as 1042 or W-1042; None unless all are alike."""
    parts = pd.Series(pd.array(ids, dtype="str")).str.extract(r"^(\D*)(\d{1,18})$")
    is_sortable = parts[1].notna().all() and parts[0].nunique() == 1 and parts[0].iloc[0] != "-"
    return parts[1].astype(np.int64).to_numpy() if is_sortable else None


def _ages(
    table: Table, columns: dict[str, list[str]], dates: np.ndarray | None, settings: DiseaseSettings
) -> np.ndarray:
    """Whole years at each event, or -1. A band such as "[70-80)" counts as its start."""
    if "age" in columns:
        encoded = table.columns[columns["age"][0]].dictionary_encode()
        found = [re.search(r"\d{1,3}", cell) for cell in encoded.dictionary.to_pylist()]
        return np.array([min(int(age[0]), 120) if age else -1 for age in found], int)[
            encoded.indices.to_numpy()
        ]
    if "birth" in columns and dates is not None:
        lived = (
            dates - read_dates(table, columns["birth"][0], settings.date_order)
        ) / np.timedelta64(1, "m")
        return np.nan_to_num(np.clip(lived // _YEAR, 0, 120), nan=-1)
    return np.full(len(table.rows), -1)

"""Read code events as compact arrays, in buckets that each hold whole patients."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from notes2clusters.errors import UserError
from notes2clusters.exports.dates import DateOrder
from notes2clusters.exports.roles import Roles, missing_column
from notes2clusters.exports.sources import SYNTHETIC_PREFIX, RoleTable, Source, stream_sources
from notes2clusters.settings import DiseaseSettings
from notes2clusters.tables import arrays

ROLES = ("patient_id", "date", "code", "visit_id", "age", "birth")
BUCKETS = 32
# A patient is a 64-bit hash of the id, and `time` is minutes or a visit's number.
EVENT = np.dtype([("patient", "u8"), ("time", "i8"), ("cell", "i4"), ("age", "i1")])
_YEAR = 365.2425 * 24 * 60
_OLDEST = 120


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
    for own in stream_sources(source, roles, ["code"], settings.encoding):
        needs_age = settings.min_age and "birth" not in own.roles
        needed = {"patient_id": True, "date": settings.censor_date, "age": needs_age}
        for role, is_needed in needed.items():
            if is_needed and role not in own.roles:
                raise missing_column(own.table, role, roles)
        _add(events, own, settings)
    if not events.cells:
        raise UserError(
            "The events hold no codes. Check the code column, or name it with --column code=HEADER."
        )
    return events


def _add(events: Events, source: RoleTable, settings: DiseaseSettings) -> None:
    ids = source.columns("patient_id")[0]
    rows = np.zeros(len(ids), EVENT)
    encoded = ids.dictionary_encode()
    distinct = encoded.dictionary.to_numpy(zero_copy_only=False)
    rows["patient"] = pd.util.hash_array(distinct, categorize=False)[encoded.indices.to_numpy()]
    kept, order = arrays.filled(ids), "unordered"
    events.counts.update(rows=len(ids), rows_without_patient=int((~kept).sum()))
    dates = source.dates("date", settings.date_order)
    if not np.isnat(dates).all():
        rows["time"], order = dates.astype("datetime64[m]").view(np.int64), "date"
        is_late = dates.astype("datetime64[D]") > np.datetime64(settings.censor_date or "NaT", "D")
        events.counts.update(
            rows_censored=int((kept & is_late).sum()),
            rows_undated=int((kept & np.isnat(dates)).sum()),
        )
        kept &= ~is_late
    elif (numbers := _visit_numbers(source)) is not None:
        rows["time"], order = numbers, "visit"
    if events.order not in ("", order):
        raise UserError(
            f"{source.table.name} orders its events in another way than the files before it. "
            "Give all of them dates."
        )
    events.order = order
    rows["age"] = _ages(source, dates, settings.date_order)
    for cells in (*source.columns("visit_id"), ids):
        events.is_synthetic |= len(cells) > 0 and cells[0].as_py().startswith(SYNTHETIC_PREFIX)

    has_code = np.zeros(len(ids), bool)
    for cells in source.columns("code"):
        wanted = kept & arrays.filled(cells)
        has_code |= wanted
        _add_to_buckets(events, rows[wanted], cells.filter(wanted))
    events.counts.update(rows_without_code=int((kept & ~has_code).sum()))


def _add_to_buckets(events: Events, rows: np.ndarray, codes: pa.Array) -> None:
    encoded = codes.dictionary_encode()
    cells, places = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    events.cell_counts.update(dict(zip(cells, np.bincount(places).tolist(), strict=True)))
    numbers = [events.cells.setdefault(cell, len(events.cells)) for cell in cells]
    rows["cell"] = np.array(numbers, np.int32)[places]
    bucket = (rows["patient"] % BUCKETS).astype(np.uint8)
    ends = np.cumsum(np.bincount(bucket, minlength=BUCKETS))
    by_bucket = np.split(np.argsort(bucket, kind="stable"), ends[:-1])
    for parts, chosen in zip(events.buckets, by_bucket, strict=True):
        parts.append(rows.take(chosen))


def _visit_numbers(source: RoleTable) -> np.ndarray | None:
    """The numbers in ids such as 1042 or W-1042; None unless all are alike."""
    if "visit_id" not in source.roles:
        return None
    ids = pd.Series(arrays.for_pandas(source.columns("visit_id")[0]))
    parts = ids.str.extract(r"^(\D*)(\d{1,18})$")
    is_sortable = parts[1].notna().all() and parts[0].nunique() == 1 and parts[0].iloc[0] != "-"
    return parts[1].astype(np.int64).to_numpy() if is_sortable else None


def _ages(source: RoleTable, dates: np.ndarray, order: DateOrder | None) -> np.ndarray:
    """Whole years at each event, or -1. A band such as "[70-80)" counts as its start."""
    if "age" in source.roles:
        encoded = source.columns("age")[0].dictionary_encode()
        found = [re.search(r"\d{1,3}", cell) for cell in encoded.dictionary.to_pylist()]
        ages = np.array([min(int(age[0]), _OLDEST) if age else -1 for age in found], int)
        return np.asarray(ages[encoded.indices.to_numpy()])
    if "birth" not in source.roles or "date" not in source.roles:
        return np.full(len(dates), -1)
    lived = (dates - source.dates("birth", order)) / np.timedelta64(1, "m")
    return np.nan_to_num(np.clip(lived // _YEAR, 0, _OLDEST), nan=-1)

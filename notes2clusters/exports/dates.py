"""Dates in their usual spellings. Day and month are never guessed."""

import datetime
import re
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from notes2clusters.errors import UserError
from notes2clusters.tables import Table, normalise_header

DateOrder = Literal["dmy", "mdy"]

_MONTHS = {
    name: number
    for names in (
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "sty lut mar kwi maj cze lip sie wrz paz lis gru",
        "i ii iii iv v vi vii viii ix x xi xii",
    )
    for number, name in enumerate(names.split(), start=1)
}
_TIME = re.compile(
    r"(?:^|[ t,]+)(?:godz\.? ?)?(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?:z|utc|cest|cet|gmt|[+-]\d\d:?(?:\d\d)?)?"
)
_PART = re.compile(r"\d+|[^\W\d_]+")
_MISSING = re.compile(r"[0\s:./-]*|brak.*|b/?d|none|unknown|missing|nieznana")
_EXCEL_EPOCH, _UNIX_EPOCH = datetime.datetime(1899, 12, 30), datetime.datetime(1970, 1, 1)


def read_dates(table: Table, column: str, order: DateOrder | None) -> np.ndarray:
    """A column as datetime64[s], with NaT for empty cells."""
    encoded = table.columns[column].dictionary_encode()
    spelled = encoded.dictionary.to_pylist()

    def place(cell: str) -> str:
        row = table.rows[pc.index(table.columns[column], cell).as_py()]
        return f'{table.name}, row {row}, column "{column}"'

    readings = [_readings(cell.lower()) for cell in spelled]
    for cell, both in zip(spelled, readings, strict=True):
        if not both:
            raise UserError(
                f"{place(cell)}: the cell is not a date. Write dates as 2024-03-31, or leave "
                "dates out with --column date=."
            )
    shown = {
        next(iter(both)): cell
        for cell, both in zip(spelled, readings, strict=True)
        if len(both) == 1
    }
    if order is None and len(shown) == 1:
        order = next(iter(shown))
    dates = []
    for cell, both in zip(spelled, readings, strict=True):
        # No country writes the month first with dots.
        own = order or ("dmy" if re.match(r"\d+\.", cell) and not shown.get("mdy") else None)
        if own is None and len(set(both.values())) > 1:
            raise UserError(
                f"{place(cell)}: day and month cannot be told apart. Add --date-order dmy or "
                "--date-order mdy, or write dates as 2024-03-31."
            )
        if own is not None and own not in both:
            raise UserError(
                f"{place(cell)}: the date is not in the order {own}. Check --date-order."
            )
        dates.append(both[own] if own else next(iter(both.values())))
    return np.array(dates, "datetime64[s]")[encoded.indices.to_numpy()]


@lru_cache(maxsize=2**16)
def _readings(cell: str) -> dict[DateOrder, datetime.datetime | None]:
    """What a cell means under each order in which it is a date."""
    if _MISSING.fullmatch(cell):
        return {"dmy": None, "mdy": None}
    readings: dict[DateOrder, datetime.datetime | None] = {}
    for order in ("dmy", "mdy"):
        try:
            readings[order] = _parse(cell, order)
        except (ValueError, OverflowError):
            continue
    return readings


def _parse(cell: str, order: DateOrder) -> datetime.datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
        return _EXCEL_EPOCH + datetime.timedelta(float(cell.replace(",", ".")))
    if re.fullmatch(r"\d{9,10}(\d{3})?", cell):  # seconds, or the milliseconds of pandas' JSON
        return _UNIX_EPOCH + datetime.timedelta(
            seconds=int(cell) // (1000 if len(cell) > 10 else 1)
        )
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:t?\d{4,6})?", cell):
        return datetime.datetime(int(compact[1]), int(compact[2]), int(compact[3]))
    clock = datetime.timedelta()
    if time := _TIME.search(cell):
        hour = int(time[1]) % 12 + 12 * (time[4] == "p") if time[4] else int(time[1])
        clock = datetime.timedelta(hours=hour, minutes=int(time[2]), seconds=int(time[3] or 0))
        cell = cell[: time.start()] + " " + cell[time.end() :]
    parts = _PART.findall(cell)
    numbers = [part for part in parts if part.isdecimal()]
    names = [normalise_header(part) for part in parts if not part.isdecimal()]
    months = [found for name in names if (found := _MONTHS.get(name) or _MONTHS.get(name[:3]))]
    if months and len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        month = str(months[-1])
    elif numbers and len(numbers[0]) == 4:
        year, month, day = numbers + ["1"] * (3 - len(numbers))
    elif order == "dmy":
        day, month, year = numbers
    else:
        month, day, year = numbers
    century = 0 if len(year) > 2 else 2000 if int(year) < 50 else 1900
    return datetime.datetime(century + int(year), int(month), int(day)) + clock

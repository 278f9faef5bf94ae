"""The rows of an export of visits, without their text: ids, specialties, codes and dates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.exports.dates import DateOrder
from notes2clusters.exports.icd10 import parse_codes
from notes2clusters.exports.sources import RoleTable
from notes2clusters.groups import first_members
from notes2clusters.tables import arrays

LABELS = ("visit_id", "patient_id", "doctor_id", "specialty", "icd10")


@dataclass(frozen=True)
class Rows:
    """The cells of each of `LABELS`, and each row's date, file and number in that file."""

    labels: dict[str, pa.Array]
    dates: np.ndarray
    files: pa.Array
    numbers: np.ndarray

    @classmethod
    def of(cls, tables: Sequence[RoleTable], date_order: DateOrder | None) -> "Rows":
        """The rows of the tables, one after another."""
        labels = [_labels(table) for table in tables]
        files = [arrays.repeated(own.table.short_name, len(own.table.rows)) for own in tables]
        return cls(
            {role: arrays.concatenate([own[role] for own in labels]) for role in LABELS},
            np.concatenate([table.dates("date", date_order) for table in tables]),
            arrays.concatenate(files),
            np.concatenate([own.table.rows for own in tables]),
        )


def items_by_visit(
    cells: pa.Array, visit: np.ndarray, name: str, parse: Callable[[str], list[str]]
) -> pd.DataFrame:
    """One row for each visit and each item that `parse` finds in its cells, in their order."""
    encoded = cells.dictionary_encode()
    parsed = pa.array(map(parse, encoded.dictionary.to_pylist()), pa.list_(arrays.TEXT))
    items = parsed.take(encoded.indices)
    owners, flat = visit[pc.list_parent_indices(items).to_numpy()], items.flatten()
    first = first_members(owners * len(flat) + flat.dictionary_encode().indices.to_numpy())
    first = first[np.lexsort((first, owners[first]))]
    return pd.DataFrame({"visit": owners[first], name: arrays.for_pandas(flat.take(first))})


def _labels(source: RoleTable) -> dict[str, pa.Array]:
    cells = {role: source.joined(role, "|") for role in LABELS}
    # A column called "Rozpoznanie" holds codes as often as words.
    diagnoses = source.roles.get("diagnosis")
    if diagnoses and source.roles.get("icd10", diagnoses) == diagnoses:
        written = source.joined("diagnosis", "|")
        cells["icd10"] = arrays.map_distinct(written, lambda cell: "|".join(parse_codes(cell)))
    return cells

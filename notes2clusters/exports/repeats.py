"""Give every row a visit id, and merge the rows that repeat a visit."""

import hashlib
from collections.abc import Mapping
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.errors import UserError
from notes2clusters.exports.rows import Rows
from notes2clusters.tables import arrays


def digests(cells: pa.Array) -> np.ndarray:
    """A 64-bit hash of each cell; 0 for an empty one."""
    filled, hashes = arrays.filled(cells), np.zeros(len(cells), np.uint64)
    views = compress(arrays.utf8_views(cells), filled.tolist())
    hashes[filled] = np.frombuffer(b"".join(hashlib.sha256(v).digest()[:8] for v in views), "<u8")
    return hashes


def visit_ids(rows: Rows, texts: Mapping[str, np.ndarray]) -> pa.Array:
    """Each row's own id or else a hash of its content, with its occurrence number.

    `texts` are the `digests` of the sections. Rows of one patient and date that differ only in
    their diagnoses get one id.
    """
    unnamed = ~arrays.filled(rows.labels["visit_id"])
    if not unnamed.any():
        return rows.labels["visit_id"]
    labels = {role: cells.filter(unnamed) for role, cells in rows.labels.items()}
    content = {role: arrays.for_pandas(labels[role]) for role in ("patient_id", "doctor_id")}
    content |= {"date": rows.dates[unnamed]} | {name: own[unnamed] for name, own in texts.items()}
    diagnoses = content.pop("diagnosis") ^ digests(labels["icd10"])
    is_pinned = arrays.filled(labels["patient_id"]) & ~np.isnat(content["date"])
    frame = pd.DataFrame(content | {"codes": diagnoses * ~is_pinned})
    hashes = pd.util.hash_pandas_object(frame, index=False, categorize=False).to_numpy()

    # Numbered in an order of their own, so that the order of the file does not matter.
    order = np.lexsort((arrays.ranks(labels["specialty"]), diagnoses, hashes))
    places, occurrence = np.arange(len(order)), np.empty(len(order), int)
    opens = _changes(hashes[order]) | _changes(diagnoses[order])
    occurrence[order] = 1 + places - np.maximum.accumulate(places * opens)
    made = map("{:016x}-{}".format, hashes.tolist(), occurrence.tolist())
    return pc.replace_with_mask(rows.labels["visit_id"], unnamed, arrays.texts(made))


def lowest_rows(visit: np.ndarray, values: np.ndarray, is_empty: np.ndarray) -> np.ndarray:
    """For each visit, its row with the lowest value that is not empty, if it has any."""
    order = np.lexsort((values, is_empty, visit))
    return np.asarray(order[_changes(visit[order])])


def agreeing_rows(rows: Rows, visit: np.ndarray, field: str, values: np.ndarray) -> np.ndarray:
    """For each visit, a row that has the `field` filled if any has; 0 in `values` is empty."""
    chosen = lowest_rows(visit, np.arange(len(visit)), values == 0)
    clashes = np.flatnonzero((values != 0) & (values != values[chosen][visit]))
    if len(clashes):
        first, second = chosen[visit[clashes[0]]], clashes[0]
        file, other = rows.files[first].as_py(), rows.files[second].as_py()
        raise UserError(
            f"{file}, row {rows.numbers[first]} and {'' if other == file else f'{other}, '}row "
            f"{rows.numbers[second]} have the same visit id but differ in the {field}. Give each "
            "visit its own id, name another column with --column visit_id=HEADER, or let ids be "
            "made with --column visit_id=."
        )
    return chosen


def joined_by_visit(cells: pa.Array, hashes: np.ndarray, visit: np.ndarray) -> pa.Array:
    """Each visit's distinct cells as lines, in the order of their `digests`."""
    order = np.lexsort((hashes, visit))
    order = order[(_changes(visit[order]) | _changes(hashes[order])) & (hashes[order] != 0)]
    return arrays.join_groups(cells.take(order), visit[order], visit.max() + 1, "\n")


def _changes(values: np.ndarray) -> np.ndarray:
    """Which values differ from the one before; the first does."""
    return np.append(True, values[1:] != values[:-1])

"""Give every row a visit id, and merge the rows that repeat a visit."""

import hashlib
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from notes2clusters.errors import UserError
from notes2clusters.tables import arrays


def digests(cells: pa.Array) -> np.ndarray:
    """A 64-bit hash of each cell; 0 for an empty one."""
    hashed = b"".join(hashlib.sha256(view).digest()[:8] for view in arrays.utf8_views(cells))
    return np.frombuffer(hashed, "<u8") * arrays.filled(cells)


def content_ids(
    rows: pd.DataFrame, texts: Mapping[str, np.ndarray], diagnoses: np.ndarray
) -> pd.Series:
    """A hash of each row's content and its occurrence number.

    Rows of one patient and date that differ only in their diagnoses get one id.
    """
    is_pinned = ((rows["patient_id"] != "") & rows["date"].notna()).to_numpy()
    content = rows[["patient_id", "doctor_id", "date"]].assign(**texts)
    hashes = pd.util.hash_pandas_object(content.assign(codes=diagnoses * ~is_pinned), index=False)
    # Numbered in an order of their own, so that the order of the file does not matter.
    ordered = (
        rows[["specialty"]]
        .assign(hash=hashes, codes=diagnoses)
        .sort_values("specialty", kind="stable")
    )
    occurrence = ordered.groupby(["hash", "codes"]).cumcount().reindex(rows.index) + 1
    return pd.Series(
        [
            f"{value:016x}-{n}"
            for value, n in zip(hashes.tolist(), occurrence.tolist(), strict=True)
        ],
        index=rows.index,
        dtype="str",
    )


def telling_rows(
    rows: pd.DataFrame, visit: np.ndarray, field: str, values: np.ndarray
) -> np.ndarray:
    """For each visit, a row that has the `field` filled if any has; 0 in `values` is empty."""
    order = np.lexsort((values == 0, visit))
    chosen = order[np.flatnonzero(np.diff(visit[order], prepend=-1))]
    clashes = np.flatnonzero((values != 0) & (values != values[chosen][visit]))
    if len(clashes):
        first, second = (rows.iloc[row] for row in (chosen[visit[clashes[0]]], clashes[0]))
        other = (
            "" if first["source_file"] == second["source_file"] else f"{second['source_file']}, "
        )
        raise UserError(
            f"{first['source_file']}, row {first['source_row']} and {other}row "
            f"{second['source_row']} have the same visit id but differ in the {field}. Give each "
            "visit its own id, name another column with --column visit_id=HEADER, or let ids be "
            "made with --column visit_id=."
        )
    return chosen

"""The privacy filter: whatever a report shows rests on at least five patients.

A small count is never shown, and neither is a pair of counts whose difference is small. Where one
would be, the larger count is lowered a little and marked `at_least`. docs/privacy.md has examples.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.groups import membership
from notes2clusters.profiles.cleared import Cleared

POOLED = -1


def impersonal(table: pd.DataFrame | dict[str, Any], *, labels: tuple[str, ...] = ()) -> Cleared:
    """Clear a table that describes the method or the files, and no patients.

    It holds numbers alone, except in the `labels` columns, whose text is the program's own.
    """
    frame = pd.DataFrame(table)
    for name, dtype in frame.dtypes.items():
        if len(frame) and name not in labels and not pd.api.types.is_numeric_dtype(dtype):
            raise TypeError(f"Column {name!r} holds text, which only PrivacyFilter can clear.")
    return Cleared(frame)


class PrivacyFilter:
    """Counts records (visits or events) by the patients behind them.

    Parameters
    ----------
    patients : int array of shape (n_records,)
        Each record's patient. A record with -1 names none, and counts as a patient of its own.
    minimum : int
        The fewest patients that anything shown rests on.
    """

    def __init__(self, patients: np.ndarray, minimum: int = 5) -> None:
        unnamed = -1 - np.arange(len(patients))
        self.patients = pd.factorize(np.where(patients < 0, unnamed, patients))[0]
        self.n_patients = int(self.patients.max(initial=-1)) + 1
        self.minimum = minimum

    def take(self, records: np.ndarray) -> "PrivacyFilter":
        """The filter of the given records, which may repeat."""
        return PrivacyFilter(self.patients[records], self.minimum)

    def support(self, values: np.ndarray, length: int = 0) -> np.ndarray:
        """The patients behind each value 0, 1, ... of the records. Negative values are skipped."""
        kept = values >= 0
        pairs = pd.unique(values[kept].astype(np.int64) * self.n_patients + self.patients[kept])
        return np.bincount(pairs // max(self.n_patients, 1), minlength=length)

    def column_support(self, incidence: sparse.csr_array) -> np.ndarray:
        """The patients behind each column of a matrix of shape (n_records, n_columns)."""
        by_patient = membership(self.patients) @ incidence
        return np.bincount(by_patient.indices, minlength=incidence.shape[1])

    def clear(self, table: pd.DataFrame | dict[str, Any]) -> Cleared:
        """Keep the rows with enough `patients`, and not marked `personal` if that column exists."""
        frame = pd.DataFrame(table)
        kept = frame["patients"].to_numpy() >= self.minimum
        if "personal" in frame:
            kept &= ~frame["personal"].to_numpy(bool)
        return Cleared(frame if kept.all() else frame[kept].reset_index(drop=True))

    def pool(self, values: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """Replace by POOLED each value that too few patients of its group have.

        A pool that is itself too small could be found by subtraction, so it is topped up with
        patients from the group's largest cell. `values` may hold POOLED for "unknown".
        """
        groups = np.zeros(len(values), int) if groups is None else groups
        cells = pd.factorize(groups * (int(values.max(initial=0)) + 2) + values + 1)[0]
        pooled = np.where(self.support(cells)[cells] >= self.minimum, values, POOLED)
        in_pool = self.support(np.where(pooled == POOLED, groups, -1))
        for group in np.flatnonzero((in_pool > 0) & (in_pool < self.minimum)):
            records = np.flatnonzero(groups == group)
            pooled[records[self._top_up(pooled[records], self.patients[records])]] = POOLED
        return pooled

    def count(self, values: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
        """Cross-tabulate records that have one value each, after pooling.

        Returns
        -------
        One row per `group` and `value` (POOLED too): `count`, `patients`, `at_least`, and the
        value's `total` over all groups with `total_at_least`.
        """
        pooled = self.pool(values, groups)
        width = int(values.max(initial=0)) + 2
        keys, cells = np.unique(groups * width + pooled + 1, return_inverse=True)
        hidden = np.where(pooled == POOLED, values + 1, -1)
        hidden[hidden == 0] = -1
        # What the cells leave out of a total is added only if it is large enough to be shown.
        rest = np.bincount(hidden[hidden > 0], minlength=width)
        withheld = self.support(hidden, width) < self.minimum
        totals = np.bincount(pooled + 1, minlength=width) + np.where(withheld, 0, rest)
        return self.clear(
            {
                "group": keys // width,
                "value": keys % width - 1,
                "count": np.bincount(cells),
                "patients": self.support(cells),
                "at_least": np.isin(keys, (groups * width + hidden)[hidden > 0]),
                "total": totals[keys % width],
                "total_at_least": (withheld & (rest > 0))[keys % width],
            }
        ).frame

    def tally(self, incidence: sparse.csr_array, groups: np.ndarray) -> pd.DataFrame:
        """Like `count`, for records with any number of values: the columns of a 0/1 `incidence`.

        Small cells are left out. If a value is missing from only a few patients' records in a
        group, the number of those records is rounded up to a multiple of the minimum.
        """
        units, keys = pd.factorize(groups.astype(np.int64) * self.n_patients + self.patients)
        unit_group, unit_patient = np.divmod(keys, max(self.n_patients, 1))
        found = (membership(units) @ incidence).tocoo()
        values, column = _compact(found.col, incidence.shape[1])
        shape = (int(groups.max(initial=0)) + 1, len(values))
        cell = unit_group[found.row] * len(values) + column

        def per_cell(weights: np.ndarray | None) -> np.ndarray:
            return np.bincount(cell, weights, shape[0] * shape[1]).astype(int).reshape(shape)

        counts, patients = per_cell(found.data), per_cell(None)
        always = per_cell(found.data == np.bincount(units)[found.row])
        sizes = np.bincount(groups, minlength=shape[0])[:, None]
        lacking = np.bincount(unit_group, minlength=shape[0])[:, None] - always
        shown = patients >= self.minimum
        at_least = shown & (lacking > 0) & (lacking < self.minimum)
        bound = sizes - self.minimum * -((counts - sizes) // self.minimum)
        counts = np.where(at_least, np.maximum(bound, self.minimum), counts)

        small = ~shown.ravel()[cell]
        pairs = pd.unique(unit_patient[found.row[small]] * shape[1] + column[small])
        in_small = np.bincount(pairs % max(shape[1], 1), minlength=shape[1])
        withheld = (in_small > 0) & (in_small < self.minimum)
        group, at = np.nonzero(shown)
        return pd.DataFrame(
            {
                "group": group,
                "value": values[at],
                "count": counts[shown],
                "patients": patients[shown],
                "at_least": at_least[shown],
                "total": (counts * (shown | ~withheld)).sum(axis=0)[at],
                "total_at_least": (withheld | at_least.any(axis=0))[at],
            }
        )

    def _top_up(self, values: np.ndarray, patients: np.ndarray) -> np.ndarray:
        """A mask of the records of one group that must join its pool."""
        in_pool = values == POOLED
        if in_pool.all():
            return in_pool
        largest = values == np.bincount(values[~in_pool]).argmax()
        already = np.unique(patients[in_pool])
        donors, records = np.unique(patients[largest], return_counts=True)
        needed = self.minimum - len(already)
        if len(donors) - needed < self.minimum:
            return np.asarray(largest)
        by_records = donors[np.argsort(records, kind="stable")]
        return np.asarray(
            largest & np.isin(patients, by_records[~np.isin(by_records, already)][:needed])
        )


def _compact(columns: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns that occur, and each entry's place among them."""
    occurs = np.bincount(columns, minlength=width) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[columns]

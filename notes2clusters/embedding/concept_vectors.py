"""A section's concept vectors: look-up, nearest concepts and export."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from notes2clusters.errors import UserError
from notes2clusters.neighbours import unit_rows
from notes2clusters.tables import arrays
from notes2clusters.terminology.mentions import N_STATUSES, STATUS_NAMES, Status


@dataclass(frozen=True)
class ConceptVectors:
    """One vector for each concept of a section that is frequent enough.

    Methods that name concepts take `terms`, the extractor's table of terms. They leave out terms
    that may be a person's name or identifier.

    Attributes
    ----------
    concepts : int32 array of shape (n_concepts,), ascending
        `term * N_STATUSES + status`.
    vectors : float32 array of shape (n_concepts, dimension)
    counts : int64 array of shape (n_concepts,)
        Visits that mention the concept in this section.
    """

    concepts: np.ndarray
    vectors: np.ndarray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.concepts)

    @cached_property
    def _rows(self) -> np.ndarray:
        rows = np.full(self.concepts.max(initial=0) + 2, -1, np.int32)
        rows[self.concepts] = np.arange(len(self))
        return rows

    def rows(self, concepts: np.ndarray) -> np.ndarray:
        """The row of each of `concepts`, or -1 where it has no vector."""
        return np.asarray(self._rows.take(concepts, mode="clip"))

    def table(self, terms: pd.DataFrame) -> pd.DataFrame:
        """Each concept's `term`, `status`, `label` and `visits`, indexed by its row."""
        own = terms.iloc[self.concepts // N_STATUSES]
        table = pd.DataFrame(
            {
                "term": own["term"].to_numpy(),
                "status": np.array(STATUS_NAMES)[self.concepts % N_STATUSES],
                "label": own["label"].to_numpy(),
                "visits": self.counts,
            }
        )
        return table[~own["personal"].to_numpy(bool)]

    def nearest(
        self, term: str, terms: pd.DataFrame, *, status: str = "affirmed", count: int = 10
    ) -> pd.DataFrame:
        """The rows of `table` closest to a term or its synonym, with their cosine `similarity`."""
        if status not in STATUS_NAMES:
            raise UserError(f"Unknown status {status!r}. Use one of: {', '.join(STATUS_NAMES)}.")
        wanted = " ".join(term.lower().split())
        spelled = np.flatnonzero(terms["term"].str.lower() == wanted)
        matches = np.concatenate([spelled, np.flatnonzero(terms["key"] == wanted)])
        matches = np.concatenate([matches, terms["canonical"].to_numpy()[matches]])
        rows = self.rows(matches * N_STATUSES + Status[status.upper()])
        if not (rows >= 0).any():
            raise UserError(
                f"{term!r} ({status}) has no vector in this section: it is not a term, or too "
                "rare. Look for its spelling in the table of terms."
            )
        row = rows[rows >= 0][0]
        units = unit_rows(self.vectors)
        table = self.table(terms).drop(index=row, errors="ignore")
        table["similarity"] = units[table.index] @ units[row]
        return table.nlargest(count, "similarity").reset_index(drop=True)

    def write_word2vec(self, path: Path | str, terms: pd.DataFrame) -> None:
        """Write word2vec's text format, most frequent first.

        Spaces become `_`, and a status other than affirmed follows a bar: `chest_pain|negated`.
        Terms that would share a key are numbered from the second on: `cold#2`.
        """
        table = self.table(terms).sort_values("visits", ascending=False, kind="stable")
        keys = pd.Series(
            [
                "_".join(term.split()) + ("" if status == "affirmed" else f"|{status}")
                for term, status in zip(table["term"], table["status"], strict=True)
            ],
            dtype="str",
        )
        repeats = keys.groupby(keys).cumcount()
        names = keys.where(repeats == 0, keys + "#" + (repeats + 1).astype("str"))
        numbers = (pa.array(axis).cast(arrays.TEXT) for axis in self.vectors[table.index].T)
        lines = arrays.join_columns([arrays.texts(names), *numbers], " ").to_pylist()
        head = f"{len(table)} {self.vectors.shape[1]}"
        Path(path).write_text("\n".join([head, *lines, ""]), encoding="utf-8", newline="\n")

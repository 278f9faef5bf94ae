"""Each visit's specialties, in one spelling each."""

import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa

from notes2clusters.exports.rows import items_by_visit
from notes2clusters.tables import normalise_header

ALL_VISITS, NO_SPECIALTY = "all", "unspecified"


def specialty_key(name: str) -> str:
    """Spellings of one specialty share a key."""
    return normalise_header(name) or name


def specialties_by_visit(cells: pa.Array, visit: np.ndarray) -> pd.DataFrame:
    """One row for each `visit` and `specialty`, which has its commonest spelling."""
    encoded = cells.dictionary_encode()
    names, numbers = list(map(_names, encoded.dictionary.to_pylist())), encoded.indices.to_numpy()
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for listed, count in zip(names, np.bincount(numbers).tolist(), strict=True):
        for name in listed:
            spellings[specialty_key(name)][name] += count
    usual = {
        key: min(counts, key=lambda name: (-counts[name], name.isupper(), name))
        for key, counts in spellings.items()
    }

    def spelled(cell: str) -> list[str]:
        found = [usual[specialty_key(name)] for name in _names(cell)]
        return found or [NO_SPECIALTY if usual else ALL_VISITS]

    # A row that only adds a diagnosis may leave its visit's specialty blank.
    is_named = np.array(list(map(bool, names)))[numbers]
    rows = np.flatnonzero(is_named | ~np.isin(visit, visit[is_named]))
    return items_by_visit(cells.take(rows), visit[rows], "specialty", spelled)


def _names(cell: str) -> list[str]:
    return [name for part in re.split(r"[|;,]", cell) if (name := " ".join(part.split()))]

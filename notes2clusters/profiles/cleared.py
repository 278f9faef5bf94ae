"""A table that may be shown. Pages accept no other kind."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import pandas as pd


class Cleared:
    """A table that has passed the privacy filter. Only `profiles.privacy` makes one.

    Iterating gives its rows, with the columns as attributes; indexing gives a column as a list.
    """

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self._groupings: dict[tuple[str, ...], dict[tuple[Any, ...], list[Any]]] = {}

    def __len__(self) -> int:
        return len(self.frame)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def __getitem__(self, column: str) -> list[Any]:
        return list(self.frame[column].tolist())

    @cached_property
    def rows(self) -> list[Any]:
        names = list(self.frame.columns)
        values = zip(*(self[name] for name in names), strict=True)
        return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in values]

    def where(self, **wanted: Any) -> list[Any]:
        """The rows with the given values, in the table's order."""
        columns = tuple(wanted)
        if columns not in self._groupings:
            groups = defaultdict(list)
            for row in self.rows:
                groups[tuple(getattr(row, column) for column in columns)].append(row)
            self._groupings[columns] = groups
        return self._groupings[columns].get(tuple(wanted.values()), [])

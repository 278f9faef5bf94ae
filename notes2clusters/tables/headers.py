"""Find the header row among title rows, and compare headers however they are typed."""

import re
import unicodedata
from collections.abc import Callable, Sequence

KnownHeaders = Callable[[str], bool]

ROWS_SEARCHED = 50
_LONGEST_HEADER = 100
_TITLE_ROWS = 3
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def normalise_header(header: str) -> str:
    """Lower-case letters and digits without diacritics: "Kod ICD-10 " gives "kodicd10"."""
    folded = unicodedata.normalize("NFKD", header.casefold().replace("ł", "l"))
    return _NOT_ALPHANUMERIC.sub("", folded)


def count_known(row: Sequence[str], known: KnownHeaders | None) -> int:
    """How many distinct cells of `row` are known headers."""
    if known is None:
        return 0
    return sum(known(cell) for cell in set(row) if 0 < len(cell) <= _LONGEST_HEADER)


def find_header(rows: Sequence[Sequence[str]], known: KnownHeaders | None) -> int | None:
    """The position of the header among a table's first rows; None if it has none.

    It is the row with the most known headers or, without `known`, the first that is mostly filled.
    """
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        return None
    full = [2 * count > max(filled) for count in filled]
    if known is None:
        return full.index(True)
    scores = [count_known(row, known) for row in rows]
    candidates = [
        position
        for position, score in enumerate(scores)
        # One known word far down a list is an entry of that list.
        if score > 1 or (score and sum(full[:position]) <= _TITLE_ROWS)
    ]
    return max(candidates, key=lambda at: (scores[at], full[at]), default=None)


def unique_names(headers: Sequence[str]) -> list[str]:
    """Names for the columns: "column 3" for a blank header, "Wywiad (2)" for a repeated one."""
    names: dict[str, None] = {}
    for position, header in enumerate(headers, start=1):
        name = stem = " ".join(header.split()) or f"column {position}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)

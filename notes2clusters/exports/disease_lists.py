"""Users' tables about diseases: ready vectors, known pairs and groups."""

from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from notes2clusters.errors import UserError
from notes2clusters.tables import Table, normalise_header, read_table

FEWEST_DISEASES = 6
_COLUMNS_SEARCHED = 4
_TOTALS = {"total", "grandtotal", "sum", "suma", "sumakoncowa", "razem", "ogolem"}


def read_vectors(path: Path) -> pd.DataFrame:
    """A table with each disease's name and then its coordinates, or word2vec's text format."""
    table = _read_whole(path)
    frame = table.frame
    if frame.shape[1] == 1:
        frame = frame.iloc[:, 0].str.split(expand=True).fillna("")
    numbers = frame.apply(_as_numbers)
    is_numeric = numbers.notna().mean() > 0.5
    # The names are the first column of words; without one, the first column holds numeric codes.
    of_words = frame.columns[~is_numeric & ((frame != "").mean() > 0.5)]
    label = next(iter(of_words), frame.columns[0])
    names, numbers = frame[label], numbers.loc[:, is_numeric & (frame.columns != label)]
    # Titles and headers have words, or count the columns.
    counts_columns = numbers.diff(axis=1).iloc[:, 1:].eq(1).all(axis=1)
    first = int(((numbers.notna().mean(axis=1) > 0.5) & ~counts_columns).argmax())
    end = len(names) - int(names[-1:].map(normalise_header).isin(_TOTALS).any())
    names, numbers = names[first:end], numbers[first:end]
    if is_numeric[label] and not names.str.fullmatch(r"\w+(?:[.,]\d{1,2})?|").all():
        raise UserError(f"{path} has only numbers. Put each disease's name in the first column.")
    if len(names) < FEWEST_DISEASES or numbers.shape[1] < 2:
        raise UserError(
            f"{path} is too small. Give at least {FEWEST_DISEASES} diseases, each with two or "
            "more numbers."
        )
    lacks_number = ~np.isfinite(numbers.to_numpy(float)).all(axis=1)
    if (is_bad := lacks_number | ((names == "") | names.duplicated()).to_numpy()).any():
        raise UserError(
            f"{path}, row {table.rows[first + is_bad.argmax()]}: expected a disease not named "
            "before, and a number in every other cell. Correct or delete the row."
        )
    return numbers.set_axis(names).sort_index()


def read_known_pairs(path: Path, diseases: Sequence[str]) -> np.ndarray:
    """Each unordered pair once, as places among `diseases`; of shape (n_pairs, 2)."""
    _, places = _read_places(path, diseases)
    candidates = [places[:, columns] for columns in permutations(range(places.shape[1]), 2)]
    usable = [own[(own >= 0).all(axis=1) & (own[:, 0] != own[:, 1])] for own in candidates]
    return np.unique(np.sort(_longest(usable, path)), axis=0)


def read_groups(path: Path, diseases: Sequence[str]) -> dict[str, str]:
    """The group of each of `diseases` that the file names; of several, the first."""
    cells, places = _read_places(path, diseases)
    usable = [
        np.column_stack([places[:, disease], cells[:, group]])[
            (places[:, disease] >= 0) & (cells[:, group] != "")
        ]
        for disease, group in permutations(range(places.shape[1]), 2)
    ]
    return {diseases[place]: group for place, group in _longest(usable, path)[::-1]}


def _read_whole(path: Path) -> Table:
    """Every row as data, since these tables have no usual headers."""
    return read_table(path, known_headers=lambda header: False)


def _as_numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.str.replace(",", ".").str.replace("−", "-"), errors="coerce")


def _read_places(path: Path, diseases: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The first columns' cells, and the place among `diseases` that each names, or -1.

    A header names no disease, so it drops out like any row about diseases that the run lacks.
    """
    frame = _read_whole(path).frame.iloc[:, :_COLUMNS_SEARCHED]
    if frame.shape[1] < 2:
        raise UserError(
            f"{path} has one column. Give a disease in the first, and its partner or group in "
            "the second."
        )
    places = {normalise_header(name): at for at, name in enumerate(diseases)}

    def place(cell: str) -> int:
        category = normalise_header(cell.partition(".")[0])
        return places.get(normalise_header(cell), places.get(category, -1))

    return frame.to_numpy(object), frame.map(place).to_numpy(int)


def _longest(readings: list[np.ndarray], path: Path) -> np.ndarray:
    """The choice of two columns under which most rows make sense."""
    if not len(best := max(readings, key=len)):
        raise UserError(
            f"{path} names none of the run's diseases. Spell them as in the code list or the vectors."
        )
    return best

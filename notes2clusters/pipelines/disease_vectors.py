"""Choose the diseases' vectors: from a file, or from the paper's grid of embeddings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from notes2clusters.embedding import codes
from notes2clusters.embedding.sequences import KINDS
from notes2clusters.errors import UserError
from notes2clusters.parallel import distribute
from notes2clusters.pipelines.cohort import FEWEST_DISEASES, Cohort
from notes2clusters.settings import DiseaseSettings
from notes2clusters.tables import normalise_header, read_table
from notes2clusters.validation.known_pairs import pairs_in_top

_Grid = Mapping[str, Sequence[Any]]
_WINDOWED: _Grid = {"sequences": KINDS, "dimension": (30, 10), "window": (5, 2)}
_WORD2VEC: _Grid = {**_WINDOWED, "negative": (5, 2), "sample": (0, 0.001)}
_GRIDS: dict[str, _Grid] = {
    "skipgram": _WORD2VEC,
    "cbow": _WORD2VEC,
    "glove": _WINDOWED,
    "mca": {"dimension": (30, 2, 5, 10, 15, 20, 25, 40, 50)},
}


def choose_vectors(
    cohort: Cohort, mca: codes.Mca, pairs: np.ndarray | None, settings: DiseaseSettings
) -> tuple[np.ndarray, pd.DataFrame]:
    """The best vectors by known `pairs`, and all settings tried, the best first.

    Without pairs, the first setting: the paper's best, skip-gram on "multiple" sequences.
    """
    grid = list(_grid(settings))[: 1 if pairs is None else None]
    vectors = distribute(_fit, grid, cohort, mca, settings.seed, label="Embedding")
    table = pd.DataFrame(
        {
            "embedding": setting["embedding"],
            "settings": ", ".join(f"{k} {v}" for k, v in setting.items() if k != "embedding"),
        }
        | ({} if pairs is None else pairs_in_top(own, pairs))
        for setting, own in zip(grid, vectors, strict=True)
    )
    order = np.argsort(-table.filter(like="pairs_in").sum(axis=1).to_numpy(), kind="stable")
    return vectors[order[0]], table.iloc[order].reset_index(drop=True)


def _grid(settings: DiseaseSettings) -> Iterator[dict[str, Any]]:
    for name in [settings.embedding] if settings.embedding else _GRIDS:
        choices = {
            key: [given] if (given := getattr(settings, key, None)) else values
            for key, values in _GRIDS[name].items()
        }
        for values in product(*choices.values()):
            yield {"embedding": name, **dict(zip(choices, values, strict=True))}


def _fit(setting: dict[str, Any], cohort: Cohort, mca: codes.Mca, seed: int) -> np.ndarray:
    options = dict(setting)
    name, kind = options.pop("embedding"), KINDS.index(options.pop("sequences", KINDS[0]))
    if name == "mca":
        return mca.coordinates[:, : options["dimension"]]
    if name == "glove":
        return codes.windowed_glove(cohort.counts.pairs[kind], seed=seed, **options)
    if name == "cbow":
        return codes.cbow(
            cohort.sample.unique() if kind else cohort.sample,
            len(cohort.diseases),
            seed=seed,
            **options,
        )
    return codes.skipgram(
        cohort.counts.pairs[kind], cohort.counts.codes[kind], seed=seed, **options
    )


def read_vectors(path: Path) -> pd.DataFrame:
    """A table with each disease's name and then its coordinates, or word2vec's text format."""
    table = read_table(path, known_headers=lambda header: False)
    frame = table.frame
    if frame.shape[1] == 1:
        frame = frame.iloc[:, 0].str.split(expand=True).fillna("")
    numbers = frame.apply(
        lambda cells: pd.to_numeric(
            cells.str.replace(",", ".").str.replace("−", "-"), errors="coerce"
        )
    )
    is_numeric = numbers.notna().mean() > 0.5
    # The names are the first column of words; without one, the first column holds numeric codes.
    label = next(
        (name for name in frame if not is_numeric[name] and (frame[name] != "").mean() > 0.5),
        frame.columns[0],
    )
    names, numbers = frame[label], numbers.loc[:, is_numeric & (frame.columns != label)]
    # Titles and headers have words, or count the columns.
    is_data = (numbers.notna().mean(axis=1) > 0.5) & ~numbers.diff(axis=1).iloc[:, 1:].eq(1).all(
        axis=1
    )
    first = int(is_data.argmax())
    names, numbers = names[first:], numbers[first:]
    if len(names) < FEWEST_DISEASES or numbers.shape[1] < 2:
        raise UserError(
            f"{path} is too small. Give at least {FEWEST_DISEASES} diseases, each with two or more numbers."
        )
    is_bad = (
        ~np.isfinite(numbers.to_numpy(float)).all(axis=1)
        | ((names == "") | names.duplicated()).to_numpy()
    )
    if is_bad.any():
        raise UserError(
            f"{path}, row {table.rows[first + is_bad.argmax()]}: expected a disease not named "
            "before, and a number in every other cell. Correct or delete the row."
        )
    return numbers.set_axis(names).sort_index()


def read_two_columns(path: Path, diseases: Sequence[str], *, both_diseases: bool) -> pd.DataFrame:
    """The rows of a list of pairs or groups that name `diseases`, with these as their places.

    A header names no disease, so it drops out like any row about diseases that the run lacks.
    """
    frame = read_table(path, known_headers=lambda header: False).frame
    if frame.shape[1] < 2:
        raise UserError(
            f"{path} has one column. Give a disease in the first, and its partner or group in the second."
        )
    places = {normalise_header(name): at for at, name in enumerate(diseases)}

    def place(cell: str) -> int:
        return places.get(
            normalise_header(cell), places.get(normalise_header(cell.partition(".")[0]), -1)
        )

    best = pd.DataFrame()
    named = frame.map(place)
    for first, second in product(range(min(frame.shape[1], 4)), repeat=2):
        rows = pd.DataFrame(
            {
                "disease": named.iloc[:, first],
                "other": (named if both_diseases else frame).iloc[:, second],
            }
        )
        is_usable = (
            (rows["other"] >= 0) & (rows["other"] != rows["disease"])
            if both_diseases
            else rows["other"] != ""
        )
        rows = rows[(rows["disease"] >= 0) & is_usable]
        best = rows if first != second and len(rows) > len(best) else best
    if best.empty:
        raise UserError(
            f"{path} names none of the run's diseases. Spell them as in the code list or the vectors."
        )
    return best

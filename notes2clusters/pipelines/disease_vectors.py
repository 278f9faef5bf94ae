"""Choose the diseases' vectors from the paper's grid of embeddings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from notes2clusters.embedding import codes
from notes2clusters.embedding.sequences import KINDS
from notes2clusters.parallel import distribute
from notes2clusters.pipelines.cohort import Cohort
from notes2clusters.settings import DiseaseSettings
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
    cohort: Cohort, pairs: np.ndarray | None, settings: DiseaseSettings
) -> tuple[np.ndarray, pd.DataFrame]:
    """The best vectors by known `pairs`, and all settings tried, the best first.

    Without pairs, the first setting: the paper's best, skip-gram on "multiple" sequences.
    """
    grid = list(_grid(settings))[: 1 if pairs is None else None]
    vectors = distribute(_fit, grid, cohort, settings.seed, label="Embedding")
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


def _fit(setting: dict[str, Any], cohort: Cohort, seed: int) -> np.ndarray:
    options = dict(setting)
    name, kind = options.pop("embedding"), KINDS.index(options.pop("sequences", KINDS[0]))
    if name == "mca":
        return cohort.mca.coordinates[:, : options["dimension"]]
    if name == "glove":
        return codes.windowed_glove(cohort.counts.pairs[kind], seed=seed, **options)
    if name == "cbow":
        sequences = cohort.sample.unique() if kind else cohort.sample
        return codes.cbow(sequences, len(cohort.diseases), seed=seed, **options)
    return codes.skipgram(
        cohort.counts.pairs[kind], cohort.counts.codes[kind], seed=seed, **options
    )

"""The pairs that the analogy page draws (visits paper, section 4.1)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from notes2clusters.validation.pairs import MODIFIER, SYNONYM
from notes2clusters.validation.tasks import Spaces

_EXAMPLES = 12


def example_pairs(
    drawn: Mapping[str, Spaces], pairs: pd.DataFrame, counts: np.ndarray
) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """Each analogy category's most frequent pairs, chosen without regard to how well they fit."""
    analogies = pairs[~pairs["category"].isin([SYNONYM, MODIFIER])]
    tables, vectors = [], {}
    for name, sections in drawn.items():
        ends, chosen = [], []
        for section, (space, _) in sections.items():
            located = space.locate(analogies)
            written = analogies.loc[located.index, ["first", "second"]].to_numpy()
            frequent = located.iloc[np.argsort(-counts[written].min(axis=1), kind="stable")]
            best = frequent.groupby("category").head(_EXAMPLES)
            rows = best[["first", "second"]].to_numpy()
            ends.append(space.vectors[rows])
            first, second = space.terms[rows].T
            chosen.append(best[["category"]].assign(section=section, first=first, second=second))
        vectors[name] = np.concatenate(ends)
        tables.append(pd.concat(chosen).assign(vectors=name, place=np.arange(len(vectors[name]))))
    return pd.concat(tables, ignore_index=True), vectors

"""Correspondence analysis of a table of counts (Dobrakowski et al., section 4.3)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Correspondence:
    """Principal coordinates in columns `x` and `y`, and the strength of the association.

    `explained` is each axis's share of the inertia. A table with two rows or two columns has one
    axis: `y` and its share are then zero.
    """

    rows: pd.DataFrame
    columns: pd.DataFrame
    explained: tuple[float, float]
    cramers_v: float


def correspondence(counts: pd.DataFrame) -> Correspondence | None:
    """Analyse `counts` without its empty rows and columns; None if under two of either remain."""
    import prince

    counts = counts.loc[counts.sum(axis=1) > 0, counts.sum(axis=0) > 0]
    rank = min(counts.shape) - 1
    if rank < 1:
        return None
    table = pd.DataFrame(counts.to_numpy(dtype=float))
    axes = min(2, rank)
    analysis = prince.CA(n_components=axes, engine="scipy").fit(table)
    inertia = float(analysis.total_inertia_)
    shares = np.zeros(2)
    if inertia > 1e-12:
        shares[:axes] = analysis.eigenvalues_[:axes] / inertia

    def plane(coordinates: pd.DataFrame, labels: pd.Index) -> pd.DataFrame:
        padded = np.pad(coordinates.to_numpy()[:, :axes], ((0, 0), (0, 2 - axes)))
        return pd.DataFrame(padded, index=labels, columns=["x", "y"])

    return Correspondence(
        plane(analysis.row_coordinates(table), counts.index),
        plane(analysis.column_coordinates(table), counts.columns),
        (float(shares[0]), float(shares[1])),
        float(np.sqrt(inertia / rank)),
    )

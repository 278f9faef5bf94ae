"""Place new vectors among clustered ones, by the vote of their nearest neighbours."""

from typing import NamedTuple

import numpy as np

from notes2clusters.neighbours import NeighbourIndex

VOTERS = 15
_SAME = 1e-9


class Placement(NamedTuple):
    """For each new vector its cluster, that cluster's share of the vote, and the nearest rows."""

    labels: np.ndarray
    confidence: np.ndarray
    squared_distance: np.ndarray
    neighbours: np.ndarray


def place(vectors: np.ndarray, fitted: NeighbourIndex, labels: np.ndarray) -> Placement:
    """A vector that equals a fitted one gets its cluster; nearest centroids would not ensure that."""
    rows = fitted.nearest(VOTERS, vectors)[0]
    # Measured again by differences, so that an equal vector is at distance zero.
    squared = np.column_stack([((fitted.points[own] - vectors) ** 2).sum(axis=1) for own in rows.T])
    order = np.argsort(squared, axis=1, kind="stable")
    rows, squared = np.take_along_axis(rows, order, 1), np.take_along_axis(squared, order, 1)
    weights = np.where(
        squared[:, :1] <= _SAME, np.arange(rows.shape[1]) == 0, 1 / (squared + _SAME)
    )
    votes = np.zeros((len(vectors), labels.max() + 1))
    np.add.at(votes, (np.arange(len(vectors))[:, None], labels[rows]), weights)
    return Placement(
        votes.argmax(axis=1), votes.max(axis=1) / votes.sum(axis=1), squared[:, 0], rows
    )

"""Exact nearest neighbours by blocked matrix products, in linear memory."""

import numpy as np

from notes2clusters.jit import kernel
from notes2clusters.parallel import blocks, thread_map

_QUERY_BLOCK = 256
_POINT_BLOCK = 512
_CHUNK = 64


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length one. Rows of zeros stay zero."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def distinct_rows(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Group equal rows, in an order that depends on their values alone.

    Returns each group's first row, each row's group, and each group's size.
    """
    values = np.ascontiguousarray(vectors + 0)  # adding zero turns -0.0 into 0.0
    rows = values.view(np.dtype((np.void, values.itemsize * values.shape[1]))).ravel()
    _, first, group, size = np.unique(
        rows, return_index=True, return_inverse=True, return_counts=True
    )
    return first, group, size


class NeighbourIndex:
    """Points to search by Euclidean distance, in single precision. Ties go to the lower row.

    For cosine similarity pass `unit_rows`: it equals 1 - squared distance / 2.
    """

    def __init__(self, points: np.ndarray) -> None:
        self.points = np.ascontiguousarray(points, dtype=np.float32)
        self._half_norms = np.einsum("ij,ij->i", self.points, self.points) / np.float32(2)

    def nearest(
        self, count: int, queries: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's `count` nearest points; without `queries`, each point's among the others.

        Returns
        -------
        rows : int32 array of shape (n_queries, min(count, candidates)), nearest first
        squared_distances : float32 array of the same shape
        """
        points, among_points = self.points, queries is None
        targets = points if queries is None else np.ascontiguousarray(queries, dtype=np.float32)
        count = max(0, min(count, len(points) - among_points))
        rows = np.zeros((len(targets), count), dtype=np.int32)
        scores = np.full((len(targets), count), np.inf, dtype=np.float32)
        if count == 0:
            return rows, scores

        def search(block: slice) -> None:
            own, best = block.start if among_points else -len(targets), (rows[block], scores[block])
            for part in blocks(len(points), _POINT_BLOCK * _QUERY_BLOCK // len(rows[block])):
                products = targets[block] @ points[part].T
                _keep_best(products, self._half_norms[part], part.start, own, *best)

        thread_map(search, blocks(len(targets), _QUERY_BLOCK))
        return rows, np.maximum(2 * scores + np.einsum("ij,ij->i", targets, targets)[:, None], 0)


def nearest(
    points: np.ndarray, count: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """`NeighbourIndex.nearest`, for points that are searched once."""
    return NeighbourIndex(points).nearest(count, queries)


@kernel()
def _keep_best(
    products: np.ndarray,
    half_norms: np.ndarray,
    first_point: int,
    first_own: int,
    rows: np.ndarray,
    scores: np.ndarray,
) -> None:
    last = rows.shape[1] - 1
    for query in range(products.shape[0]):
        worst = scores[query, last]
        line = products[query]
        for start in range(0, len(line), _CHUNK):
            # Most chunks hold nothing better, and this loop, which shows that, vectorises.
            first, end = np.uint64(start), np.uint64(min(start + _CHUNK, len(line)))
            hits = np.int32(0)
            for column in range(first, end):
                hits = np.int32(hits | (half_norms[column] - line[column] < worst))
            for column in range(first, end if hits else first):
                score, point = half_norms[column] - line[column], first_point + np.int64(column)
                if score < worst and point != first_own + query:
                    place = last
                    while place > 0 and scores[query, place - 1] > score:
                        scores[query, place] = scores[query, place - 1]
                        rows[query, place] = rows[query, place - 1]
                        place -= 1
                    scores[query, place], rows[query, place] = score, point
                    worst = scores[query, last]

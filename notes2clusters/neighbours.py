"""Exact nearest neighbours by blocked matrix products, in linear memory."""

import numpy as np

from notes2clusters.jit import kernel
from notes2clusters.parallel import blocks, thread_map

_QUERY_BLOCK = 256
_POINT_BLOCK = 1024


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


def nearest(
    points: np.ndarray, count: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Find each query's `count` nearest points by Euclidean distance, in single precision.

    Without `queries`, each point's neighbours among the other points. Ties go to the lower row.
    For cosine similarity pass `unit_rows`: it equals 1 - squared distance / 2.

    Returns
    -------
    rows : int32 array of shape (n_queries, min(count, candidates)), nearest first
    squared_distances : float32 array of the same shape
    """
    among_points = queries is None
    points = np.ascontiguousarray(points, dtype=np.float32)
    targets = points if queries is None else np.ascontiguousarray(queries, dtype=np.float32)
    count = max(0, min(count, len(points) - among_points))
    rows = np.zeros((len(targets), count), dtype=np.int32)
    scores = np.full((len(targets), count), np.inf, dtype=np.float32)
    if count == 0:
        return rows, scores
    half_norms = np.einsum("ij,ij->i", points, points) / np.float32(2)

    def search(block: slice) -> None:
        for part in blocks(len(points), _POINT_BLOCK * _QUERY_BLOCK // (block.stop - block.start)):
            products = targets[block] @ points[part].T
            own = block.start if among_points else -len(targets)
            _keep_best(products, half_norms[part], part.start, own, rows[block], scores[block])

    thread_map(search, blocks(len(targets), _QUERY_BLOCK))
    return rows, np.maximum(2 * scores + np.einsum("ij,ij->i", targets, targets)[:, None], 0)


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
        for column in range(products.shape[1]):
            score = half_norms[column] - products[query, column]
            if score < worst and first_point + column != first_own + query:
                place = last
                while place > 0 and scores[query, place - 1] > score:
                    scores[query, place] = scores[query, place - 1]
                    rows[query, place] = rows[query, place - 1]
                    place -= 1
                scores[query, place] = score
                rows[query, place] = first_point + column
                worst = scores[query, last]

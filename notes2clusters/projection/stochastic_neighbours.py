"""A t-SNE map whose cost barely grows with the number of points."""

from typing import Any

import numpy as np
from scipy import sparse

from notes2clusters.jit import kernel
from notes2clusters.neighbours import distinct_rows, nearest
from notes2clusters.projection.principal_components import pca

_PERPLEXITY = 25
_FEWEST_POINTS = 8
_ANCHORS = 4


def tsne(vectors: np.ndarray, seed: int = 0, sample: int = 1500) -> np.ndarray:
    """Coordinates of shape (n, 2), equal for equal vectors.

    At most `sample` distinct vectors are embedded; the others are placed among their nearest
    embedded ones. A handful of vectors is projected by PCA instead.
    """
    first, inverse, _ = distinct_rows(vectors)
    distinct = vectors[first]
    if len(distinct) < _FEWEST_POINTS:
        return pca(distinct)[inverse]
    embedded, rest = np.split(np.random.default_rng(seed).permutation(len(distinct)), [sample])
    plane = np.empty((len(distinct), 2))
    plane[embedded] = _embed(distinct[embedded], seed)
    plane[rest] = _place(distinct[rest], distinct[embedded], plane[embedded])
    return plane[inverse]


def _embed(vectors: np.ndarray, seed: int) -> np.ndarray:
    from openTSNE import TSNE, affinity, initialization, nearest_neighbors

    perplexity = min(_PERPLEXITY, (len(vectors) - 1) / 3)
    rows, squared = nearest(vectors, int(3 * perplexity))
    index = nearest_neighbors.PrecomputedNeighbors(rows, np.sqrt(squared, dtype=np.float64))
    optimiser = TSNE(
        negative_gradient_method=exact_gradient,
        early_exaggeration_iter=60,
        n_iter=180,
        random_state=seed,
    )
    start = initialization.jitter(initialization.rescale(pca(vectors)), random_state=seed)
    affinities = affinity.PerplexityBasedNN(knn_index=index, perplexity=perplexity)
    return np.asarray(optimiser.fit(affinities=affinities, initialization=start))


def _place(vectors: np.ndarray, anchors: np.ndarray, anchor_plane: np.ndarray) -> np.ndarray:
    rows, squared = nearest(anchors, _ANCHORS, vectors)
    spots = anchor_plane[rows]
    # Anchors on another island count for little, or the point would land in the sea between.
    apart = ((spots - spots[:, :1]) ** 2).sum(axis=2)
    weights = 1 / ((squared + 1e-9) * (1 + apart / 9))
    return (spots * weights[:, :, None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)


def exact_gradient(plane: np.ndarray, P: sparse.csr_matrix, **_: Any) -> tuple[float, np.ndarray]:
    """The gradient of t-SNE over all pairs (van der Maaten and Hinton, equation 5, without its 4).

    On a sample this small, vectorised sums are several times faster than a Barnes-Hut tree. The
    divergence itself is only logged, so it is not computed.
    """
    x, y = np.array(plane.T, np.float32, order="C")
    pull, push = np.empty((2, len(x), 2))
    total = _forces(
        x, y, P.indptr.astype(np.uint64), P.indices.astype(np.uint32), P.data, pull, push
    )
    return np.nan, pull - push / total


@kernel(fastmath={"reassoc", "contract"})
def _forces(
    x: np.ndarray,
    y: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    affinities: np.ndarray,
    pull: np.ndarray,
    push: np.ndarray,
) -> float:
    """Fill in each point's attraction and repulsion; return the sum of all similarities."""
    one, total = np.float32(1), 0.0
    for point in range(len(x)):
        own = across = up = np.float32(0)
        for other in range(len(x)):
            dx, dy = x[point] - x[other], y[point] - y[other]
            similarity = one / (one + dx * dx + dy * dy)
            own += similarity
            across += similarity * similarity * dx
            up += similarity * similarity * dy
        total += float(own - one)
        push[point, 0], push[point, 1] = across, up
        across = up = np.float32(0)
        for edge in range(starts[point], starts[point + 1]):
            dx, dy = x[point] - x[neighbours[edge]], y[point] - y[neighbours[edge]]
            force = np.float32(affinities[edge]) / (one + dx * dx + dy * dy)
            across += force * dx
            up += force * dy
        pull[point, 0], pull[point, 1] = across, up
    return total

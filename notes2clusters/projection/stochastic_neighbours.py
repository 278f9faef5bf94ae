"""A t-SNE map whose cost barely grows with the number of points."""

import numpy as np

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
        negative_gradient_method="bh",
        theta=0.8,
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

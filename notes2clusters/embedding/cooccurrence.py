"""Co-occurrence counts with the whole visit as the neighbourhood (visits paper, section 3.2)."""

import numpy as np
from scipy import sparse

from notes2clusters.jit import kernel
from notes2clusters.parallel import distribute

_CELLS_PER_PARTITION = 2_000_000
_FEWEST_PARTNERS = 50


def cooccurrence(
    concepts: sparse.csr_array,
    contexts: sparse.csr_array | None = None,
    own_context: np.ndarray | None = None,
    *,
    max_pairs: int = 30_000_000,
) -> sparse.csr_array:
    """`X[i, j]`, the sum over visits of `concepts[visit, i] * contexts[visit, j]`.

    The work is partitioned by concept, so each partition finishes its rows and can prune them.
    Memory therefore follows `max_pairs`, however long the notes are.

    Parameters
    ----------
    concepts : weights of shape (n_visits, n_concepts); ones give plain counts
    contexts : weights of shape (n_visits, n_contexts); by default the concepts themselves
    own_context : the column that each concept is not counted with, or -1; by default the diagonal
    max_pairs : is shared equally among the concepts, though each gets at least 50. One with more
        partners keeps those with the highest `X[i, j] / sqrt(total weight of j)`, which favours
        partners that are both frequent with it and particular to it.
    """
    contexts = concepts if contexts is None else contexts
    n_concepts, n_contexts = concepts.shape[1], contexts.shape[1]
    if not n_concepts or not n_contexts:
        return sparse.csr_array((n_concepts, n_contexts), dtype=np.float32)
    own = np.arange(n_concepts) if own_context is None else own_context
    by_concept = sparse.csr_array(concepts.T)
    shared = (
        _arrays(contexts),
        (1 / np.sqrt(np.maximum(contexts.sum(axis=0), 1e-9))).astype(np.float32),
        max(max_pairs // n_concepts, _FEWEST_PARTNERS),
    )
    size = max(1, _CELLS_PER_PARTITION // n_contexts)
    partitions = [
        (_arrays(by_concept[start : start + size]), own[start : start + size])
        for start in range(0, n_concepts, size)
    ]
    return sparse.csr_array(sparse.vstack(distribute(_count_partition, partitions, *shared)))


_Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]


def _arrays(matrix: sparse.csr_array) -> _Arrays:
    """A matrix in the one set of types that the kernel is compiled for."""
    columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.uint64), columns, matrix.data.astype(np.float32, copy=False)


def _count_partition(
    partition: tuple[_Arrays, np.ndarray], contexts: _Arrays, rarity: np.ndarray, most: int
) -> sparse.csr_array:
    visits, own = partition
    counts = np.zeros((len(own), len(rarity)), np.float32)
    _add_pairs(*visits, *contexts, counts)
    counts[np.flatnonzero(own >= 0), own[own >= 0]] = 0
    partners = []
    for row in counts:
        seen = np.flatnonzero(row > 0)
        if len(seen) > most:
            scores = row[seen] * rarity[seen]
            cut = np.partition(scores, -most)[-most]
            # Ties are broken here, because argpartition breaks them differently on each processor.
            kept = scores > cut
            kept[np.flatnonzero(scores == cut)[: most - np.count_nonzero(kept)]] = True
            seen = seen[kept]
        partners.append(seen)
    starts = np.cumsum([0, *map(len, partners)], dtype=np.int32)
    values = np.concatenate([row[seen] for row, seen in zip(counts, partners, strict=True)])
    columns = np.concatenate(partners, dtype=np.int32)
    return sparse.csr_array((values, columns, starts), shape=counts.shape)


@kernel()
def _add_pairs(
    starts: np.ndarray,
    visits: np.ndarray,
    weights: np.ndarray,
    context_starts: np.ndarray,
    contexts: np.ndarray,
    context_weights: np.ndarray,
    counts: np.ndarray,
) -> None:
    for concept in range(counts.shape[0]):
        row = counts[concept]
        for place in range(starts[concept], starts[concept + 1]):
            visit, weight = visits[place], weights[place]
            for other in range(context_starts[visit], context_starts[visit + 1]):
                row[contexts[other]] += weight * context_weights[other]

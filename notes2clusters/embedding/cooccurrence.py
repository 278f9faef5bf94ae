"""Co-occurrence counts with the whole visit as the neighbourhood (visits paper, section 3.2)."""

import numpy as np
from scipy import sparse

from notes2clusters.jit import kernel
from notes2clusters.parallel import blocks, distribute

_PARTITION_CONCEPTS = 512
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
    rarity = (1 / np.sqrt(np.maximum(contexts.sum(axis=0), 1e-9))).astype(np.float32)
    most = min(max(max_pairs // n_concepts, _FEWEST_PARTNERS), n_contexts)
    partitions = [
        (_arrays(by_concept[rows]), own[rows]) for rows in blocks(n_concepts, _PARTITION_CONCEPTS)
    ]
    counted = distribute(_count_partition, partitions, _arrays(contexts), rarity, most)
    return sparse.csr_array(sparse.vstack(counted))


_Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]


def _arrays(matrix: sparse.csr_array) -> _Arrays:
    """A matrix in the one set of types that the kernel is compiled for."""
    columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.uint64), columns, matrix.data.astype(np.float32, copy=False)


def _count_partition(
    partition: tuple[_Arrays, np.ndarray], contexts: _Arrays, rarity: np.ndarray, most: int
) -> sparse.csr_array:
    visits, own = partition
    starts = np.zeros(len(own) + 1, np.int32)
    columns, values = np.empty(len(own) * most, np.int32), np.empty(len(own) * most, np.float32)
    row, scores = np.zeros((2, len(rarity)), np.float32)
    work = row, np.empty(len(rarity), np.uint32), scores, scores.view(np.int32)
    _count_pairs(*visits, *contexts, own, rarity, most, *work, starts, columns, values)
    entries = values[: starts[-1]].copy(), columns[: starts[-1]].copy(), starts
    return sparse.csr_array(entries, shape=(len(own), len(rarity)))


@kernel()
def _count_pairs(
    visit_starts: np.ndarray,
    visits: np.ndarray,
    weights: np.ndarray,
    context_starts: np.ndarray,
    contexts: np.ndarray,
    context_weights: np.ndarray,
    own: np.ndarray,
    rarity: np.ndarray,
    most: int,
    row: np.ndarray,
    seen: np.ndarray,
    scores: np.ndarray,
    score_bits: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """Sum each concept's counts in `row`, and move its `most` best into a CSR matrix's arrays."""
    end = 0
    for concept in range(len(own)):
        for place in range(visit_starts[concept], visit_starts[concept + 1]):
            visit, weight = visits[place], weights[place]
            for other in range(context_starts[visit], context_starts[visit + 1]):
                row[contexts[other]] += weight * context_weights[other]
        if own[concept] >= 0:
            row[own[concept]] = 0
        n_seen = np.uint64(0)
        for context in range(np.uint64(len(row))):
            seen[n_seen] = context
            n_seen += np.uint64(row[context] > 0)
        for at in range(n_seen):
            scores[at] = row[seen[at]] * rarity[seen[at]]
        # Positive floats sort as their bits do, so the lowest score kept is found bit by bit.
        lowest = 0
        for bit in range(30 if n_seen > most else -1, -1, -1):
            if _at_least(lowest | 1 << bit, score_bits, n_seen) >= most:
                lowest |= 1 << bit
        ties = most - _at_least(lowest + 1, score_bits, n_seen)
        for at in range(n_seen):
            ties -= score_bits[at] == lowest
            if score_bits[at] > lowest or (score_bits[at] == lowest and ties >= 0):
                columns[end], values[end] = seen[at], row[seen[at]]
                end += 1
            row[seen[at]] = 0
        starts[concept + 1] = end


@kernel()
def _at_least(bound: int, values: np.ndarray, length: np.uint64) -> int:
    count = 0
    for at in range(length):
        count += values[at] >= np.int32(bound)
    return count

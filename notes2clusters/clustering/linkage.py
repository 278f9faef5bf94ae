"""Ward's method, exact and in linear memory, by merging reciprocal nearest neighbours.

Merging two clusters never brings them nearer to a third (the criterion is reducible). So all
pairs that are each other's nearest can merge at once, and the tree is the one that merging the
cheapest pair at a time gives.
"""

import numpy as np

from notes2clusters.jit import kernel
from notes2clusters.neighbours import distinct_rows
from notes2clusters.parallel import blocks, default_workers, thread_map

_QUERIES, _TILE, _CHUNK = 256, 512, 64


@default_workers()
def ward_linkage(X: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The SciPy linkage matrix of the rows of `X`. A row of weight `w` counts as `w` equal rows."""
    X = np.asarray(X, np.float64)
    if X.ndim != 2 or not X.size or not np.isfinite(X).all():
        raise ValueError(f"Need a finite matrix with a row for each point; got shape {X.shape}.")
    first, group, _ = distinct_rows(X)
    repeats = np.setdiff1d(np.arange(len(X)), first)
    merges = [np.column_stack([first[group[repeats]], repeats, np.zeros(len(repeats))])]
    order = np.argsort(first)
    merges += _merge_all(
        X[first[order]], np.bincount(group, weights)[order].astype(float), first[order]
    )
    return _as_linkage(np.vstack(merges))


def _merge_all(centres: np.ndarray, weights: np.ndarray, names: np.ndarray) -> list[np.ndarray]:
    """Rows of two points, one of each merged cluster, and the height."""
    centres = centres - centres.mean(axis=0)
    scale = np.abs(centres).max() or 1.0
    centres /= scale
    merges = []
    nearest, cost = np.zeros(len(centres), np.int64), np.zeros(len(centres))
    height, stale = np.zeros(len(centres)), np.ones(len(centres), bool)
    is_stuck = False
    while len(centres) > 1:
        # A stale cost is a lower bound. The search can wait while it is high and none needs it.
        is_wanted = np.bincount(nearest[~stale], minlength=len(stale)) > 0
        rank = int(0.3 * (len(cost) - 1))
        due = stale & (is_wanted | (cost <= np.partition(cost, rank)[rank]) | is_stuck)
        _find_nearest(centres, weights, np.flatnonzero(due), nearest, cost)
        stale &= ~due
        own = np.arange(len(centres))
        kept = np.flatnonzero(
            (nearest[nearest] == own) & (own < nearest) & ~stale & ~stale[nearest]
        )
        gone = nearest[kept]
        # Rounding must not put a merge below one that it builds on.
        height[kept] = np.maximum(
            scale * np.sqrt(2 * cost[kept]), np.maximum(height[kept], height[gone])
        )
        merges.append(np.column_stack([names[kept], names[gone], height[kept]]))
        share = weights[gone] / (weights[kept] + weights[gone])
        centres[kept] += share[:, None] * (centres[gone] - centres[kept])
        weights[kept] += weights[gone]
        changed, alive = np.zeros(len(centres), bool), np.ones(len(centres), bool)
        changed[kept], changed[gone], alive[gone] = True, True, False
        # Exact ties can leave a cycle of old neighbours; a fresh search breaks it.
        is_stuck = len(kept) == 0
        stale = (stale | changed[nearest] | is_stuck)[alive]
        nearest = (np.cumsum(alive) - 1)[nearest[alive]]
        centres, weights, names, cost, height = (
            array[alive] for array in (centres, weights, names, cost, height)
        )
    return merges


def _find_nearest(
    centres: np.ndarray,
    weights: np.ndarray,
    queries: np.ndarray,
    nearest: np.ndarray,
    cost: np.ndarray,
) -> None:
    rough, rough_weights = centres.astype(np.float32), weights.astype(np.float32)
    # Shrunk by more than single precision's error, so that rough distances are lower bounds.
    margin = 2e-7 * (centres.shape[1] + 16)
    half_norms = (np.einsum("ij,ij->i", centres, centres) * (1 - margin) / 2).astype(np.float32)
    cost[queries] = np.inf

    clusters = half_norms, rough_weights, centres, weights

    def search(block: slice) -> None:
        own = queries[block]
        vectors = rough[own]
        for tile in blocks(len(centres), _TILE * (_QUERIES // len(own))):
            _scan(vectors @ rough[tile].T, own, tile.start, *clusters, nearest, cost)

    thread_map(search, blocks(len(queries), min(_QUERIES, max(32, -(-len(queries) // 2)))))


@kernel(fastmath={"reassoc"})
def _scan(
    products: np.ndarray,
    queries: np.ndarray,
    offset: int,
    half_norms: np.ndarray,
    rough_weights: np.ndarray,
    centres: np.ndarray,
    weights: np.ndarray,
    nearest: np.ndarray,
    cost: np.ndarray,
) -> None:
    """Rule out most clusters in single precision, and measure the rest in double."""
    norms, masses = half_norms[offset:], rough_weights[offset:]
    for row in range(len(queries)):
        own, line = queries[row], products[row]
        norm, mass = half_norms[own], rough_weights[own]
        limit = np.float32(cost[own] / weights[own] * 0.50001)
        for start in range(0, len(line), _CHUNK):
            first, last = np.uint64(start), np.uint64(min(start + _CHUNK, len(line)))
            hits = np.int32(0)
            for at in range(first, last):
                rough = (norm + norms[at] - line[at]) * masses[at]
                hits = np.int32(hits | (rough <= limit * (mass + masses[at])))
            for at in range(first, last if hits else first):
                other = offset + np.int64(at)
                rough = (norm + norms[at] - line[at]) * masses[at]
                if other != own and rough <= limit * (mass + masses[at]):
                    squared = 0.0
                    for axis in range(centres.shape[1]):
                        squared += (centres[own, axis] - centres[other, axis]) ** 2
                    exact = squared * _reduced(weights[own], weights[other])
                    if exact < cost[own]:
                        cost[own], nearest[own] = exact, other
                        limit = np.float32(exact / weights[own] * 0.50001)


@kernel()
def _reduced(first: float, second: float) -> float:
    """Symmetric to the last bit, which reciprocity needs."""
    return first * second / (first + second)


def _as_linkage(merges: np.ndarray) -> np.ndarray:
    merges = merges[np.argsort(merges[:, 2], kind="stable")]
    n_points = len(merges) + 1
    # A cluster goes by its first point, which stays the same as it grows.
    node, size, rows = list(range(n_points)), [1] * n_points, []
    for at, (kept, gone) in enumerate(merges[:, :2].astype(int).tolist()):
        size[kept] += size[gone]
        rows.append((min(node[kept], node[gone]), max(node[kept], node[gone]), 0, size[kept]))
        node[kept] = n_points + at
    linkage = np.array(rows, float).reshape(-1, 4)
    linkage[:, 2] = merges[:, 2]
    return linkage

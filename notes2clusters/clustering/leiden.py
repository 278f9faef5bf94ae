"""The Leiden algorithm (Traag et al., 2019) for qualities of the form of modularity."""

import numpy as np
from scipy import sparse

from notes2clusters.jit import kernel

# Rows of the integer and the real work arrays.
_CLUSTER, _PART, _SIZE, _QUEUE, _QUEUED, _TOUCHED, _FREE, _NODE, _NEXT, _HEAD = range(10)
_MASS, _TOTAL, _LINK = range(3)
_GAIN = 1e-14


def optimise(
    flow: sparse.csr_array,
    mass: np.ndarray,
    seeds: np.ndarray,
    start: np.ndarray | None = None,
    passes: int = 1,
) -> np.ndarray:
    """For each seed, a partition with a high `sum(flow within clusters) - sum(cluster mass ** 2)`.

    `flow` is symmetric. Each try begins from `start`, or from single nodes, and repeats the
    algorithm on its own result `passes` times. Labels are below the number of nodes.
    """
    n_nodes, n_edges = flow.shape[0], flow.nnz
    start = np.arange(n_nodes) if start is None else start
    labels = np.tile(start.astype(np.int32), (len(seeds), 1))
    # The graph, and two buffers that the aggregated graphs take turns in.
    starts, ends = np.zeros((3, n_nodes + 1), np.uint32), np.zeros((3, n_edges), np.uint32)
    weights, masses = np.zeros((3, n_edges)), np.zeros((3, n_nodes))
    starts[0], ends[0], weights[0], masses[0] = flow.indptr, flow.indices, flow.data, mass
    integers, reals = np.zeros((10, n_nodes + 1), np.uint32), np.zeros((3, n_nodes))
    states = np.asarray(seeds, np.uint64) | np.uint64(1)
    _tries(starts, ends, weights, masses, labels, states, passes, integers, reals)
    return labels


@kernel()
def _tries(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    masses: np.ndarray,
    labels: np.ndarray,
    states: np.ndarray,
    passes: int,
    integers: np.ndarray,
    reals: np.ndarray,
) -> None:
    cluster, part, node_of = integers[_CLUSTER], integers[_PART], integers[_NODE]
    for attempt in range(len(labels) * passes):
        own, state = labels[attempt // passes], states[attempt // passes :]
        size, level = len(own), 0
        for node in range(size):
            cluster[node], node_of[node] = own[node], node
        while True:
            graph = starts[level], ends[level], weights[level], masses[level]
            _shuffle(integers[_QUEUE], size, state)
            if _move_nodes(*graph, size, integers, reals) == size:
                break
            _shuffle(integers[_QUEUE], size, state)
            if not _refine(*graph, size, integers, reals):
                break
            level = 2 if level == 1 else 1
            coarser = starts[level], ends[level], weights[level], masses[level]
            size = _aggregate(*graph, size, *coarser, integers, reals)
            for node in range(len(own)):
                node_of[node] = part[node_of[node]]
        for node in range(len(own)):
            own[node] = cluster[node_of[node]]


@kernel()
def _shuffle(order: np.ndarray, size: int, state: np.ndarray) -> None:
    """Fisher and Yates, with a xorshift generator."""
    random = state[0]
    for at in range(size):
        random ^= random << np.uint64(13)
        random ^= random >> np.uint64(7)
        random ^= random << np.uint64(17)
        other = ((random >> np.uint64(32)) * np.uint64(at + 1)) >> np.uint64(32)
        order[at] = order[other]
        order[other] = at
    state[0] = random


@kernel()
def _move_nodes(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    size: int,
    integers: np.ndarray,
    reals: np.ndarray,
) -> int:
    """Move nodes to their best clusters until none gains; return the number of clusters."""
    cluster, members = integers[_CLUSTER], integers[_SIZE]
    queue, queued = integers[_QUEUE], integers[_QUEUED]
    touched, free, total, link = integers[_TOUCHED], integers[_FREE], reals[_TOTAL], reals[_LINK]
    for node in range(size):
        total[node], members[node], queued[node] = 0.0, 0, 1
    for node in range(size):
        total[cluster[node]] += mass[node]
        members[cluster[node]] += 1
    n_free = 0
    for label in range(size):
        free[n_free] = label
        n_free += members[label] == 0
    head, tail, waiting = 0, 0, size
    while waiting:
        node = queue[head]
        head, waiting, queued[node] = head + 1 if head + 1 < size else 0, waiting - 1, 0
        old, n_touched = cluster[node], 0
        for edge in range(starts[node], starts[node + 1]):
            label = cluster[ends[edge]]
            touched[n_touched] = label
            n_touched += link[label] == 0
            link[label] += weights[edge]
        total[old] -= mass[node]
        best, best_gain = old, link[old] - mass[node] * total[old] + _GAIN
        for at in range(n_touched):
            label = touched[at]
            gain = link[label] - mass[node] * total[label]
            link[label] = 0.0
            if gain > best_gain:
                best, best_gain = label, gain
        if best_gain < 0 and members[old] > 1:
            n_free -= 1
            best = free[n_free]
        total[best] += mass[node]
        if best != old:
            cluster[node] = best
            members[best] += 1
            members[old] -= 1
            free[n_free] = old
            n_free += members[old] == 0
            for edge in range(starts[node], starts[node + 1]):
                other = ends[edge]
                if not queued[other] and cluster[other] != best:
                    queue[tail], queued[other] = other, 1
                    tail, waiting = tail + 1 if tail + 1 < size else 0, waiting + 1
    return size - n_free


@kernel()
def _refine(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    size: int,
    integers: np.ndarray,
    reals: np.ndarray,
) -> bool:
    """Within each cluster, merge single nodes into connected parts; tell whether any merged."""
    cluster, part = integers[_CLUSTER], integers[_PART]
    members, touched = integers[_SIZE], integers[_TOUCHED]
    total, link, merged = reals[_TOTAL], reals[_LINK], False
    for node in range(size):
        part[node], members[node], total[node] = node, 1, mass[node]
    for turn in range(size):
        node, n_touched = integers[_QUEUE, turn], 0
        if members[node] != 1:
            continue
        for edge in range(starts[node], starts[node + 1]):
            if cluster[ends[edge]] == cluster[node]:
                label = part[ends[edge]]
                touched[n_touched] = label
                n_touched += link[label] == 0
                link[label] += weights[edge]
        best, best_gain = node, -_GAIN
        for at in range(n_touched):
            label = touched[at]
            gain = link[label] - mass[node] * total[label]
            link[label] = 0.0
            if gain > best_gain:
                best, best_gain = label, gain
        if best != node:
            part[node], members[node], merged = best, 0, True
            members[best] += 1
            total[best] += mass[node]
    return merged


@kernel()
def _aggregate(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    size: int,
    new_starts: np.ndarray,
    new_ends: np.ndarray,
    new_weights: np.ndarray,
    new_mass: np.ndarray,
    integers: np.ndarray,
    reals: np.ndarray,
) -> int:
    """Make each part a node that starts in the part's cluster; return their number."""
    cluster, part = integers[_CLUSTER], integers[_PART]
    following, head = integers[_NEXT], integers[_HEAD]
    number, label_of, link = integers[_QUEUE], integers[_FREE], reals[_LINK]
    n_parts = 0
    for node in range(size):
        label_of[node], number[node], head[node] = size, n_parts, size
        n_parts += part[node] == node
    for node in range(size):
        part[node] = number[part[node]]
        following[node], head[part[node]] = head[part[node]], node
    n_edges = 0
    for new in range(n_parts):
        new_starts[new], new_mass[new], node = n_edges, 0.0, head[new]
        if label_of[cluster[node]] == size:
            label_of[cluster[node]] = new
        number[new] = label_of[cluster[node]]
        while node < size:
            new_mass[new] += mass[node]
            for edge in range(starts[node], starts[node + 1]):
                other = part[ends[edge]]
                if other != new:
                    if link[other] == 0:
                        new_ends[n_edges] = other
                        n_edges += 1
                    link[other] += weights[edge]
            node = following[node]
        for edge in range(new_starts[new], n_edges):
            new_weights[edge], link[new_ends[edge]] = link[new_ends[edge]], 0.0
    new_starts[n_parts] = n_edges
    for new in range(n_parts):
        cluster[new] = number[new]
    return n_parts

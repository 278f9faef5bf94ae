"""Canonical cluster numbers, and the normalised variation of information between partitions."""

import numpy as np

from notes2clusters.jit import kernel


def canonical(labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Number the clusters from 0, the largest first; equals in the order of their first members."""
    _, first, dense = np.unique(labels, return_index=True, return_inverse=True)
    order = np.lexsort((first, -np.bincount(dense, weights)))
    return np.argsort(order).astype(np.int32)[dense]


def nvi(first: np.ndarray, second: np.ndarray) -> float:
    """Variation of information over joint entropy: 0 for equal partitions, at most 1."""
    return float(pairwise_nvi(np.array([canonical(first), canonical(second)]))[0, 1])


def pairwise_nvi(partitions: np.ndarray) -> np.ndarray:
    """`nvi` between all rows, whose labels are below the number of nodes."""
    partitions = np.ascontiguousarray(partitions, np.int32)
    n_nodes = partitions.shape[1]
    shares = np.arange(1, n_nodes + 1) / n_nodes
    joint = np.zeros((len(partitions), len(partitions)))
    orders = np.argsort(partitions, axis=1, kind="stable")
    terms = np.append(0, -shares * np.log(shares))
    _joint_entropies(partitions, orders, terms, np.zeros(n_nodes, np.int64), joint)
    own = np.diag(joint)
    variation = np.maximum(2 * joint - own[:, None] - own, 0)
    return np.asarray(variation / np.where(joint > 0, joint, 1))


@kernel()
def _joint_entropies(
    partitions: np.ndarray,
    orders: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
    joint: np.ndarray,
) -> None:
    for one in range(len(partitions)):
        first, order = partitions[one], orders[one]
        for other in range(one + 1):
            second, entropy, start = partitions[other], 0.0, 0
            for end in range(1, len(order) + 1):
                counts[second[order[end - 1]]] += 1
                if end == len(order) or first[order[end]] != first[order[start]]:
                    for at in range(start, end):
                        entropy += terms[counts[second[order[at]]]]
                        counts[second[order[at]]] = 0
                    start = end
            joint[one, other] = joint[other, one] = entropy

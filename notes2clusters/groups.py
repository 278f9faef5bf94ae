"""Items with group numbers: sums, means and first members. Group -1 is none."""

import numpy as np
from scipy import sparse


def membership(groups: np.ndarray, n_groups: int | None = None) -> sparse.csr_array:
    """The 0/1 matrix of shape (n_groups, n_items), which sums items by their group."""
    items = np.flatnonzero(groups >= 0).astype(np.int32)
    shape = int(groups.max(initial=-1)) + 1 if n_groups is None else n_groups, len(groups)
    ones = np.ones(len(items), np.float32)
    return sparse.csr_array((ones, (groups[items].astype(np.int32), items)), shape)


def centroids(
    vectors: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The weighted mean of each group. Every item is in one."""
    shares = (1 if weights is None else weights) / np.bincount(groups, weights)[groups]
    return np.asarray(membership(groups) @ (vectors * shares.astype(vectors.dtype)[:, None]))


def first_members(groups: np.ndarray) -> np.ndarray:
    """The place of the first item of each group that has any."""
    return np.unique(groups, return_index=True)[1]

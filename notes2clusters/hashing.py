"""Hash many sequences of integers at once."""

import numpy as np

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def extended(hashes: np.ndarray, values: np.ndarray | int) -> np.ndarray:
    """The 64-bit hashes of sequences with one more value each. An empty sequence has hash 0.

    The last value is only added, so extend once more before ordering by the result. Run folders
    store these hashes for pasted text, so the formula is part of their format.
    """
    mixed = (hashes ^ (hashes >> np.uint64(31))) * _GOLDEN_RATIO
    return np.asarray(mixed + np.asarray(values).astype(np.uint64))

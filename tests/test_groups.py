import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from notes2clusters import hashing
from notes2clusters.groups import centroids, first_members, membership
from notes2clusters.tables import arrays


def test_groups_by_hand():
    groups = np.array([1, -1, 1, 0])
    assert membership(groups, 3).toarray().tolist() == [[0, 0, 0, 1], [1, 0, 1, 0], [0, 0, 0, 0]]
    assert first_members(np.array([2, 0, 2, 1])).tolist() == [1, 3, 0]
    means = centroids(np.array([[0.0], [4], [7]]), np.array([0, 0, 1]), np.array([1.0, 3, 2]))
    assert means.tolist() == [[3], [7]]


@given(st.lists(st.integers(0, 2**40), min_size=1, max_size=8))
def test_hashes_keep_the_formula_that_run_folders_store(values):
    expected, hashes = 0, np.zeros(1, np.uint64)
    for value in values:
        expected = ((expected ^ expected >> 31) * 0x9E3779B97F4A7C15 + value) % 2**64
        hashes = hashing.extended(hashes, value)
    assert hashes.tolist() == [expected]


@given(st.lists(st.text("aż0", max_size=2), min_size=1))
def test_ranks_equal_pandas_sorted_codes(cells):
    expected = pd.factorize(pd.Series([cell or None for cell in cells], dtype="str"), sort=True)[0]
    assert arrays.ranks(arrays.texts(cells)).tolist() == expected.tolist()

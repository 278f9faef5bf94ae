from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from notes2clusters import parallel, storage
from notes2clusters.neighbours import distinct_rows, nearest


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(2, 1500), st.integers(1, 8), st.integers(0, 99))
def test_nearest_matches_a_full_distance_matrix(size, count, seed):
    points = np.random.default_rng(seed).integers(-5, 5, (size, 3)).astype(float)
    distances = cdist(points, points, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    expected = np.argsort(distances, axis=1, kind="stable")[:, : min(count, size - 1)]
    rows, squared = nearest(points, count)
    np.testing.assert_array_equal(rows, expected)
    np.testing.assert_array_equal(squared, np.take_along_axis(distances, expected, axis=1))


def test_signed_zeros_are_one_row():
    _, group, size = distinct_rows(np.array([[0.0, 1], [2, 2], [-0.0, 1]]))
    assert group[0] == group[2] != group[1]
    assert sorted(size) == [1, 2]


def test_nested_maps_keep_order():
    with parallel.workers(jobs=3):
        table = parallel.thread_map(
            lambda row: parallel.thread_map(lambda column: row * column, range(7)), range(9)
        )
    assert table == np.outer(range(9), range(7)).tolist()


def test_an_error_in_any_thread_reaches_the_caller():
    with parallel.workers(jobs=3), pytest.raises(ZeroDivisionError):
        parallel.thread_map(lambda value: 1 / value, [3, 2, 1, 0, 1, 2])


@dataclass(frozen=True)
class Fitted:
    parts: dict


def test_storage_round_trip(tmp_path):
    frame = pd.DataFrame({"id": ["007", ""]})
    parts = {
        "../odd key": (1, [None, "ż"]),
        3: np.arange(3, dtype=np.uint8),
        "frame": frame,
    }
    storage.save(Fitted(parts), tmp_path / "saved")
    loaded = storage.load(tmp_path / "saved", [Fitted]).parts
    assert loaded["../odd key"] == (1, [None, "ż"])
    assert (loaded[3].dtype, loaded[3].tolist()) == (np.uint8, [0, 1, 2])
    pd.testing.assert_frame_equal(loaded["frame"], frame)
    with pytest.raises(KeyError, match="Fitted"):
        storage.load(tmp_path / "saved")

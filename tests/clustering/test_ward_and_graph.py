import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_blobs

from notes2clusters.clustering import similarity_graph, ward_linkage


@given(st.integers(0, 999), st.integers(2, 300), st.integers(1, 9), st.sampled_from([0, 1e6]))
def test_ward_equals_scipy(seed, n_points, n_axes, offset):
    points = np.random.default_rng(seed).normal(size=(n_points, n_axes)) + offset
    np.testing.assert_allclose(ward_linkage(points), hierarchy.linkage(points, "ward"), atol=1e-7)


def test_ward_resolves_differences_below_single_precision():
    random = np.random.default_rng(0)
    points = random.normal(size=(4, 5)).repeat(60, axis=0) + 1e-7 * random.normal(size=(240, 5))
    np.testing.assert_array_equal(
        ward_linkage(points)[:, :2], hierarchy.linkage(points, "ward")[:, :2]
    )


def test_weighted_equals_repeated():
    random = np.random.default_rng(0)
    points, weights = random.normal(size=(50, 3)), random.integers(1, 5, 50)
    repeated = points.repeat(weights, axis=0)
    heights = hierarchy.linkage(repeated, "ward")[:, 2]
    np.testing.assert_allclose(ward_linkage(points, weights)[:, 2], heights[-49:])
    np.testing.assert_allclose(ward_linkage(repeated)[:, 2], heights)


def test_ties_on_a_grid_give_a_valid_tree():
    grid = np.indices((12, 12)).reshape(2, -1).T
    linkage = ward_linkage(grid)
    assert hierarchy.is_valid_linkage(linkage)
    assert np.sum(linkage[:, 2] ** 2) / 2 == pytest.approx(np.sum((grid - grid.mean(axis=0)) ** 2))


@pytest.mark.parametrize("spread", [0.5, 8])
def test_the_graph_equals_the_dense_definition(spread):
    points = make_blobs(400, 10, centers=7, cluster_std=spread, random_state=0)[0]
    distance = squareform(pdist(points, "cosine"))
    distance /= distance.max()
    reach, tree = np.sort(distance, axis=1)[:, 10], minimum_spanning_tree(distance).toarray()
    edges = ((distance**2 < np.outer(reach, reach) * (1 - 1e-9)) | (tree + tree.T > 0)) & (
        distance > 0
    )
    np.testing.assert_allclose(
        similarity_graph(points, 10).toarray(), edges * (1 - distance), atol=1e-6
    )


def test_copies_zeros_and_outliers_stay_connected():
    points = np.vstack([np.ones((40, 3)), np.zeros((2, 3)), [[-1, -1, -1]]])
    assert connected_components(similarity_graph(points, 5))[0] == 1

import numpy as np
import pandas as pd
import pytest
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.tsne import kl_divergence_bh
from scipy.stats.contingency import association
from sklearn.datasets import make_blobs

from notes2clusters.neighbours import nearest
from notes2clusters.projection import correspondence, pca, tsne
from notes2clusters.projection.stochastic_neighbours import exact_gradient


def test_placed_points_land_on_the_island_of_their_blob():
    vectors, blob = make_blobs(900, 10, centers=4, random_state=0)
    plane = tsne(vectors, sample=200)
    assert (blob[nearest(plane, 5)[0]] == blob[:, None]).mean() > 0.99


def test_map_keeps_repeats_together_and_ignores_row_order():
    vectors = np.repeat(np.random.default_rng(0).normal(size=(40, 5)), 2, axis=0)
    plane = tsne(vectors)
    np.testing.assert_array_equal(plane[::2], plane[1::2])
    np.testing.assert_array_equal(tsne(vectors[::-1]), plane[::-1])


@pytest.mark.parametrize("vectors", [np.ones((30, 3)), np.eye(2), np.eye(9), np.ones((1, 4))])
def test_degenerate_input_gives_finite_coordinates(vectors):
    for plane in tsne(vectors), pca(vectors):
        assert plane.shape == (len(vectors), 2)
        assert np.isfinite(plane).all()


def test_row_distances_are_chi_squared_distances():
    counts = pd.DataFrame([[30, 5, 2, 0], [4, 25, 9, 0], [0, 0, 0, 0], [3, 6, 40, 0]])
    result = correspondence(counts)
    table = counts.iloc[[0, 1, 3], :3].to_numpy()
    profiles = table / table.sum(axis=1, keepdims=True)
    chi_squared = ((profiles[0] - profiles[1]) ** 2 / (table.sum(axis=0) / table.sum())).sum()
    assert ((result.rows.loc[0] - result.rows.loc[1]) ** 2).sum() == pytest.approx(chi_squared)
    assert sum(result.explained) == pytest.approx(1)
    assert result.cramers_v == pytest.approx(association(table))


def test_two_clusters_give_one_axis_and_one_cluster_none():
    result = correspondence(pd.DataFrame([[10, 0, 0], [0, 5, 5]]))
    assert result.explained == pytest.approx((1, 0))
    assert result.cramers_v == pytest.approx(1)
    assert not result.columns["y"].any()
    assert correspondence(pd.DataFrame([[1, 2, 3]])) is None


def test_the_gradient_equals_opentsnes_without_its_approximation():
    random = np.random.default_rng(0)
    plane = random.normal(size=(70, 2))
    affinities = PerplexityBasedNN(random.normal(size=(70, 5)), perplexity=5).P
    theirs = kl_divergence_bh(plane, affinities, dof=1, bh_params={"theta": 0})[1]
    np.testing.assert_allclose(exact_gradient(plane, affinities)[1], theirs, atol=1e-7)

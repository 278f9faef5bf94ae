import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, euclidean_distances, silhouette_samples

from notes2clusters.clustering import MMCD, KMeans, Skipped, Ward, cluster_group
from notes2clusters.clustering.placing import place
from notes2clusters.clustering.trust import silhouettes
from notes2clusters.neighbours import NeighbourIndex

POINTS, PLANTED = make_blobs([150, 120, 90, 70, 50], 12, cluster_std=1.5, random_state=0)
NOISE = np.random.default_rng(0).normal(size=(400, 12))


@pytest.mark.parametrize("estimator", [Ward(), KMeans(), MMCD()])
def test_estimators_find_planted_clusters_largest_first(estimator):
    np.testing.assert_array_equal(clone(estimator).fit_predict(POINTS), PLANTED)


@pytest.mark.parametrize("estimator", [Ward, KMeans, MMCD])
@pytest.mark.parametrize("count", [2, 7, 45])
def test_exactly_k_in_any_row_order(estimator, count):
    labels = estimator(count).fit_predict(NOISE[:120])
    assert len(set(labels)) == count
    np.testing.assert_array_equal(estimator(count).fit_predict(NOISE[:120][::-1])[::-1], labels)


def test_outliers_take_no_clusters_place():
    outliers = 30 * np.random.default_rng(2).normal(size=(6, 12))
    np.testing.assert_array_equal(MMCD(5).fit_predict(np.vstack([POINTS, outliers]))[:-6], PLANTED)


def test_planted_clusters_are_clear_and_stable():
    group = cluster_group(POINTS, MMCD())
    assert [own.verdict for own in group.partitions.values()] == ["clear"] * 3
    assert group.leading.cluster_stability.min() > 0.95
    assert group.sensitivity["neighbours"].tolist()[:4] == [5, 10, 15, 20]
    assert group.dendrogram.leaf_sizes.sum() == len(POINTS)


@pytest.mark.parametrize("jitter", [None, 0, 0.05])
def test_noise_has_no_clear_structure_even_with_pasted_templates(jitter):
    random = np.random.default_rng(1)
    pasted = (
        []
        if jitter is None
        else [
            random.normal(size=(4, 12)).repeat(150, axis=0) + jitter * random.normal(size=(600, 12))
        ]
    )
    group = cluster_group(np.vstack([NOISE, *pasted]), MMCD())
    assert [own.verdict for own in group.partitions.values()] == ["none"] * 3


def test_representatives_stand_in_for_a_large_group():
    group = cluster_group(POINTS, MMCD(), most_exact=200)
    assert group.n_representatives == 200
    assert [adjusted_rand_score(PLANTED, own.labels) for own in group.partitions.values()] == [
        1,
        1,
        1,
    ]


def test_small_and_uniform_groups_are_skipped():
    assert cluster_group(POINTS[:7], MMCD()) == Skipped("too_small", 7, 20)
    assert cluster_group(POINTS[:2].repeat(50, axis=0), MMCD()) == Skipped("uniform", 2, 10)


def test_silhouettes_equal_scikit_learns():
    labels = np.append(np.arange(399) % 3, 3)
    np.testing.assert_allclose(
        silhouettes(euclidean_distances(NOISE), labels),
        silhouette_samples(NOISE, labels),
        atol=1e-9,
    )


def test_a_fitted_vector_keeps_its_cluster_even_among_strangers():
    labels = np.arange(400) % 7
    np.testing.assert_array_equal(place(NOISE, NeighbourIndex(NOISE), labels).labels, labels)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.stats import entropy
from sklearn.datasets import make_blobs
from sklearn.metrics import mutual_info_score

from notes2clusters.clustering import markov_scan, nvi, scales_for, similarity_graph
from notes2clusters.parallel import workers

FINE = np.arange(240) // 20
COARSE = FINE // 3


@pytest.fixture(scope="module")
def hierarchy():
    chance = np.where(FINE[:, None] == FINE, 0.7, np.where(COARSE[:, None] == COARSE, 0.08, 0.002))
    upper = np.triu(np.random.default_rng(0).random(chance.shape) < chance, 1)
    return (upper | upper.T).astype(float)


@pytest.mark.parametrize("continuous", [False, True])
def test_both_levels_of_a_planted_hierarchy_are_selected(hierarchy, continuous):
    scan = markov_scan(hierarchy, np.logspace(-0.8, 1.3, 30), tries=10, continuous=continuous)
    for planted in (FINE, COARSE):
        assert min(nvi(labels, planted) for labels in scan.partitions[scan.selected]) < 0.01


@pytest.mark.parametrize("continuous", [False, True])
def test_stability_equals_its_definition(hierarchy, continuous):
    scan = markov_scan(hierarchy, [0.7], tries=3, continuous=continuous)
    degree, same = hierarchy.sum(axis=1), scan.partitions[0][:, None] == scan.partitions[0]
    step = hierarchy / degree[:, None] - np.eye(240)
    walk, share = (
        expm(0.7 * step) if continuous else np.eye(240) + 0.7 * step,
        degree / degree.sum(),
    )
    assert scan.stability[0] == pytest.approx(
        np.sum((share[:, None] * walk - np.outer(share, share)) * same)
    )


def test_stability_is_no_lower_than_pygenstabilitys():
    graph = similarity_graph(make_blobs(120, 6, centers=9, cluster_std=4, random_state=0)[0])
    ours, theirs = (
        markov_scan(graph, [0.2, 0.6, 2], 60, engine=engine)
        for engine in ("builtin", "pygenstability")
    )
    assert ours.stability.mean() >= theirs.stability.mean() - 1e-12
    assert ours.stability.mean() == pytest.approx(theirs.stability.mean(), abs=0.005)


def test_scales_span_the_wanted_counts_on_any_number_of_threads(hierarchy):
    scans = []
    for jobs in (1, 3):
        with workers(jobs):
            scans.append(markov_scan(hierarchy, scales_for(hierarchy, (4, 30), 12), tries=10))
    np.testing.assert_array_equal(scans[0].partitions, scans[1].partitions)
    assert scans[0].n_clusters[0] >= 30
    assert scans[0].n_clusters[-1] <= 4


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=40))
def test_nvi_equals_its_definition(pairs):
    first, second = np.array(pairs).T
    joint = entropy(np.unique(pairs, axis=0, return_counts=True)[1])
    assert nvi(first, second) == pytest.approx(
        1 - mutual_info_score(first, second) / joint if joint else 0, abs=1e-9
    )

import numpy as np
import pandas as pd
import prince
import pytest

from notes2clusters.embedding import codes
from notes2clusters.embedding.sequences import Sequences
from notes2clusters.validation.known_pairs import pairs_in_top


def test_unique_sequences_and_pair_counts_by_hand():
    sequences = Sequences(np.array([0, 0, 1, 2, 0, 2, 1]), np.array([0, 5, 7]))
    unique = sequences.unique()
    assert (unique.codes.tolist(), unique.starts.tolist()) == ([0, 1, 2, 2, 1], [0, 3, 5])
    assert unique.pair_counts(3)[:2].tolist() == [
        [[0, 1, 0], [1, 0, 2], [0, 2, 0]],
        [[0, 0, 1], [0, 0, 0], [1, 0, 0]],
    ]


def test_mca_from_the_burt_matrix_equals_princes():
    random = np.random.default_rng(0)
    has = random.random((300, 6)) < random.random((300, 1)) * np.linspace(0.3, 0.9, 6)
    ours = codes.Mca.of(has.T.astype(int) @ has, 300)
    frame = pd.DataFrame(has, columns=list("abcdef")).astype(str)
    theirs = prince.MCA(3, engine="scipy").fit(frame)
    present = theirs.column_coordinates(frame).filter(like="True", axis=0)
    np.testing.assert_allclose(ours.inertia[:3], theirs.eigenvalues_)
    np.testing.assert_allclose(abs(ours.coordinates[:, :3]), abs(present), atol=1e-9)
    group = theirs.row_coordinates(frame)[:80].mean() / np.sqrt(theirs.eigenvalues_)
    np.testing.assert_allclose(
        abs(ours.supplementary(has[:80].mean(axis=0))[:3]), abs(group), atol=1e-9
    )


@pytest.mark.parametrize("name", ["skipgram", "thinned", "cbow", "glove"])
def test_embeddings_recover_planted_groups(name):
    random = np.random.default_rng(0)
    drawn = 3 * random.integers(20, size=(4000, 1)) + random.integers(3, size=(4000, 5))
    drawn[:, 0] = random.integers(60, size=4000)
    sequences = Sequences(drawn.ravel(), np.arange(0, drawn.size + 1, 5))
    pairs, occurrences = sequences.pair_counts(60), np.bincount(sequences.codes)
    vectors = {
        "skipgram": lambda: codes.skipgram(pairs, occurrences),
        "thinned": lambda: codes.skipgram(pairs, occurrences, sample=0.001),
        "cbow": lambda: codes.cbow(sequences, 60),
        "glove": lambda: codes.windowed_glove(pairs),
    }[name]()
    assert pairs_in_top(vectors, np.arange(60).reshape(20, 3)[:, :2])["pairs_in_top_2"] > 0.9

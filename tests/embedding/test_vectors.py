import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score

import notes2clusters
from benchmarks.corpora import templated_visits
from notes2clusters.embedding import GloVe, VisitEmbedder, cooccurrence
from notes2clusters.parallel import workers
from notes2clusters.terminology import TermExtractor


@given(st.integers(0, 999), st.integers(1, 30), st.floats(0, 1))
def test_counts_equal_the_matrix_product_and_glove_stays_finite(seed, size, density):
    sets = (np.random.default_rng(seed).random((20, size)) < density).astype(np.float32)
    counts = cooccurrence(sparse.csr_array(sets))
    np.testing.assert_array_equal(counts.toarray(), sets.T @ sets * (1 - np.eye(size)))
    assert np.isfinite(GloVe(8, penalty=0.05 * (seed % 2)).fit(counts * 1e6).vectors_).all()


def test_pairs_are_bounded_on_long_notes():
    assert cooccurrence(sparse.csr_array(np.ones((2, 1000))), max_pairs=60_000).nnz == 60_000


@given(st.integers(0, 999), st.floats(0.05, 0.9))
def test_a_concept_keeps_its_most_telling_partners_and_the_first_of_equals(seed, density):
    sets = (np.random.default_rng(seed).random((6, 120)) < density).astype(np.float32)
    whole = sets.T @ sets * (1 - np.eye(120, dtype=np.float32))
    scores = whole * (1 / np.sqrt(np.maximum(sets.sum(axis=0), 1e-9)))
    rank = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
    pruned = cooccurrence(sparse.csr_array(sets), max_pairs=1)
    np.testing.assert_array_equal(pruned.toarray(), whole * (rank < 50))


def test_glove_with_the_penalty_reaches_a_stationary_point_of_its_objective():
    counts = np.random.default_rng(0).poisson(0.8, (37, 23))
    model = GloVe(3, penalty=0.05, fixed_biases=True, iterations=60).fit(counts)
    vectors, contexts = model.vectors_, model.contexts_
    products = vectors @ contexts.T
    errors = products + model.biases_[:, None] + model.context_biases_ - np.log(counts.clip(1))
    gradient = ((counts / 10) ** 0.75 * errors + 0.05 * products) @ contexts + 0.1 * vectors
    assert np.abs(vectors).max() > 0.1
    np.testing.assert_allclose(gradient, 0, atol=1e-3)


def test_glove_fits_counts_of_its_own_form_on_any_number_of_threads():
    random = np.random.default_rng(0)
    counts = np.exp(random.normal(size=(400, 4)) @ random.normal(size=(4, 400)) / 2 + 3)
    models = []
    for jobs in (1, 3):
        with workers(jobs):
            models.append(GloVe(4, iterations=15).fit(counts))
    np.testing.assert_array_equal(models[0].vectors_, models[1].vectors_)
    assert models[0].loss(counts) < 1e-3


def test_the_papers_vectors_are_plain_means_of_unique_longest_matches():
    extractor = TermExtractor("en")
    notes = {
        "interview": ["chest pain, cough, cough"] * 5 + ["fever"],
        "examination": ["rash, edema"] * 5 + [""],
    }
    mentions = {name: found.mentions for name, found in extractor.fit_transform(notes).items()}
    embedder = VisitEmbedder.paper().fit(mentions, extractor.terms_)
    interview, examination = embedder.sections_.values()
    assert sorted(interview.table(extractor.terms_)["term"]) == ["chest pain", "cough"]
    expected = np.hstack([interview.vectors.mean(axis=0), examination.vectors.mean(axis=0)])
    np.testing.assert_allclose(
        embedder.transform(mentions)[0][[0, 5]], [expected, np.zeros(40)], atol=1e-6
    )


def agreement(frame, columns, **settings):
    clusters = (
        notes2clusters.run(frame, language="en", **settings)
        .clusters.dropna()
        .merge(frame, on="visit_id")
    )
    return [
        adjusted_mutual_info_score(clusters[column], clusters["cluster"].astype(int))
        for column in columns
    ]


def test_clusters_follow_conditions_where_the_paper_follows_pasting_doctors():
    frame = templated_visits(900)
    ours, paper = (
        agreement(frame, ["planted_condition", "doctor_id"], preset=preset, clusters=5)
        for preset in ("default", "paper")
    )
    assert ours[0] > 0.9 and ours[1] < 0.05
    assert paper[1] > paper[0]


def test_missing_sections_form_no_clusters(cardiology):
    lacking = np.arange(len(cardiology)) % 3
    frame = cardiology.assign(
        lacking=lacking,
        interview=cardiology["interview"].where(lacking != 1, ""),
        examination=cardiology["examination"].where(lacking != 2, ""),
    )
    by_condition, by_gap = agreement(frame, ["planted_condition", "lacking"], clusters=4)
    assert by_condition > 0.8 and by_gap < 0.03


def test_nearest_concepts_equal_gensims_on_the_export(saved_run):
    exported = KeyedVectors.load_word2vec_format(saved_run.folder / "vectors" / "interview.txt")
    theirs = pd.DataFrame(
        exported.most_similar("ból_kolana", topn=5), columns=["key", "similarity"]
    )
    assert saved_run.nearest("ból kolana", count=5)["similarity"].tolist() == pytest.approx(
        theirs["similarity"].tolist(), abs=1e-5
    )

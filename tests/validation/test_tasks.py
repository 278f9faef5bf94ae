from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

import notes2clusters
from notes2clusters.neighbours import unit_rows
from notes2clusters.validation import known_pairs
from notes2clusters.validation.tasks import analogy_questions, answer_ranks


def test_ranks_equal_gensims_and_memrs_rule_is_never_kinder():
    units = unit_rows(np.random.default_rng(0).normal(size=(30, 5)))
    questions = analogy_questions(
        pd.DataFrame({"relation": "", "first": range(6), "second": range(6, 12)})
    )
    assert len(questions) == 15
    model = KeyedVectors(5)
    model.add_vectors(list(map(str, range(30))), units)
    theirs = [
        [word for word, _ in model.most_similar([b, c], [a], topn=30)].index(d) + 1
        for a, b, c, d in questions.astype(str).tolist()
    ]
    ours, memr = (answer_ranks(units, questions, own_terms=own) for own in (False, True))
    assert ours.tolist() == theirs
    assert (memr >= ours).all() and (memr > ours).any()


def test_a_task_without_questions_is_not_measurable(saved_run):
    scores = saved_run.analogies
    assert 0 < (scores["questions"] > 0).sum() < len(scores)
    assert (scores["accuracy_1"].isna() == (scores["questions"] == 0)).all()


def test_validate_sweeps_and_takes_own_pairs_and_pretrained_vectors(cardiology, tmp_path):
    (tmp_path / "pairs.csv").write_text(
        "category,first,second\nmine,tinnitus,flushing\nmine,nocturia,orthopnea\n"
    )
    words = ["tinnitus", "flushing", "nocturia", "orthopnea", "fever", "zebra"]
    rows = ["1 0 0", "1 1 0", "0 0 1", "0 1 1", "1 0 1", "1 1 1"]
    (tmp_path / "glove.txt").write_text("\n".join(map(" ".join, zip(words, rows, strict=True))))
    notes2clusters.extract(cardiology, tmp_path / "run", language="en")
    found = notes2clusters.resume(
        tmp_path / "run",
        "validate",
        analogy_pairs=tmp_path / "pairs.csv",
        pretrained=tmp_path / "glove.txt",
    ).validation
    assert set(found.sweep["dimension"]) >= {10, 200}
    compared = found.pretrained.query("category == 'mine' and section == 'interview'").set_index(
        "vectors"
    )
    assert (compared["questions"].tolist(), compared["accuracy_1"]["pretrained"]) == ([1, 1], 1)
    assert "Beside pretrained vectors" in (tmp_path / "run/report/analogies.html").read_text(
        encoding="utf-8"
    )


def test_known_pairs_are_averaged_by_disease():
    angles = np.array([0, 0.1, 0.2, 3])
    found = known_pairs.pairs_in_top(
        np.column_stack([np.cos(angles), np.sin(angles)]), np.array([[0, 1], [0, 3]])
    )
    assert found["pairs_in_top_2"] == pytest.approx((1 / 2 + 1 + 0) / 3)


def test_odds_ratio_by_hand():
    pairs = np.array([[0, 1], [3, 4], [2, 3]])
    assert known_pairs.odds_ratio(np.array([0, 0, 0, 1, 1]), pairs) == (2 * 5) / (1 * 2)


def test_patient_jaccard_equals_comparing_every_two_patients():
    random, labels = np.random.default_rng(0), np.arange(9) % 2
    sampled = np.sort([random.choice(9, 2, replace=False) for _ in range(80)])
    inside = [set(pair) for pair in sampled if labels[pair[0]] == labels[pair[1]]]
    scores = [
        len(a & b) / len(a | b)
        for a, b in combinations(inside, 2)
        if labels[min(a)] == labels[min(b)]
    ]
    assert known_pairs.patient_jaccard(labels, sampled) == pytest.approx(
        (np.mean(scores), len(inside) / 80)
    )

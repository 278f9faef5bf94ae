import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import notes2clusters
from notes2clusters import UserError
from notes2clusters.demo import synthetic_export


def run(frame, *arguments, **options):
    return notes2clusters.run(frame, *arguments, language="en", **options)


@pytest.fixture(scope="module")
def fitted(cardiology):
    return run(cardiology)


def test_planted_conditions_are_recovered_in_both_languages(saved_run, export, fitted, cardiology):
    for results, frame in ((saved_run, export), (fitted, cardiology)):
        for _, own in results.clusters.dropna().merge(frame).groupby("specialty"):
            assert adjusted_rand_score(own["planted_condition"], own["cluster"].astype(int)) > 0.9


def test_recommendations_diagnoses_and_codes_change_no_cluster(fitted, cardiology):
    other = synthetic_export(len(cardiology), "en", seed=9)
    changed = run(
        cardiology.assign(
            recommendations=other["interview"], diagnosis=other["examination"], icd10=other["icd10"]
        )
    )
    pd.testing.assert_frame_equal(changed.vectors, fitted.vectors, check_exact=True)
    pd.testing.assert_frame_equal(changed.clusters, fitted.clusters)


def test_row_order_and_threads_change_nothing(fitted, cardiology):
    shuffled = run(cardiology.sample(frac=1, random_state=0), jobs=1)
    pd.testing.assert_frame_equal(shuffled.clusters, fitted.clusters)
    pd.testing.assert_frame_equal(shuffled.concepts, fitted.concepts)


@settings(max_examples=4)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["A", "a|B", "", "C;A"]),
            st.sampled_from(["", "?", "cough", "rash, fever"]) | st.text(max_size=9),
        ),
        min_size=1,
        max_size=40,
    )
)
def test_every_visit_appears_once_per_specialty_clustered_or_explained(cardiology, extra):
    frame = pd.concat(
        [
            cardiology[["specialty", "interview"]][:40],
            pd.DataFrame(extra, columns=["specialty", "interview"]),
        ],
        ignore_index=True,
    )
    frame["visit_id"] = frame.index.astype(str)
    clusters = run(frame).clusters
    expected = frame.set_index("visit_id")["specialty"].str.count("[|;]") + 1
    assert (
        clusters.groupby("visit_id")["specialty"]
        .agg(["size", "nunique"])
        .eq(expected, axis=0)
        .all(axis=None)
    )
    assert (clusters["cluster"].isna() == (clusters["excluded"] != "")).all()


def test_a_lone_text_column_is_enough_and_skipped_specialties_say_why(cardiology, tmp_path):
    notes = [*cardiology["interview"][:60], *["Repeat prescription, cough."] * 30, "cough"]
    frame = pd.DataFrame({"text": notes, "specialty": ["varied"] * 60 + ["alike"] * 30 + ["tiny"]})
    results = run(frame, tmp_path / "run")
    verdicts = results.overview.set_index("specialty")["verdict"]
    assert "too few distinct" in verdicts["alike"] and "too few visits" in verdicts["tiny"]
    assert {"source_file", "source_row"} <= set(results.clusters)
    page = (tmp_path / "run/report/specialty-varied.html").read_text(encoding="utf-8")
    assert "figure-map" in page and "figure-doctors" not in page


@pytest.mark.parametrize("n_patients", [1, 5, 6, 24])
def test_a_report_is_written_when_clusters_have_little_to_show(cardiology, tmp_path, n_patients):
    frame = cardiology[:24].assign(patient_id=np.arange(24) % n_patients)
    results = run(frame, tmp_path / "run", clusters=6)
    assert results.clusters["cluster"].nunique() == 6
    assert (results.profiles["patients"] >= 5).all()
    assert (tmp_path / "run/report/index.html").exists()


def test_a_report_is_written_when_every_specialty_is_skipped(cardiology, tmp_path):
    assert run(cardiology[:12], tmp_path / "run").clusters["cluster"].isna().all()
    assert "No specialty has enough" in (tmp_path / "run/report/index.html").read_text(
        encoding="utf-8"
    )


def test_noise_has_no_clear_structure():
    random = np.random.default_rng(0)
    terms = "cough fever rash nausea edema asthma gout acne anemia angina insomnia vertigo tremor"
    words = [word for term in terms.split() for word in (term, f"no {term}")]
    frame = pd.DataFrame(
        {"text": [". ".join(random.choice(words, 8, replace=False)) for _ in range(300)]}
    )
    assert run(frame).overview["verdict"].tolist() == ["no clear structure"]


def test_the_papers_preset_leads_with_ward_and_needs_a_recommendation(cardiology):
    clusters = run(cardiology, preset="paper").clusters.merge(cardiology)
    assert clusters["cluster"].equals(clusters["ward"])
    assert clusters["cluster"][clusters["recommendations"] == ""].isna().all()


def test_clusters_of_one_doctor_template_or_patient_are_flagged(cardiology):
    frame, planted = cardiology.copy(), cardiology["planted_condition"]
    frame.loc[planted == "hypertension", "doctor_id"] = "specialist"
    frame.loc[planted == "heart failure", ["interview", "examination"]] = [
        "Orthopnea, nocturia.",
        "Pitting edema.",
    ]
    frame.loc[frame.index[planted == "atrial fibrillation"][8:], "patient_id"] = "frequent"
    results = run(frame, clusters=4, method="ward")
    flagged = results.profiles.merge(
        results.diagnoses.groupby("cluster").head(1)[["cluster", "code"]]
    ).set_index("code")
    found = [
        list(flagged.index[flagged[flag]]) for flag in ("one_doctor", "one_template", "one_patient")
    ]
    assert found == [["I10"], ["I50"], ["I48"]]


def test_stop_taking_is_never_a_recommendation(saved_run):
    aspirin = saved_run.recommendations.query("term == 'gliklazyd'")
    assert aspirin["status"].tolist() == ["negated"]


def test_pathways_count_next_visits(saved_run, export):
    own = (
        saved_run.clusters.dropna()
        .merge(export)
        .query("specialty == 'Ortopedia'")
        .sort_values("date")
    )
    stays = (own["cluster"] == 1) & (own.groupby("patient_id")["cluster"].shift(-1) == 1)
    (row,) = saved_run.tables["Ortopedia"].pathways.where(cluster=0, value=0)
    assert 5 <= row.count <= stays.sum()
    assert row.at_least or row.count == stays.sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clustres": 3}, "Did you mean 'clusters'"),
        ({"method": "dbscan"}, "'method' is wrong"),
        ({"min_count": 999}, "minimum count"),
        ({"min_patients": 2}, "min_patients"),
    ],
)
def test_mistaken_settings_are_named(cardiology, options, message):
    with pytest.raises(UserError, match=message):
        run(cardiology, **options)


def test_the_demos_vocabulary_keeps_growing():
    sizes = [
        len(set(" ".join(synthetic_export(count)["interview"]).split()))
        for count in (1000, 4000, 16_000)
    ]
    assert sizes[2] > 1.5 * sizes[1] > 2.2 * sizes[0]

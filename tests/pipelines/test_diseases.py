import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import notes2clusters
from notes2clusters import UserError
from notes2clusters.exports.disease_lists import read_vectors
from notes2clusters.pipelines.cohort import build_cohort
from notes2clusters.settings import DiseaseSettings

CODES = np.array([[f"{letter}{number}" for number in range(10, 18)] for letter in "EFIJM"])


@pytest.fixture(scope="module")
def events():
    """Synthetic: each patient has five codes of one letter."""
    random = np.random.default_rng(0)
    patient = np.arange(400).repeat(5)
    days = pd.to_timedelta(random.integers(50, size=2000), "D")
    return pd.DataFrame(
        {
            "patient_id": patient,
            "date": pd.Timestamp("2020-01-01") + days,
            "code": CODES[patient % 5, random.integers(8, size=2000)],
            "age": patient % 80,
        }
    )


def cohort(frame, **settings):
    return build_cohort(frame, DiseaseSettings(**settings))


def test_planted_groups_are_found_and_the_grid_is_searched(events, tmp_path):
    pd.DataFrame(CODES.reshape(-1, 2)).to_csv(tmp_path / "pairs.csv", index=False)
    results = notes2clusters.diseases(events, tmp_path / "run", pairs=tmp_path / "pairs.csv")
    partitions = pd.read_csv(tmp_path / "run" / "partitions.csv")
    assert adjusted_rand_score(partitions["code"].str[0], partitions["5"]) == 1
    assert set(results.embeddings["embedding"]) == {"skipgram", "cbow", "glove", "mca"}
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert metrics["pairs_in_top_10"] == 1
    assert [
        row["nvi_groups"]
        for row in metrics["clusterings"]
        if (row["clusters"], row["method"]) == (5, "mmcd")
    ] == [0]
    again = notes2clusters.diseases(vectors=tmp_path / "run" / "vectors.csv")
    assert again.partitions["5"].equals(results.partitions["5"])


def test_row_order_parquet_and_wide_tables_count_alike_but_the_seed_orders_ties(events, tmp_path):
    events = events.assign(date=events["date"].min())
    events.sample(frac=1, random_state=0).to_parquet(tmp_path / "events.parquet")
    wide = (
        events[::5]
        .drop(columns="code")
        .assign(**{f"diag_{at + 1}": events["code"][at::5].to_numpy() for at in range(5)})
    )
    expected = cohort(events).counts.pairs
    for source in (tmp_path / "events.parquet", wide):
        np.testing.assert_array_equal(cohort(source).counts.pairs, expected)
    assert (cohort(events, seed=1).counts.pairs != expected).any()


def test_age_and_censoring_leave_out_what_they_say(events):
    accounts = cohort(events, min_age=18, censor_date="2020-01-20").accounts
    early = events[events["date"] <= "2020-01-20"]
    diseases = early.query("age >= 18").groupby("patient_id")["code"].nunique()
    assert accounts["rows_censored"] == len(events) - len(early)
    assert accounts["patients_too_young"] == early.query("age < 18")["patient_id"].nunique()
    assert (accounts["patients_kept"], accounts["patients_with_one_disease"]) == (
        (diseases > 1).sum(),
        (diseases == 1).sum(),
    )


def test_without_dates_a_visit_id_gives_the_order(events):
    dated = events.assign(date=pd.Timestamp("2020-01-01") + pd.to_timedelta(events.index, "D"))
    by_visit = cohort(
        events.drop(columns="date").assign(visit_id="W" + events.index.astype(str))[::-1]
    )
    np.testing.assert_array_equal(by_visit.counts.pairs, cohort(dated).counts.pairs)
    assert (by_visit.order, cohort(events.drop(columns="date")).order) == ("visit", "unordered")


def test_a_disease_of_few_patients_stays_out_of_the_report(events, tmp_path):
    rare = events[:20].assign(code="B20")
    notes2clusters.diseases(pd.concat([events, rare]), tmp_path / "run")
    page = (tmp_path / "run/report/index.html").read_text(encoding="utf-8")
    assert "I10" in page and "B20" not in page


def test_refusals(events):
    with pytest.raises(UserError, match="no patient_id column"):
        cohort(events.drop(columns="patient_id"))
    with pytest.raises(UserError, match="Only 0 diseases"):
        cohort(events, code_system="icd9")
    with pytest.raises(UserError, match="either"):
        notes2clusters.diseases()


def test_a_vector_files_total_is_no_disease_and_its_coordinates_are_no_names(tmp_path):
    vectors = pd.DataFrame(np.random.default_rng(0).random((7, 3)), list("abcdefg"))
    pd.concat([vectors, vectors.sum().to_frame("Razem:").T]).to_csv(file := tmp_path / "v.csv")
    assert list(read_vectors(file).index) == list("abcdefg")
    vectors.set_axis(["250.1", "401", "V58", *"1234"]).to_csv(file)
    assert "250.1" in read_vectors(file).index
    vectors.to_csv(file, index=False)
    with pytest.raises(notes2clusters.UserError, match="name in the first column"):
        read_vectors(file)

import pandas as pd
import pytest

import notes2clusters
from notes2clusters.demo import synthetic_export


@pytest.fixture(scope="module")
def loaded(saved_run):
    return notes2clusters.load(saved_run.folder)


@pytest.mark.parametrize("method", ["mmcd", "ward", "kmeans"])
def test_a_fitted_visit_gets_its_fitted_cluster_after_loading(loaded, saved_run, export, method):
    placed = loaded.assign(
        export[["visit_id", "specialty", "interview", "examination"]], method=method
    )
    assert placed["cluster"].equals(saved_run.clusters[method])


def test_one_visit_alone_is_placed_as_in_its_batch(loaded, export):
    alone = pd.concat([loaded.assign(export[at : at + 1]) for at in range(12)], ignore_index=True)
    pd.testing.assert_frame_equal(alone, loaded.assign(export[:12]))


def test_new_visits_get_their_conditions_diagnosis(loaded):
    placed = loaded.assign(new := synthetic_export(200, seed=5)).dropna().merge(new)
    assert len(placed) > 180
    assert (placed["likely_diagnoses"].str[:3] == placed["icd10"].str[:3]).mean() > 0.85
    assert not placed["likely_recommendations"].str.contains("gliklazyd").any()


def test_visits_that_cannot_be_placed_say_why(loaded):
    frame = pd.DataFrame(
        {
            "visit_id": list("abcd"),
            "specialty": ["ORTOPEDIA", "Ortopedia", "Ortopedia", "Okulistyka"],
            "wywiad": ["Biegunka, wymioty, wzdęcia, kwiaciarnia", "", "kwiaciarnia", "kaszel"],
        }
    )
    placed = loaded.assign(frame)
    assert [reason.split()[:2] for reason in placed["excluded"]] == [
        ["unlike", "any"],
        ["no", "interview"],
        ["no", "frequent"],
        ["the", "run"],
    ]
    assert placed["unknown_share"].tolist()[::2] == [0.25, 1]

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from notes2clusters.profiles.privacy import PrivacyFilter, impersonal
from notes2clusters.report.site import Site


def drawn(seed):
    random = np.random.default_rng(seed)
    return (
        random.integers(40, size=120),
        random.integers(3, size=120),
        random.geometric(0.4, 120) - 1,
    )


@given(st.integers(0, 9999))
def test_every_cell_and_every_pool_rests_on_five_patients(seed):
    patients, groups, values = drawn(seed)
    pooled = PrivacyFilter(patients).pool(values, groups)
    assert pd.Series(patients).groupby([groups, pooled]).nunique().min() >= 5
    assert ((pooled == values) | (pooled == -1)).all()


@given(st.integers(0, 9999))
def test_a_tally_shows_exactly_the_cells_of_five_patients_and_never_overstates(seed):
    patients, groups, values = drawn(seed)
    shown = (
        PrivacyFilter(patients)
        .tally(sparse.csr_array(np.eye(values.max() + 1, dtype=int)[values]), groups)
        .set_index(["group", "value"])
    )
    true = (
        pd.Series(patients).groupby([groups, values]).agg(["size", "nunique"]).query("nunique >= 5")
    )
    assert list(shown.index) == list(true.index)
    assert np.where(
        shown["at_least"],
        shown["count"].to_numpy() <= true["size"],
        shown["count"].to_numpy() == true["size"],
    ).all()


def test_a_count_just_short_of_its_cluster_is_lowered():
    has = sparse.csr_array((np.arange(20) > 0)[:, None].astype(int))
    assert PrivacyFilter(np.arange(20)).tally(has, np.zeros(20, int))[
        ["count", "at_least"]
    ].values.tolist() == [[15, True]]


def test_pages_take_only_cleared_tables():
    with pytest.raises(TypeError, match="privacy filter"):
        Site("en").render("index", "index.html", lambda words: {}, table=pd.DataFrame())
    with pytest.raises(TypeError, match="holds text"):
        impersonal({"term": ["cough"]})

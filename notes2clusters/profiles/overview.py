"""Tables about the whole export: its terms and its codes."""

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.code_names import CodeNames
from notes2clusters.profiles.records import Records
from notes2clusters.projection import tsne
from notes2clusters.terminology.mentions import N_STATUSES

_SUPPORTING_VISITS = 30_000
_MAPPED_CODES = 120


def supported_terms(records: Records) -> pd.DataFrame:
    """The terms with the `patients` behind each. A sample gives a lower bound, which is enough."""
    sample = records.take(
        np.arange(0, len(records.ids), len(records.ids) // _SUPPORTING_VISITS + 1)
    )
    n_terms = len(records.terms)
    counts = sparse.csr_array(
        sum(own.counts(np.arange(n_terms)) for own in sample.mentions.values())
    )
    by_term = sparse.csr_array(
        (counts.data, counts.indices // N_STATUSES, counts.indptr), (counts.shape[0], n_terms)
    )
    return records.terms.assign(patients=sample.privacy.column_support(by_term))


def term_tables(terms: pd.DataFrame, records: Records) -> tuple[Cleared, Cleared]:
    """The top phrases, and each label's counts and examples (the paper's Tables 1 to 3)."""
    shown = records.privacy.clear(terms).frame
    columns = ["term", "label", "c_value", "count", "patients"]
    phrases = shown.loc[shown["words"] > 1, columns].nlargest(15, "c_value")
    frequent = shown[shown["label"] != ""].sort_values("count", ascending=False, kind="stable")
    labels = frequent.groupby("label").agg(
        terms=("term", "size"),
        count=("count", "sum"),
        patients=("patients", "max"),
        examples=("term", lambda own: ", ".join(own[:4])),
    )
    labels = labels.nlargest(20, "count").reset_index()
    return records.privacy.clear(phrases), records.privacy.clear(labels)


def code_map(records: Records, names: CodeNames, seed: int) -> Cleared:
    """Each frequent code at the mean vector of its visits (the paper's Figure 8)."""
    codes = sparse.csr_array(records.codes * records.vectors.any(axis=1, keepdims=True))
    codes.eliminate_zeros()
    table = pd.DataFrame(
        {
            "label": records.code_names,
            "count": codes.sum(axis=0),
            "patients": records.privacy.column_support(codes),
        }
    )
    table = table[table["patients"] >= records.privacy.minimum].nlargest(_MAPPED_CODES, "count")
    totals = codes[:, table.index.to_numpy()].T.astype(np.float32) @ records.vectors
    means = totals / table[["count"]].to_numpy()
    plane = tsne(means, seed)
    return records.privacy.clear(names.beside(table).assign(x=plane[:, 0], y=plane[:, 1]))

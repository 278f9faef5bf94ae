"""What each cluster's visits were recommended (visits paper, section 4.4)."""

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.profiles.concepts import concept_counts, without_echoes
from notes2clusters.profiles.records import Records
from notes2clusters.terminology.mentions import STATUS_NAMES

# The paper's five kinds, and the labels that count as one of them in a recommendation.
KINDS = {kind: kind for kind in ("medicament", "examination", "treatment", "procedure", "diet")}
KINDS |= {"test": "examination", "specialty": "examination"}


def recommendation_sets(records: Records) -> sparse.csr_array:
    """0/1 matrix of visits by the concepts that are recommendations, for or against."""
    is_kind = records.terms["label"].isin(KINDS).to_numpy()[:, None]
    is_advice = np.isin(STATUS_NAMES, ("affirmed", "negated", "uncertain"))
    sets = sparse.csr_array(records.concept_sets("recommendations") * (is_kind & is_advice).ravel())
    sets.eliminate_zeros()
    return sets


def recommendations(
    records: Records, labels: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Each cluster's usual recommendations; those `common` to many; and the denominators.

    The paper's filter (section 4.4) sets apart a term that is among the 15 commonest in three
    or more clusters. Shares are of the visits that have any recommendation.
    """
    has_any = np.diff(records.mentions["recommendations"].visit_starts) > 0
    bases = records.privacy.tally(sparse.csr_array(has_any[:, None].astype(np.int32)), labels + 1)
    bases = bases.assign(cluster=bases["group"] - 1).query("cluster >= 0")
    visits = np.flatnonzero(has_any)
    own = records.take(visits)
    counts = concept_counts(own, recommendation_sets(own), labels[visits])
    size = counts["cluster"].map(bases.set_index("cluster")["count"])
    counts = counts.assign(
        kind=counts["label"].map(KINDS),
        share=(counts["count"] / size).clip(upper=1),
        baseline=counts["total"] / max(len(visits), 1),
    ).sort_values(["cluster", "count", "words"], ascending=[True, False, False], kind="stable")
    by = ["cluster", "status"]
    counts = without_echoes(counts.groupby(by).head(60), by)
    in_clusters = counts.groupby("cluster").head(15)["value"].value_counts()
    is_common = counts["value"].isin(in_clusters.index[in_clusters >= 3])
    common = counts[is_common].drop_duplicates("value").nlargest(15, "baseline")
    shown = counts[~is_common & (counts["share"] >= 0.03)].groupby(["cluster", "kind"]).head(4)
    return shown, common, bases

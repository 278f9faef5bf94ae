"""The concepts that set each cluster apart, its name, and its recommendations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.exports import CLUSTERED_SECTIONS
from notes2clusters.profiles.records import Records
from notes2clusters.terminology.mentions import N_STATUSES, STATUS_NAMES

# The paper's five kinds, and the labels that count as one of them in a recommendation.
KINDS = {kind: kind for kind in ("medicament", "examination", "treatment", "procedure", "diet")}
KINDS |= {"test": "examination", "specialty": "examination"}

_SHOWN = {"affirmed": 7, "negated": 4}
_TELLING = {
    "symptom": 1.3,
    "disease": 1.5,
    "treatment": 1.2,
    "examination": 1.2,
    "": 0.6,
    "feature": 0.5,
    "side": 0.2,
}
_NAMING = (
    "symptom",
    "disease",
    "anatomy",
    "treatment",
    "examination",
    "test",
)


def concept_counts(records: Records, sets: sparse.csr_array, labels: np.ndarray) -> pd.DataFrame:
    """`PrivacyFilter.tally` of concepts by `cluster`, with each one's term. Label -1 is left out."""
    counts = records.privacy.tally(sets, labels + 1)
    terms = records.terms.iloc[counts["value"] // N_STATUSES]
    counts = counts.assign(
        cluster=counts.pop("group") - 1,
        status=np.array(STATUS_NAMES)[counts["value"] % N_STATUSES],
        **{
            name: terms[name].array
            for name in ("term", "key", "label", "words", "adjective", "personal")
        },
    )
    return counts[(counts["cluster"] >= 0) & ~counts["personal"]]


def distinctive_concepts(records: Records, labels: np.ndarray) -> pd.DataFrame:
    """For each cluster, section and status, the concepts that are most often here and not elsewhere."""
    sizes, tables = np.bincount(labels + 1)[1:], []
    for section in CLUSTERED_SECTIONS:
        counts = concept_counts(records, records.concept_sets(section), labels)
        size = sizes[counts["cluster"]]
        share, elsewhere = (
            counts["count"] / size,
            (counts["total"] - counts["count"] + 1) / (len(labels) - size + 2),
        )
        weight = counts["label"].map(_TELLING).astype(float).fillna(1)
        weight = np.where(counts["words"] > 1, 1.25 * np.maximum(weight, 0.8), weight)
        weight = np.where(counts["adjective"], 0.3 * weight, weight)
        score = weight * share * np.log(share / elsewhere.clip(lower=0.01))
        counts = counts.assign(
            section=section, share=share, baseline=counts["total"] / len(labels), score=score
        )
        # "No knee" and "past left" are leftovers of a longer phrase.
        is_finding = ~counts["label"].isin(["anatomy", "side", "person"]) & (
            (counts["label"] != "") | (counts["words"] > 1)
        )
        is_finding &= ~counts["adjective"] | (
            (counts["status"] == "negated") & (section == "examination") & (share >= 0.15)
        )
        says_something = is_finding | (
            (counts["status"] == "affirmed") & (counts["label"] != "side")
        )
        tables.append(counts[says_something & (share >= 1.5 * elsewhere) & (share >= 0.05)])
    ranked = pd.concat(tables, ignore_index=True).sort_values(
        ["cluster", "score"], ascending=[True, False], kind="stable"
    )
    by = ["cluster", "section", "status"]
    ranked = _without_echoes(ranked.groupby(by).head(40), by)
    return ranked[
        ranked.groupby(by).cumcount() < ranked["status"].map(_SHOWN).astype(float).fillna(3)
    ]


def cluster_names(concepts: pd.DataFrame) -> dict[int, str]:
    """Up to three of a cluster's affirmed concepts that share no word."""
    affirmed = concepts[concepts["status"] == "affirmed"]
    is_naming = affirmed["label"].isin(_NAMING)
    ranked = affirmed.assign(
        score=affirmed["score"]
        * np.where(is_naming, 1, np.where(affirmed["words"] > 1, 0.5, 0.2))
        * np.where(affirmed["section"] == "interview", 1, 0.7)
    )
    names = {}
    for cluster, own in ranked.sort_values("score", ascending=False, kind="stable").groupby(
        "cluster"
    ):
        used: set[str] = set()
        chosen: list[str] = []
        for term, key in zip(own["term"], own["key"], strict=True):
            if len(chosen) < 3 and used.isdisjoint(key.split()) and sum(map(len, chosen)) < 45:
                chosen.append(term)
                used.update(key.split())
        names[int(cluster)] = capitalised(", ".join(chosen))
    return names


def capitalised(text: str) -> str:
    """With a capital first letter, unless the first word has capitals of its own, like eGFR."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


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
    counts = _without_echoes(counts.groupby(by).head(60), by)
    in_clusters = counts.groupby("cluster").head(15)["value"].value_counts()
    is_common = counts["value"].isin(in_clusters.index[in_clusters >= 3])
    common = counts[is_common].drop_duplicates("value").nlargest(15, "baseline")
    shown = counts[~is_common & (counts["share"] >= 0.03)].groupby(["cluster", "kind"]).head(4)
    return shown, common, bases


def _without_echoes(ranked: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Drop a term that mostly occurs inside a longer one, and a rare extension of a better one."""

    def kept(rows: list[tuple[int, set[str], int]]) -> Iterator[int]:
        for place, (index, words, count) in enumerate(rows):
            inside = sum(
                n for _, other, n in rows if words < other and len(other) <= len(words) + 2
            )
            extends = any(other < words and n > 2.5 * count for _, other, n in rows[:place])
            if inside < 0.7 * count and not extends:
                yield index

    rows = list(
        zip(ranked.index, (set(key.split()) for key in ranked["key"]), ranked["count"], strict=True)
    )
    groups = ranked.groupby(by).indices.values()
    return ranked[
        ranked.index.isin([index for group in groups for index in kept([rows[at] for at in group])])
    ]

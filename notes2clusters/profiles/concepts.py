"""The concepts that set each cluster apart, and the name that they give it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.exports import CLUSTERED_SECTIONS
from notes2clusters.profiles.records import Records
from notes2clusters.terminology.mentions import N_STATUSES, STATUS_NAMES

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
_NAMING = ("symptom", "disease", "anatomy", "treatment", "examination", "test")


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
    tables = [_scored(records, section, labels) for section in CLUSTERED_SECTIONS]
    ranked = pd.concat(tables, ignore_index=True)
    ranked = ranked.sort_values(["cluster", "score"], ascending=[True, False], kind="stable")
    by = ["cluster", "section", "status"]
    ranked = without_echoes(ranked.groupby(by).head(40), by)
    most = ranked["status"].map(_SHOWN).astype(float).fillna(3)
    return ranked[ranked.groupby(by).cumcount() < most]


def _scored(records: Records, section: str, labels: np.ndarray) -> pd.DataFrame:
    """A section's concepts that are clearly commoner in a cluster, and tell a reader something."""
    counts = concept_counts(records, records.concept_sets(section), labels)
    size = np.bincount(labels + 1)[1:][counts["cluster"]]
    share = counts["count"] / size
    elsewhere = (counts["total"] - counts["count"] + 1) / (len(labels) - size + 2)
    label, status, is_phrase = counts["label"], counts["status"], counts["words"] > 1
    weight = label.map(_TELLING).astype(float).fillna(1)
    weight = np.where(is_phrase, 1.25 * np.maximum(weight, 0.8), weight)
    weight = np.where(counts["adjective"], 0.3 * weight, weight)
    score = weight * share * np.log(share / elsewhere.clip(lower=0.01))
    # "No knee" and "past left" are leftovers of a longer phrase; "not tender" is a finding.
    is_finding = ~label.isin(["anatomy", "side", "person"]) & ((label != "") | is_phrase)
    is_usual_denial = (status == "negated") & (section == "examination") & (share >= 0.15)
    is_finding &= ~counts["adjective"] | is_usual_denial
    says_something = is_finding | ((status == "affirmed") & (label != "side"))
    baseline = counts["total"] / len(labels)
    counts = counts.assign(section=section, share=share, baseline=baseline, score=score)
    return counts[says_something & (share >= 1.5 * elsewhere) & (share >= 0.05)]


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
    ranked = ranked.sort_values("score", ascending=False, kind="stable")
    for cluster, own in ranked.groupby("cluster"):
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


def without_echoes(ranked: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Drop a term that mostly occurs inside a longer one, and a rare extension of a better one."""

    def kept(rows: list[tuple[int, set[str], int]]) -> Iterator[int]:
        for place, (index, words, count) in enumerate(rows):
            inside = sum(
                n for _, other, n in rows if words < other and len(other) <= len(words) + 2
            )
            extends = any(other < words and n > 2.5 * count for _, other, n in rows[:place])
            if inside < 0.7 * count and not extends:
                yield index

    words = [set(key.split()) for key in ranked["key"].tolist()]
    rows = list(zip(ranked.index, words, ranked["count"], strict=True))
    groups = ([rows[at] for at in group] for group in ranked.groupby(by).indices.values())
    return ranked[ranked.index.isin([index for group in groups for index in kept(group)])]

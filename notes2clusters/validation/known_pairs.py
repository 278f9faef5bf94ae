"""Measures of disease vectors and clusters (Beaney et al., Methods).

`pairs` is an array of shape (n_pairs, 2) that lists each unordered pair once.
"""

import numpy as np

from notes2clusters.embedding.sequences import Sequences
from notes2clusters.neighbours import nearest, unit_rows

NEIGHBOURHOODS = (2, 5, 10, 20)
_SAMPLED_PATIENTS = 100_000


def pairs_in_top(vectors: np.ndarray, pairs: np.ndarray) -> dict[str, float]:
    """The share of a disease's known partners among its nearest, averaged over diseases."""
    disease, partner = np.vstack([pairs, pairs[:, ::-1]]).T
    is_partner = nearest(unit_rows(vectors), max(NEIGHBOURHOODS))[0][disease] == partner[:, None]
    weights = 1 / np.bincount(disease)[disease]
    return {
        f"pairs_in_top_{k}": float(np.average(is_partner[:, :k].any(axis=1), weights=weights))
        for k in NEIGHBOURHOODS
    }


def odds_ratio(labels: np.ndarray, pairs: np.ndarray) -> float:
    """The odds that a known pair shares a cluster, over those of any other pair."""
    sizes = np.bincount(labels)
    within, every = np.sum(sizes * (sizes - 1)) / 2, len(labels) * (len(labels) - 1) / 2
    known = np.count_nonzero(labels[pairs[:, 0]] == labels[pairs[:, 1]])
    table = np.array(
        [known, len(pairs) - known, within - known, every - within - len(pairs) + known]
    )
    table = table + 0.5 * (table == 0).any()  # Haldane's correction
    return float(table[0] * table[3] / (table[1] * table[2]))


def sampled_pairs(unique: Sequences, seed: int) -> np.ndarray:
    """Two different diseases of each of 100,000 patients, drawn with replacement."""
    random, lengths = np.random.default_rng(seed), np.diff(unique.starts)
    patients = random.choice(np.flatnonzero(lengths > 1), _SAMPLED_PATIENTS)
    first = random.integers(lengths[patients])
    second = (first + random.integers(1, lengths[patients])) % lengths[patients]
    return np.sort(unique.codes[unique.starts[patients, None] + np.column_stack([first, second])])


def patient_jaccard(labels: np.ndarray, sampled: np.ndarray) -> tuple[float, float]:
    """The mean Jaccard index of two patients in one cluster, and the share that are in any.

    A patient is in a cluster that holds both sampled diseases. Two such sets of two score 1 if
    equal and 1/3 if they share one disease, so counts give the mean without comparing patients.
    """

    def matches(values: np.ndarray) -> float:
        counts = np.unique(values, return_counts=True)[1].astype(float)
        return float(np.sum(counts * (counts - 1)) / 2)

    inside = sampled[labels[sampled[:, 0]] == labels[sampled[:, 1]]].astype(np.int64)
    equal = matches(inside[:, 0] * len(labels) + inside[:, 1])
    compared = matches(labels[inside[:, 0]])
    total = equal + (matches(inside.ravel()) - 2 * equal) / 3
    return total / compared if compared else np.nan, len(inside) / len(sampled)


def observed_to_expected(
    members: np.ndarray, together: np.ndarray, patients: int
) -> tuple[float, int]:
    """Co-occurrence within a cluster over that of independence; the patients of its commonest pair."""
    own = together[members[:, None], members].astype(float)
    first, second = np.triu_indices(len(members), 1)
    expected = np.sum(np.diag(own)[first] * np.diag(own)[second]) / patients
    if not expected:
        return np.nan, 0
    return own[first, second].sum() / expected, int(own[first, second].max())

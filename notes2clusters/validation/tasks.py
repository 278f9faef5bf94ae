"""Questions made of pairs, and the rank at which vectors answer them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from notes2clusters.embedding import ConceptVectors
from notes2clusters.neighbours import unit_rows
from notes2clusters.parallel import blocks, thread_map
from notes2clusters.terminology.mentions import N_STATUSES
from notes2clusters.validation.pairs import MODIFIER, PAPER_CATEGORIES, SYNONYM

RANKS = (1, 3, 5)
ACCURACIES = [f"accuracy_{rank}" for rank in RANKS]
CHANCES = [f"chance_{rank}" for rank in RANKS]
MAX_QUESTIONS = 1000
_QUESTIONS_PER_BLOCK = 128


@dataclass(frozen=True)
class Space:
    """Candidate answers: `vectors`, the row of each term in them or -1, and each row's term."""

    vectors: np.ndarray
    rows: np.ndarray
    terms: np.ndarray

    @classmethod
    def of(cls, concepts: ConceptVectors, canonical: np.ndarray) -> "Space":
        """Pairs name affirmed concepts; those of other statuses are wrong candidates."""
        rows = concepts.rows(canonical * N_STATUSES)
        return cls(unit_rows(concepts.vectors), rows, concepts.concepts // N_STATUSES)

    def locate(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """The distinct pairs whose terms have two different vectors, as rows of `vectors`."""
        rows = np.append(self.rows, -1)
        first, second = rows[pairs["first"]], rows[pairs["second"]]
        is_synonym = (pairs["category"] == SYNONYM).to_numpy()
        swap = is_synonym & (first > second)
        located = pairs.assign(first=np.where(swap, second, first))
        located["second"] = np.where(swap, first, second)
        located = located[(first >= 0) & (second >= 0) & (first != second)]
        return located.drop_duplicates(["category", "relation", "first", "second"])


# Each section's spaces: with synonyms merged, for analogies, and left apart, for the synonym task.
Spaces = dict[str, tuple[Space, Space]]


def analogy_questions(pairs: pd.DataFrame, seed: int = 0) -> np.ndarray:
    """Rows `a, a', b, b'`: one for each two-element subset of a relation's pairs.

    Pairs that share a term make no question. Beyond `MAX_QUESTIONS`, a seeded sample is asked.
    """
    random = np.random.default_rng(seed)
    questions = [np.empty((0, 4), np.int64)]
    for _, related in pairs.groupby("relation"):
        # Shuffled, or the rarer term would always be the answer.
        ends = random.permutation(np.unique(related[["first", "second"]], axis=0))[:MAX_QUESTIONS]
        given, asked = np.triu_indices(len(ends), 1)
        chosen = random.choice(len(given), min(len(given), 2 * MAX_QUESTIONS), replace=False)
        questions.append(np.hstack([ends[given[chosen]], ends[asked[chosen]]]))
    rows = np.vstack(questions)
    rows = rows[(np.diff(np.sort(rows), axis=1) > 0).all(axis=1)]
    return random.permutation(rows)[:MAX_QUESTIONS]


def synonym_questions(pairs: pd.DataFrame, seed: int = 0) -> np.ndarray:
    """Rows `a, a, a, a'` and their reverses, since `a - a + a` asks for the neighbours of `a`."""
    ends = np.unique(pairs[["first", "second"]].to_numpy(), axis=0)
    both_ways = np.vstack([ends, ends[:, ::-1]])
    return np.random.default_rng(seed).permutation(both_ways)[:MAX_QUESTIONS, [0, 0, 0, 1]]


def answer_ranks(units: np.ndarray, questions: np.ndarray, *, own_terms: bool) -> np.ndarray:
    """The rank of `b'` among all `units` by cosine with `a' - a + b`; ties count against it.

    `a`, `a'` and `b` are candidates only with `own_terms`.
    """

    def rank(block: slice) -> np.ndarray:
        asked = questions[block]
        scores = (units[asked[:, 1]] - units[asked[:, 0]] + units[asked[:, 2]]) @ units.T
        if not own_terms:
            np.put_along_axis(scores, asked[:, :3], -np.inf, axis=1)
        return (scores >= np.take_along_axis(scores, asked[:, 3:], axis=1)).sum(axis=1)

    ranks = thread_map(rank, blocks(len(questions), _QUESTIONS_PER_BLOCK))
    return np.concatenate([np.empty(0, np.int64), *ranks])


def categories(pairs: pd.DataFrame) -> list[str]:
    """The paper's tasks, the frequent modifiers, then the user's own categories."""
    return list(dict.fromkeys([*PAPER_CATEGORIES, MODIFIER, *pairs["category"].unique()]))


def score_task(
    space: Space, pairs: pd.DataFrame, category: str, *, memr_rule: bool, seed: int
) -> dict[str, Any]:
    """One category's counts, accuracies and chance levels; these are NaN without questions.

    `pairs` counts the distinct pairs offered, and `covered` those that can be asked about.
    """
    offered = pairs[pairs["category"] == category]
    located = space.locate(offered)
    ends = np.append(space.rows, -1)[offered[["first", "second"]].to_numpy()]
    lacking = offered[(ends < 0).any(axis=1)]
    unknown = (lacking[["first", "second"]] < 0).any(axis=1)
    missed = int(unknown.sum()) + len(lacking[~unknown].drop_duplicates(["first", "second"]))

    is_synonym = category == SYNONYM
    questions = (synonym_questions if is_synonym else analogy_questions)(located, seed)
    # A term is always its own nearest neighbour, so memr's rule does not extend to synonyms.
    own_terms = memr_rule and not is_synonym
    ranks = answer_ranks(space.vectors, questions, own_terms=own_terms)
    candidates = len(space.vectors) - (0 if own_terms else 1 if is_synonym else 3)
    scores: dict[str, Any] = {
        "category": category,
        "pairs": len(located) + missed,
        "covered": len(located),
        "questions": len(questions),
    }
    for rank, accuracy, chance in zip(RANKS, ACCURACIES, CHANCES, strict=True):
        scores[accuracy] = np.mean(ranks <= rank) if len(ranks) else np.nan
        scores[chance] = min(1, rank / candidates) if len(ranks) else np.nan
    return scores


def mean_of_tasks(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The unweighted mean over the measurable tasks, as in the paper's Table 6."""
    means = dict.fromkeys(ACCURACIES + CHANCES, "mean")
    counted = scores.assign(tasks=scores["questions"] > 0).groupby(by, sort=False)
    return counted.agg({"tasks": "sum", "questions": "sum", **means}).reset_index()

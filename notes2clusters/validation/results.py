"""What `validate_embeddings` finds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from notes2clusters.validation.tasks import ACCURACIES, mean_of_tasks

# Fewer questions than this cannot tell two dimensions apart.
QUESTIONS_TO_RECOMMEND = 100
_AS_GOOD = 0.95


@dataclass(frozen=True)
class Validation:
    """Scores of the analogy and synonym tasks. A task without questions scores NaN.

    Every table of scores has a row for each `section` and `category`, with the `pairs` offered,
    the pairs `covered` by vectors, the `questions` asked, and `accuracy_k` and `chance_k` for the
    nearest 1, 3 and 5 candidates.

    Attributes
    ----------
    accuracy
        The headline: vectors learned from longest matches alone, without the lexicons' systems.
    fitted_accuracy
        The analogies on the vectors that visits are made of. Nested words flatter these.
    sweep
        `accuracy` for each `dimension`; None unless asked for.
    pretrained
        `accuracy` for `vectors` "ours" and "pretrained", on the terms that both know; or None.
    vocabularies
        `section`, `vectors`, `size`, `dimension` and, with pretrained vectors, `shared` terms.
    examples
        Pairs to draw: `section`, `vectors`, `category`, the term rows `first` and `second`, and
        `place`, which is their row in `example_vectors[vectors]`, of shape (n, 2, dimension).
    sampled_visits
        The visits that the headline's vectors were learned from.
    memr_rule
        Whether a question's own terms were candidates.
    """

    accuracy: pd.DataFrame
    fitted_accuracy: pd.DataFrame
    sweep: pd.DataFrame | None
    pretrained: pd.DataFrame | None
    vocabularies: pd.DataFrame
    examples: pd.DataFrame
    example_vectors: dict[str, np.ndarray]
    sampled_visits: int
    memr_rule: bool

    @property
    def headline(self) -> pd.DataFrame:
        """Each section's mean accuracy over its measurable tasks."""
        return mean_of_tasks(self.accuracy, ["section"])

    @property
    def recommended_dimension(self) -> int | None:
        """The smallest dimension within 5% of the best; None if too little was measurable.

        A dimension's score is its accuracy at 1, 3 and 5 over all questions of all sections, so
        that a task of three questions cannot decide.
        """
        if self.sweep is None:
            return None
        dimension, questions = self.sweep["dimension"], self.sweep["questions"]
        answered = (self.sweep[ACCURACIES].mean(axis=1) * questions).groupby(dimension).sum()
        if questions.groupby(dimension).sum().max() < QUESTIONS_TO_RECOMMEND or not answered.any():
            return None
        return int(answered.index[answered >= _AS_GOOD * answered.max()][0])

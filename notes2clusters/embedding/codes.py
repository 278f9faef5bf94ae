"""Four embeddings of diseases (Beaney et al., Methods): skip-gram, CBOW, GloVe and MCA."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from notes2clusters.embedding.glove import GloVe
from notes2clusters.embedding.sequences import Sequences

_STEPS = 120
_RIDGE = 3.0


def skipgram(
    pairs: np.ndarray,
    occurrences: np.ndarray,
    dimension: int = 30,
    window: int = 5,
    negative: int = 5,
    sample: float = 0.0,
    seed: int = 0,
) -> np.ndarray:
    """Skip-gram with negative sampling, fitted to its expected loss.

    That loss depends on the sequences only through `pairs`, their `pair_counts`, so its cost does
    not grow with the patients. As in word2vec, the window shrinks at random, negatives are drawn
    by occurrences to the power 0.75, and `sample` thins out frequent codes. Thinning weighs the
    pairs here, and does not close up the sequence.
    """
    positive = np.tensordot(1 - np.arange(window) / window, pairs[:window], 1)
    if sample:
        excess = np.maximum(occurrences, 1) / (sample * occurrences.sum())
        kept = np.minimum(1, (np.sqrt(excess) + 1) / excess)
        positive *= np.outer(kept, kept)
    noise = occurrences**0.75 / np.sum(occurrences**0.75)
    drawn = (positive + negative * np.outer(positive.sum(axis=1), noise)).astype(np.float32)
    positive = positive.astype(np.float32)
    values = (
        np.random.default_rng(seed).normal(0, 0.02, (2, len(noise), dimension)).astype(np.float32)
    )
    momentum, scale = np.zeros_like(values), np.zeros((2, len(noise), 1), np.float32)
    for step in range(1, _STEPS + 1):  # Adam, with one step size for each vector
        errors = drawn * expit(values[0] @ values[1].T) - positive
        # A normal prior keeps a rare disease from fitting the accidents of its few patients.
        gradient = np.array([errors @ values[1], errors.T @ values[0]]) + _RIDGE * values
        momentum += 0.2 * (gradient - momentum)
        scale += 0.1 * ((gradient**2).mean(axis=2, keepdims=True) - scale)
        rate = 0.08 * min(1, 2 - 2 * step / (_STEPS + 1))
        values -= rate * momentum / (np.sqrt(scale / (1 - 0.9**step)) + 1e-9)
    return np.asarray(values[0])


def cbow(
    sequences: Sequences,
    n_diseases: int,
    dimension: int = 30,
    window: int = 5,
    negative: int = 5,
    sample: float = 0.0,
    seed: int = 0,
) -> np.ndarray:
    """gensim's CBOW on one thread, since more would make it vary. A disease not seen is zero."""
    from gensim.models import Word2Vec

    codes = sequences.codes.astype(str).tolist()
    sentences = [codes[start:end] for start, end in pairwise(sequences.starts.tolist())]
    model = Word2Vec(
        sentences,
        vector_size=dimension,
        window=window,
        negative=negative,
        sample=sample,
        min_count=1,
        workers=1,
        seed=seed,
    )
    vectors = np.zeros((n_diseases, dimension), np.float32)
    vectors[np.array(model.wv.index_to_key, int)] = model.wv.vectors
    return vectors


def windowed_glove(
    pairs: np.ndarray, dimension: int = 30, window: int = 5, seed: int = 0
) -> np.ndarray:
    """Plain GloVe on pairs weighted by one over their distance; vectors plus context vectors."""
    model = GloVe(dimension, x_max=100, ridge=1.0, seed=seed).fit(
        np.tensordot(1 / np.arange(1, window + 1), pairs[:window], 1)
    )
    return np.asarray(model.vectors_ + model.contexts_)


@dataclass(frozen=True)
class Mca:
    """Multiple correspondence analysis of diseases that are present or absent.

    For such variables the Burt matrix reduces to the correlations between them, so no table of
    patients is needed. `coordinates` are the principal ones of each disease's presence.
    """

    coordinates: np.ndarray
    inertia: np.ndarray
    prevalence: np.ndarray
    loadings: np.ndarray

    @classmethod
    def of(cls, together: np.ndarray, patients: int) -> "Mca":
        prevalence = np.diag(together) / patients
        spread = np.sqrt(np.maximum(prevalence * (1 - prevalence), 1e-12))
        covariance = together / patients - np.outer(prevalence, prevalence)
        correlation = covariance / np.outer(spread, spread)
        values, axes = np.linalg.eigh(correlation)
        values, axes = np.maximum(values[::-1], 1e-12), axes[:, ::-1]
        axes = axes * np.where(axes.sum(axis=0) < 0, -1, 1)
        coordinates = axes * np.sqrt(values) * (spread / prevalence)[:, None]
        return cls(
            coordinates, values / len(values), prevalence, axes / np.sqrt(values) / spread[:, None]
        )

    def supplementary(self, prevalence: np.ndarray) -> np.ndarray:
        """The coordinates of groups of patients, from each group's prevalence of each disease."""
        return np.asarray((prevalence - self.prevalence) @ self.loadings)

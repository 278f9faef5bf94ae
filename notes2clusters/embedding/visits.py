"""Visit vectors: the mean of each section's concept vectors, concatenated."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from notes2clusters.embedding.concept_vectors import ConceptVectors
from notes2clusters.embedding.glove import GloVe
from notes2clusters.errors import UserError
from notes2clusters.neighbours import unit_rows
from notes2clusters.terminology.mentions import Mentions

PAPER_RECIPE: Mapping[str, Any] = {"dimension": 20, "min_count": 5, "nested": False}


class VisitEmbedder(BaseEstimator):
    """Learn concept vectors for each section, and turn visits into vectors."""

    def __init__(
        self, dimension: int = 32, *, min_count: int = 3, nested: bool = True, seed: int = 0
    ) -> None:
        self.dimension = dimension
        self.min_count = min_count
        self.nested = nested
        self.seed = seed

    def fit_concepts(
        self,
        mentions: Mentions,
        terms: pd.DataFrame,
        *,
        merge_synonyms: bool = True,
        own_words: bool = True,
    ) -> ConceptVectors:
        """Concept vectors of one section under these settings; the embedder is left unchanged."""
        canonical = terms["canonical"].to_numpy() if merge_synonyms else np.arange(len(terms))
        sets = self._sets(mentions, canonical)
        counts = sets.sum(axis=0).astype(np.int64)
        concepts = np.flatnonzero(counts >= self.min_count).astype(np.int32)
        pairs = sparse.csr_array(sets[:, concepts].T @ sets[:, concepts])
        pairs.setdiag(0)
        glove = GloVe(self.dimension, penalty=0.05, fixed_biases=True, seed=self.seed).fit(pairs)
        return ConceptVectors(concepts, unit_rows(glove.vectors_), counts[concepts])

    def fit(
        self,
        mentions: Mapping[str, Mentions],
        terms: pd.DataFrame,
        doctors: np.ndarray | None = None,
    ) -> Self:
        """Learn from every section in `mentions`."""
        self.canonical_ = terms["canonical"].to_numpy(np.int32)
        fitted = {name: self.fit_concepts(found, terms) for name, found in mentions.items()}
        self.sections_ = {name: vectors for name, vectors in fitted.items() if len(vectors)}
        if not self.sections_:
            raise UserError(f"No concept occurs in {self.min_count} visits. Add more visits.")
        return self

    def transform(self, mentions: Mapping[str, Mentions]) -> tuple[np.ndarray, np.ndarray]:
        """Float32 visit vectors, and a mask of the visits that have one."""
        parts = [
            unit_rows(self._sets(mentions[name], self.canonical_)[:, own.concepts] @ own.vectors)
            for name, own in self.sections_.items()
        ]
        vectors = unit_rows(np.hstack(parts))
        return vectors, vectors.any(axis=1)

    def fit_transform(
        self,
        mentions: Mapping[str, Mentions],
        terms: pd.DataFrame,
        doctors: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """`fit`, then `transform`."""
        return self.fit(mentions, terms, doctors).transform(mentions)

    def _sets(self, mentions: Mentions, canonical: np.ndarray) -> sparse.csr_array:
        return (mentions.counts(canonical, nested=self.nested) > 0).astype(np.float32)

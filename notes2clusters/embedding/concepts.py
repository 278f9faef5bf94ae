"""Concept vectors for each section, by GloVe (visits paper, section 3.2)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from notes2clusters.embedding import boilerplate
from notes2clusters.embedding.concept_vectors import ConceptVectors
from notes2clusters.embedding.cooccurrence import cooccurrence
from notes2clusters.embedding.glove import GloVe
from notes2clusters.groups import membership
from notes2clusters.neighbours import unit_rows
from notes2clusters.terminology.mentions import N_STATUSES, Mentions

_MOST_CONTEXTS = 5000
_MOST_PAIRS = 4_000_000

Sections = Mapping[str, Mentions]


@dataclass(frozen=True)
class PairCounts:
    """Each section's `concepts` and their `visits`. The rows of `pairs` follow them, in order."""

    pairs: list[sparse.csr_array]
    concepts: dict[str, np.ndarray]
    visits: dict[str, np.ndarray]


class ConceptEmbedder(BaseEstimator):
    """Each switch is one departure from the paper.

    Parameters
    ----------
    dimension : of each section's vectors
    min_count : the fewest visits that a concept, or with `whole_visit` its term, must occur in
    nested : count the terms inside a longest match too
    pmi : fix GloVe's biases and penalise all products; centre and normalise the vectors
    whole_visit : give the sections one set of contexts, so that each can stand in for the other
    boilerplate : let pasted text and doctors' habits count for little
    systems : use the body system that the lexicons give a term

    Attributes
    ----------
    sections_ : each section's `ConceptVectors`
    recurring_, habits_ : each section's pasted runs, and the weight of each of its vectors
    systems_, term_visits_ : each term's body system or -1, and the visits that have the term
    """

    def __init__(
        self,
        dimension: int = 24,
        *,
        min_count: int = 3,
        nested: bool = True,
        pmi: bool = True,
        whole_visit: bool = True,
        boilerplate: bool = True,
        systems: bool = True,
        seed: int = 0,
    ) -> None:
        self.dimension = dimension
        self.min_count = min_count
        self.nested = nested
        self.pmi = pmi
        self.whole_visit = whole_visit
        self.boilerplate = boilerplate
        self.systems = systems
        self.seed = seed

    def fit(
        self, mentions: Sections, terms: pd.DataFrame, doctors: np.ndarray | None = None
    ) -> Self:
        """Learn from each section's mentions of `terms`. `doctors` numbers each visit's, or is -1."""
        self.sections_ = self.learn(self.count(mentions, terms, doctors))
        return self

    def count(
        self, mentions: Sections, terms: pd.DataFrame, doctors: np.ndarray | None = None
    ) -> PairCounts:
        """The first half of `fit`, which is the same for every dimension."""
        self.canonical_ = terms["canonical"].to_numpy(np.int32)
        subtypes = terms["subtype"].where(~terms["subtype"].isin(["", "general"]) & self.systems)
        self.systems_ = pd.factorize(subtypes, sort=True)[0]
        self.recurring_ = {
            name: boilerplate.recurring_runs(own) if self.boilerplate else np.empty(0, np.uint64)
            for name, own in mentions.items()
        }
        sets, visits, habits = {}, {}, {}
        for name, own in mentions.items():
            sets[name] = own.counts(self.canonical_, self.mention_weights(name, own)[0])
            visits[name] = np.bincount(sets[name].indices, minlength=sets[name].shape[1])
            habits[name] = np.ones(len(visits[name]), np.float32)
            if self.boilerplate and doctors is not None:
                habits[name] = boilerplate.habit_weights(sets[name].sign(), doctors)
            sets[name].data = np.minimum(sets[name].data, 1) * habits[name][sets[name].indices]

        n_terms = len(terms)
        term_of = membership(np.arange(n_terms * N_STATUSES) // N_STATUSES).T
        by_term = sparse.csr_array(sum(own @ term_of for own in sets.values())).minimum(1)
        self.term_visits_ = np.bincount(by_term.indices, minlength=n_terms)
        if self.whole_visit:
            is_frequent = (self.term_visits_ >= self.min_count).repeat(N_STATUSES)
            kept = {name: np.flatnonzero((own > 0) & is_frequent) for name, own in visits.items()}
            rows = sparse.hstack([sets[name][:, own] for name, own in kept.items()], format="csr")
            pairs = [self._with_shared_contexts(rows, by_term)]
        else:
            kept = {name: np.flatnonzero(own >= self.min_count) for name, own in visits.items()}
            pairs = [cooccurrence(sets[name][:, own]) for name, own in kept.items()]
        self.habits_ = {name: habits[name][own] for name, own in kept.items()}
        return PairCounts(pairs, kept, {name: visits[name][own] for name, own in kept.items()})

    def learn(self, counts: PairCounts) -> dict[str, ConceptVectors]:
        """The second half of `fit`: each section's vectors."""
        ends = np.cumsum([len(own) for own in counts.concepts.values()])
        vectors = np.split(np.vstack([self._glove(pairs) for pairs in counts.pairs]), ends[:-1])
        return {
            name: ConceptVectors(concepts.astype(np.int32), rows, counts.visits[name])
            for (name, concepts), rows in zip(counts.concepts.items(), vectors, strict=True)
        }

    def mention_weights(self, section: str, mentions: Mentions) -> tuple[np.ndarray, np.ndarray]:
        """What each mention counts for, and each visit's pasted template or -1."""
        weights, templates = boilerplate.pasted_weights(mentions, self.recurring_[section])
        return weights if self.nested else weights * ~mentions.nested, templates

    def _with_shared_contexts(
        self, sets: sparse.csr_array, by_term: sparse.csr_array
    ) -> sparse.csr_array:
        """The contexts are the whole visit's commonest terms, in any status, and its body systems."""
        count = min(_MOST_CONTEXTS, np.count_nonzero(self.term_visits_ >= self.min_count))
        commonest = np.sort(np.argsort(-self.term_visits_, kind="stable")[:count])
        systems = by_term @ membership(self.systems_).T
        contexts = sparse.hstack([by_term[:, commonest], systems], format="csr")
        return cooccurrence(sets, contexts, np.full(sets.shape[1], -1), max_pairs=_MOST_PAIRS)

    def _glove(self, pairs: sparse.csr_array) -> np.ndarray:
        if not self.pmi:
            return GloVe(self.dimension, seed=self.seed).fit(pairs).vectors_
        model = GloVe(self.dimension, penalty=0.05, fixed_biases=True, iterations=6, seed=self.seed)
        vectors = model.fit(pairs).vectors_
        # A few concepts span too little to be centred.
        is_centred = len(vectors) > self.dimension
        return unit_rows(vectors - vectors.mean(axis=0) if is_centred else vectors)

"""Visit vectors: the mean of each section's concept vectors, concatenated (paper, section 3.3)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from notes2clusters import progress
from notes2clusters.embedding import boilerplate
from notes2clusters.embedding.concept_vectors import ConceptVectors
from notes2clusters.embedding.cooccurrence import cooccurrence
from notes2clusters.embedding.glove import GloVe
from notes2clusters.errors import UserError
from notes2clusters.neighbours import unit_rows
from notes2clusters.parallel import blocks, thread_map
from notes2clusters.terminology.mentions import N_STATUSES, Mentions

DEPARTURES = ("nested", "pmi", "whole_visit", "weighted", "boilerplate", "systems")
PAPER_RECIPE: Mapping[str, Any] = {"dimension": 20, "min_count": 5} | dict.fromkeys(
    DEPARTURES, False
)

_LEARNED_VISITS = 200_000
_BLOCK_VISITS = 20_000
_MOST_PAIRS = 4_000_000
_OTHER_SECTION = 0.6

Sections = Mapping[str, Mentions]


@dataclass(frozen=True)
class SectionModel:
    """How a section's concepts add up. The arrays follow the rows of its `ConceptVectors`."""

    weights: np.ndarray
    systems: np.ndarray  # a row of `VisitEmbedder.system_vectors_`, or -1
    mean: np.ndarray  # of the vectors, then of the systems' vectors
    recurring: np.ndarray


class VisitEmbedder(BaseEstimator):
    """Learn concept vectors for each section, and turn visits into vectors.

    Each switch is one departure from the paper; `PAPER_RECIPE` turns them all off.

    Parameters
    ----------
    dimension : of each section's vectors
    min_count : the fewest visits that a concept, or with `whole_visit` its term, must occur in
    nested : count the terms inside a longest match too
    pmi : fix GloVe's biases and penalise all products; centre and normalise the vectors
    whole_visit : give the sections one set of contexts, so that each can stand in for the other
    weighted : weigh concepts by rarity, repetition, position and status; normalise the means
    boilerplate : let pasted text and doctors' habits count for little
    systems : draw concepts towards the body system that the lexicons give them

    Attributes
    ----------
    sections_ : the `ConceptVectors` of each section that has any
    """

    def __init__(
        self,
        dimension: int = 24,
        *,
        min_count: int = 3,
        nested: bool = True,
        pmi: bool = True,
        whole_visit: bool = True,
        weighted: bool = True,
        boilerplate: bool = True,
        systems: bool = True,
        seed: int = 0,
    ) -> None:
        self.dimension = dimension
        self.min_count = min_count
        self.nested = nested
        self.pmi = pmi
        self.whole_visit = whole_visit
        self.weighted = weighted
        self.boilerplate = boilerplate
        self.systems = systems
        self.seed = seed

    def fit(
        self, mentions: Sections, terms: pd.DataFrame, doctors: np.ndarray | None = None
    ) -> Self:
        """Learn from each section's mentions of `terms`. `doctors` numbers each visit's, or is -1."""
        n_visits = next(iter(mentions.values())).n_visits
        if n_visits > _LEARNED_VISITS:
            rows = np.arange(_LEARNED_VISITS) * n_visits // _LEARNED_VISITS
            mentions = {name: own.take(rows) for name, own in mentions.items()}
            doctors, n_visits = None if doctors is None else doctors[rows], len(rows)
        with progress.step("Concept vectors"):
            learned = self.fit_concepts(mentions, terms, doctors)
        self.sections_ = {name: vectors for name, vectors in learned.items() if len(vectors)}
        if not self.sections_:
            raise UserError(
                f"No concept occurs in {self.min_count} or more of the {n_visits:,} visits, so nothing "
                "is left after the minimum count. Export more visits, check the text column and "
                "--language, or lower --min-count."
            )
        self._fit_means(n_visits)
        return self

    def transform(self, mentions: Sections) -> tuple[np.ndarray, np.ndarray]:
        """Float32 visit vectors, all zero where no concept has a vector; each visit's template or -1."""
        n_visits = next(iter(mentions.values())).n_visits
        parts = thread_map(
            lambda block: self._means(
                {name: own.take(np.arange(n_visits)[block]) for name, own in mentions.items()}
            ),
            blocks(n_visits, _BLOCK_VISITS),
        )
        vectors, templates = (np.concatenate(columns) for columns in zip(*parts, strict=True))
        return vectors, templates

    def fit_concepts(
        self, mentions: Sections, terms: pd.DataFrame, doctors: np.ndarray | None = None
    ) -> dict[str, ConceptVectors]:
        """Each section's concept vectors: the first step of `fit`."""
        self.canonical_ = terms["canonical"].to_numpy(np.int32)
        subtypes = terms["subtype"].where(~terms["subtype"].isin(["", "general"]) & self.systems)
        self._systems = pd.factorize(subtypes, sort=True)[0]
        self._recurring, self._habits, sets, visits = {}, {}, {}, {}
        for name, own in mentions.items():
            self._recurring[name] = (
                boilerplate.recurring_runs(own) if self.boilerplate else np.empty(0, np.uint64)
            )
            counted = self._counts(own, boilerplate.pasted_weights(own, self._recurring[name])[0])
            plain = (counted > 0).astype(np.float32)
            self._habits[name] = np.ones(plain.shape[1], np.float32)
            if self.boilerplate and doctors is not None:
                self._habits[name] = boilerplate.habit_weights(plain, doctors)
            counted.data = np.minimum(counted.data, 1) * self._habits[name][counted.indices]
            sets[name], visits[name] = counted, plain.sum(axis=0).astype(np.int64)
        vectors = (
            self._joint_vectors(sets, visits)
            if self.whole_visit
            else self._own_vectors(sets, visits)
        )
        return {
            name: ConceptVectors(concepts.astype(np.int32), rows, visits[name][concepts])
            for name, (concepts, rows) in vectors.items()
        }

    def _counts(self, mentions: Mentions, weights: np.ndarray) -> sparse.csr_array:
        return mentions.counts(
            self.canonical_, weights if self.nested else weights * ~mentions.nested
        )

    def _glove(self, pairs: sparse.csr_array) -> np.ndarray:
        if not self.pmi:
            return GloVe(self.dimension, seed=self.seed).fit(pairs).vectors_
        model = GloVe(self.dimension, penalty=0.05, fixed_biases=True, iterations=6, seed=self.seed)
        vectors = model.fit(pairs).vectors_
        # A few concepts span too little to be centred.
        return unit_rows(
            vectors - vectors.mean(axis=0) if len(vectors) > self.dimension else vectors
        )

    def _own_vectors(
        self, sets: Mapping[str, sparse.csr_array], visits: Mapping[str, np.ndarray]
    ) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        kept = {name: np.flatnonzero(counts >= self.min_count) for name, counts in visits.items()}
        return {
            name: (own, self._glove(cooccurrence(sets[name][:, own]))) for name, own in kept.items()
        }

    def _joint_vectors(
        self, sets: Mapping[str, sparse.csr_array], visits: Mapping[str, np.ndarray]
    ) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The contexts are the terms and the body systems of the whole visit, in any status."""
        n_terms = len(self.canonical_)
        by_term = sum(
            own @ _indicator(np.arange(own.shape[1]) // N_STATUSES, n_terms)
            for own in sets.values()
        )
        by_term = sparse.csr_array(by_term).minimum(1)
        self._visits = np.bincount(by_term.indices, minlength=n_terms)
        frequent = self._visits >= self.min_count
        kept = {
            name: np.flatnonzero((own > 0) & frequent.repeat(N_STATUSES))
            for name, own in visits.items()
        }
        rows = sparse.hstack([sets[name][:, own] for name, own in kept.items()], format="csr")
        systems = by_term @ _indicator(self._systems, self._systems.max(initial=-1) + 1)
        contexts = sparse.hstack([by_term[:, frequent], systems], format="csr")
        pairs = cooccurrence(rows, contexts, np.full(rows.shape[1], -1), max_pairs=_MOST_PAIRS)
        split = np.split(self._glove(pairs), np.cumsum([len(own) for own in kept.values()])[:-1])
        return {
            name: (own, vectors) for (name, own), vectors in zip(kept.items(), split, strict=True)
        }

    def _fit_means(self, n_visits: int) -> None:
        systems = {
            name: self._systems[own.concepts // N_STATUSES] for name, own in self.sections_.items()
        }
        n_systems = self._systems.max(initial=-1) + 1
        totals = sum(
            _indicator(systems[name], n_systems).T
            @ (own.vectors * np.sqrt(own.counts, dtype=np.float32)[:, None])
            for name, own in self.sections_.items()
        )
        self.system_vectors_ = np.vstack(
            [unit_rows(np.asarray(totals)), np.zeros((1, self.dimension), np.float32)]
        )
        self.models_ = {}
        for name, own in self.sections_.items():
            weights = self._habits[name][own.concepts]
            mean = np.zeros((2, self.dimension), np.float32)
            if self.weighted:
                visits = (
                    self._visits[own.concepts // N_STATUSES] if self.whole_visit else own.counts
                )
                weights *= np.log((n_visits + 1) / visits) * np.where(
                    own.concepts % N_STATUSES, 0.5, 1
                )
            if self.weighted and len(own) > self.dimension:
                both = np.array([own.vectors, self.system_vectors_[systems[name]]])
                mean = np.average(both, axis=1, weights=weights * own.counts).astype(np.float32)
            self.models_[name] = SectionModel(weights, systems[name], mean, self._recurring[name])

    def _means(self, mentions: Sections) -> tuple[np.ndarray, np.ndarray]:
        sums, pulls, evidence, templates = [], [], 0, []
        for name, own in self.sections_.items():
            model, found = self.models_[name], mentions[name]
            weights, template = boilerplate.pasted_weights(found, model.recurring)
            counts = self._counts(found, weights * _earliness(found) if self.weighted else weights)[
                :, own.concepts
            ]
            capped = np.minimum(counts.data, 1)
            counts.data = (capped + self.weighted * np.log(counts.data / capped)) * model.weights[
                counts.indices
            ]
            if not self.weighted:
                counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
            sums.append(counts @ (own.vectors - model.mean[0]))
            pulls.append(counts @ (self.system_vectors_[model.systems] - model.mean[1]))
            evidence = evidence + (counts > 0) @ (model.systems >= 0).astype(np.float32)
            templates.append(
                np.where(template < 0, -1, template * len(self.sections_) + len(templates))
            )
        # A few words show a visit's body system less surely than a page does.
        trust = np.asarray(0.4 + 5 * evidence**2 / (evidence**2 + 60**2), np.float32)[:, None]
        parts = [own + trust * pull for own, pull in zip(sums, pulls, strict=True)]
        if self.whole_visit:
            whole = np.sum(parts, axis=0)
            parts = [own + np.float32(_OTHER_SECTION) * (whole - own) for own in parts]
        vectors = (
            unit_rows(np.hstack([unit_rows(own) for own in parts]))
            if self.weighted
            else np.hstack(parts)
        )
        return vectors.astype(np.float32), np.max(templates, axis=0)


def _indicator(groups: np.ndarray, n_groups: int) -> sparse.csr_array:
    """A row for each item, with a one in its group's column; group -1 is none."""
    rows = np.flatnonzero(groups >= 0)
    return sparse.csr_array(
        (np.ones(len(rows), np.float32), (rows, groups[rows])), (len(groups), n_groups)
    )


def _earliness(mentions: Mentions) -> np.ndarray:
    """A section opens with what the visit is about, so its first concepts count up to fourfold."""
    position = np.cumsum(~mentions.nested)
    position -= np.repeat(
        np.append(0, position)[mentions.visit_starts[:-1]], np.diff(mentions.visit_starts)
    )
    return np.asarray(1 + 3 * np.exp(position / np.float32(-10), dtype=np.float32))

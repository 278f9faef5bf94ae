"""Visit vectors: the mean of each section's concept vectors, concatenated (paper, section 3.3)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone

from notes2clusters import progress
from notes2clusters.embedding.concept_vectors import ConceptVectors
from notes2clusters.embedding.concepts import ConceptEmbedder, Sections
from notes2clusters.errors import UserError
from notes2clusters.groups import membership
from notes2clusters.neighbours import unit_rows
from notes2clusters.parallel import blocks, thread_map
from notes2clusters.terminology.mentions import N_STATUSES, Mentions, Status

_LEARNED_VISITS = 200_000
_BLOCK_VISITS = 20_000
_OTHER_SECTION = np.float32(0.6)


@dataclass(frozen=True)
class SectionTerms:
    """What each concept of a section adds to a visit. The rows follow its `ConceptVectors`."""

    weights: np.ndarray
    vectors: np.ndarray
    system_vectors: np.ndarray
    has_system: np.ndarray


class VisitEmbedder(BaseEstimator):
    """Learn concept vectors, and turn visits into vectors.

    Parameters
    ----------
    concepts : how concept vectors are learned; by default a `ConceptEmbedder()`
    weighted : weigh concepts by rarity, repetition, position and status; centre and normalise
        the means. Without it, they are the paper's plain means.

    Attributes
    ----------
    concepts_ : the fitted `ConceptEmbedder`
    """

    def __init__(self, concepts: ConceptEmbedder | None = None, *, weighted: bool = True) -> None:
        self.concepts = concepts
        self.weighted = weighted

    @classmethod
    def paper(cls) -> Self:
        """The published recipe."""
        plain = dict.fromkeys(["nested", "pmi", "whole_visit", "boilerplate", "systems"], False)
        return cls(ConceptEmbedder(20, min_count=5).set_params(**plain), weighted=False)

    @property
    def sections_(self) -> dict[str, ConceptVectors]:
        """The concept vectors of each section that has any."""
        return {name: own for name, own in self.concepts_.sections_.items() if len(own)}

    def fit(
        self, mentions: Sections, terms: pd.DataFrame, doctors: np.ndarray | None = None
    ) -> Self:
        """Learn from up to 200,000 visits, evenly spread. See `ConceptEmbedder.fit`."""
        n_visits = next(iter(mentions.values())).n_visits
        if n_visits > _LEARNED_VISITS:
            rows = np.arange(_LEARNED_VISITS) * n_visits // _LEARNED_VISITS
            mentions = {name: own.take(rows) for name, own in mentions.items()}
            doctors, n_visits = None if doctors is None else doctors[rows], len(rows)
        with progress.step("Concept vectors"):
            self.concepts_: ConceptEmbedder = clone(self.concepts or ConceptEmbedder()).fit(
                mentions, terms, doctors
            )
        if not self.sections_:
            raise UserError(
                f"No concept occurs in {self.concepts_.min_count} or more of the {n_visits:,} visits, "
                "so nothing is left after the minimum count. Export more visits, check the text "
                "column and --language, or lower --min-count."
            )
        system_vectors = self._system_vectors()
        self.terms_ = {
            name: self._section_terms(name, system_vectors, n_visits) for name in self.sections_
        }
        return self

    def transform(self, mentions: Sections) -> tuple[np.ndarray, np.ndarray]:
        """Float32 visit vectors, zero where no concept has one; and each visit's template or -1."""
        visits = np.arange(next(iter(mentions.values())).n_visits)

        def of_block(block: slice) -> tuple[np.ndarray, np.ndarray]:
            return self._means({name: mentions[name].take(visits[block]) for name in self.terms_})

        parts = thread_map(of_block, blocks(len(visits), _BLOCK_VISITS))
        vectors, templates = zip(*parts, strict=True)
        return np.concatenate(vectors), np.concatenate(templates)

    def _system_vectors(self) -> np.ndarray:
        """Each body system's direction, the mean of its concepts; then zeros for no system."""
        systems = self.concepts_.systems_
        totals = np.zeros((systems.max(initial=-1) + 2, self.concepts_.dimension), np.float32)
        for own in self.sections_.values():
            members = membership(systems[own.concepts // N_STATUSES], len(totals))
            totals += members @ (own.vectors * np.sqrt(own.counts, dtype=np.float32)[:, None])
        return unit_rows(totals)

    def _section_terms(self, name: str, system_vectors: np.ndarray, n_visits: int) -> SectionTerms:
        own, learned = self.sections_[name], self.concepts_
        term, status = np.divmod(own.concepts, N_STATUSES)
        weights, systems = learned.habits_[name].copy(), learned.systems_[term]
        both = np.array([own.vectors, system_vectors[systems]])
        if self.weighted:
            rarity = np.log((n_visits + 1) / learned.term_visits_[term])
            weights *= rarity * np.where(status == Status.AFFIRMED, 1, 0.5)
        if self.weighted and len(own) > learned.dimension:
            both -= np.average(both, axis=1, weights=weights * own.counts, keepdims=True)
        return SectionTerms(weights, both[0], both[1], (systems >= 0).astype(np.float32))

    def _weights(self, name: str, mentions: Mentions) -> tuple[sparse.csr_array, np.ndarray]:
        """Each visit's weight for each of a section's vectors, and its template."""
        own = self.concepts_.sections_[name]
        weights, templates = self.concepts_.mention_weights(name, mentions)
        rows = own.rows(mentions.concepts(self.concepts_.canonical_))
        weights = weights * (rows >= 0) * (_earliness(mentions) if self.weighted else 1)
        counts = mentions.summed(np.maximum(rows, 0), len(own), weights)
        capped = np.minimum(counts.data, 1)
        damped = capped + self.weighted * np.log(counts.data / capped)
        counts.data = damped * self.terms_[name].weights[counts.indices]
        if not self.weighted:
            counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
        return counts, templates

    def _means(self, mentions: Sections) -> tuple[np.ndarray, np.ndarray]:
        found = [(self.terms_[name], *self._weights(name, own)) for name, own in mentions.items()]
        # A few words show a visit's body system less surely than a page does.
        evidence = np.sum(
            [weights.sign() @ terms.has_system for terms, weights, _ in found], axis=0
        )
        trust = (0.4 + 5 * evidence**2 / (evidence**2 + 60**2))[:, None]
        parts = [
            weights @ terms.vectors + trust * (weights @ terms.system_vectors)
            for terms, weights, _ in found
        ]
        if self.concepts_.whole_visit:
            whole = np.sum(parts, axis=0)
            parts = [own + _OTHER_SECTION * (whole - own) for own in parts]
        vectors = (
            unit_rows(np.hstack(list(map(unit_rows, parts)))) if self.weighted else np.hstack(parts)
        )
        templates = [
            np.where(own < 0, -1, own * len(found) + at) for at, (_, _, own) in enumerate(found)
        ]
        return vectors.astype(np.float32), np.max(templates, axis=0)


def _earliness(mentions: Mentions) -> np.ndarray:
    """A section opens with what the visit is about, so its first concepts count up to fourfold."""
    position = np.cumsum(~mentions.nested)
    position -= np.append(0, position)[mentions.visit_starts[:-1]][mentions.visit]
    return np.asarray(1 + 3 * np.exp(position / np.float32(-10), dtype=np.float32))

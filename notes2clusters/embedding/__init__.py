"""Vectors for concepts, visits and codes."""

from notes2clusters.embedding.concept_vectors import ConceptVectors
from notes2clusters.embedding.cooccurrence import cooccurrence
from notes2clusters.embedding.glove import GloVe
from notes2clusters.embedding.visits import PAPER_RECIPE, SectionModel, VisitEmbedder

STORED_CLASSES = (ConceptVectors, SectionModel, VisitEmbedder)

__all__ = [
    "PAPER_RECIPE",
    "STORED_CLASSES",
    "ConceptVectors",
    "GloVe",
    "VisitEmbedder",
    "cooccurrence",
]

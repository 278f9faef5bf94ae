"""Vectors for concepts, visits and codes."""

from notes2clusters.embedding.concept_vectors import ConceptVectors
from notes2clusters.embedding.concepts import ConceptEmbedder
from notes2clusters.embedding.cooccurrence import cooccurrence
from notes2clusters.embedding.glove import GloVe
from notes2clusters.embedding.visits import SectionTerms, VisitEmbedder

STORED_CLASSES = (ConceptEmbedder, ConceptVectors, SectionTerms, VisitEmbedder)

__all__ = [
    "STORED_CLASSES",
    "ConceptEmbedder",
    "ConceptVectors",
    "GloVe",
    "VisitEmbedder",
    "cooccurrence",
]

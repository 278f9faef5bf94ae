"""Coordinates for figures: t-SNE, PCA and correspondence analysis."""

from notes2clusters.projection.correspondence_analysis import Correspondence, correspondence
from notes2clusters.projection.principal_components import pca
from notes2clusters.projection.stochastic_neighbours import tsne

__all__ = ["Correspondence", "correspondence", "pca", "tsne"]

"""Ward, k-means and Markov multiscale community detection, on vectors and graphs alone."""

from notes2clusters.clustering.graph import similarity_graph
from notes2clusters.clustering.group import cluster_group
from notes2clusters.clustering.kmeans import KMeans
from notes2clusters.clustering.labels import nvi
from notes2clusters.clustering.linkage import ward_linkage
from notes2clusters.clustering.mmcd import MMCD
from notes2clusters.clustering.results import (
    METHODS,
    Dendrogram,
    GroupClustering,
    MarkovScan,
    Method,
    Partition,
    Skipped,
)
from notes2clusters.clustering.scan import markov_scan, scales_for
from notes2clusters.clustering.ward import Ward

STORED_CLASSES = (Dendrogram, GroupClustering, MarkovScan, Partition, Skipped)

__all__ = [
    "METHODS",
    "MMCD",
    "STORED_CLASSES",
    "GroupClustering",
    "KMeans",
    "MarkovScan",
    "Method",
    "Partition",
    "Skipped",
    "Ward",
    "cluster_group",
    "markov_scan",
    "nvi",
    "scales_for",
    "similarity_graph",
    "ward_linkage",
]

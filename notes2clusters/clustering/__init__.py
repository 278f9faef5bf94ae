"""Ward, k-means and Markov multiscale community detection, on vectors and graphs alone."""

from notes2clusters.clustering.results import (
    METHODS,
    Dendrogram,
    GroupClustering,
    MarkovScan,
    Method,
    Partition,
    Skipped,
    Verdict,
)

STORED_CLASSES = (Dendrogram, GroupClustering, MarkovScan, Partition, Skipped)

__all__ = [
    "METHODS",
    "STORED_CLASSES",
    "Dendrogram",
    "GroupClustering",
    "MarkovScan",
    "Method",
    "Partition",
    "Skipped",
    "Verdict",
]

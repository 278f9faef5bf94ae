"""The number of clusters by the elbow method (visits paper, section 3.4)."""

_MOST_CLUSTERS = 15


def candidate_counts(n_points: int) -> range:
    """The numbers of clusters that are tried."""
    return range(2, min(_MOST_CLUSTERS, n_points) + 1)


def elbow(inertias: dict[int, float]) -> int:
    """The k whose inertia lies farthest below the line from k = 1 to the last k."""
    last = max(inertias)
    slope = (inertias[last] - 1) / (last - 1)
    return max(inertias, key=lambda k: 1 + slope * (k - 1) - inertias[k])

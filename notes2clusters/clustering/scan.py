"""Scan a graph across Markov scales, and select the robust ones."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import ndimage, sparse

from notes2clusters.clustering import pygenstability_engine
from notes2clusters.clustering.labels import canonical, pairwise_nvi
from notes2clusters.clustering.results import MarkovScan
from notes2clusters.clustering.stability import Stability
from notes2clusters.parallel import default_workers, thread_map

Engine = Literal["builtin", "pygenstability"]


@default_workers()
def markov_scan(
    adjacency: sparse.sparray | np.ndarray,
    scales: Sequence[float] | np.ndarray,
    tries: int = 100,
    seed: int = 0,
    *,
    nvi_tries: int = 40,
    continuous: bool = False,
    engine: Engine = "builtin",
) -> MarkovScan:
    """Optimise Markov stability `tries` times at each of the ascending `scales`.

    Each scale gets the best partition that any scale found. From ten tries up, a tenth as many
    again improve on that partition; from twenty, each try repeats Leiden on its own result.
    The first `nvi_tries` tries measure how much the tries at a scale disagree.
    """
    scales = np.asarray(scales, float)
    if scales.ndim != 1 or not len(scales) or not (scales > 0).all() or tries < 1:
        raise ValueError(f"Need positive scales and at least one try; got {tries} tries.")
    stability, indices = Stability(adjacency, continuous=continuous), range(len(scales))

    def best_of(found: np.ndarray, index: int) -> np.ndarray:
        return np.asarray(found[stability.values(found, scales[[index]])[0].argmax()])

    def optimise(index: int) -> tuple[np.ndarray, float]:
        found = stability.tries(scales[index], tries, (seed, index), passes=1 + (tries >= 20))
        return best_of(found, index), _mean_between(pairwise_nvi(found[:nvi_tries]))

    def shared(partitions: np.ndarray) -> np.ndarray:
        return np.asarray(partitions[stability.values(partitions, scales).argmax(axis=1)])

    def improve(index: int) -> np.ndarray:
        found = stability.tries(scales[index], tries // 10, (seed, index, 1), best[index], passes=2)
        return best_of(found, index)

    if engine == "pygenstability":
        best, disagreement = pygenstability_engine.best_partitions(
            adjacency, scales, tries, nvi_tries, continuous
        )
    else:
        best, disagreement = map(np.array, zip(*thread_map(optimise, indices), strict=True))
        best = shared(best)
        if tries >= 10:
            best = shared(np.array(thread_map(improve, indices)))
    partitions = np.array([canonical(labels) for labels in best])
    between = pairwise_nvi(partitions)
    block = block_nvi(between)
    return MarkovScan(
        scales=scales,
        partitions=partitions,
        stability=np.diag(stability.values(partitions, scales)).copy(),
        nvi_tries=disagreement,
        nvi_scales=between,
        block_nvi=block,
        selected=select_scales(block, disagreement, between),
    )


def block_nvi(between: np.ndarray) -> np.ndarray:
    """The mean NVI among the scales around each, smoothed (Schindler et al., 2023)."""
    radius = max(1, round(len(between) / 30))
    windows = [slice(max(0, at - radius), at + radius + 1) for at in range(len(between))]
    pooled = [_mean_between(between[own, own]) for own in windows]
    return np.asarray(ndimage.gaussian_filter1d(np.array(pooled), radius / 2, mode="nearest"))


def select_scales(block: np.ndarray, disagreement: np.ndarray, between: np.ndarray) -> np.ndarray:
    """In the basin of each minimum of `block`, the scale whose tries agree best."""
    radius = max(1, round(len(block) / 40))
    lowest = ndimage.minimum_filter1d(block, 2 * radius + 1, mode="nearest")
    selected: list[int] = []
    for at in np.flatnonzero(block <= lowest + 1e-9).tolist():
        basin = np.arange(max(0, at - radius), min(len(block), at + radius + 1))
        selected.append(int(basin[disagreement[basin].argmin()]))
    distinct: list[int] = []
    for at in sorted(set(selected), key=lambda at: (block[at] + disagreement[at], at)):
        if all(between[at, other] > 0.02 for other in distinct):
            distinct.append(at)
    return np.sort(distinct)


def scales_for(
    adjacency: sparse.sparray | np.ndarray,
    cluster_range: tuple[int, int],
    count: int,
    seed: int = 0,
) -> np.ndarray:
    """Log-spaced scales that run from the most clusters wanted to the fewest."""
    stability = Stability(adjacency)
    fewest, most = cluster_range
    # A step past each end, so that a plateau there is scanned whole.
    wanted = [(most + max(1, most // 6), True), (max(2, fewest - 1), False)]
    finest, coarsest = thread_map(
        lambda end: stability.scale_with(end[0], seed, at_least=end[1])[0], wanted
    )
    return np.geomspace(finest / 1.1, max(coarsest, 2 * finest), count)


def _mean_between(distances: np.ndarray) -> float:
    """The mean of a square matrix without its diagonal, which is zero."""
    return float(distances.sum() / max(distances.size - len(distances), 1))

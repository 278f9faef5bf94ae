"""Scan a graph across Markov scales, and select the robust ones."""

import importlib.util
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import ndimage, sparse

from notes2clusters.clustering.labels import canonical, pairwise_nvi
from notes2clusters.clustering.results import MarkovScan
from notes2clusters.clustering.stability import Stability
from notes2clusters.errors import UserError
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
    again improve on that partition.
    The first `nvi_tries` tries measure how much the tries at a scale disagree.
    """
    scales = np.asarray(scales, float)
    if scales.ndim != 1 or not len(scales) or not (scales > 0).all() or tries < 1:
        raise ValueError(f"Need positive scales and at least one try; got {tries} tries.")
    stability = Stability(adjacency, continuous=continuous)

    def optimise(index: int) -> tuple[np.ndarray, float]:
        found = stability.tries(scales[index], tries, (seed, index), passes=1 + (tries >= 50))
        between = pairwise_nvi(found[:nvi_tries])
        best = found[stability.values(found, scales[[index]])[0].argmax()]
        return best, between.sum() / max(between.size - len(between), 1)

    def shared(partitions: np.ndarray) -> np.ndarray:
        return np.asarray(partitions[stability.values(partitions, scales).argmax(axis=1)])

    def improve(index: int) -> np.ndarray:
        found = stability.tries(scales[index], tries // 10, (seed, index, 1), best[index], passes=2)
        return np.asarray(found[stability.values(found, scales[[index]])[0].argmax()])

    if engine == "pygenstability":
        best, disagreement = _with_pygenstability(adjacency, scales, tries, nvi_tries, continuous)
    else:
        results = thread_map(optimise, range(len(scales)))
        best, disagreement = (
            shared(np.array([one for one, _ in results])),
            np.array([nvi for _, nvi in results]),
        )
        if tries >= 10:
            best = shared(np.array(thread_map(improve, range(len(scales)))))
    partitions = np.array([canonical(labels) for labels in best])
    between = pairwise_nvi(partitions)
    block = block_nvi(between)
    values = np.diag(stability.values(partitions, scales)).copy()
    return MarkovScan(
        scales,
        partitions,
        values,
        disagreement,
        between,
        block,
        select_scales(block, disagreement, between),
    )


def block_nvi(between: np.ndarray) -> np.ndarray:
    """The mean NVI among the scales around each, smoothed (Schindler et al., 2023)."""
    radius = max(1, round(len(between) / 30))
    windows = [slice(max(0, at - radius), at + radius + 1) for at in range(len(between))]
    pooled = [
        between[own, own].sum() / max(between[own, own].size - len(between[own]), 1)
        for own in windows
    ]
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


def _with_pygenstability(
    adjacency: sparse.sparray | np.ndarray,
    scales: np.ndarray,
    tries: int,
    nvi_tries: int,
    continuous: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """It takes no seed, so its results vary from run to run."""
    if not importlib.util.find_spec("pygenstability"):
        raise UserError(
            'The engine pygenstability is an extra. Install it with: pip install ".[pygenstability]"'
        )
    import tempfile

    import pygenstability

    with tempfile.TemporaryDirectory() as folder:
        results = pygenstability.run(
            sparse.csr_matrix(adjacency),
            constructor="continuous_normalized" if continuous else "linearized",
            scales=scales,
            n_tries=tries,
            n_NVI=min(nvi_tries, tries),
            method="leiden",
            n_workers=1,
            with_optimal_scales=False,
            result_file=f"{folder}/results.pkl",
            tqdm_disable=True,
        )
    return np.array(results["community_id"]), np.array(results["NVI"])

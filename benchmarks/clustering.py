"""The Markov scan beside PyGenStability, Ward beside fastcluster, and groups of 100,000 visits."""

import contextlib
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

import notes2clusters
from benchmarks import corpora, harness
from notes2clusters.clustering import (
    MMCD,
    KMeans,
    Ward,
    cluster_group,
    markov_scan,
    nvi,
    similarity_graph,
    ward_linkage,
)
from notes2clusters.clustering.stability import Stability
from notes2clusters.clustering.tree import cut
from notes2clusters.parallel import available_cores, workers

SCALES, TRIES, NVI_TRIES = np.logspace(-1, 0.5, 40), 200, 40
PUBLISHED = {"SGM": ("25", "15", "7"), "MCA": ("23", "9", "6")}
ONE_GROUP = """
import sys, numpy
from notes2clusters.clustering import MMCD, cluster_group
cluster_group(numpy.load(sys.argv[1]), MMCD())
"""


def by_pygenstability(graph: sparse.csr_array, method: str) -> np.ndarray:
    import pygenstability

    warnings.simplefilter("ignore", FutureWarning)  # printing them would count against it
    selection = {"kernel_size": 5, "window_size": 6, "basin_radius": 1}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        results = pygenstability.run(
            sparse.csr_matrix(graph),
            scales=SCALES,
            n_tries=TRIES,
            n_NVI=NVI_TRIES,
            method=method,
            n_workers=available_cores(),
            optimal_scales_kwargs=selection,
            tqdm_disable=True,
        )
    return np.array(results["community_id"])


def scan_rows(folder: Path) -> list[dict]:
    """Both sides' partitions are scored by one formula."""
    rows = []
    for name, counts in PUBLISHED.items():
        vectors = pd.read_csv(folder / f"{name}.csv", index_col=0)
        published = pd.read_csv(folder / f"{name}_MMCD_CLUSTERS.csv", index_col=0).loc[
            vectors.index
        ]
        graph = similarity_graph(vectors.to_numpy(), 10)
        markov_scan(graph, SCALES[:2], 2)  # compiles
        found = {
            "ours": harness.timed(
                lambda g=graph: markov_scan(g, SCALES, TRIES, nvi_tries=NVI_TRIES).partitions
            )
        }
        for method in ("leiden", "louvain"):
            found[f"PyGenStability, {method}"] = harness.timed(
                lambda g=graph, m=method: by_pygenstability(g, m)
            )
        for engine, (partitions, seconds) in found.items():
            closest = [
                min(nvi(own, published[count].to_numpy()) for own in partitions) for count in counts
            ]
            rows.append(
                {
                    "vectors": name,
                    "engine": engine,
                    "seconds": seconds,
                    "times ours": seconds / found["ours"][1],
                }
                | {
                    "mean stability": f"{np.diag(Stability(graph).values(partitions, SCALES)).mean():.7f}"
                }
                | {"NVI to the published": ", ".join(f"{value:.2f}" for value in closest)}
            )
    return rows


def ward_row() -> dict:
    import fastcluster

    points = np.random.default_rng(0).normal(size=(20_000, 40))
    ward_linkage(points[:50])  # compiles
    ours, seconds = harness.timed(lambda: ward_linkage(points))
    peer = harness.timed(lambda: fastcluster.linkage_vector(points, "ward"))[1]
    scipys = hierarchy.linkage(points, "ward")
    same = all(
        nvi(cut(ours, k), hierarchy.fcluster(scipys, k, "maxclust")) < 1e-9
        for k in (2, 5, 15, 100, 5000)
    )
    return {
        "Ward, seconds": seconds,
        "fastcluster": peer,
        "times ours": peer / seconds,
        "same partitions as SciPy": same,
    }


def group_rows(data: Path) -> list[dict]:
    """Vectors of spliced Polish visits. A run reduces the larger group; the estimators never do."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpora.spliced_visits(data, "pl", 100_000).to_csv(folder / "export.csv", index=False)
        for command in (["extract", folder / "export.csv", "-o"], ["embed"]):
            harness.measured_command([*command, folder / "run"])
        vectors, rows = notes2clusters.load(folder / "run").embedding.vectors, []
        for size in (10_000, 100_000):
            np.save(folder / "vectors.npy", vectors[:size])
            memory = harness.measured_process(
                [sys.executable, "-c", ONE_GROUP, folder / "vectors.npy"]
            )[1]
            group, seconds = harness.timed(lambda own=vectors[:size]: cluster_group(own, MMCD()))
            row = {"visits": f"{size:,}", "all three as in a run, seconds": seconds, "GB": memory}
            for method, estimator in {"mmcd": MMCD, "ward": Ward, "kmeans": KMeans}.items():
                own = group.partitions[method]
                exact, row[f"exact {method}, seconds"] = harness.timed(
                    partial(estimator(own.n_clusters).fit_predict, vectors[:size])
                )
                if group.n_representatives and method != "kmeans":
                    row[f"{method}: ARI of reduced with exact"] = adjusted_rand_score(
                        exact, own.labels
                    )
            rows.append(row)
    return rows


def main() -> None:
    data = harness.parser(__doc__).parse_args().data.resolve()
    harness.print_table(scan_rows(data / "beaney2024"))
    with workers():
        harness.print_table(group_rows(data))
        harness.print_table([ward_row()])


if __name__ == "__main__":
    main()

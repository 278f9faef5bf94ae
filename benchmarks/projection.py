"""The map of a specialty, beside openTSNE's own Barnes-Hut gradient with the same iterations."""

from functools import partial

import numpy as np
from openTSNE import TSNE
from sklearn.manifold import trustworthiness

import notes2clusters
from benchmarks import corpora, harness
from notes2clusters.parallel import available_cores
from notes2clusters.projection import tsne

POINTS = 1000


def main() -> None:
    file, _ = corpora.SOURCES["pl"]
    vectors = notes2clusters.run(
        harness.parser(__doc__).parse_args().data / file
    ).vectors.to_numpy()
    points = np.random.default_rng(0).permutation(np.unique(vectors, axis=0))[:POINTS]
    settings = {"perplexity": 25, "early_exaggeration_iter": 60, "n_iter": 180, "theta": 0.8}
    peer = TSNE(
        **settings, neighbors="exact", negative_gradient_method="bh", n_jobs=available_cores()
    )
    rows = []
    for name, embed in {"ours": tsne, "openTSNE": peer.fit}.items():
        embed(points[:100])  # compiles and imports
        plane, seconds = harness.timed(partial(embed, points))
        kept = trustworthiness(points, np.asarray(plane), n_neighbors=10)
        rows.append({"map": name, "seconds": seconds, "trustworthiness": float(kept)})
    harness.print_table(rows)


if __name__ == "__main__":
    main()

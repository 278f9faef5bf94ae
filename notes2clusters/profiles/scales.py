"""Tables of a Markov scan, and of how clusters merge from scale to scale."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from notes2clusters.clustering.results import MarkovScan
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.privacy import PrivacyFilter, impersonal


def scan_table(scan: MarkovScan, leading: int | None = None) -> Cleared:
    """One row per Markov scale; `leading` is the index of the scale that the report describes."""
    index = np.arange(len(scan.scales))
    return impersonal(
        {
            "scale": scan.scales,
            "clusters": scan.n_clusters,
            "nvi_tries": scan.nvi_tries,
            "block_nvi": scan.block_nvi,
            "selected": np.isin(index, scan.selected),
            "leading": index == leading,
        }
    )


def flow_table(partitions: Sequence[np.ndarray], privacy: PrivacyFilter | None) -> Cleared:
    """How many members of cluster `source` at each `level` are in `target` at the next.

    Members are visits, whose small flows are left out, or with `privacy` None things that are
    not persons, such as disease codes.
    """
    levels = []
    for level, (finer, coarser) in enumerate(pairwise(partitions)):
        if privacy is None:
            pairs, count = np.unique([finer, coarser], axis=1, return_counts=True)
            flows = pd.DataFrame({"group": pairs[0], "value": pairs[1], "count": count})
        else:
            flows = privacy.count(coarser, finer)
        flows = flows.loc[flows["value"] >= 0, ["group", "value", "count"]]
        levels.append(np.column_stack([np.full(len(flows), level), flows.to_numpy()]))
    rows = np.vstack([np.empty((0, 4), int), *levels])
    return impersonal(pd.DataFrame(rows, columns=["level", "source", "target", "count"]))

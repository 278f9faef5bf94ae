"""The Markov scan by PyGenStability, which is an extra because of its GPL licence."""

import importlib.util
import tempfile
import warnings

import numpy as np
from scipy import sparse

from notes2clusters.errors import UserError


def best_partitions(
    adjacency: sparse.sparray | np.ndarray,
    scales: np.ndarray,
    tries: int,
    nvi_tries: int,
    continuous: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Each scale's best partition, and the mean NVI between its tries. It takes no seed."""
    if not importlib.util.find_spec("pygenstability"):
        raise UserError(
            'The engine pygenstability is an extra. Install it with: pip install ".[pygenstability]"'
        )
    import pygenstability

    # It calls a deprecated function of scikit-learn, and would say so for every pair of tries.
    warnings.filterwarnings("ignore", "Function entropy is deprecated", FutureWarning)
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

"""GloVe (Pennington et al., 2014), solved by alternating least squares."""

import math
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from notes2clusters.embedding.least_squares import solve_rows
from notes2clusters.parallel import blocks, thread_map

_PAIRS_PER_BLOCK = 50_000
_LANES = 16  # rows are padded with zeros to whole vector registers


class GloVe(BaseEstimator):
    """Vectors whose dot products reproduce the logarithms of co-occurrence counts.

    Minimises, over vectors `w`, context vectors `c` and biases `a` and `b`,

        sum over X_ij > 0 of  min(1, X_ij / x_max) ** alpha * (w_i . c_j + a_i + b_j - log X_ij) ** 2
        + penalty * sum over all i, j of (w_i . c_j) ** 2
        + ridge * (|w| ** 2 + |c| ** 2).

    The defaults give plain GloVe. With one side held still, each row of the other is a small
    least-squares problem of its own. So there is no learning rate to diverge, and the result does
    not depend on the number of threads.

    Parameters
    ----------
    dimension : length of the vectors
    x_max, alpha : the weighting function's ceiling and exponent
    penalty : draws the products of all pairs to zero, which teaches the model that pairs never
        seen together are unrelated
    fixed_biases : hold the biases at the log marginals, so that the products approximate
        pointwise mutual information
    ridge : keeps rows with fewer pairs than dimensions small
    iterations : passes over both sides
    seed : of the starting vectors

    Attributes
    ----------
    vectors_, contexts_ : float32 arrays of shape (n_rows, dimension) and (n_columns, dimension)
        A row or column without any pair is zero.
    biases_, context_biases_ : float32 arrays of shape (n_rows,) and (n_columns,)
    """

    def __init__(
        self,
        dimension: int = 20,
        *,
        x_max: float = 10.0,
        alpha: float = 0.75,
        penalty: float = 0.0,
        fixed_biases: bool = False,
        ridge: float = 0.1,
        iterations: int = 10,
        seed: int = 0,
    ) -> None:
        self.dimension = dimension
        self.x_max = x_max
        self.alpha = alpha
        self.penalty = penalty
        self.fixed_biases = fixed_biases
        self.ridge = ridge
        self.iterations = iterations
        self.seed = seed

    def fit(self, counts: sparse.sparray | np.ndarray, y: None = None) -> Self:
        """Fit to a matrix of non-negative counts, with a column for each context."""
        if self.dimension < 1 or self.x_max <= 0 or min(self.penalty, self.ridge) < 0:
            raise ValueError(f"Need dimension >= 1, x_max > 0, penalty >= 0, ridge >= 0: {self}")
        by_row = _positive_entries(counts)
        random = np.random.default_rng(self.seed)
        rows, columns = (_Side(self, side, random) for side in (by_row, by_row.T.tocsr()))
        for _ in range(self.iterations):
            columns.solve(rows)
            rows.solve(columns)
        self.vectors_, self.contexts_ = rows.vectors.copy(), columns.vectors.copy()
        self.biases_, self.context_biases_ = rows.biases.copy(), columns.biases.copy()
        return self

    def loss(self, counts: sparse.sparray | np.ndarray) -> float:
        """GloVe's weighted squared error, averaged over the pairs that co-occur."""
        pairs = _positive_entries(counts).tocoo()
        total = 0.0
        for block in blocks(pairs.nnz, _PAIRS_PER_BLOCK):
            row, column, count = pairs.row[block], pairs.col[block], pairs.data[block]
            fitted = np.einsum("ij,ij->i", self.vectors_[row], self.contexts_[column])
            errors = fitted + self.biases_[row] + self.context_biases_[column] - np.log(count)
            total += float(np.sum(self.weights(count) * errors**2, dtype=np.float64))
        return total / max(pairs.nnz, 1)

    def weights(self, counts: np.ndarray) -> np.ndarray:
        """The weighting function f of the GloVe paper, equation 9."""
        return np.minimum(counts / np.float32(self.x_max), 1) ** np.float32(self.alpha)


def _positive_entries(counts: sparse.sparray | np.ndarray) -> sparse.csr_array:
    matrix = sparse.csr_array(counts, dtype=np.float32, copy=True)
    if not (np.isfinite(matrix.data).all() and (matrix.data >= 0).all()):
        raise ValueError("Co-occurrence counts must be finite and not negative.")
    matrix.eliminate_zeros()
    if not matrix.has_canonical_format:
        matrix.sum_duplicates()
    return matrix


class _Side:
    """The rows or the columns of the counts, with their vectors and biases."""

    def __init__(self, model: GloVe, counts: sparse.csr_array, random: np.random.Generator) -> None:
        self.model = model
        self.starts = counts.indptr.astype(np.int64)
        self.partners = counts.indices.astype(np.uint32)
        self.logs = np.log(counts.data)
        self.weights = model.weights(counts.data)
        cuts = np.searchsorted(self.starts, np.arange(0, counts.nnz, _PAIRS_PER_BLOCK))
        edges = np.unique([*cuts, counts.shape[0]])
        self.blocks = [slice(*edge) for edge in pairwise(edges)]

        # The bias follows the vector, and meets a constant one on the other side.
        width = math.ceil((model.dimension + 1) / _LANES) * _LANES
        self.values = np.zeros((counts.shape[0], width), np.float32)
        self.vectors = self.values[:, : model.dimension]
        self.biases = self.values[:, model.dimension]
        totals = counts.sum(axis=1, dtype=np.float64)
        seen = totals > 0
        noise = random.standard_normal((seen.sum(), model.dimension), np.float32)
        self.vectors[seen] = noise / np.sqrt(model.dimension)
        if model.fixed_biases and seen.any():
            self.biases[seen] = np.log(totals[seen]) - np.log(totals.sum()) / 2

    def solve(self, other: "_Side") -> None:
        """Improve this side's values while the other's stay as they are."""
        model, width = self.model, self.values.shape[1]
        shrinkage = np.zeros(width, np.float32)
        shrinkage[: model.dimension] = model.ridge
        if model.penalty:
            # Turning both sides changes no product, and on these axes the penalty is diagonal.
            spread, axes = np.linalg.eigh(other.vectors.T @ other.vectors)
            self.vectors[:], other.vectors[:] = self.vectors @ axes, other.vectors @ axes
            shrinkage[: model.dimension] += model.penalty * np.maximum(spread, 0)
        features = other.values.copy()
        features[:, model.dimension] = not model.fixed_biases
        held_biases, other_biases = self.biases * model.fixed_biases, other.biases.copy()

        def solve_block(block: slice) -> None:
            starts = self.starts[block.start : block.stop + 1]
            pairs = starts, self.partners, self.logs, self.weights
            biases, work = (held_biases[block], other_biases), np.empty((3, width), np.float32)
            solve_rows(*pairs, *biases, features, shrinkage, self.values[block], work)

        thread_map(solve_block, self.blocks)

"""GloVe (Pennington et al., 2014), solved by alternating least squares."""

from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from notes2clusters.jit import kernel
from notes2clusters.parallel import thread_map

_CONJUGATE_STEPS = 3
_PAIRS_PER_BLOCK = 50_000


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
        for start in range(0, pairs.nnz, _PAIRS_PER_BLOCK):
            block = slice(start, start + _PAIRS_PER_BLOCK)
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

        # The bias is the last coordinate, and meets a constant one on the other side.
        self.values = np.zeros((counts.shape[0], model.dimension + 1), np.float32)
        self.vectors, self.biases = self.values[:, :-1], self.values[:, -1]
        totals = counts.sum(axis=1, dtype=np.float64)
        seen = totals > 0
        noise = random.standard_normal((seen.sum(), model.dimension), np.float32)
        self.vectors[seen] = noise / np.sqrt(model.dimension)
        if model.fixed_biases and seen.any():
            self.biases[seen] = np.log(totals[seen]) - np.log(totals.sum()) / 2

    def solve(self, other: "_Side") -> None:
        """Improve this side's values while the other's stay as they are."""
        model, dimension = self.model, self.model.dimension
        features = np.ones((dimension + (not model.fixed_biases), len(other.values)), np.float32)
        features[:dimension] = other.vectors.T
        quadratic = np.zeros((len(features), len(features)), np.float32)
        quadratic[:dimension, :dimension] = model.ridge * np.eye(dimension)
        if model.penalty:
            quadratic[:dimension, :dimension] += model.penalty * other.vectors.T @ other.vectors
        thread_map(
            partial(self._solve_block, features, other.biases.copy(), quadratic), self.blocks
        )

    def _solve_block(
        self, features: np.ndarray, other_biases: np.ndarray, quadratic: np.ndarray, block: slice
    ) -> None:
        starts = self.starts[block.start : block.stop + 1]
        longest = int(np.diff(starts).max())
        _solve_rows(
            starts,
            self.partners,
            self.logs,
            self.weights,
            features,
            other_biases,
            quadratic,
            self.values[block],
            np.empty((len(features) + 1, longest), np.float32),
            np.empty((3, len(features)), np.float32),
        )


@kernel(fastmath={"reassoc", "contract"})
def _solve_rows(
    starts: np.ndarray,
    partners: np.ndarray,
    logs: np.ndarray,
    weights: np.ndarray,
    features: np.ndarray,
    other_biases: np.ndarray,
    quadratic: np.ndarray,
    values: np.ndarray,
    gathered: np.ndarray,
    work: np.ndarray,
) -> None:
    """Conjugate-gradient steps on each row's normal equations, from its current values.

    The partners' features are gathered coordinate by coordinate, so that every inner loop runs
    along the row's pairs and vectorises at any dimension.
    """
    zero = np.float32(0)
    size = features.shape[0]
    direction, residual, product, errors = work[0], work[1], work[2], gathered[size]
    for row in range(len(starts) - 1):
        first, length = np.uint64(starts[row]), np.uint64(starts[row + 1] - starts[row])
        held_bias = values[row, size] if size < values.shape[1] else zero
        for k in range(size):
            direction[k] = values[row, k]
            for pair in range(length):
                gathered[k, pair] = features[k, partners[first + pair]]
        for pair in range(length):
            errors[pair] = held_bias + other_biases[partners[first + pair]] - logs[first + pair]

        # Step 0 finds the gradient; the others multiply the Hessian by the search direction.
        previous = zero
        for step in range(_CONJUGATE_STEPS + 1):
            for k in range(size):
                factor = direction[k]
                for pair in range(length):
                    errors[pair] += factor * gathered[k, pair]
            for pair in range(length):
                errors[pair] *= weights[first + pair]
            curvature = zero
            for k in range(size):
                total = zero
                for pair in range(length):
                    total += errors[pair] * gathered[k, pair]
                for m in range(size):
                    total += quadratic[k, m] * direction[m]
                product[k] = total
                curvature += total * direction[k]
            if step > 0 and not curvature > 1e-20:
                break
            remaining = zero
            for k in range(size):
                if step == 0:
                    residual[k] = -product[k]
                else:
                    values[row, k] += previous / curvature * direction[k]
                    residual[k] -= previous / curvature * product[k]
                remaining += residual[k] * residual[k]
            if not remaining > 1e-12:
                break
            carried = remaining / previous if step > 0 else zero
            for k in range(size):
                direction[k] = residual[k] + carried * direction[k]
            previous = remaining
            for pair in range(length):
                errors[pair] = zero

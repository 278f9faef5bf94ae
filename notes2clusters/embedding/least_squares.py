"""One half-step of GloVe's alternating least squares."""

import numpy as np

from notes2clusters.jit import kernel

_CONJUGATE_STEPS = 3


@kernel(fastmath={"reassoc", "contract"})
def solve_rows(
    starts: np.ndarray,
    partners: np.ndarray,
    logs: np.ndarray,
    weights: np.ndarray,
    held_biases: np.ndarray,
    other_biases: np.ndarray,
    features: np.ndarray,
    shrinkage: np.ndarray,
    values: np.ndarray,
    work: np.ndarray,
) -> None:
    """Conjugate-gradient steps on each row's normal equations, from its current `values`.

    Row `i` has the pairs `starts[i]:starts[i + 1]`, each with a partner, a log count and a weight.
    `features` are the partners' values, and `shrinkage` the penalty on each coordinate.
    """
    zero, size = np.float32(0), len(shrinkage)
    direction, residual, product = work[0], work[1], work[2]
    for row in range(len(starts) - 1):
        for k in range(size):
            direction[k] = values[row, k]
        # Step 0 finds the gradient; the others multiply the Hessian by the search direction.
        previous, held = zero, held_biases[row]
        for step in range(_CONJUGATE_STEPS + 1):
            for k in range(size):
                product[k] = shrinkage[k] * direction[k]
            # Four pairs at a time share the cost of a loop that is only a few vectors long.
            last = starts[row + 1] - 1
            for p in range(starts[row], last + 1, 4):
                q, r, s = min(p + 1, last), min(p + 2, last), min(p + 3, last)
                a, b, c, d = partners[p], partners[q], partners[r], partners[s]
                ea = eb = ec = ed = zero
                if step == 0:
                    ea, eb = held + other_biases[a] - logs[p], held + other_biases[b] - logs[q]
                    ec, ed = held + other_biases[c] - logs[r], held + other_biases[d] - logs[s]
                for k in range(size):
                    ea += features[a, k] * direction[k]
                    eb += features[b, k] * direction[k]
                    ec += features[c, k] * direction[k]
                    ed += features[d, k] * direction[k]
                ea, eb = ea * weights[p], eb * weights[q] if q > p else zero
                ec, ed = ec * weights[r] if r > q else zero, ed * weights[s] if s > r else zero
                for k in range(size):
                    first_two = ea * features[a, k] + eb * features[b, k]
                    product[k] += first_two + ec * features[c, k] + ed * features[d, k]
            curvature = zero
            for k in range(size):
                curvature += product[k] * direction[k]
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

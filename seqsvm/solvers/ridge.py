"""Ridge regression: minimise `|y − Xw − b|² + λ |w|²`, where `K = XXᵀ`.

Both solvers give the coefficients `α` of `w = Xᵀα`, for each column of `y`. Without `bias`, `b` is 0.
"""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from seqsvm.core.arrays import Floats, Matrix, dense
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint, interruptibly, spans

_PANEL = 256  # columns


def solve_dual(gram: Callable[[], Floats], y: Floats, penalty: float, bias: bool) -> tuple[Floats, Floats]:
    """`α = (K + λI)⁻¹ (y − b)` and `b`, which makes `α` sum to 0. `gram` gives a fresh `K` to overwrite."""
    solved = _solve_regularised(gram, penalty, np.column_stack([y, np.ones(len(y))]))
    for_y, for_ones = solved[:, :-1], solved[:, -1:]
    b = for_y.sum(axis=0) / for_ones.sum() if bias else np.zeros(y.shape[1])
    return for_y - for_ones * b, b


def solve_primal(rows: Matrix, y: Floats, penalty: float, bias: bool) -> tuple[Floats, Floats]:
    """The same `α` and `b`, from `w = (XᵀX + λI)⁻¹ Xᵀy` and `α = (y − Xw − b) / λ`.

    With `bias`, X and y are centred first, and `b` is what takes the mean of X to the mean of y.
    """
    rows = rows.astype(np.float64, copy=False)
    count, width = rows.shape
    x_mean = np.asarray(rows.sum(axis=0)) / count if bias else np.zeros(width)
    y_mean = y.mean(axis=0) if bias else np.zeros(y.shape[1])
    weights = _solve_regularised(lambda: scatter_matrix(rows, x_mean), penalty, rows.T @ (y - y_mean))
    b = y_mean - x_mean @ weights
    return (y - rows @ weights - b) / penalty, b


def scatter_matrix(rows: Matrix, mean: Floats) -> Floats:
    """`XᵀX − n mean meanᵀ`, a panel at a time for the reasons that `cholesky_in_place` gives."""
    count, width = rows.shape
    out = np.empty((width, width))
    for panel in spans(width, _PANEL):
        checkpoint()
        out[panel] = dense(rows[:, panel].T @ rows)
        out[panel] -= count * mean[panel, None] * mean
    return out


def cholesky_in_place(matrix: Floats) -> Floats | None:
    """Overwrite the lower triangle with its factor, or give None if the matrix is not positive definite.

    This goes by panels, and is not one call to LAPACK, for two reasons. That call would hand BLAS large
    symmetric products, on which threaded OpenBLAS 0.3.30 crashes. It would also ignore Ctrl-C for minutes.
    """
    for panel in spans(len(matrix), _PANEL):
        checkpoint()
        done, rest = slice(panel.start), slice(panel.stop, None)
        matrix[panel.start :, panel] -= matrix[panel.start :, done] @ matrix[panel, done].T
        try:
            corner = np.linalg.cholesky(matrix[panel, panel])
        except np.linalg.LinAlgError:
            return None
        matrix[panel, panel] = corner
        below = matrix[rest, panel].T
        matrix[rest, panel] = scipy.linalg.solve_triangular(corner, below, lower=True, check_finite=False).T
    return matrix


def add_to_diagonal(matrix: Floats, value: float) -> Floats:
    """`matrix + value I`, in place."""
    matrix[np.diag_indices(len(matrix))] += value
    return matrix


def _solve_regularised(make_matrix: Callable[[], Floats], penalty: float, right_sides: Floats) -> Floats:
    """`(A + λI)⁻¹ right_sides`. A failed factorisation has overwritten A, so it may be made twice."""
    factor = cholesky_in_place(add_to_diagonal(make_matrix(), penalty))
    if factor is not None:
        # The transpose is in Fortran order, which LAPACK takes without a copy.
        return scipy.linalg.cho_solve((factor.T, False), right_sides, check_finite=False)
    indefinite = add_to_diagonal(make_matrix(), penalty)
    reserve(indefinite.nbytes, "ridge on a kernel that is not positive semi-definite", "repair the kernel")
    try:
        return interruptibly(lambda: np.linalg.solve(indefinite, right_sides))
    except np.linalg.LinAlgError:
        raise Error(f"ridge has no solution on this kernel with penalty {penalty:g}; raise it") from None

"""Ridge regression: minimise `|y − Xw − b|² + λ |w|²`, where `K = XXᵀ`.

Both routes give the coefficients `α` of `w = Xᵀα`, for each column of `y`. Without `bias`, `b` is 0.
"""

from collections.abc import Callable

import numpy as np
import scipy.linalg
import scipy.sparse

from seqsvm.core.arrays import Floats, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint, interruptibly, spans

_PANEL = 256


def solve_dual(gram: Callable[[], Floats], y: Floats, penalty: float, bias: bool) -> tuple[Floats, Floats]:
    """`α = (K + λI)⁻¹ (y − b)` and `b`, which makes `α` sum to 0. `gram` gives a fresh `K` to overwrite."""
    solved = _solve_shifted(gram, penalty, np.column_stack([y, np.ones(len(y))]))
    alpha, ones = solved[:, :-1], solved[:, -1:]
    offset = alpha.sum(axis=0) / ones.sum() if bias else np.zeros(y.shape[1])
    return alpha - ones * offset, offset


def solve_primal(rows: Matrix, y: Floats, penalty: float, bias: bool) -> tuple[Floats, Floats]:
    """The same `α` and `b`, from `w = (XᵀX + λI)⁻¹ Xᵀy` and `α = (y − Xw − b) / λ`."""
    rows = rows.astype(np.float64, copy=False)
    size, width = rows.shape
    centre = np.asarray(rows.sum(axis=0)) / size if bias else np.zeros(width)
    level = y.mean(axis=0) if bias else np.zeros(y.shape[1])

    def scatter() -> Floats:
        out = np.empty((width, width))
        for panel in spans(width, _PANEL):
            checkpoint()
            product = rows[:, panel].T @ rows
            out[panel] = product.toarray() if scipy.sparse.issparse(product) else product
            out[panel] -= size * centre[panel, None] * centre
        return out

    weights = _solve_shifted(scatter, penalty, rows.T @ (y - level))
    offset = level - centre @ weights
    return (y - rows @ weights - offset) / penalty, offset


def _solve_shifted(make: Callable[[], Floats], shift: float, sides: Floats) -> Floats:
    def shifted() -> Floats:
        matrix = make()
        matrix[np.diag_indices(len(matrix))] += shift
        return matrix

    solved: Floats
    if (factor := _cholesky(shifted())) is not None:
        solved = scipy.linalg.cho_solve((factor.T, False), sides, check_finite=False)
        return solved
    indefinite = shifted()
    reserve(indefinite.nbytes, "ridge on a kernel that is not positive semi-definite", "repair the kernel")
    try:
        solved = interruptibly(lambda: np.linalg.solve(indefinite, sides))
    except np.linalg.LinAlgError:
        raise Error(f"ridge has no solution on this kernel with penalty {shift:g}; raise it") from None
    return solved


def _cholesky(matrix: Floats) -> Floats | None:
    """Overwrite the lower triangle with its factor, or give None if the matrix is not positive definite.

    Going by panels lets Ctrl-C in, and never hands BLAS a large symmetric product, on which it can crash.
    """
    for panel in spans(len(matrix), _PANEL):
        checkpoint()
        done, rest = slice(panel.start), slice(panel.stop, None)
        matrix[panel.start :, panel] -= matrix[panel.start :, done] @ matrix[panel, done].T
        try:
            corner = matrix[panel, panel] = np.linalg.cholesky(matrix[panel, panel])
        except np.linalg.LinAlgError:
            return None
        below = matrix[rest, panel].T
        matrix[rest, panel] = scipy.linalg.solve_triangular(corner, below, lower=True, check_finite=False).T
    return matrix

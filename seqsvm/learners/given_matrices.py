"""The arrays that Python users give to a learner, checked, as Gram sources."""

from typing import NoReturn

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse, dense
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.gram.blocks import is_symmetric
from seqsvm.gram.sources import GramSource, MatrixGram

_ASYMMETRY = 1e-4  # of the largest entry; enough for a matrix that was saved with few digits


def kernel_values(gram: ArrayLike | Matrix) -> Floats:
    try:
        matrix = dense(gram)
        if matrix.dtype not in (np.float32, np.float64):
            matrix = matrix.astype(np.float64, casting="unsafe" if matrix.dtype == object else "same_kind")
    except (TypeError, ValueError):
        raise Error("expected a matrix of kernel values, such as a kernel's `gram` gives") from None
    if matrix.ndim != 2:
        raise Error(f"expected a matrix of kernel values, with a row per item, not the shape {matrix.shape}")
    return matrix


def checked_gram(gram: ArrayLike | Matrix) -> MatrixGram:
    """A user's training matrix as a source, once it is known to be square, finite and symmetric."""
    matrix = kernel_values(gram)
    if matrix.shape[0] != matrix.shape[1]:
        raise Error(
            f"the training Gram matrix should be square, not {matrix.shape[0]:,} by {matrix.shape[1]:,}"
        )
    source = MatrixGram(matrix.T if matrix.flags.f_contiguous else matrix, matrix.diagonal().astype(float))
    # The largest entry of a definite matrix is on its diagonal, which saves reading the rest twice.
    require_finite(source.diagonal[:, None])
    if not is_symmetric(source.matrix, _ASYMMETRY * np.abs(source.diagonal).max(initial=0)):
        require_finite(matrix)
        if not is_symmetric(source.matrix, _ASYMMETRY * max(matrix.max(), -matrix.min())):
            raise Error(
                "the training Gram matrix is not symmetric; its rows and columns should be the same items "
                "in the same order"
            )
    return source


def require_finite(matrix: Floats) -> None:
    if matrix.size and not np.isfinite([matrix.min(), matrix.max()]).all():
        row = next(row for row, values in enumerate(matrix) if not np.isfinite(values).all())
        raise Error(f"the kernel values hold NaN or infinity, first in row {row} (counting from 0)")


class WithoutDiagonal(MatrixGram):
    """Kernel values of new items whose own `k(x, x)` is unknown. Most machines never ask for it."""

    def __init__(self, matrix: Floats) -> None:
        super().__init__(matrix, np.empty(0))
        del self.diagonal

    def __getattr__(self, name: str) -> NoReturn:
        if name == "diagonal":
            raise Error(
                "this learner needs each new item's own kernel value k(x, x); give them as `diagonal`"
            )
        raise AttributeError(name)


class DotProducts(GramSource):
    """The linear kernel between two sets of feature rows."""

    def __init__(self, rows: Matrix, columns: Matrix) -> None:
        self._rows, self._columns, self.points = rows, columns, None
        self.shape, self.dtype = (rows.shape[0], columns.shape[0]), np.dtype(np.float64)

    def block(self, rows: Indices, columns: Indices) -> Floats:
        return self.multiply(rows, columns, scipy.sparse.eye_array(len(columns), format="csr"))

    def multiply(self, rows: Indices, columns: Indices, coefficients: Sparse) -> Floats:
        product = take(self._rows, rows) @ (coefficients @ take(self._columns, columns)).T
        return np.ascontiguousarray(dense(product), np.float64)

    def features(self, rows: Indices) -> Matrix:
        return take(self._rows, rows)

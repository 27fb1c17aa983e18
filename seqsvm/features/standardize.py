"""Putting features on one scale."""

from typing import ClassVar

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike

from seqsvm.core.arrays import Floats, Matrix, Sparse, dense
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, require
from seqsvm.core.threads import checkpoint, strips
from seqsvm.core.wording import count
from seqsvm.features.base import Features

_ENTRIES_PER_STRIP = 2**18


class Moments(State, tag="moments"):
    means: Floats | None
    """None when the columns are not centred."""
    deviations: Floats

    def check(self) -> None:
        require(self.deviations.ndim == 1 and (self.deviations > 0).all(), "the deviations are damaged")
        if self.means is not None:
            fits = self.means.shape == self.deviations.shape
            require(fits and np.isfinite(self.means).all(), "the means are damaged")


class Standardize(Features[Moments | None, Matrix]):
    """Gives each column mean 0 and variance 1 over the training items, then optionally each row length 1.

    Use it before `rbf` on measurements in different units, or on embeddings. A value x becomes
    (x − mean) / deviation, where both are its column's and the variance is divided by N, not N − 1.

    >>> Standardize().fit_apply(np.array([[1.0, 5.0], [3.0, 5.0]]))[1].tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """

    type: ClassVar[str] = "standardize"
    phrase: ClassVar[str] = "rescaled values"
    quoted: ClassVar[tuple[str, ...]] = ("scale",)
    reads: ClassVar[tuple[Flow, ...]] = (Flow.MATRIX,)

    center: bool | None = None
    """Whether to subtract each column's mean. By default dense input is centred and sparse input is not,
    since centring fills in every zero."""
    scale: bool = True
    """Whether to divide each column by its standard deviation. Constant columns are not scaled."""
    unit_length: bool = False
    """Whether to finish by scaling each row to length 1."""

    @property
    def learns_from_items(self) -> bool:
        return self.scale or self.center is not False

    def fit(self, *inputs: Matrix) -> Moments | None:
        if not self.learns_from_items:
            return None
        (matrix,) = inputs
        means, variances = (
            _dense_moments(matrix) if isinstance(matrix, np.ndarray) else _sparse_moments(matrix)
        )
        # Rounding in the mean leaves a constant column a tiny variance, which must not be blown up.
        varies = np.sqrt(variances) > np.abs(means) * matrix.shape[0] * np.finfo(np.float64).eps
        centred = isinstance(matrix, np.ndarray) if self.center is None else self.center
        return Moments(means if centred else None, np.where(varies & self.scale, np.sqrt(variances), 1.0))

    def apply(self, state: Moments | None, *inputs: Matrix) -> Matrix:
        (matrix,) = inputs
        items, width = matrix.shape
        state = state or Moments(None, np.ones(width))
        if len(state.deviations) != width:
            fitted = count(len(state.deviations), "column")
            raise Error(f"standardize was fitted on {fitted}, but was given {width:,}")
        dtype = np.float32 if matrix.dtype == np.float32 else np.float64
        if not isinstance(matrix, np.ndarray) and state.means is None:
            return self._apply_sparse(state, matrix, dtype)

        remedy = "use fewer items" if isinstance(matrix, np.ndarray) else "set center: false"
        reserve(items * width * np.dtype(dtype).itemsize, "standardizing these features", remedy)
        out = np.empty((items, width), dtype)
        for strip in strips(items, width, _ENTRIES_PER_STRIP):
            checkpoint()
            rows = dense(matrix[strip]).astype(np.float64)
            if state.means is not None:
                rows -= state.means
            rows /= state.deviations
            if self.unit_length:
                rows /= _lengths((rows * rows).sum(axis=1))[:, None]
            out[strip] = rows
        return out

    def _apply_sparse(self, state: Moments, matrix: Sparse, dtype: DTypeLike) -> Sparse:
        def shaped(values: Floats) -> Sparse:
            return scipy.sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)

        values = matrix.data / state.deviations[matrix.indices]
        if self.unit_length:
            values /= np.repeat(_lengths(shaped(values**2).sum(axis=1)), np.diff(matrix.indptr))
        return shaped(values.astype(dtype, copy=False))


def _lengths(squares: Floats) -> Floats:
    """What to divide rows by, given their sums of squares. A row of zeros stays as it is."""
    return np.where(squares > 0, np.sqrt(squares), 1)


def _dense_moments(matrix: Floats) -> tuple[Floats, Floats]:
    means = matrix.mean(axis=0, dtype=np.float64)
    squares = np.zeros(len(means))
    for strip in strips(len(matrix), len(means), _ENTRIES_PER_STRIP):
        squares += ((matrix[strip] - means) ** 2).sum(axis=0)
    return means, squares / len(matrix)


def _sparse_moments(matrix: Sparse) -> tuple[Floats, Floats]:
    items, width = matrix.shape
    means = np.bincount(matrix.indices, matrix.data, width) / items
    zeros = items - np.bincount(matrix.indices, minlength=width)
    squares = np.bincount(matrix.indices, (matrix.data - means[matrix.indices]) ** 2, width)
    return means, (squares + zeros * means**2) / items

"""Putting features on one scale."""

from typing import Any, ClassVar

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Matrix, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, require
from seqsvm.core.threads import checkpoint, spans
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


class Standardize(Features):
    """Gives each column mean 0 and variance 1 over the training items, then optionally each row length 1.

    Use it before `rbf` on measurements in different units, or on embeddings.
    """

    type: ClassVar[str] = "standardize"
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

    def fit(self, *inputs: Any) -> Moments | None:
        if not self.learns_from_items:
            return None
        (matrix,) = inputs
        sparse = scipy.sparse.issparse(matrix)
        means, variances = _sparse_moments(matrix) if sparse else _dense_moments(matrix)
        # Rounding in the mean leaves a constant column a tiny variance, which must not be blown up.
        varies = np.sqrt(variances) > np.abs(means) * matrix.shape[0] * np.finfo(np.float64).eps
        centred = not sparse if self.center is None else self.center
        return Moments(means if centred else None, np.where(varies & self.scale, np.sqrt(variances), 1.0))

    def apply(self, state: Moments | None, *inputs: Any) -> Matrix:
        (matrix,) = inputs
        items, width = matrix.shape
        state = state or Moments(None, np.ones(width))
        if len(state.deviations) != width:
            fitted = count(len(state.deviations), "column")
            raise Error(f"standardize was fitted on {fitted}, but was given {width:,}")
        dtype = np.dtype(np.float32 if matrix.dtype == np.float32 else np.float64)
        sparse = scipy.sparse.issparse(matrix)
        if sparse and state.means is None:
            return self._apply_sparse(state, matrix, dtype)

        remedy = "set center: false" if sparse else "use fewer items"
        reserve(items * width * dtype.itemsize, "standardizing these features", remedy)
        out = np.empty((items, width), dtype)
        for strip in _strips(matrix):
            checkpoint()
            rows = (matrix[strip].toarray() if sparse else matrix[strip]).astype(np.float64)
            if state.means is not None:
                rows -= state.means
            rows /= state.deviations
            out[strip] = rows / _lengths((rows * rows).sum(axis=1))[:, None] if self.unit_length else rows
        return out

    def _apply_sparse(self, state: Moments, matrix: Sparse, dtype: np.dtype[Any]) -> Sparse:
        def shaped(values: Floats) -> Sparse:
            return scipy.sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)

        values = matrix.data / state.deviations[matrix.indices]
        if self.unit_length:
            values /= np.repeat(_lengths(shaped(values**2).sum(axis=1)), np.diff(matrix.indptr))
        return shaped(values.astype(dtype, copy=False))


def _lengths(squares: Floats) -> Floats:
    return np.where(squares > 0, np.sqrt(squares), 1)


def _strips(matrix: Matrix) -> list[slice]:
    return spans(matrix.shape[0], _ENTRIES_PER_STRIP // max(matrix.shape[1], 1))


def _dense_moments(matrix: Floats) -> tuple[Floats, Floats]:
    means = matrix.mean(axis=0, dtype=np.float64)
    squares = sum(((matrix[strip] - means) ** 2).sum(axis=0) for strip in _strips(matrix))
    return means, np.asarray(squares) / len(matrix)


def _sparse_moments(matrix: Sparse) -> tuple[Floats, Floats]:
    items, width = matrix.shape
    means = np.bincount(matrix.indices, matrix.data, width) / items
    zeros = items - np.bincount(matrix.indices, minlength=width)
    squares = np.bincount(matrix.indices, (matrix.data - means[matrix.indices]) ** 2, width)
    return means, (squares + zeros * means**2) / items

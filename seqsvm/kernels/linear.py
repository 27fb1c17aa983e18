"""The dot product of feature rows."""

from typing import ClassVar, Self

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Mask, Matrix, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.stage import Flow
from seqsvm.core.state import require
from seqsvm.core.threads import in_threads, spans
from seqsvm.gram.engine import Index
from seqsvm.gram.points import MOST_WEIGHTS, Points, Weights, remembered
from seqsvm.kernels.base import Kernel

_FEW_DIMENSIONS = 100
_ROWS_PER_PIECE = 2048  # bounds the float64 copies


class Linear(Kernel):
    """The dot product of two rows of features. On TF-IDF rows, which have unit length, it is the cosine."""

    type: ClassVar[str] = "linear"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.MATRIX,)

    def apply(self, state: None, *inputs: Matrix) -> "Vectors":
        return Vectors(inputs[0])


class LinearWeights(Weights, tag="linear_weights"):
    matrix: Floats
    """(features, outputs)."""

    def check(self) -> None:
        require(self.matrix.ndim == 2, "a linear kernel's weights should be a matrix")


class Vectors(Points, tag="vectors"):
    matrix: Matrix

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def take(self, rows: Indices) -> Self:
        taken = type(self)(take(self.matrix, rows))
        if "_squares" in vars(self):
            vars(taken)["_squares"] = self._squares[rows]
        return taken

    def diagonal(self) -> Floats:
        return self._squares

    def cross(self, other: Self, out: Floats) -> None:
        self._expect_width(other.matrix.shape[1])
        other._index(out).cross(self.matrix, out)

    def gram(self, out: Floats) -> None:
        self._index(out).gram(self.matrix, out, self._squares)

    @property
    def precise(self) -> bool:
        return self._coordinates

    def blank(self) -> Mask:
        return super().blank() & (not self._coordinates)

    @property
    def explicit(self) -> bool:
        return True

    def features(self) -> Matrix:
        return self.matrix

    def collapse(self, coefficients: Sparse) -> LinearWeights | None:
        if coefficients.shape[0] * self.matrix.shape[1] > MOST_WEIGHTS:
            return None
        sums = coefficients.astype(np.float64) @ self.matrix
        return LinearWeights(np.ascontiguousarray((sums.toarray() if self._sparse else sums).T))

    def score(self, weights: LinearWeights) -> Floats:
        self._expect_width(len(weights.matrix))
        out = np.empty((len(self), weights.matrix.shape[1]))

        def fill(piece: slice) -> None:
            out[piece] = self.matrix[piece] @ weights.matrix

        in_threads(fill, spans(len(self), _ROWS_PER_PIECE))
        return out

    def check(self) -> None:
        require(self.matrix.ndim == 2 and self.matrix.dtype.kind in "fiub", "vectors should form a matrix")
        require(not self._sparse or self.matrix.has_canonical_format, "a vector lists a feature twice")

    @property
    def _sparse(self) -> bool:
        return bool(scipy.sparse.issparse(self.matrix))

    @property
    def _coordinates(self) -> bool:
        """Whether these are points in a small space: they lie close together, and the origin is one."""
        return not self._sparse and self.matrix.shape[1] <= _FEW_DIMENSIONS

    @remembered
    def _squares(self) -> Floats:
        squares = np.empty(len(self))
        for piece in spans(len(self), 8 * _ROWS_PER_PIECE):
            rows = self.matrix[piece]
            if self._sparse:
                rows = type(rows)((rows.data.astype(np.float64) ** 2, rows.indices, rows.indptr), rows.shape)
                squares[piece] = rows @ np.ones(rows.shape[1])
            else:
                squares[piece] = np.einsum("ij,ij->i", rows, rows, dtype=np.float64)
        return squares

    @remembered
    def _indexes(self) -> dict[str, Index]:
        return {}

    def _index(self, out: Floats) -> Index:
        if out.dtype.name not in self._indexes:
            self._indexes[out.dtype.name] = Index(self.matrix, out.dtype)
        return self._indexes[out.dtype.name]

    def _expect_width(self, width: int) -> None:
        if self.matrix.shape[1] != width:
            raise Error(f"these vectors have {self.matrix.shape[1]} values each, but should have {width}")

"""Where a learner gets its kernel values."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse
from seqsvm.core.items import take
from seqsvm.core.threads import spans
from seqsvm.kernels.points import Points

_CELLS_PER_STRIP = 2**23


class GramSource(ABC):
    """Kernel values between items (rows) and the items that a model may rest on (columns).

    For training, the columns are the first rows, so item `i` is both row `i` and column `i`; any further
    rows are only scored. For prediction, the rows are new items and the columns are a model's support.
    """

    shape: tuple[int, int]
    dtype: np.dtype[np.floating]
    diagonal: Floats
    """`k(x, x)` for each row, in float64."""
    points: Points | None
    """The rows' items, unless the matrix was supplied as numbers."""

    @abstractmethod
    def block(self, rows: Indices, columns: Indices) -> Floats:
        """A new C-ordered array."""

    def strips(self, rows: Indices, columns: Indices) -> Iterator[tuple[slice, Floats]]:
        """The block in pieces of bounded size, each with the part of `rows` that it covers."""
        for strip in spans(len(rows), _CELLS_PER_STRIP // max(len(columns), 1) + 1):
            yield strip, self.block(rows[strip], columns)

    def multiply(self, rows: Indices, columns: Indices, coefficients: Sparse) -> Floats:
        """`block(rows, columns) @ coefficients.T` in float64, without holding the block."""
        out = np.empty((len(rows), coefficients.shape[0]))
        for strip, block in self.strips(rows, columns):
            out[strip] = (coefficients @ block.T).T
        return out

    def features(self, rows: Indices) -> Matrix | None:
        """Explicit feature rows, if the kernel has them."""
        if self.points is None or not self.points.explicit:
            return None
        return take(self.points, rows).features()


class MatrixGram(GramSource):
    """The whole matrix, in memory."""

    def __init__(self, matrix: Floats, diagonal: Floats, points: Points | None = None) -> None:
        self.matrix, self.diagonal, self.points = matrix, diagonal, points
        self.shape, self.dtype = (matrix.shape[0], matrix.shape[1]), matrix.dtype

    def block(self, rows: Indices, columns: Indices) -> Floats:
        block: Floats = self.matrix[np.ix_(rows, columns)]
        return block


class LazyGram(GramSource):
    """Values computed when asked for. The first `columns` points are the columns.

    A solver may keep up to `cache_bytes` of rows, shared between its categories and threads.
    """

    points: Points

    def __init__(self, points: Points, columns: int, dtype: type[np.floating], cache_bytes: int) -> None:
        self.points, self.cache_bytes = points, cache_bytes
        self.shape, self.dtype, self.diagonal = (len(points), columns), np.dtype(dtype), points.diagonal()

    def block(self, rows: Indices, columns: Indices) -> Floats:
        out = np.empty((len(rows), len(columns)), self.dtype)
        take(self.points, rows).cross(take(self.points, columns), out)
        return out

"""Where a learner gets its kernel values."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse
from seqsvm.core.items import take
from seqsvm.core.threads import checkpoint, in_threads, spans, strips, thread_count
from seqsvm.gram import blocks
from seqsvm.gram.points import Points, Weights
from seqsvm.gram.row_cache import RowCache

_ROWS_PER_BATCH, _CELLS_PER_BATCH = 64, 2**21  # the most that one thread computes for the row cache
_OUTPUTS_PER_COLLAPSE = 256  # one-vs-one has thousands, each with a weight per feature
_ROWS_PER_SCORING = 2**14
_CELLS_PER_FOLDED = 200  # kernel values take as long as it does to fold one coefficient into weights


class GramSource(ABC):
    """Kernel values between items (rows) and the items that a model may rest on (columns).

    For training, the columns are the first rows, so item `i` is both row `i` and column `i`; any further
    rows are only scored. For prediction, the rows are new items and the columns are a model's support.

    >>> source = MatrixGram(np.array([[2.0, 1.0], [1.0, 3.0]]), diagonal=np.array([2.0, 3.0]))
    >>> source.block(np.array([1]), np.array([0, 1])).tolist()
    [[1.0, 3.0]]
    """

    shape: tuple[int, int]
    dtype: np.dtype[np.floating]
    diagonal: Floats
    """`k(x, x)` for each row, in float64."""
    points: Points | None
    """The rows' items, unless the matrix was supplied as numbers."""

    @abstractmethod
    def block(self, rows: Indices, columns: Indices) -> Floats:
        """The values of these rows against these columns, as a new C-ordered array."""

    def strips(self, rows: Indices, columns: Indices) -> Iterator[tuple[slice, Floats]]:
        """The block in pieces of bounded size, each with the part of `rows` that it covers."""
        for strip in strips(len(rows), len(columns)):
            yield strip, self.block(rows[strip], columns)

    def multiply(self, rows: Indices, columns: Indices, coefficients: Sparse) -> Floats:
        """`block(rows, columns) @ coefficients.T` in float64, without holding the block."""
        out = np.empty((len(rows), coefficients.shape[0]))
        for strip, block in self.strips(rows, columns):
            out[strip] = blocks.multiply(block, np.arange(len(block)), np.arange(len(columns)), coefficients)
        return out

    def whole_rows(self, rows: Indices) -> Iterator[tuple[slice, Floats, Indices]]:
        """Training rows against every column, lent and not copied where that can be done.

        Each step gives a part of `rows`, and a matrix with where they lie in it, good until the next step.
        """
        for strip, block in self.strips(rows, np.arange(self.shape[1])):
            yield strip, block, np.arange(len(block))

    @property
    def stored(self) -> "MatrixGram | None":
        """The matrix that holds all the values, if there is one. Compiled loops read it in place."""
        return None

    def places(self, items: Indices) -> Indices:
        """Where some rows, or some columns, lie in the `stored` matrix."""
        return items

    @property
    def stored_diagonal(self) -> Floats:
        """The diagonal as blocks hold it, in their precision, so that duplicates are at distance 0."""
        return self.diagonal.astype(self.dtype)

    def features(self, rows: Indices) -> Matrix | None:
        """Explicit feature rows, if the kernel has them."""
        if self.points is None or not self.points.explicit:
            return None
        return take(self.points, rows).features()


class MatrixGram(GramSource):
    """The whole matrix, in memory."""

    def __init__(self, matrix: Floats, diagonal: Floats, points: Points | None = None) -> None:
        self.matrix, self.diagonal, self.points = np.ascontiguousarray(matrix), diagonal, points
        self.shape, self.dtype = (matrix.shape[0], matrix.shape[1]), matrix.dtype

    def block(self, rows: Indices, columns: Indices) -> Floats:
        return blocks.gather(self.matrix, rows, columns)

    def multiply(self, rows: Indices, columns: Indices, coefficients: Sparse) -> Floats:
        return blocks.multiply(self.matrix, rows, columns, coefficients)

    def whole_rows(self, rows: Indices) -> Iterator[tuple[slice, Floats, Indices]]:
        yield slice(None), self.matrix, rows

    @property
    def stored(self) -> "MatrixGram":
        return self

    @cached_property
    def stored_diagonal(self) -> Floats:
        return self.matrix.diagonal().copy()


@dataclass(frozen=True, eq=False)
class _Sums:
    """What `multiply` works out for a machine. It is kept, since a machine scores its rows in batches."""

    columns: Indices
    coefficients: Sparse
    support: Points
    """The columns' items, which keep their index."""
    weights: Weights | None


class LazyGram(GramSource):
    """Values computed when asked for. The first `columns` points are the columns.

    `whole_rows` keeps up to `cache_bytes` of rows, shared between a solver's categories and threads.
    """

    points: Points

    def __init__(self, points: Points, columns: int, dtype: type[np.floating], cache_bytes: int) -> None:
        self.points, self.cache_bytes = points, cache_bytes
        self.shape, self.dtype, self.diagonal = (len(points), columns), np.dtype(dtype), points.diagonal()
        self._cache: RowCache | None = None
        self._last_sums: _Sums | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Each of a cluster's workers fills a cache of its own.
        return LazyGram, (self.points, self.shape[1], self.dtype.type, self.cache_bytes)

    def block(self, rows: Indices, columns: Indices) -> Floats:
        return self._cross(rows, self._column_points(columns))

    def strips(self, rows: Indices, columns: Indices) -> Iterator[tuple[slice, Floats]]:
        others = self._column_points(columns)
        for strip in strips(len(rows), len(columns)):
            yield strip, self._cross(rows[strip], others)

    def multiply(self, rows: Indices, columns: Indices, coefficients: Sparse) -> Floats:
        last = self._last_sums
        if last is None or last.coefficients is not coefficients or last.columns is not columns:
            last = self._last_sums = None  # two sets of weights are never held at once
            support = self._column_points(columns)
            weights = support.collapse(coefficients) if len(columns) else None
            last = self._last_sums = _Sums(columns, coefficients, support, weights)
        if last.weights is not None:
            return self._score(rows, last.weights, coefficients.shape[0])
        out = np.empty((len(rows), coefficients.shape[0]))
        folding_pays = len(rows) * len(columns) > _CELLS_PER_FOLDED * coefficients.nnz
        if folding_pays and self._fold_in_parts(rows, last, out):
            return out
        for strip in strips(len(rows), len(columns)):
            block = self._cross(rows[strip], last.support)
            out[strip] = blocks.multiply(block, np.arange(len(block)), np.arange(len(columns)), coefficients)
        return out

    def _fold_in_parts(self, rows: Indices, sums: _Sums, out: Floats) -> bool:
        """Fill `out` from the weights of a few outputs at a time. Gives whether the kernel had them."""
        for outputs in spans(out.shape[1], _OUTPUTS_PER_COLLAPSE):
            weights = sums.support.collapse(sums.coefficients[outputs])
            if weights is None:
                return False
            out[:, outputs] = self._score(rows, weights, outputs.stop - outputs.start)
        return True

    def _score(self, rows: Indices, weights: Weights, outputs: int) -> Floats:
        pieces: list[Floats] = [np.empty((0, outputs))]
        for strip in spans(len(rows), _ROWS_PER_SCORING):
            checkpoint()
            pieces.append(take(self.points, rows[strip]).score(weights))
        return pieces[1] if len(pieces) == 2 else np.concatenate(pieces)

    def whole_rows(self, rows: Indices) -> Iterator[tuple[slice, Floats, Indices]]:
        with self._lock:
            cache = self._cache = self._cache or RowCache(self.shape[1], self.dtype, self.cache_bytes)
        for part in spans(len(rows), max(cache.capacity // thread_count(), 1)):
            with cache.holding(rows[part], self._fill) as slots:
                yield part, cache.store, slots

    def _fill(self, rows: Indices, store: Floats, slots: Indices) -> None:
        # Which rows are missing depends on timing, and BLAS rounds by a row's place in its batch. Rounding
        # from float64 hides that, so a row is the same whenever it is computed.
        def fill(batch: slice) -> None:
            store[slots[batch]] = self._cross(rows[batch], self._all_columns, np.float64)

        in_threads(fill, spans(len(rows), min(_ROWS_PER_BATCH, _CELLS_PER_BATCH // self.shape[1] + 1)))

    @cached_property
    def _all_columns(self) -> Points:
        return take(self.points, np.arange(self.shape[1]))

    def _column_points(self, columns: Indices) -> Points:
        return take(self._all_columns if len(columns) == self.shape[1] else self.points, columns)

    def _cross(self, rows: Indices, others: Points, dtype: DTypeLike | None = None) -> Floats:
        checkpoint()
        out = np.empty((len(rows), len(others)), dtype or self.dtype)
        if out.size:
            take(self.points, rows).cross(others, out)
        return out

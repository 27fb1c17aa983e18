"""The Gram engine: `X diag(w) Yᵀ`, for TF-IDF and every counting string kernel alike.

Columns that many rows of Y hold go through BLAS. The others are scattered through an inverted index, or
added as bits if the counts are mostly ones. The output is filled in strips of rows on threads; a symmetric
one is filled below the diagonal and mirrored.
BLAS only ever sees a tile, since OpenBLAS can crash on a whole large symmetric product.
"""

import math
from contextlib import nullcontext
from itertools import pairwise

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse
from seqsvm.core.memory import reserve
from seqsvm.core.progress import step
from seqsvm.core.threads import checkpoint, in_threads, one_blas_thread, spans, thread_count
from seqsvm.gram import engine_loops as loops
from seqsvm.gram.bits import BIT_COST, BitColumns

# Work is counted in scattered additions, which take about a nanosecond each.
_DENSE_COST = 1 / 64  # of one multiply-add in BLAS; so a column is dense if an eighth of the rows hold it
_WORK_PER_THREAD = 3 * 10**5
_WORK_TO_ANNOUNCE = 4 * 10**9
_STRIP_ROWS = 256
_LEAST_STRIPS = 4
_ENTRIES_PER_CALL = 2**21


class Index:
    """Y, laid out once so that any number of rows can be multiplied by it.

    Entry (i, j) is at last multiplied by `scales[i] * self.scales[j]`. Scaling after the sum keeps the sum
    of whole counts exact. `mostly_ones` promises that both sides are whole counts, with no `weights`.
    """

    def __init__(
        self,
        matrix: Matrix,
        dtype: DTypeLike,
        weights: Floats | None = None,
        scales: Floats | None = None,
        *,
        mostly_ones: bool = False,
    ) -> None:
        self.size, self.width = matrix.shape
        self.dtype = np.dtype(dtype)
        self.scales = self._flat(scales)
        self.sparse = scipy.sparse.issparse(matrix)
        self.scattered = 0.0  # the additions for a typical row
        self.bits: BitColumns | None = None
        if isinstance(matrix, np.ndarray):
            self.dense = np.asarray(matrix if weights is None else matrix * weights, dtype).T
        elif mostly_ones:
            self.bits, rest = BitColumns.split(matrix, self._dense_above)
            self._invert(rest, weights)
            self.scattered += self.bits.entries_per_row * self.size * BIT_COST
        else:
            self._invert(matrix, weights)

    @property
    def _dense_above(self) -> int:
        """A column is dense if more rows than this hold it."""
        return int(self.size * _DENSE_COST**0.5) + 1

    def _invert(self, matrix: Sparse, weights: Floats | None) -> None:
        """Put the common columns in `dense`, at their `slots`, and list the other columns' entries."""
        frequencies = np.zeros(self.width, np.int32)
        for piece in spans(matrix.nnz, 8 * _ENTRIES_PER_CALL):
            checkpoint()
            loops.tally(matrix.indices[piece].astype(np.int32, copy=False), frequencies)
        common = np.flatnonzero(frequencies > self._dense_above)
        entries = matrix.nnz - int(frequencies[common].sum())
        size = (len(common) * self.size + entries) * self.dtype.itemsize + 4 * entries + 12 * self.width
        if size > 2**26:
            reserve(size, "indexing the features", "use fewer items or features")
        self.slots = np.full(self.width, -1, np.int32)
        self.slots[common] = np.arange(len(common))
        frequencies[common] = 0
        self.dense = np.zeros((len(common), self.size), self.dtype)
        self.starts = np.empty(self.width + 1, np.int64)
        self.scattered = loops.open_lists(frequencies, self.starts) / max(self.size, 1)
        self.rows, self.values = np.empty(entries, np.uint32), np.empty(entries, self.dtype)

        def fill(share: tuple[int, int]) -> None:
            for piece in spans(self.size, _ENTRIES_PER_CALL * self.size // (matrix.nnz + 1) + 1):
                checkpoint()
                loops.fill_lists(
                    *self._rows(matrix, piece), piece.start, *share,
                    self.slots, self.dense, self.starts[1:], self.rows, self.values,
                )  # fmt: skip

        # Each thread reads every row, and takes a range of columns with its share of the entries.
        shares = min(thread_count(), entries // _ENTRIES_PER_CALL + 1)
        cuts = np.searchsorted(self.starts[1:], np.arange(shares) * entries // shares)
        in_threads(fill, pairwise([*cuts.tolist(), self.width]))
        if weights is not None:
            self.dense *= weights[common, None].astype(self.dtype)
            loops.weigh_lists(self.starts, weights, self.values)

    def cross(self, matrix: Matrix, out: Floats, scales: Floats | None = None) -> None:
        """Fill `out` with the rows of `matrix` against Y, or against as many of its rows as `out` is wide."""
        if isinstance(matrix, np.ndarray):
            matrix = scipy.sparse.csr_array(matrix) if self.sparse else matrix
        elif not self.sparse:
            matrix = matrix.toarray()
        self._fill(matrix, out, self._flat(scales), symmetric=False)

    def gram(self, matrix: Matrix, out: Floats, diagonal: Floats) -> None:
        """Fill `out` with Y, which is `matrix`, against itself."""
        self._fill(matrix, out, self.scales, symmetric=True)
        np.fill_diagonal(out, diagonal)

    def _fill(self, matrix: Matrix, out: Floats, scales: Floats, symmetric: bool) -> None:
        if not out.size:
            return
        row_work = self.scattered + self.size * (1 + len(self.dense) * _DENSE_COST)
        # BLAS rounds by the shape of a strip, so the number of threads has no say in that.
        rows_per_strip = max(math.ceil(len(out) / _LEAST_STRIPS), int(_WORK_PER_THREAD / row_work) + 1)
        # From the top down, a strip is the first to touch its own pages, and uses them while they are cached.
        strips = spans(len(out), min(_STRIP_ROWS, rows_per_strip))
        cells = [(strip.stop - strip.start) * (strip.stop if symmetric else out.shape[1]) for strip in strips]
        slow = sum(cells) / self.size * row_work > _WORK_TO_ANNOUNCE
        with step("Computing the kernel", sum(cells)) if slow else nullcontext(lambda done: None) as advance:

            def fill(number: int) -> None:
                self._fill_strip(matrix, strips[number], out, scales, symmetric)
                advance(cells[number])

            with one_blas_thread():
                in_threads(fill, range(len(strips)))

    def _fill_strip(self, matrix: Matrix, strip: slice, out: Floats, scales: Floats, symmetric: bool) -> None:
        block, reach = out[strip], strip.stop if symmetric else out.shape[1]
        if isinstance(matrix, np.ndarray):
            left = np.array(matrix[strip], self.dtype)  # a copy, or NumPy would choose the symmetric routine
        else:
            rows = self._rows(matrix, strip)
            left = np.zeros((len(block), len(self.dense)), self.dtype)
            if left.size:
                loops.gather_dense(*rows, self.slots, left)
        right = self.dense
        if len(block) <= 4 and self.sparse:  # with so few rows, reading the dense block is the main cost
            held = np.flatnonzero(left.any(axis=0))
            left, right = left[:, held], right[held]
        for tile in spans(reach, int(loops.WORK_PER_CALL / (left.size * _DENSE_COST + 1)) + 1):
            checkpoint()
            np.matmul(left, right[:, tile], out=block[:, tile])
        done = 0 if self.sparse and len(self.rows) else len(block)
        while done < len(block):
            checkpoint()
            first = strip.start if symmetric else self.size
            done = loops.scatter(*rows, self.starts, self.rows, self.values, first, reach, done, block)
        if self.bits:
            self.bits.add(rows, reach, block)
        if len(scales):
            loops.scale(block, scales[strip], self.scales[:reach])
        if symmetric:
            loops.mirror(out, strip.start, strip.stop)

    def _rows(self, matrix: Sparse, rows: slice) -> tuple[Indices, Indices, Floats]:
        """Some rows in the types that the compiled loops take, whatever the matrix's own."""
        ends = matrix.indptr[rows.start : rows.stop + 1].astype(np.int64)
        entries = slice(ends[0], ends[-1])
        columns = np.require(matrix.indices[entries], np.int32, ["C", "W"]).view(np.uint32)
        return ends - ends[0], columns, np.require(matrix.data[entries], self.dtype, ["C", "W"])

    def _flat(self, scales: Floats | None) -> Floats:
        return np.array([] if scales is None else scales, self.dtype)


def inverse_norms(diagonal: Floats) -> Floats:
    """`1 / sqrt(k(x, x))`, or 0 for an item with no features."""
    return np.divide(1, np.sqrt(np.abs(diagonal)), out=np.zeros(diagonal.shape), where=diagonal > 0)

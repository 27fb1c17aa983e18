"""The positional kernel for one length of k-mer, unnormalised and in whole shares."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Sparse, lengths_of
from seqsvm.core.memory import reserve
from seqsvm.core.state import remembered
from seqsvm.core.threads import checkpoint, in_threads, spans
from seqsvm.gram.engine import Index
from seqsvm.gram.terms import fill_by_terms
from seqsvm.kernels.counting.base import BYTES_PER_COUNT, FEW_BYTES, CountingPoints, Counts
from seqsvm.kernels.counting.positional.placing import Placing, PlacingKernel, placing
from seqsvm.letters.alphabets import Encoded, batches
from seqsvm.letters.windows import WindowColumns, stack

_LETTERS_PER_BATCH = 2**16
_BYTES_PER_COLUMN = 60  # a key and its hash table with room to grow, and the index's own numbers
_ROWS_PER_PRODUCT = 1024


class PlacedPoints(CountingPoints[WindowColumns]):
    """Strings whose pieces are the placed words of one length."""

    stage: PlacingKernel
    length: int

    def batches(self) -> list[slice]:
        return batches(self.sequences, _LETTERS_PER_BATCH)

    def count(self, batch: slice, columns: WindowColumns, *, learn: bool = False) -> Sparse:
        """Some items' shares. Words that `columns` lacks are left out, unless it is to `learn` them."""
        text = self.stage.encode(self.sequences[batch])
        stretches = self._placing.stretches(text, with_keys=not learn)
        first, *others = (self._count_stretch(text, bins, columns, learn) for bins in stretches)
        if not others:
            return first
        # Later stretches may have learned more columns.
        return sum((stack([counts], columns.size) for counts in others), stack([first], columns.size))

    def _count_stretch(
        self, text: Encoded, bins: range | None, columns: WindowColumns, learn: bool
    ) -> Sparse:
        checkpoint()
        keys, shares, ends = self._placing.count(text, self.length, bins)
        found = self._learn(keys, columns) if learn else columns.find(keys)
        known = found >= 0
        if not known.all():
            shares, found, ends = shares[known], found[known], np.append(0, np.cumsum(known))[ends]
        return scipy.sparse.csr_array((shares, found, ends.astype(np.int32)), (len(ends) - 1, columns.size))

    def new_columns(self) -> WindowColumns:
        return WindowColumns(self._placing.shapes)

    def spread(self, sums: Floats) -> Floats:
        """Weights for the placed words, from the (columns, outputs) sums of the support vectors' shares."""
        return sums

    def features(self) -> Sparse:
        return self._counts().matrix

    def scratch_bytes(self) -> int:
        sizes = lengths_of(self.sequences)
        entries = self._placing.most_entries(sizes, self.length)
        longest = min(int(sizes.max(initial=0)), self.stage.span or 2**62)
        possible = (longest // self.stage.shift + 3) * self.stage.radix**self.length
        return BYTES_PER_COUNT * entries + _BYTES_PER_COLUMN * min(entries, possible)

    @property
    def _placing(self) -> Placing:
        return placing(self.stage)

    @property
    def _mostly_ones(self) -> bool:
        return self.stage.shift == 1

    @property
    def _one_word_per_bin(self) -> bool:
        return self.stage.shift == 1 and not self.stage.reverse_complement

    def _learn(self, keys: Indices, columns: WindowColumns) -> Indices:
        return columns.learn(keys)

    def _count(self) -> tuple[Counts[WindowColumns], Floats]:
        if (size := self.scratch_bytes()) > FEW_BYTES:
            reserve(size, "counting for the positional kernel", "set its span")
        columns = self.new_columns()
        blocks = [self.count(batch, columns, learn=True) for batch in self.batches()]
        return Counts(stack(blocks, columns.size), columns), self._squares()

    def _measure(self) -> Floats:
        return np.concatenate(in_threads(self._measure_batch, self.batches()))

    def _measure_batch(self, batch: slice) -> Floats:
        text = self.stage.encode(self.sequences[batch])
        squares: Floats = np.sum(
            [self._measure_stretch(text, bins) for bins in self._placing.stretches(text)], axis=0
        )
        return squares

    def _measure_stretch(self, text: Encoded, bins: range | None) -> Floats:
        if self._one_word_per_bin:
            return np.diff(self._placing.find(text, self.length, bins).ends).astype(np.float64)
        _, shares, ends = self._placing.count(text, self.length, bins)
        return _sum_by_item(shares.astype(np.float64) ** 2, ends)

    def _rows_for(self, columns: WindowColumns) -> Sparse:
        if (known := self._counted_in(columns)) is not None:
            return known
        return stack(in_threads(lambda batch: self.count(batch, columns), self.batches()), columns.size)


@dataclass(frozen=True, eq=False)
class _Projection:
    """`X M Yᵀ` as `X @ constant + (X @ varying) Vᵀ`, where V is the columns of Y that vary.

    So the positions at which all of Y agrees cost one number for each row of X, summed in float64.
    """

    constant: Floats
    varying: Sparse
    index: Index


class SubstitutedPoints(PlacedPoints):
    """Single letters that are alike by degrees: each stands for a vector, and is compared by dot product.

    A bin's columns are always the whole alphabet in order, since a letter counts for its neighbours too.
    """

    vectors: Floats
    """(letters, dimensions)."""

    def cross(self, other: Self, out: Floats) -> None:
        self.cross_leading(other, out)

    def cross_leading(self, other: Self, out: Floats) -> None:
        counts, projection = self._rows_for(other._counts().columns), other._projection(out)
        for rows in spans(len(self), _ROWS_PER_PRODUCT):
            projection.index.cross(counts[rows] @ projection.varying, out[rows])
            out[rows] += (counts[rows] @ projection.constant)[:, None]

    def gram(self, out: Floats) -> None:
        fill_by_terms(self, out)

    def spread(self, sums: Floats) -> Floats:
        by_bin = sums.reshape(-1, len(self.vectors), sums.shape[1])
        spread: Floats = (self._similarities @ by_bin).reshape(sums.shape)
        return spread

    def features(self) -> Sparse:
        counts = self._counts().matrix
        rows: Sparse = counts @ self._in_each_bin(self.vectors, counts.shape[1])
        return rows

    def scratch_bytes(self) -> int:
        own = super().scratch_bytes()
        return 2 * own + own * len(self.vectors) * _ROWS_PER_PRODUCT // max(len(self), _ROWS_PER_PRODUCT)

    def drop_scratch(self) -> None:
        super().drop_scratch()
        self._projections.clear()

    @property
    def _similarities(self) -> Floats:
        return self.vectors @ self.vectors.T

    @remembered
    def _projections(self) -> dict[tuple[WindowColumns, str], _Projection]:
        return {}

    def _projection(self, out: Floats) -> _Projection:
        counts = self._counts()
        if (projection := self._projections.get((counts.columns, out.dtype.name))) is None:
            shares, width = counts.matrix, counts.matrix.shape[1]
            first = shares[:1].sum(axis=0)
            as_first = np.bincount(shares.indices[shares.data == first[shares.indices]], minlength=width)
            constant = as_first == len(self)
            varying = np.flatnonzero((np.bincount(shares.indices, minlength=width) > 0) & ~constant)
            alike = self._in_each_bin(self._similarities, width)
            index = Index(shares[:, varying], out.dtype)
            projection = _Projection(alike @ (first * constant), alike[:, varying], index)
            self._projections[counts.columns, out.dtype.name] = projection
        return projection

    def _in_each_bin(self, block: Floats, width: int) -> Sparse:
        """A matrix with `block` down its diagonal, once for each bin of counts of this width."""
        bins = scipy.sparse.eye_array(width // len(block), format="csr")
        return scipy.sparse.csr_array(scipy.sparse.kron(bins, block, "csr"))

    def _learn(self, keys: Indices, columns: WindowColumns) -> Indices:
        bins = np.unique(self._placing.bins(keys[columns.find(keys) < 0]))
        letters = np.arange(len(self.vectors))
        columns.learn(self._placing.keys(np.repeat(bins, len(letters)), np.tile(letters, len(bins)), 1))
        return columns.find(keys)

    def _measure_batch(self, batch: slice) -> Floats:
        if self._one_word_per_bin:
            found = self._placing.find(self.stage.encode(self.sequences[batch]), 1)
            return _sum_by_item(self._similarities.diagonal()[found.words], found.ends)
        columns = self.new_columns()
        counts = stack([self.count(batch, columns, learn=True)], columns.size)
        rows = counts @ self._in_each_bin(self.vectors, columns.size)
        return _sum_by_item(rows.data**2, rows.indptr)


def _sum_by_item(values: Floats, ends: Indices) -> Floats:
    sums, held = np.zeros(len(ends) - 1), np.diff(ends) > 0
    sums[held] = np.add.reduceat(values, ends[:-1][held])
    return sums

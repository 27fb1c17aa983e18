"""What the counting kernels share: `k(x, y) = Σ_s w_s φ_s(x) φ_s(y)`, over the pieces `s` of strings."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.stage import Flow
from seqsvm.gram.engine import Index, inverse_norms
from seqsvm.gram.points import Points, remembered
from seqsvm.kernels.base import Kernel
from seqsvm.letters.alphabets import Reading


class CountingKernel(Reading, Kernel):
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    normalize: bool = True
    """Divide by `sqrt(k(x, x) k(y, y))`, so that length does not count. If false, the counts are exact."""


class Counts:
    """The (items, pieces) counts of a set, and whatever gave the pieces their columns."""

    def __init__(self, matrix: Sparse, columns: Any) -> None:
        self.matrix, self.columns = matrix, columns
        self.indexes: dict[str, Index] = {}


class Counted(Points):
    """Strings under a counting kernel. A subclass says how to count; the products are made here."""

    stage: CountingKernel
    sequences: list[str]

    def _count(self) -> tuple[Counts, Floats]:
        """These items' counts, and their unnormalised `k(x, x)`."""
        raise NotImplementedError

    def _measure(self) -> Floats:
        """Just the unnormalised `k(x, x)`, in bounded memory."""
        raise NotImplementedError

    def _rows_for(self, columns: Any) -> Sparse:
        """These items in another set's columns."""
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.sequences)

    def take(self, rows: Indices) -> Self:
        taken = replace(self, sequences=[self.sequences[row] for row in rows.tolist()])
        if "_squares" in vars(self):
            vars(taken)["_squares"] = self._squares[rows]
        if "_counts" in vars(self):
            vars(taken)["_counts"] = Counts(self._counts.matrix[rows], self._counts.columns)
        return taken

    def drop_scratch(self) -> None:
        vars(self).pop("_counts", None)

    def diagonal(self) -> Floats:
        return (self._squares > 0).astype(np.float64) if self.stage.normalize else self._squares

    def cross(self, other: Self, out: Floats) -> None:
        index, columns = other._index(out), other._counts.columns
        index.cross(self._rows_for(columns), out, self._scales if self.stage.normalize else None)

    def gram(self, out: Floats) -> None:
        self._index(out).gram(self._rows_for(self._counts.columns), out, self.diagonal())

    @property
    def precise(self) -> bool:
        return not self.stage.normalize

    @remembered
    def _counts(self) -> Counts:
        counts, squares = self._count()
        vars(self).setdefault("_squares", squares)
        return counts

    @remembered
    def _squares(self) -> Floats:
        return self._measure()

    @property
    def _scales(self) -> Floats:
        return self._scales_of(self._squares)

    def _scales_of(self, squares: Floats) -> Floats:
        return inverse_norms(squares) if self.stage.normalize else np.ones(len(squares))

    def _column_weights(self) -> Floats | None:
        """What the index multiplies each column by."""
        raise NotImplementedError

    def _index(self, out: Floats) -> Index:
        counts = self._counts
        if out.dtype.name not in counts.indexes:
            scales = self._scales if self.stage.normalize else None
            counts.indexes[out.dtype.name] = Index(counts.matrix, out.dtype, self._column_weights(), scales)
        return counts.indexes[out.dtype.name]

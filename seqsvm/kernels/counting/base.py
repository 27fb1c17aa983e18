"""What the counting kernels share: `k(x, y) = Σ_s w_s φ_s(x) φ_s(y)`, over the pieces `s` of strings."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.stage import Flow, Learnt
from seqsvm.core.state import remembered
from seqsvm.gram.engine import Index, inverse_norms
from seqsvm.gram.points import Points
from seqsvm.kernels.base import Kernel
from seqsvm.letters.alphabets import LetterSettings

BYTES_PER_COUNT = 16
"""A column and a value, held twice: while batches are joined, and then in an index."""
FEW_BYTES = 2**26
"""Counts up to this size are made without asking, and held whole."""

Numbering = TypeVar("Numbering")
"""Whatever gives the pieces their columns: a list of words, or an automaton."""


class CountingKernel(LetterSettings, Kernel[Learnt, list[str]]):
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    normalize: bool = True
    """Divide by `sqrt(k(x, x) k(y, y))`, so that length does not count. If false, the counts are exact."""


@dataclass(eq=False)
class Counts(Generic[Numbering]):
    """The (items, pieces) counts of a set, with the Gram engine's index of them in each precision."""

    matrix: Sparse
    columns: Numbering
    indexes: dict[str, Index] = field(default_factory=dict)


@dataclass(eq=False)
class Scratch(Generic[Numbering]):
    """What has been worked out so far about a set. It saves time, and never changes a value."""

    counts: Counts[Numbering] | None = None
    squares: Floats | None = None
    """Each item's unnormalised `k(x, x)`, which any pass over the strings gives on the way."""


class CountingPoints(Points, Generic[Numbering]):
    """Strings under a counting kernel. A subclass says how to count; the products are made here."""

    stage: CountingKernel
    sequences: list[str]

    @abstractmethod
    def _count(self) -> tuple[Counts[Numbering], Floats]:
        """These items' counts, and their unnormalised `k(x, x)`."""

    @abstractmethod
    def _measure(self) -> Floats:
        """Just the unnormalised `k(x, x)`, in bounded memory."""

    @abstractmethod
    def _rows_for(self, columns: Numbering) -> Sparse:
        """These items in another set's columns."""

    def _column_weights(self, columns: Numbering) -> Floats | None:
        """What the index multiplies each column by, if anything."""
        return None

    @property
    def _mostly_ones(self) -> bool:
        """Whether the counts are whole, unweighted and seldom above 1, so that the index may use bits."""
        return False

    def __len__(self) -> int:
        return len(self.sequences)

    def take(self, rows: Indices) -> Self:
        taken = replace(self, sequences=[self.sequences[row] for row in rows.tolist()])
        if (squares := self.scratch.squares) is not None:
            taken.scratch.squares = squares[rows]
        if counts := self.scratch.counts:
            taken.scratch.counts = Counts(counts.matrix[rows], counts.columns)
        return taken

    def diagonal(self) -> Floats:
        squares = self._squares()
        return (squares > 0).astype(np.float64) if self.stage.normalize else squares

    def cross(self, other: Self, out: Floats) -> None:
        if not any(self.sequences):  # as when a model is tried out on loading: it needs no index of `other`
            out[:] = 0
            return
        counts = other._counts()
        index, rows = other._index(counts, out), self._rows_for(counts.columns)
        index.cross(rows, out, self.scales() if self.stage.normalize else None)

    def cross_leading(self, other: Self, out: Floats) -> None:
        self.cross(other, out)  # the index fills as many columns as `out` has

    def gram(self, out: Floats) -> None:
        counts = self._counts()
        self._index(counts, out).gram(self._rows_for(counts.columns), out, self.diagonal())

    @property
    def precise(self) -> bool:
        return not self.stage.normalize

    def content(self) -> list[str]:
        return self.sequences

    def drop_scratch(self) -> None:
        self.scratch.counts = None

    def scales(self) -> Floats:
        """What each item's counts are multiplied by: `1 / sqrt(k(x, x))` if the kernel is normalised."""
        return inverse_norms(self._squares()) if self.stage.normalize else np.ones(len(self))

    @remembered
    def scratch(self) -> Scratch[Numbering]:
        return Scratch()

    def _counts(self) -> Counts[Numbering]:
        counts = self.scratch.counts
        if counts is None:
            counts, self.scratch.squares = self._count()
            self.scratch.counts = counts
        return counts

    def _counted_in(self, columns: Numbering) -> Sparse | None:
        """These items' counts, if they are at hand and have these very columns."""
        counts = self.scratch.counts
        return counts.matrix if counts and counts.columns is columns else None

    def _squares(self) -> Floats:
        if self.scratch.squares is None:
            self.scratch.squares = self._measure()
        return self.scratch.squares

    def _index(self, counts: Counts[Numbering], out: Floats) -> Index:
        if out.dtype.name not in counts.indexes:
            weights = self._column_weights(counts.columns)
            scales = self.scales() if self.stage.normalize else None
            index = Index(counts.matrix, out.dtype, weights, scales, mostly_ones=self._mostly_ones)
            counts.indexes[out.dtype.name] = index
        return counts.indexes[out.dtype.name]

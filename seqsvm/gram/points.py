"""Items as a fitted kernel sees them.

`Points` needs four methods. Three further base classes add what only some kernels have: `ExplicitPoints`
for feature rows, `FoldablePoints` for weights, and `DerivedPoints` for a kernel over other kernels.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from math import inf
from typing import Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask, Matrix, Sparse
from seqsvm.core.items import take
from seqsvm.core.state import State, require
from seqsvm.core.threads import in_threads, strips

_CELLS_PER_STRIP = 2**17  # a strip and its temporaries stay in the processor's cache

MOST_WEIGHTS = 25_000_000
"""`collapse` declines to make more than these 200 MB."""


class Weights(State):
    """Sums `Σ_i c_i k(x_i, ·)`, one per output, folded into one weight per explicit feature."""

    @classmethod
    def expect(cls, weights: "Weights") -> Self:
        """The same weights, once they are known to be of this kind. Only a damaged file has another."""
        if not isinstance(weights, cls):
            raise TypeError("the weights belong to another kernel")
        return weights


@dataclass(frozen=True, eq=False)
class Term:
    """One term of a kernel that is a sum: `weight × scales[i] × scales[j] × k(points[i], points[j])`."""

    points: "Points"
    weight: float = 1.0
    scales: Floats | None = None

    def factors(self) -> Floats:
        return np.ones(len(self.points)) if self.scales is None else self.scales


class Points(State):
    """A set of items under one kernel, which gives the kernel's values against another such set.

    A subclass provides `__len__`, `take`, `diagonal` and `cross`; all else has a default. Its fields are
    the least that defines it (sequences, not their counts), since a model file stores its support vectors
    this way. Indexes are cached properties, so many blocks against one set are cheap.

    >>> from seqsvm.kernels import Linear
    >>> points = Linear().apply(None, np.array([[1.0, 0.0], [1.0, 2.0]]))
    >>> block = np.empty((1, 2))
    >>> points.take(np.array([1])).cross(points, block)
    >>> block.tolist(), points.diagonal().tolist()
    ([[1.0, 5.0]], [1.0, 5.0])
    """

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Indices) -> Self:
        """These rows, in this order. They may repeat, and there may be none."""

    @abstractmethod
    def diagonal(self) -> Floats:
        """`k(x, x)` for each item, in float64."""

    @abstractmethod
    def cross(self, other: Self, out: Floats) -> None:
        """Fill the C-ordered float32 or float64 `out[i, j]` with `k(self[i], other[j])`.

        `other` is the side that is reused: the training or support items.
        """

    def gram(self, out: Floats) -> None:
        """Fill `out` with the exactly symmetric matrix of these items against themselves."""
        self.cross(self, out)

    def cross_leading(self, other: Self, out: Floats) -> None:
        """`cross` against only the first `out.shape[1]` of `other`, as a strip of a triangle needs.

        Override it if `other` keeps an index, which should serve every strip.
        """
        self.cross(take(other, np.arange(out.shape[1])), out)

    def terms(self, room: float = inf) -> list[Term]:
        """Kernels that add up to this one. A Gram matrix is filled with one of them at a time.

        A kernel that can be divided further does so until each term's counts fit in `room` bytes.
        """
        return [Term(self)]

    # What the kernel says of itself and of the items.

    @property
    def definite(self) -> bool:
        """Whether every Gram matrix is sure to be positive semi-definite."""
        return True

    @property
    def precise(self) -> bool:
        """Whether float32 would lose too much, as it does for unnormalised counts."""
        return False

    def blank(self) -> Mask:
        """The items in which this kernel finds nothing to compare."""
        blank: Mask = self.diagonal() == 0
        return blank

    def content(self) -> list[str] | Matrix | None:
        """The items' strings or feature rows, if they are kept, by which people can recognise them."""
        return None

    def matches(self) -> Sparse | None:
        """(items, training items) alignment scores in bits, if the kernel finds homologues."""
        return None

    def items_held(self) -> int:
        return len(self)

    # For planning memory.

    def scratch_bytes(self) -> int:
        """Roughly the room for counts and indexes without which it cannot fill a Gram matrix."""
        return 0

    def total_scratch_bytes(self) -> int:
        """The same with every term's held at once, as feature rows and repeated calls of `cross` need."""
        return self.scratch_bytes()

    def least_cross_bytes(self) -> int:
        """The least of them with which `cross` works, as it does for a part of another kernel."""
        return self.scratch_bytes()

    def drop_scratch(self) -> None:
        """Let go of the counts and indexes. They are made again if they are needed."""

    # Any points can be asked for features or weights. These are the answers of those that have none.

    @property
    def explicit(self) -> bool:
        """Whether `features` can be called."""
        return False

    def features(self) -> Matrix:
        raise TypeError(f"{type(self).__name__} has no explicit features")

    def collapse(self, coefficients: Sparse) -> Weights | None:
        return None

    def score(self, weights: Weights) -> Floats:
        raise TypeError(f"{type(self).__name__} cannot score with weights")


class ExplicitPoints(Points):
    """Points whose kernel is the dot product of rows that can be listed, as the linear solver needs."""

    @property
    def explicit(self) -> bool:
        """Override it where that depends on the settings or the parts."""
        return True

    @abstractmethod
    def features(self) -> Matrix:
        """Rows whose dot products are this kernel. The columns may depend on the set."""


class FoldablePoints(Points):
    """Points whose sums `Σ_i c_i k(x_i, ·)` fold into weights, so that scoring needs no support vectors."""

    @abstractmethod
    def collapse(self, coefficients: Sparse) -> Weights | None:
        """Fold (outputs, items) coefficients into weights, or give None if those would be too large."""

    @abstractmethod
    def score(self, weights: Weights) -> Floats:
        """The (items, outputs) values of collapsed sums at these items, in float64."""


class DerivedPoints(Points):
    """A kernel whose every entry follows from the same entry, and the diagonals, of other kernels.

    A pipeline that already holds the parts' matrices calls `derive`, and computes nothing twice.
    """

    parts: tuple[Points, ...]

    @abstractmethod
    def combine(self, blocks: list[Floats], rows: list[Floats], columns: list[Floats], out: Floats) -> None:
        """Fill `out` from each part's block. `rows` and `columns` are each part's diagonal on either
        side, shaped to broadcast against the block. `out` may be the first block itself.
        """

    def joined(self) -> Points | None:
        """Points with the same values in float32, if their one matrix is quicker to fill than the parts'."""
        return None

    def derive(self, blocks: list[Floats], rows: list[Floats], columns: list[Floats], out: Floats) -> None:
        """`combine` for whole matrices and flat diagonals, in strips on threads."""

        def fill(strip: slice) -> None:
            row_diagonals = [diagonal[strip, None] for diagonal in rows]
            self.combine([block[strip] for block in blocks], row_diagonals, columns, out[strip])

        in_threads(fill, strips(len(out), out.shape[1], _CELLS_PER_STRIP))

    def __len__(self) -> int:
        return len(self.parts[0])

    def take(self, rows: Indices) -> Self:
        return replace(self, parts=tuple(part.take(rows) for part in self.parts))

    def diagonal(self) -> Floats:
        diagonals = self._part_diagonals()
        out = np.empty(len(self))
        self.combine(diagonals, diagonals, diagonals, out)
        return out

    def cross(self, other: Self, out: Floats) -> None:
        blocks = [out, *(np.empty_like(out) for _ in self.parts[1:])]
        for mine, theirs, block in zip(self.parts, other.parts, blocks, strict=True):
            if other is self:
                mine.gram(block)
            else:
                mine.cross(theirs, block)
        self.derive(blocks, self._part_diagonals(), other._part_diagonals(), out)

    def cross_leading(self, other: Self, out: Floats) -> None:
        blocks = [out, *(np.empty_like(out) for _ in self.parts[1:])]
        for mine, theirs, block in zip(self.parts, other.parts, blocks, strict=True):
            mine.cross_leading(theirs, block)
        columns = [diagonal[: out.shape[1]] for diagonal in other._part_diagonals()]
        self.derive(blocks, self._part_diagonals(), columns, out)

    @property
    def definite(self) -> bool:
        return all(part.definite for part in self.parts)

    @property
    def precise(self) -> bool:
        return any(part.precise for part in self.parts)

    def blank(self) -> Mask:
        blank: Mask = np.logical_and.reduce([part.blank() for part in self.parts])
        return blank

    def content(self) -> list[str] | Matrix | None:
        """That of the first part that keeps strings, which say the most; or else the first part's."""
        contents = [part.content() for part in self.parts]
        return next((content for content in contents if isinstance(content, list)), contents[0])

    def scratch_bytes(self) -> int:
        return sum(part.least_cross_bytes() for part in self.parts)

    def total_scratch_bytes(self) -> int:
        return sum(part.total_scratch_bytes() for part in self.parts)

    def drop_scratch(self) -> None:
        for part in self.parts:
            part.drop_scratch()

    def check(self) -> None:
        require(len({len(part) for part in self.parts}) == 1, "a kernel's parts differ in length")

    def _part_diagonals(self) -> list[Floats]:
        return [part.diagonal() for part in self.parts]

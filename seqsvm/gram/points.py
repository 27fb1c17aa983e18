"""Items as a fitted kernel sees them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, Self, TypeVar

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask, Matrix, Sparse
from seqsvm.core.state import State, require
from seqsvm.core.threads import in_threads, spans

_CELLS_PER_STRIP = 2**17  # a strip and its temporaries stay in the processor's cache

MOST_WEIGHTS = 25_000_000
"""`collapse` declines to make more than these 200 MB."""

Value = TypeVar("Value")


class remembered(Generic[Value]):
    """`cached_property` without Python 3.11's lock, which every instance of a class would wait on."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value: Value = vars(instance).setdefault(self.compute.__name__, self.compute(instance))
        return value


class Weights(State):
    """Sums `Σ_i c_i k(x_i, ·)`, one per output, folded into one weight per explicit feature."""


class Points(State):
    """A set of items under one kernel: it gives blocks, a diagonal, and explicit features if it has them.

    Its fields are the least that defines it (sequences, not their counts), since a model file stores its
    support items this way. Indexes are cached properties, so many blocks against one set are cheap.
    """

    def __len__(self) -> int:
        raise NotImplementedError

    def take(self, rows: Indices) -> Self:
        raise NotImplementedError

    def items_held(self) -> int:
        return len(self)

    def diagonal(self) -> Floats:
        """`k(x, x)` for each item, in float64."""
        raise NotImplementedError

    def cross(self, other: Self, out: Floats) -> None:
        """Fill the C-ordered float32 or float64 `out[i, j]` with `k(self[i], other[j])`, on threads.

        `other` is the side that is reused: the training or support items.
        """
        raise NotImplementedError

    def gram(self, out: Floats) -> None:
        """Fill `out` with the exactly symmetric matrix of these items against themselves."""
        self.cross(self, out)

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

    def scratch_bytes(self) -> int:
        """Roughly the most that its counts and indexes take while it computes values."""
        return 0

    def drop_scratch(self) -> None:
        """Let go of them. They are made again if they are needed."""

    @property
    def explicit(self) -> bool:
        """Whether `features` can be called."""
        return False

    def features(self) -> Matrix:
        """Rows whose dot products are this kernel. The columns may depend on the set."""
        raise NotImplementedError

    def collapse(self, coefficients: Sparse) -> Weights | None:
        """Fold (outputs, items) coefficients into weights, or give None if this kernel has none."""
        return None

    def score(self, weights: Any) -> Floats:
        """The (items, outputs) values of collapsed sums at these items, in float64."""
        raise NotImplementedError

    def heaviest(self, weights: Any, output: int, count: int) -> list[tuple[str, float]]:
        """For a counting string kernel: the k-mers with the largest weights, best first."""
        raise NotImplementedError

    def by_position(self, weights: Any, item: int, output: int) -> Floats:
        """For a counting string kernel: one item's score, shared out over the letters of its input."""
        raise NotImplementedError


class Derived(Points):
    """A kernel whose every entry follows from the same entry, and the diagonals, of other kernels.

    A pipeline that already holds the parts' matrices calls `derive`, and computes nothing twice.
    """

    parts: tuple[Points, ...]

    def combine(self, blocks: list[Floats], rows: list[Floats], columns: list[Floats], out: Floats) -> None:
        """Fill `out` from each part's block. `rows` and `columns` are each part's diagonal on either
        side, shaped to broadcast against the block. `out` may be the first block itself.
        """
        raise NotImplementedError

    def derive(self, blocks: list[Floats], rows: list[Floats], columns: list[Floats], out: Floats) -> None:
        """`combine` for whole matrices and flat diagonals, in strips on threads."""

        def fill(strip: slice) -> None:
            self.combine([b[strip] for b in blocks], [r[strip, None] for r in rows], columns, out[strip])

        in_threads(fill, spans(len(out), _CELLS_PER_STRIP // max(out.shape[1], 1) + 1))

    def __len__(self) -> int:
        return len(self.parts[0])

    def take(self, rows: Indices) -> Self:
        return replace(self, parts=tuple(part.take(rows) for part in self.parts))

    def diagonal(self) -> Floats:
        diagonals = [part.diagonal() for part in self.parts]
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
        self.derive(blocks, [p.diagonal() for p in self.parts], [p.diagonal() for p in other.parts], out)

    @property
    def definite(self) -> bool:
        return all(part.definite for part in self.parts)

    @property
    def precise(self) -> bool:
        return any(part.precise for part in self.parts)

    def blank(self) -> Mask:
        blank: Mask = np.logical_and.reduce([part.blank() for part in self.parts])
        return blank

    def scratch_bytes(self) -> int:
        return sum(part.scratch_bytes() for part in self.parts)

    def drop_scratch(self) -> None:
        for part in self.parts:
            part.drop_scratch()

    def check(self) -> None:
        require(len({len(part) for part in self.parts}) == 1, "a kernel's parts differ in length")

"""A kernel written as a plain function of two items."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask, Matrix, dense
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.stage import Flow
from seqsvm.core.state import remembered, require
from seqsvm.core.threads import checkpoint
from seqsvm.gram.points import Points
from seqsvm.kernels.base import Kernel


class FunctionKernel(Kernel[None, list[str] | Matrix]):
    """The base of a kernel that is given as `k(x, y)`: write `compare`, and set `type`.

    It then trains, saves, predicts and is explained by its support vectors. `compare` gets two strings as
    the user gave them; with `reads = (Flow.MATRIX,)` it gets two vectors. It is called from Python for
    every pair, which suits up to a few thousand items.

    >>> class SharedLetters(FunctionKernel):
    ...     def compare(self, x, y):
    ...         return len(set(x) & set(y))
    >>> SharedLetters().gram(["MKV", "MKL", ""]).tolist()
    [[3.0, 2.0, 0.0], [2.0, 3.0, 0.0], [0.0, 0.0, 0.0]]
    """

    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)
    definite: ClassVar[bool] = False
    """Whether every Gram matrix is sure to be positive semi-definite. If not, runs check the eigenvalues."""

    @abstractmethod
    def compare(self, x: Any, y: Any) -> float:
        """`k(x, y)`, which must equal `k(y, x)`. It never gets an empty string, whose values are all 0."""

    def apply(self, state: None, *inputs: list[str] | Matrix) -> "FunctionPoints":
        return FunctionPoints(self, inputs[0])


class FunctionPoints(Points, tag="function_points"):
    stage: FunctionKernel
    items: list[str] | Matrix

    def __len__(self) -> int:
        return len(self.items) if isinstance(self.items, list) else self.items.shape[0]

    def take(self, rows: Indices) -> Self:
        return replace(self, items=take(self.items, rows))

    def diagonal(self) -> Floats:
        return self._diagonal

    def cross(self, other: Self, out: Floats) -> None:
        for row, x in enumerate(self._arguments):
            checkpoint()
            out[row] = [self._value(x, y) for y in other._arguments]

    def gram(self, out: Floats) -> None:
        for row, x in enumerate(self._arguments):
            checkpoint()
            out[row, :row] = out[:row, row] = [self._value(x, y) for y in self._arguments[:row]]
        np.fill_diagonal(out, self._diagonal)

    @property
    def definite(self) -> bool:
        return self.stage.definite

    @property
    def precise(self) -> bool:
        return True  # nothing is known of the values' range

    def blank(self) -> Mask:
        return np.array([_is_empty(x) for x in self._arguments], bool)

    def content(self) -> list[str] | Matrix:
        return self.items

    def check(self) -> None:
        require(isinstance(self.items, list) or self.items.ndim == 2, "vectors should form a matrix")

    @remembered
    def _arguments(self) -> Sequence[str | Floats]:
        """Each item as `compare` gets it. Vectors are read-only, since they are the model's own."""
        if isinstance(self.items, list):
            return self.items
        rows = dense(self.items).view()
        rows.flags.writeable = False
        return list(rows)

    @remembered
    def _diagonal(self) -> Floats:
        return np.array([self._value(x, x) for x in self._arguments], np.float64)

    def _value(self, x: str | Floats, y: str | Floats) -> float:
        if _is_empty(x) or _is_empty(y):
            return 0.0
        try:
            value = float(self.stage.compare(x, y))
        except Exception as error:
            raise Error(f"{self._call(x, y)} failed with {type(error).__name__}: {error}") from error
        if not math.isfinite(value):
            raise Error(f"{self._call(x, y)} gave {value}, but a kernel's values must be finite")
        return value

    def _call(self, x: str | Floats, y: str | Floats) -> str:
        return f"{type(self.stage).__name__}.compare({x!r:.40}, {y!r:.40})"


def _is_empty(item: str | Floats) -> bool:
    return isinstance(item, str) and not item

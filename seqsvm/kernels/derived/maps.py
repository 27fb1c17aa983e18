"""Kernels that map another kernel's matrix entry by entry. Given features, they map the dot products."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.stage import Flow, Learnt
from seqsvm.core.state import require
from seqsvm.gram.points import DerivedPoints, Points
from seqsvm.kernels.base import Kernel
from seqsvm.kernels.linear import VectorPoints


@contextmanager
def refusing_overflow(message: str) -> Iterator[None]:
    """Turn an overflow in NumPy's arithmetic into an `Error` with this message."""
    try:
        with np.errstate(over="raise"):
            yield
    except FloatingPointError:
        raise Error(message) from None


class OverKernel(Kernel[Learnt, Points | Matrix]):
    """A kernel computed from one other: the dot product of its input features, or its input kernel."""

    reads: ClassVar[tuple[Flow, ...]] = (Flow.MATRIX, Flow.KERNEL)

    kernel: Kernel | None = Field(None, exclude=True)
    """In Python, the kernel to work on. Without one, the items are vectors."""

    def operands(self) -> tuple[Kernel, ...]:
        return (self.kernel,) if self.kernel else ()

    def part(self, given: Points | Matrix) -> Points:
        """The input, as points under the kernel that this one is computed from."""
        return given if isinstance(given, Points) else VectorPoints(given)


class MapKernel(OverKernel[Learnt]):
    def apply(self, state: Learnt, *inputs: Points | Matrix) -> Points:
        stage = self.as_fitted(state)
        # The points hold the inner kernel's points, so their settings need not hold the inner kernel.
        return MappedPoints((self.part(inputs[0]),), stage.replace(kernel=None) if stage.kernel else stage)

    def as_fitted(self, state: Learnt) -> "MapKernel[Learnt]":
        """These settings, with what was learned written into them."""
        return self

    @abstractmethod
    def map(self, block: Floats, rows: Floats, columns: Floats, out: Floats) -> None:
        """Fill `out`, which may be `block`, as `DerivedPoints.combine` does."""

    @property
    def keeps_definite(self) -> bool:
        """Whether the map of a positive semi-definite matrix is sure to be one too."""
        return True


class MappedPoints(DerivedPoints, tag="mapped"):
    stage: MapKernel

    def combine(self, blocks: list[Floats], rows: list[Floats], columns: list[Floats], out: Floats) -> None:
        self.stage.map(blocks[0], rows[0], columns[0], out)

    @property
    def definite(self) -> bool:
        return self.stage.keeps_definite and super().definite

    def check(self) -> None:
        require(len(self.parts) == 1, f"the {self.stage.type} kernel should have one part")


class _OfScaledProduct(MapKernel[None]):
    gamma: float = Field(1.0, gt=0)
    """What the dot product, or the input kernel, is multiplied by."""

    def _shift(self, block: Floats, offset: float, out: Floats) -> None:
        np.multiply(block, self.gamma, out=out)
        out += offset


class Polynomial(_OfScaledProduct):
    """`(gamma k + offset) ^ degree`, where `k` is the dot product or another kernel.

    >>> Polynomial(degree=2, offset=1).gram([[1, 2]], [[3, 4]]).item()
    144.0
    """

    type: ClassVar[str] = "polynomial"
    phrase: ClassVar[str] = "a polynomial kernel"
    quoted: ClassVar[tuple[str, ...]] = ("degree", "gamma", "offset")

    degree: int = Field(2, ge=1, le=100)
    """The power."""
    offset: float = 1.0
    """What is added before the power. The larger it is, the more the lower degrees count."""

    def map(self, block: Floats, rows: Floats, columns: Floats, out: Floats) -> None:
        remedy = "lower degree or gamma, or standardize the features"
        with refusing_overflow(f"the polynomial kernel of degree {self.degree} overflows; {remedy}"):
            self._shift(block, self.offset, out)
            base = out.copy()
            for bit in f"{self.degree:b}"[1:]:  # by squaring, which is far quicker than `pow`
                out *= out
                if bit == "1":
                    out *= base

    @property
    def keeps_definite(self) -> bool:
        return self.offset >= 0


class Sigmoid(_OfScaledProduct):
    """`tanh(gamma k + offset)`, where `k` is the dot product or another kernel. It can be indefinite.

    >>> round(Sigmoid(gamma=0.5).gram([[1, 1]]).item(), 4)
    0.7616
    """

    type: ClassVar[str] = "sigmoid"
    phrase: ClassVar[str] = "a sigmoid kernel"
    quoted: ClassVar[tuple[str, ...]] = ("gamma", "offset")

    offset: float = 0.0
    """What is added before the tanh."""

    def map(self, block: Floats, rows: Floats, columns: Floats, out: Floats) -> None:
        self._shift(block, self.offset, out)
        np.tanh(out, out=out)

    @property
    def keeps_definite(self) -> bool:
        return False

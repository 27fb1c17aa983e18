"""What every kernel stage provides, and its use from Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import DTypeLike

from seqsvm.core.arrays import Floats, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.objects import as_matrix, as_strings
from seqsvm.core.stage import Flow, Input, Learnt, Section, Transform
from seqsvm.core.state import State
from seqsvm.gram.points import Points
from seqsvm.kernels.explaining import (
    ScoreTerm,
    SupportExplainer,
    TermExplainer,
    TermSplit,
    UndividedExplainer,
)


class Kernel(Transform[Learnt, Input, Points]):
    """A stage whose `apply` gives `Points`. A subclass sets `type` and `reads`, and writes `apply`.

    In YAML a kernel names other kernels with `input`. In Python it holds them, in a `kernel` or
    `kernels` field declared with `exclude=True`, and returns them from `operands`.

    >>> from seqsvm.kernels import Linear
    >>> Linear().gram([[1, 0], [1, 2]]).tolist()
    [[1.0, 1.0], [1.0, 5.0]]
    """

    section: ClassVar[Section] = "kernels"

    def operands(self) -> tuple["Kernel", ...]:
        """The kernels that this one works on, when it is built in Python."""
        return ()

    def split(self, state: Learnt, term: ScoreTerm) -> TermSplit | None:
        """For a kernel whose inputs are kernels: its term of a score as a sum of theirs, if it is one."""
        return None

    def explainer(self, state: Learnt, term: ScoreTerm) -> TermExplainer:
        """What takes this kernel's term of a score apart, if it was not split."""
        if term.weights is not None:
            return UndividedExplainer(term.weights)
        assert term.support is not None
        return SupportExplainer(term, term.support)

    def gram(self, xs: object, ys: object = None, *, dtype: DTypeLike = "float64") -> Floats:
        """The kernel between each of `xs` and each of `ys`, or among `xs`.

        Items are strings, Biopython sequences or the rows of a matrix, and `dtype` is float32 or float64.
        A kernel that learns from items learns from `ys` when they are given: they stand for the training set.
        """
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise Error(f"dtype should be float32 or float64, not {np.dtype(dtype)}")
        fitted, columns = fit_kernel(self, xs if ys is None else ys)
        rows = columns if ys is None else fitted.points(xs)
        reserve(len(rows) * len(columns) * np.dtype(dtype).itemsize, "this Gram matrix")
        out = np.empty((len(rows), len(columns)), dtype)
        if ys is None:
            rows.gram(out)
        else:
            rows.cross(columns, out)
        return out


@dataclass(frozen=True)
class FittedKernel:
    """A kernel built in Python, with what it and its operands have learned."""

    kernel: Kernel
    state: State | None
    operands: tuple["FittedKernel", ...]

    def points(self, items: object) -> Points:
        items = _reusable(items)
        if not self.operands:
            return self.kernel.apply(self.state, _input(self.kernel, items))
        return self.kernel.apply(self.state, *(operand.points(items) for operand in self.operands))


def fit_kernel(kernel: Kernel, items: object) -> tuple[FittedKernel, Points]:
    """Fit a kernel and its operands to Python objects, and give those objects' points."""
    items = _reusable(items)
    operands = [fit_kernel(operand, items) for operand in kernel.operands()]
    if operands:
        state, points = kernel.fit_apply(*(operand_points for _, operand_points in operands))
    else:
        state, points = kernel.fit_apply(_input(kernel, items))
    return FittedKernel(kernel, state, tuple(fitted for fitted, _ in operands)), points


def _reusable(items: object) -> object:
    """Each operand reads the items, and an iterator can be read only once."""
    return list(items) if isinstance(items, Iterator) else items


def _input(kernel: Kernel, items: object) -> list[str] | Matrix:
    if Flow.MATRIX in kernel.reads:
        return as_matrix(items)
    if kernel.reads == (Flow.KERNEL,):
        raise Error(f"{type(kernel).__name__} needs the kernels that it works on")
    return as_strings(items)

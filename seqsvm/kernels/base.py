"""What every kernel stage provides, and its use from Python."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.objects import as_matrix, as_strings
from seqsvm.core.stage import Flow, Input, Learnt, Section, Transform
from seqsvm.core.state import State
from seqsvm.gram.points import Points


class Kernel(Transform[Learnt, Input, Points]):
    """A stage whose `apply` gives `Points`.

    In YAML a kernel names other kernels with `input`. In Python it holds them, in a `kernel` or
    `kernels` field declared with `exclude=True`, and returns them from `operands`.
    """

    section: ClassVar[Section] = "kernels"

    def operands(self) -> tuple["Kernel", ...]:
        return ()

    def gram(self, xs: Any, ys: Any = None, *, dtype: DTypeLike = "float64") -> Floats:
        """The kernel between each of `xs` and each of `ys`, or among `xs`.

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

    def points(self, items: Any) -> Points:
        items = _reusable(items)
        inputs = [operand.points(items) for operand in self.operands] or [_input(self.kernel, items)]
        points: Points = self.kernel.apply(self.state, *inputs)
        return points


def fit_kernel(kernel: Kernel, items: Any) -> tuple[FittedKernel, Points]:
    """Fit a kernel and its operands to Python objects, and give those objects' points."""
    items = _reusable(items)
    operands = [fit_kernel(operand, items) for operand in kernel.operands()]
    state, points = kernel.fit_apply(*[points for _, points in operands] or [_input(kernel, items)])
    return FittedKernel(kernel, state, tuple(fitted for fitted, _ in operands)), points


def _reusable(items: Any) -> Any:
    return list(items) if hasattr(items, "__next__") else items


def _input(kernel: Kernel, items: Any) -> Any:
    if Flow.MATRIX in kernel.reads:
        return as_matrix(items)
    if kernel.reads == (Flow.KERNEL,):
        raise Error(f"{type(kernel).__name__} needs the kernels that it works on")
    return as_strings(items)

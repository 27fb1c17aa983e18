"""Making an indefinite kernel positive semi-definite, in a way that extends to new items.

With the training matrix `K = UΛUᵀ`, an item whose kernel values against the training items are `k` gets
the features `k U |Λ|^-½`. On the training items their products are `U|Λ|Uᵀ`.
"""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.progress import step
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, require
from seqsvm.core.threads import checkpoint, spans
from seqsvm.gram.mercer import eigenpairs
from seqsvm.gram.points import Points
from seqsvm.kernels.base import Kernel
from seqsvm.kernels.linear import Vectors

_CELLS_PER_STRIP = 2**22


class Projection(State, tag="eigen_projection"):
    reference: Points
    """The training items."""
    axes: Floats
    """(training items, features)."""

    def check(self) -> None:
        require(self.axes.ndim == 2 and len(self.axes) == len(self.reference) > 0, "mismatched eigenvectors")


class Repair(Kernel):
    """Another kernel, made positive semi-definite through the eigenvectors of its training matrix."""

    type: ClassVar[str] = "repair"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.KERNEL,)

    kernel: Kernel | None = Field(default=None, exclude=True)
    """In Python, the kernel to repair."""
    method: Literal["clip", "flip"] = "clip"
    """`clip` drops the negative eigenvalues, which changes the matrix least. `flip` makes them positive."""

    @property
    def learns_from_items(self) -> bool:
        return True

    def operands(self) -> tuple[Kernel, ...]:
        return (self.kernel,) if self.kernel else ()

    def fit(self, *inputs: Points) -> Projection:
        return self.fit_apply(*inputs)[0]

    def fit_apply(self, *inputs: Points) -> tuple[Projection, Vectors]:
        points = inputs[0]
        reserve(5 * 8 * len(points) ** 2, f"repairing a kernel on {len(points):,} items")
        matrix = np.empty((len(points), len(points)))
        with step(f"Repairing a kernel on {len(points):,} items"):
            points.gram(matrix)
            values, vectors = eigenpairs(matrix)
        kept = (values > 0) | (self.method == "flip")
        if not kept.any():
            raise Error("repair would leave nothing of this kernel, which has no positive eigenvalue")
        axes = np.ascontiguousarray(vectors[:, kept] / np.sqrt(np.abs(values[kept])))
        return Projection(points, axes), Vectors(axes * values[kept])

    def apply(self, state: Projection, *inputs: Points) -> Vectors:
        points, rows = inputs[0], np.arange(len(inputs[0]))
        reserve(8 * len(points) * state.axes.shape[1], "the repaired kernel's features")
        features = np.empty((len(points), state.axes.shape[1]))
        for strip in spans(len(points), _CELLS_PER_STRIP // len(state.axes) + 1):
            checkpoint()
            block = np.empty((len(rows[strip]), len(state.axes)))
            points.take(rows[strip]).cross(state.reference, block)
            features[strip] = block @ state.axes
        return Vectors(features)

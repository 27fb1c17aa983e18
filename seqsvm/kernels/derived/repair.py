"""Making an indefinite kernel positive semi-definite, in a way that extends to new items.

With the training matrix `K = UΛUᵀ`, an item whose kernel values against the training items are `k` gets
the features `k U |Λ|^-½`. On the training items their products are `U|Λ|Uᵀ`.
"""

from typing import ClassVar, Literal

import numpy as np
import scipy.sparse
from pydantic import Field

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.progress import step
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, require
from seqsvm.core.threads import checkpoint, strips
from seqsvm.gram.mercer import eigenpairs
from seqsvm.gram.points import Points
from seqsvm.kernels.base import Kernel
from seqsvm.kernels.explaining import ScoreTerm, TermSplit
from seqsvm.kernels.linear import LinearWeights, VectorPoints

_CELLS_PER_STRIP = 2**22


class EigenProjection(State, tag="eigen_projection"):
    reference: Points
    """The training items."""
    axes: Floats
    """(training items, features)."""

    def check(self) -> None:
        require(self.axes.ndim == 2 and len(self.axes) == len(self.reference) > 0, "mismatched eigenvectors")


class Repair(Kernel[EigenProjection, Points]):
    """Another kernel, made positive semi-definite through the eigenvectors of its training matrix.

    With the training matrix `K = UΛUᵀ`, it is `U max(Λ, 0) Uᵀ` or `U |Λ| Uᵀ` on the training items.

    >>> from seqsvm.kernels import Sigmoid, check_mercer
    >>> kernel, items = Sigmoid(), [[1.0], [3.0]]
    >>> check_mercer(kernel.gram(items)).definite, check_mercer(Repair(kernel=kernel).gram(items)).definite
    (False, True)
    """

    type: ClassVar[str] = "repair"
    phrase: ClassVar[str] = "a positive semi-definite approximation"
    quoted: ClassVar[tuple[str, ...]] = ("method",)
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

    def fit(self, *inputs: Points) -> EigenProjection:
        return self.fit_apply(*inputs)[0]

    def fit_apply(self, *inputs: Points) -> tuple[EigenProjection, VectorPoints]:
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
        return EigenProjection(points, axes), VectorPoints(axes * values[kept])

    def apply(self, state: EigenProjection, *inputs: Points) -> VectorPoints:
        points, rows = inputs[0], np.arange(len(inputs[0]))
        reserve(8 * len(points) * state.axes.shape[1], "the repaired kernel's features")
        features = np.empty((len(points), state.axes.shape[1]))
        for strip in strips(len(points), len(state.axes), _CELLS_PER_STRIP):
            checkpoint()
            block = np.empty((len(rows[strip]), len(state.axes)))
            points.take(rows[strip]).cross(state.reference, block)
            features[strip] = block @ state.axes
        return VectorPoints(features)

    def split(self, state: EigenProjection, term: ScoreTerm[VectorPoints]) -> TermSplit:
        """The features are `k · axes`, so weights `w` on them are coefficients `axes · w` on the training
        items, under the inner kernel.
        """
        if term.support is not None:
            weights = (term.coefficients @ term.support.matrix).T
        else:
            assert term.weights is not None
            weights = LinearWeights.expect(term.weights).matrix
        coefficients = scipy.sparse.csr_array((state.axes @ weights).T)
        return TermSplit([ScoreTerm(coefficients, state.reference, room=term.room)])

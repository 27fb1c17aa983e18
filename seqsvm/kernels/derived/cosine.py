"""Any kernel, normalised."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Matrix, Sparse
from seqsvm.core.state import require
from seqsvm.gram.engine import inverse_norms
from seqsvm.gram.points import DerivedPoints, ExplicitPoints, FoldablePoints, Points, Weights
from seqsvm.kernels.derived.maps import OverKernel
from seqsvm.kernels.explaining import ScoreTerm, TermExplainer, TermSplit
from seqsvm.kernels.linear import FeatureExplainer


class Cosine(OverKernel[None]):
    """`k(x, y) / sqrt(k(x, x) k(y, y))`, where `k` is the dot product or another kernel.

    >>> round(Cosine().gram([[3, 4]], [[2, 0]]).item(), 4)
    0.6
    """

    type: ClassVar[str] = "cosine"
    phrase: ClassVar[str] = "a cosine kernel"

    def apply(self, state: None, *inputs: Points | Matrix) -> Points:
        return CosinePoints((self.part(inputs[0]),))

    def split(self, state: None, term: "ScoreTerm[CosinePoints]") -> TermSplit:
        """The support vectors' norms go into the coefficients, and the item's own is the factor."""
        inner: ScoreTerm = term
        if term.support is not None:
            scaled = term.support.scaled(term.coefficients)
            inner = replace(inner, support=term.support.parts[0], coefficients=scaled)
        return TermSplit([inner], _scales_of)

    def explainer(self, state: None, term: ScoreTerm) -> TermExplainer:
        """Over features. Over a kernel the term is split."""
        return FeatureExplainer(term)


class CosinePoints(DerivedPoints, ExplicitPoints, FoldablePoints, tag="normalized"):
    """Its weights are of its part's kind, and apply to its own `features`, which have unit length."""

    def combine(self, blocks: list[Floats], rows: list[Floats], columns: list[Floats], out: Floats) -> None:
        scales = inverse_norms(rows[0]).astype(out.dtype) * inverse_norms(columns[0]).astype(out.dtype)
        np.multiply(blocks[0], scales, out=out)

    @property
    def explicit(self) -> bool:
        return self.parts[0].explicit

    def features(self) -> Matrix:
        rows = self.parts[0].features()
        scales = _scales_of(self).astype(np.result_type(rows.dtype, np.float32))
        if isinstance(rows, np.ndarray):
            scaled: Floats = rows * scales[:, None]
            return scaled
        values = rows.data * np.repeat(scales, np.diff(rows.indptr))
        return scipy.sparse.csr_array((values, rows.indices, rows.indptr), rows.shape)

    def collapse(self, coefficients: Sparse) -> Weights | None:
        return self.parts[0].collapse(self.scaled(coefficients))

    def score(self, weights: Weights) -> Floats:
        return self.parts[0].score(weights) * _scales_of(self)[:, None]

    def scaled(self, coefficients: Sparse) -> Sparse:
        """(outputs, items) coefficients, each divided by its item's norm."""
        return scipy.sparse.csr_array(coefficients * _scales_of(self))

    def check(self) -> None:
        require(len(self.parts) == 1, "the cosine kernel should have one part")


def _scales_of(points: Points) -> Floats:
    """One over each item's norm under the inner kernel."""
    assert isinstance(points, CosinePoints)
    return inverse_norms(points.parts[0].diagonal())

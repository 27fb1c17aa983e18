"""Any kernel, normalised."""

from typing import Any, ClassVar

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Matrix, Sparse
from seqsvm.core.state import require
from seqsvm.gram.engine import inverse_norms
from seqsvm.gram.points import Derived, Points, Weights
from seqsvm.kernels.derived.maps import OverKernel


class Cosine(OverKernel):
    """`k(x, y) / sqrt(k(x, x) k(y, y))`, where `k` is the dot product or another kernel."""

    type: ClassVar[str] = "cosine"

    def apply(self, state: None, *inputs: Points | Matrix) -> Points:
        return Normalized((self.part(inputs[0]),))


class Normalized(Derived, tag="normalized"):
    """Its weights are of its part's kind, and apply to its own `features`, which have unit length."""

    def combine(self, blocks: list[Floats], rows: list[Floats], columns: list[Floats], out: Floats) -> None:
        scales = inverse_norms(rows[0]).astype(out.dtype) * inverse_norms(columns[0]).astype(out.dtype)
        np.multiply(blocks[0], scales, out=out)

    @property
    def explicit(self) -> bool:
        return self.parts[0].explicit

    def features(self) -> Matrix:
        rows = self.parts[0].features()
        scales = self._scales.astype(np.result_type(rows.dtype, np.float32))
        if not scipy.sparse.issparse(rows):
            return rows * scales[:, None]
        values = rows.data * np.repeat(scales, np.diff(rows.indptr))
        return scipy.sparse.csr_array((values, rows.indices, rows.indptr), rows.shape)

    def collapse(self, coefficients: Sparse) -> Weights | None:
        return self.parts[0].collapse(scipy.sparse.csr_array(coefficients * self._scales))

    def score(self, weights: Any) -> Floats:
        return self.parts[0].score(weights) * self._scales[:, None]

    def heaviest(self, weights: Any, output: int, count: int) -> list[tuple[str, float]]:
        return self.parts[0].heaviest(weights, output, count)

    def by_position(self, weights: Any, item: int, output: int) -> Floats:
        return self.parts[0].by_position(weights, item, output) * float(self._scales[item])

    def check(self) -> None:
        require(len(self.parts) == 1, "the cosine kernel should have one part")

    @property
    def _scales(self) -> Floats:
        return inverse_norms(self.parts[0].diagonal())

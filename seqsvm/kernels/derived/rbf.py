"""The Gaussian kernel."""

from math import factorial, log
from typing import Annotated, ClassVar, Self

import numpy as np
import scipy.sparse
from pydantic import Field, model_validator

from seqsvm.core.arrays import Floats, Matrix
from seqsvm.core.compiled import compiled
from seqsvm.core.errors import Error
from seqsvm.gram.points import Points
from seqsvm.kernels.derived.maps import MapKernel
from seqsvm.kernels.linear import Vectors

Length = Annotated[float, Field(ge=1e-12, le=1e12)]

_LN2 = log(2)
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # the first times a whole number is exact
_ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves a whole number, plus the exponent's bias, in the low bits
_SERIES = {  # the terms that reach full precision, highest first, and where exp is about to be subnormal
    size: (tuple(1 / factorial(power) for power in reversed(range(terms))), lowest)
    for size, terms, lowest in [(4, 8, -87.0), (8, 14, -708.0)]
}


class Rbf(MapKernel):
    """`exp(-r² / 2 sigma²)`, where `r` is the distance between two vectors, or under another kernel."""

    type: ClassVar[str] = "rbf"

    sigma: Length | Annotated[tuple[Length, ...], Field(min_length=1)] = 1.0
    """The length scale. Over features it may be a list, with one for each dimension."""
    covariance: tuple[tuple[float, ...], ...] | None = None
    """Over features: a positive definite matrix Σ, given as rows, so that `r² = dᵀ Σ⁻¹ d`."""

    @model_validator(mode="after")
    def _sound_covariance(self) -> Self:
        if self.covariance is not None:
            if {len(row) for row in self.covariance} != {len(self.covariance)}:
                raise ValueError("covariance should be a square matrix")
            matrix = np.array(self.covariance)
            if np.abs(matrix - matrix.T).max() > 1e-9 * np.abs(matrix).max():
                raise ValueError("covariance should be symmetric")
            try:
                np.linalg.cholesky(matrix)
            except np.linalg.LinAlgError:
                raise ValueError("covariance should be positive definite") from None
        return self

    def part(self, given: Points | Matrix) -> Points:
        if isinstance(self.sigma, float) and self.covariance is None:
            return super().part(given)
        if isinstance(given, Points):
            raise Error(
                "rbf with a list for sigma, or with a covariance, works on features, not on another kernel; "
                "give it the features as its input"
            )
        for name, setting in ("sigma", self.sigma), ("covariance", self.covariance):
            if isinstance(setting, tuple) and len(setting) != given.shape[1]:
                raise Error(
                    f"rbf's {name} has {len(setting)} dimensions, but the vectors have {given.shape[1]}"
                )
        # Whitened, the vectors need only the plain distance.
        if isinstance(self.sigma, tuple):
            given = given * (1 / np.array(self.sigma))
            given = scipy.sparse.csr_array(given) if scipy.sparse.issparse(given) else given
        if self.covariance is not None:
            given = given @ np.linalg.inv(np.linalg.cholesky(np.array(self.covariance))).T
        return Vectors(given)

    def map(self, block: Floats, rows: Floats, columns: Floats, out: Floats) -> None:
        sigma = self.sigma if isinstance(self.sigma, float) else 1.0
        if block.ndim == 1:  # the diagonal
            out[:] = 1
            return
        # Rounded as the block is, the three terms cancel exactly between copies of an item.
        rows, columns = (side.astype(block.dtype).astype(np.float64).ravel() for side in (rows, columns))
        _gaussian(block, rows, columns, -0.5 / sigma**2, *_SERIES[out.itemsize], out)


@compiled(fastmath={"contract"})
def _gaussian(
    block: Floats, rows: Floats, columns: Floats, factor: float, series: tuple[float, ...], lowest: float,
    out: Floats,
) -> None:  # fmt: skip
    """`exp(factor r²)` in one pass that vectorises, as `2ⁿ exp(rest)` with `|rest| ≤ ½ log 2`."""
    powers = np.empty(len(columns))  # apart from `out`, which may be `block`
    for i in range(len(rows)):
        given, own, target = block[i], rows[i], out[i]
        for j in range(len(columns)):
            powers[j] = factor * ((own + columns[j]) - 2.0 * given[j])
        for j in range(len(columns)):
            power = 0.0 if powers[j] > 0 else powers[j]
            shifted = np.float64(power * (1 / _LN2) + _ROUNDER)
            whole = shifted - _ROUNDER
            rest, value = (power - whole * _LN2_HIGH) - whole * _LN2_LOW, series[0]
            for term in series[1:]:
                value = value * rest + term
            value *= np.int64(shifted.view(np.int64) << 52).view(np.float64)
            target[j] = 0.0 if power < lowest else value

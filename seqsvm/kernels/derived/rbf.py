"""The Gaussian kernel."""

from math import factorial, log
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import scipy.sparse
from pydantic import Field, model_validator

from seqsvm.core.arrays import Floats, Matrix
from seqsvm.core.compiled import compiled
from seqsvm.core.errors import Error
from seqsvm.gram.points import Points
from seqsvm.kernels.derived.distances import DistanceKernel, Length
from seqsvm.kernels.linear import VectorPoints

_LN2 = log(2)
# log 2 in two parts, of which the first times a whole number is exact.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves a whole number, plus the exponent's bias, in the low bits
# By the bytes in a float: the terms of exp's series that reach full precision, highest first; and the
# exponent below which the result would be subnormal.
_SERIES = {size: tuple(1 / factorial(n) for n in reversed(range(terms))) for size, terms in [(4, 8), (8, 14)]}
_LOWEST = {4: -87.0, 8: -708.0}


class Rbf(DistanceKernel):
    """`exp(-r² / 2 sigma²)`, where `r` is the distance between two vectors, or under another kernel.

    >>> round(Rbf(sigma=5).gram([[0, 0]], [[3, 4]]).item(), 4)
    0.6065
    >>> round(float(Rbf(sigma="auto").gram([[0, 0], [300, 400]])[0, 1]), 4)
    0.6065
    """

    type: ClassVar[str] = "rbf"
    phrase: ClassVar[str] = "a Gaussian (RBF) kernel"
    quoted: ClassVar[tuple[str, ...]] = ("sigma",)
    width_setting: ClassVar[str] = "sigma"

    sigma: Length | Annotated[tuple[Length, ...], Field(min_length=1)] | Literal["auto"] = 1.0
    """The width, or `auto` for the root mean square distance between training items. Over features it may
    be a list, with one for each dimension."""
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
        if not isinstance(self.sigma, tuple) and self.covariance is None:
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
            scaled = given * (1 / np.array(self.sigma))
            given = scaled if isinstance(scaled, np.ndarray) else scipy.sparse.csr_array(scaled)
        if self.covariance is not None:
            given = given @ np.linalg.inv(np.linalg.cholesky(np.array(self.covariance))).T
        return VectorPoints(given)

    def map(self, block: Floats, rows: Floats, columns: Floats, out: Floats) -> None:
        sigma = self.factor * (self.sigma if isinstance(self.sigma, float) else 1.0)  # `part` applied a list
        if block.ndim == 1:  # the diagonal
            out[:] = 1
            return
        # Rounded as the block is, the three terms cancel exactly between copies of an item.
        rows, columns = (side.astype(block.dtype).astype(np.float64).ravel() for side in (rows, columns))
        _gaussian(block, rows, columns, -0.5 / sigma**2, _SERIES[out.itemsize], _LOWEST[out.itemsize], out)


@compiled(fastmath={"contract"})
def _gaussian(
    block: Floats, rows: Floats, columns: Floats, factor: float, series: tuple[float, ...], lowest: float,
    out: Floats,
) -> None:  # fmt: skip
    """`exp(factor r²)` in one pass that vectorises, as `2ⁿ exp(rest)` with `|rest| ≤ ½ log 2`.

    The same map through `np.exp` takes twice as long in float32, and four times in float64 (with AVX2).
    """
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

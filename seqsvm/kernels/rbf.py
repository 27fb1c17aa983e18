"""The Gaussian kernel."""

from typing import Annotated, ClassVar, Self

import numpy as np
import scipy.sparse
from pydantic import Field, model_validator

from seqsvm.core.arrays import Floats, Matrix
from seqsvm.core.errors import Error
from seqsvm.kernels.linear import Vectors
from seqsvm.kernels.maps import MapKernel
from seqsvm.kernels.points import Points

Length = Annotated[float, Field(ge=1e-12, le=1e12)]


def squared_distances(block: Floats, rows: Floats, columns: Floats, out: Floats, factor: float) -> None:
    """Fill `out` with `factor (k(x,x) + k(y,y) - 2 k(x,y))`, which rounding may leave on either side of 0.

    Every term is rounded alike, so the result is symmetric, and 0 where the three are equal.
    """
    rows, columns = (np.multiply(d.astype(block.dtype), factor, dtype=out.dtype) for d in (rows, columns))
    np.multiply(block, -2 * factor, out=out, dtype=out.dtype)
    out += rows + columns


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
        squared_distances(block, rows, columns, out, -0.5 / sigma**2)
        np.minimum(out, 0, out=out)
        np.exp(out, out=out)

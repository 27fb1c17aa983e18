"""The Matérn kernel, for any ν.

Its Bessel function is slow, and overflows for large ν. But the kernel is also the mean of `exp(-r² / 2s)`
over a gamma-distributed s, of shape ν and mean 1. The trapezoid rule in log s gives that mean to rounding
error, so we tabulate it over log r² and interpolate by cubics, to within 1e-11.
"""

from functools import lru_cache
from math import inf, lgamma, log, sqrt
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats
from seqsvm.core.compiled import compiled
from seqsvm.kernels.derived.distances import DistanceKernel, Length

_LOWEST, _STEP = -80.0, 1 / 256  # of the table's log r²


class Matern(DistanceKernel):
    """A kernel of the distance between two vectors, or under another kernel, that is rougher than `rbf`.

    `k = 2^(1−ν) / Γ(ν) · z^ν K_ν(z)`, with `z = sqrt(2ν) r / length_scale`.

    >>> round(Matern(nu=0.5, length_scale=5).gram([[0, 0]], [[3, 4]]).item(), 4)
    0.3679
    """

    type: ClassVar[str] = "matern"
    phrase: ClassVar[str] = "a Matérn kernel"
    quoted: ClassVar[tuple[str, ...]] = ("nu", "length_scale")
    width_setting: ClassVar[str] = "length_scale"

    nu: float = Field(1.5, ge=0.01, allow_inf_nan=True)
    """The smoothness ν. At 0.5 the kernel is `exp(-r / length_scale)`, and at `inf` it is `rbf`."""
    length_scale: Length | Literal["auto"] = 1.0
    """The distance over which similarity fades, or `auto` for the root mean square distance between
    training items."""

    def map(self, block: Floats, rows: Floats, columns: Floats, out: Floats) -> None:
        # The kernel is steep at 0, so a distance no larger than rounding error must come out as none.
        shrink = 1 - 8 * float(np.finfo(block.dtype).eps)
        inverse_square = (self.factor * float(self.length_scale)) ** -2
        rows, columns = ((side * shrink * inverse_square).astype(out.dtype) for side in (rows, columns))
        np.multiply(block, -2 * inverse_square, out=out, dtype=out.dtype)
        out += rows + columns  # summed first, so that the result is symmetric
        with np.errstate(divide="ignore"):
            logs = np.log(np.maximum(out, 0, order="C"), dtype=np.float64)
        _interpolate(logs.reshape(-1), _cubics(self.nu))
        out[...] = logs


@lru_cache(maxsize=16)
def _cubics(nu: float) -> Floats:
    """The four coefficients of each interval's cubic Hermite polynomial, lowest power first."""
    squares = np.exp(np.arange(_LOWEST, log(1000 / nu + 100), _STEP))
    values, slopes = np.zeros((2, len(squares)))
    for log_variance, share in zip(*_gamma_nodes(nu), strict=True):
        exponents = np.maximum(squares * (-0.5 * np.exp(-log_variance)), -200)  # no slow subnormals
        terms = share * np.exp(exponents)
        values += terms
        slopes += _STEP * exponents * terms
    rise, left, right = np.diff(values), slopes[:-1], slopes[1:]
    return np.stack([values[:-1], left, 3 * rise - 2 * left - right, left + right - 2 * rise], axis=1)


def _gamma_nodes(nu: float) -> tuple[Floats, Floats]:
    """Evenly spaced values of log s, and the probability near each."""
    if nu == inf:
        return np.zeros(1), np.ones(1)
    reach, step = 45 / nu + 10 / sqrt(nu), 0.2 / sqrt(max(nu, 1))
    logs = np.arange(max(-reach, _LOWEST - 6), np.log1p(reach), step)
    density = np.exp(nu * (logs - np.expm1(logs)))
    # For small ν the nodes leave out variances too small to matter, so the total comes from its formula.
    total = density.sum() if nu >= 1 else np.exp(lgamma(nu) + nu - nu * log(nu)) / step
    return logs, density / total


@compiled(fastmath={"contract"})
def _interpolate(logs: Floats, cubics: Floats) -> None:
    for cell in range(len(logs)):
        place = (logs[cell] - _LOWEST) / _STEP
        if 0 <= place < len(cubics):
            row = np.uint32(place)
            part = place - row
            value = cubics[row, 0] + part * (cubics[row, 1] + part * (cubics[row, 2] + part * cubics[row, 3]))
            logs[cell] = min(value, 1.0)
        else:
            logs[cell] = 1.0 if place < 0 else 0.0

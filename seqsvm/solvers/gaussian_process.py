"""The predictive variance of the Gaussian process whose mean is ridge regression.

Let `A = K + λI`, and let `k` hold a new item's kernel values against the training items. In units of the
signal's variance, the variance of `f(x)` is

    k(x, x) − kᵀA⁻¹k

and a constant term with a flat prior adds `(1 − 1ᵀA⁻¹k)² / 1ᵀA⁻¹1`, for what is unknown about it
(Rasmussen and Williams 2006, sections 2.2 and 2.7).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.linalg

from seqsvm.core.arrays import Floats, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.threads import interruptibly
from seqsvm.solvers.ridge import add_to_diagonal, cholesky_in_place, scatter_matrix


@dataclass(frozen=True, eq=False)
class PredictiveVariance:
    """What the formula needs of the training items, factorised once for any number of new ones."""

    whiten: Callable[[Floats], Floats]
    """From (training items, new items) kernel values to columns whose squared norms are `kᵀA⁻¹k`."""
    solved_ones: Floats
    """`A⁻¹1`."""

    @classmethod
    def from_gram(cls, gram: Floats, penalty: float) -> Self:
        """By the Cholesky factor `A = LLᵀ`, which overwrites `gram`."""
        lower = cholesky_in_place(add_to_diagonal(gram, penalty))
        if lower is None:
            raise Error(f"ridge's penalty of {penalty:g} is too small to give standard deviations; raise it")
        upper = lower.T  # in Fortran order, which LAPACK takes without a copy

        def whiten(columns: Floats) -> Floats:
            return scipy.linalg.solve_triangular(upper, columns, trans="T", check_finite=False)

        return cls(whiten, scipy.linalg.cho_solve((upper, False), np.ones(len(gram)), check_finite=False))

    @classmethod
    def from_features(cls, rows: Matrix, penalty: float) -> Self:
        """For fewer features than items, with no (items, items) matrix.

        With `XᵀX = V diag(s) Vᵀ`, the columns of `XV / √s` are eigenvectors of A, with eigenvalues `s + λ`.
        They span every possible `k`, which is `Xx`.
        """
        rows = rows.astype(np.float64, copy=False)
        scatter = scatter_matrix(rows, np.zeros(rows.shape[1]))
        s, vectors = interruptibly(lambda: np.linalg.eigh(scatter))
        above_rounding = s > len(s) * np.finfo(np.float64).eps * s.max(initial=0)
        s, vectors = s[above_rounding], vectors[:, above_rounding]
        axes = vectors / np.sqrt(s * (s + penalty))

        def whiten(columns: Floats) -> Floats:
            whitened: Floats = axes.T @ (rows.T @ columns)
            return whitened

        ones = np.ones(rows.shape[0])
        fitted_to_ones = rows @ (vectors @ (vectors.T @ (rows.T @ ones) / (s + penalty)))
        return cls(whiten, (ones - fitted_to_ones) / penalty)

    def at(self, block: Floats, diagonal: Floats, bias: bool) -> Floats:
        """The variances, from the (new items, training items) kernel values and the new items' `k(x, x)`."""
        variances: Floats = diagonal - np.square(self.whiten(block.T)).sum(axis=0)
        if bias:
            variances += (1 - block @ self.solved_ones) ** 2 / self.solved_ones.sum()
        return np.maximum(variances, 0)  # rounding can take a variance near 0 below it

"""The problem that both SVM solvers solve, and their answer.

With one signed coefficient `β_i = y_i α_i` per variable, the dual of every kind of SVM is

    maximise  Σ t_i β_i − ½ Σ β_i β_j K_ij    with each β_i between 0 and C s_i.

A classifier has `t_i = y_i`, and `s_i` is `y_i` times the item's weight. SMO adds `Σ β_i = 0`, which
is what gives it a bias.
"""

from dataclasses import dataclass

from seqsvm.core.arrays import Floats, Indices

# A hard margin is solved as a soft one with C = _HARD / max K_ii, so that nothing overflows when the
# classes overlap. Only a margin under about 1e-5 of the data's radius needs coefficients that large.
_HARD = 1e11
_AS_GOOD_AS_INFINITE = 1e15


@dataclass(frozen=True, eq=False)
class Problem:
    """One entry per variable."""

    items: Indices
    """Its row of the Gram source or the feature matrix. Two variables may share one."""
    targets: Floats
    """`t`."""
    shares: Floats
    """`s`."""


@dataclass(frozen=True, eq=False)
class Solution:
    """`f(x) = Σ coefficients[i] k(items[i], x) + bias`, and how the search for it ended."""

    items: Indices
    coefficients: Floats
    bias: float
    objective: float
    squared_norm: float
    """`|w|²`, which an indefinite kernel can make negative."""
    violation: float
    """How far the optimality (KKT) conditions are from holding."""
    iterations: int
    converged: bool
    """The violation is within the tolerance and, if the margin is hard, no item lies inside it."""


def is_hard(cost: float) -> bool:
    return cost >= _AS_GOOD_AS_INFINITE


def finite_cost(cost: float, scale: float) -> float:
    """The C to solve with, given the largest `K_ii`."""
    return _HARD / scale if is_hard(cost) else cost


def best_stretch(linear: float, squared_norm: float, most: float) -> float:
    """The factor for a warm start: when C grows by `most`, β may grow by as much and stay feasible.

    Along that ray the objective is `r (t·β) − ½ r² |w|²`, which peaks at `r = t·β / |w|²`.
    """
    return most if linear >= most * squared_norm else max(linear / squared_norm, min(most, 1.0))

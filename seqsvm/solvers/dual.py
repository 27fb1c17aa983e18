"""The problem that both SVM solvers solve, and their answer.

LIBSVM (Chang and Lin 2011) writes the dual of every kind of SVM as

    minimise  ½ αᵀQα + pᵀα    with  Q_ij = y_i y_j K_ij,  y_i = ±1  and  0 ≤ α_i ≤ C_i.

We fold the signs into the variables, `β_i = y_i α_i`, so that the solvers read K as it is stored:

    maximise  tᵀβ − ½ βᵀKβ    with each β_i between 0 and C s_i,

where `t_i = −y_i p_i` and `s_i = y_i C_i / C`. A classifier has `t_i = y_i`. SMO adds the constraint
`Σ β_i = 0`, whose multiplier is the bias.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqsvm.core.arrays import Floats, Indices

# A hard margin is solved as a soft one with C = _HARD / max K_ii, so that nothing overflows when the
# classes overlap. Only a margin under about 1e-5 of the data's radius needs coefficients that large.
_HARD = 1e11
_AS_GOOD_AS_INFINITE = 1e15


@dataclass(frozen=True, eq=False)
class DualProblem:
    """Each array has one entry per variable."""

    items: Indices
    """The variable's row of the Gram source or the feature matrix. Two variables may share one."""
    targets: Floats
    """`t`, the linear term."""
    signed_weights: Floats
    """`s`: the label `y_i` times the factor by which C is multiplied for this variable."""


class AgainstRest(NamedTuple):
    """Several problems over the same items, each of which sets a category's members against all the rest.

    It takes room for the labels that exist, and compiled code can read it. The weights multiply C.
    """

    items: Indices
    starts: Indices
    """The members of category `c` are `members[starts[c] : starts[c + 1]]`."""
    members: Indices
    """Positions in `items`."""
    member_weights: Floats
    """For each category."""
    rest_weights: Floats
    """For each category. Each of the rest has this times its entry in `item_weights`."""
    item_weights: Floats

    def problem(self, category: int) -> DualProblem:
        signed_weights = -self.rest_weights[category] * self.item_weights
        signed_weights[self._members_of(category)] = self.member_weights[category]
        return DualProblem(self.items, np.sign(signed_weights), signed_weights)

    def only(self, categories: Indices) -> "AgainstRest":
        members = [self._members_of(category) for category in categories.tolist()]
        return self._replace(
            starts=np.cumsum([0, *map(len, members)], dtype=np.int64),
            members=np.concatenate(members),
            member_weights=self.member_weights[categories],
            rest_weights=self.rest_weights[categories],
        )

    def _members_of(self, category: int) -> Indices:
        return self.members[self.starts[category] : self.starts[category + 1]]


@dataclass(frozen=True, eq=False)
class DualSolution:
    """`f(x) = Σ coefficients[i] k(items[i], x) + bias`, and how the search for it ended."""

    items: Indices
    """The support vectors."""
    coefficients: Floats
    """Their `β`."""
    bias: float
    objective: float
    squared_norm: float
    """`|w|² = βᵀKβ`, which an indefinite kernel can make negative."""
    violation: float
    """How far the optimality (KKT) conditions are from holding."""
    iterations: int
    converged: bool
    """The violation is within the tolerance and, if the margin is hard, no item lies inside it."""


def is_hard(cost: float) -> bool:
    """Whether this C asks for a hard margin."""
    return cost >= _AS_GOOD_AS_INFINITE


def finite_cost(cost: float, largest_diagonal: float) -> float:
    """The C to solve with, which stands in for an infinite one."""
    return _HARD / largest_diagonal if is_hard(cost) else cost


def warm_start_factor(linear_term: float, squared_norm: float, cost_ratio: float) -> float:
    """The factor r by which to scale the last solution when C is multiplied by `cost_ratio`.

    `r β` is feasible for any r up to `cost_ratio`. Its objective is `r tᵀβ − ½ r² |w|²`, which peaks at
    `r = tᵀβ / |w|²`.
    """
    if linear_term >= cost_ratio * squared_norm:
        return cost_ratio
    return max(linear_term / squared_norm, min(cost_ratio, 1.0))

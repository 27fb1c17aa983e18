"""Dual coordinate descent (Hsieh, Chang, Lin, Keerthi and Sundararajan 2008) for a linear classifier.

It solves the problem in `dual.py` for `K_ij = x_i·x_j + 1`. The constant feature stands in for the bias,
which is therefore regularised, and frees the variables from summing to 0. So they can move one at a time,
and with `w = Σ β_i x_i` at hand each move costs one sparse row. No kernel value is ever computed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Floats, Indices, Matrix
from seqsvm.core.compiled import compiled
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint
from seqsvm.solvers.dual import Problem, Solution, best_stretch, finite_cost, is_hard

_PROGRESS = 0.1  # the active variables' violation falls to this share before all are looked at again
_SLACK = 0.25  # a variable at a bound stays active while it is within this share of the violation
_OVERSHOOT = 1.5  # going past each variable's own optimum saves sweeps, and any factor under 2 still gains

# Effort is counted in stored values read, of which a second holds about 1e9.
_EFFORT, _PASSES, _EFFORT_PER_CALL, _VISIT_OVERHEAD = 1e9, 1_000, 10**8, 20


@dataclass(frozen=True, eq=False)
class Rows:
    """Feature rows in CSR form. The indices are unsigned, which spares compiled code a test on each."""

    starts: Array
    columns: Array
    values: Floats
    width: int
    curvatures: Floats
    """`K_ii`."""

    @classmethod
    def of(cls, features: Matrix) -> "Rows":
        if not scipy.sparse.issparse(features):
            reserve(32 * np.count_nonzero(features), "solver: linear on dense features")
        sparse = scipy.sparse.csr_array(features)
        starts = sparse.indptr.astype(np.uint64)
        columns = sparse.indices.astype(np.int32, copy=False).view(np.uint32)
        values = sparse.data if sparse.dtype == np.float32 else sparse.data.astype(np.float64, copy=False)
        return cls(starts, columns, values, sparse.shape[1], _curvatures(starts, values))


def solve(rows: Rows, problem: Problem, costs: Sequence[float], tolerance: float) -> list[Solution]:
    """A solution for each rising value of C, each started from the one before."""
    descent = _Descent(rows, problem)
    return [descent.run(cost, tolerance) for cost in costs]


class _Descent:
    def __init__(self, rows: Rows, problem: Problem) -> None:
        self.rows, self.problem, self.items = rows, problem, problem.items.astype(np.int64, copy=False)
        self.scale = float(rows.curvatures[self.items].max())
        lengths = rows.starts[self.items + 1] - rows.starts[self.items]
        self.pass_effort = float(lengths.sum()) + _VISIT_OVERHEAD * len(self.items)
        self.alpha, self.cost = np.zeros(len(self.items)), 0.0
        self.weights = np.zeros(rows.width + 1)  # the last is the bias
        self.random = np.ones(1, np.uint64)

    def run(self, cost: float, tolerance: float) -> Solution:
        rows, signs = self.rows, self.problem.targets
        limits = self._set_cost(finite_cost(cost, self.scale))
        state = (rows.starts, rows.columns, rows.values, self.items, signs, limits, self.alpha, self.weights)
        effort, iterations = _EFFORT + _PASSES * self.pass_effort, 0
        while True:
            checkpoint()
            active, violation = _survey(*state) if self.alpha.any() else (np.arange(len(signs)), 1.0)
            if violation <= tolerance or effort <= 0:
                break
            remaining, goal = violation, max(0.7 * tolerance, _PROGRESS * violation)
            effort -= self.pass_effort
            pause = effort - 10 * self.pass_effort - 1e6  # the wrong variables may be the active ones
            while remaining > goal and effort > pause:
                checkpoint()
                allowed = int(min(_EFFORT_PER_CALL, effort - pause))
                active, remaining, moves, spent = _sweep(
                    *state, rows.curvatures, self.random, active, remaining, goal, allowed
                )
                iterations, effort = iterations + moves, effort - spent

        support = self.alpha.nonzero()[0]
        linear, squared_norm = self._objective_terms()
        overlapping = is_hard(cost) and bool((self.alpha == limits).any())
        return Solution(
            items=self.problem.items[support],
            coefficients=signs[support] * self.alpha[support],
            bias=float(self.weights[-1]),
            objective=linear - squared_norm / 2,
            squared_norm=squared_norm,
            violation=violation,
            iterations=iterations,
            converged=violation <= tolerance and not overlapping,
        )

    def _objective_terms(self) -> tuple[float, float]:
        return float(self.alpha.sum()), float(np.square(self.weights).sum())

    def _set_cost(self, cost: float) -> Floats:
        """Stretch the last solution towards the new limits on α, and give them."""
        limits: Floats = cost * np.abs(self.problem.shares)
        if self.cost:
            stretch = best_stretch(*self._objective_terms(), cost / self.cost)
            np.minimum(self.alpha * stretch, limits, out=self.alpha)
            self.weights *= stretch
        self.cost = cost
        return limits


@compiled()
def _curvatures(starts: Array, values: Floats) -> Floats:
    curvatures = np.empty(len(starts) - 1)
    for row in range(len(curvatures)):
        total = 1.0
        for k in range(starts[row], starts[row + 1]):
            total += np.float64(values[k]) ** 2
        curvatures[row] = total
    return curvatures


@compiled(fastmath={"contract"}, inline="always")
def _dot(columns: Array, values: Floats, first: Any, last: Any, weights: Floats) -> float:
    """Two sums, so that neither waits for the other."""
    even, odd, one = 0.0, 0.0, np.uint64(1)
    while first + one < last:
        even += weights[columns[first]] * values[first]
        odd += weights[columns[first + one]] * values[first + one]
        first += np.uint64(2)
    if first < last:
        even += weights[columns[first]] * values[first]
    return even + odd


@compiled(fastmath={"contract"})
def _survey(
    starts: Array,
    columns: Array,
    values: Floats,
    items: Indices,
    signs: Floats,
    limits: Floats,
    alpha: Floats,
    weights: Floats,
) -> tuple[Indices, float]:
    """The variables that are free, in violation or nearly so; and the spread of the projected gradient."""
    clearance, highest, lowest = np.empty(len(items)), 0.0, 0.0
    for v in range(len(items)):
        score = _dot(columns, values, starts[items[v]], starts[items[v] + 1], weights) + weights[-1]
        slope = 1.0 - signs[v] * score
        highest = max(highest, slope if alpha[v] < limits[v] else 0.0)
        lowest = min(lowest, slope if alpha[v] > 0 else 0.0)
        clearance[v] = -slope if alpha[v] == 0 else slope if alpha[v] == limits[v] else 0.0
    active, count = np.empty(len(items), np.int64), 0
    for v in range(len(items)):
        active[count] = v
        count += clearance[v] <= _SLACK * (highest - lowest)
    return active[:count], highest - lowest


@compiled(fastmath={"contract"})
def _sweep(
    starts: Array,
    columns: Array,
    values: Floats,
    items: Indices,
    signs: Floats,
    limits: Floats,
    alpha: Floats,
    weights: Floats,
    curvatures: Floats,
    random: Array,
    active: Indices,
    violation: float,
    goal: float,
    effort: int,
) -> tuple[Indices, float, int, int]:
    """Move each active variable in turn, until their violation meets `goal` or `effort` is spent.

    Gives those still active, the last sweep's violation, the moves made and the effort spent.
    """
    count, moves, spent, bias, state = len(active), 0, 0, weights[-1], random[0]
    while True:
        for place in range(count - 1, 0, -1):  # a fixed order converges far more slowly than a shuffled one
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = ((state >> np.uint64(32)) * np.uint64(place + 1)) >> np.uint64(32)
            active[place], active[other] = active[other], active[place]
        highest, lowest, kept = 0.0, 0.0, 0
        for place in range(count):
            v = active[place]
            first, last = starts[items[v]], starts[items[v] + 1]
            slope = 1.0 - signs[v] * (_dot(columns, values, first, last, weights) + bias)
            spent += np.int64(last - first) + _VISIT_OVERHEAD
            if (alpha[v] == 0 and slope <= 0) or (alpha[v] == limits[v] and slope >= 0):
                if abs(slope) > _SLACK * violation:
                    continue
            else:
                highest, lowest = max(highest, slope), min(lowest, slope)
                moved = min(max(alpha[v] + _OVERSHOOT * slope / curvatures[items[v]], 0.0), limits[v])
                change, alpha[v] = signs[v] * (moved - alpha[v]), moved
                for k in range(first, last):
                    weights[columns[k]] += change * values[k]
                bias += change
                moves += 1
            active[kept] = v
            kept += 1
        count, violation = kept, highest - lowest
        if violation <= goal or spent >= effort:
            weights[-1], random[0] = bias, state
            return active[:count], violation, moves, spent

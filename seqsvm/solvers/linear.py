"""Dual coordinate descent (Hsieh, Chang, Lin, Keerthi and Sundararajan 2008) for a linear classifier.

It solves the problem in `dual.py` for `K_ij = x_i·x_j + 1`. The constant feature stands in for the bias,
which is therefore regularised, and frees the variables from summing to 0. So they can move one at a time,
and with `w = Σ β_i x_i` at hand each move costs one sparse row. No kernel value is ever computed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Floats, Indices, Matrix
from seqsvm.core.compiled import compiled
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint
from seqsvm.solvers.dual import Problem, Solution, best_stretch, finite_cost, is_hard

_PROGRESS = 0.1  # the active variables' violation falls to this share before all are looked at again
_SLACK = 0.25  # a variable at a bound stays active while it is within this share of the violation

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
    items = problem.items.astype(np.int64, copy=False)
    scale = float(rows.curvatures[items].max())
    stored = float((rows.starts[items + 1] - rows.starts[items]).sum()) + _VISIT_OVERHEAD * len(items)
    beta, weights = np.zeros(len(items)), np.zeros(rows.width + 1)  # the last weight is the bias
    order, random = np.arange(len(items)), np.ones(1, np.uint64)
    solutions: list[Solution] = []
    last_cost = 0.0
    for cost in costs:
        bounds = finite_cost(cost, scale) * problem.shares
        if solutions:
            last = solutions[-1]
            most = finite_cost(cost, scale) / last_cost
            stretch = best_stretch(last.objective + last.squared_norm / 2, last.squared_norm, most)
            beta = np.copysign(np.minimum(np.abs(beta) * stretch, np.abs(bounds)), bounds)
            weights *= stretch
        last_cost = finite_cost(cost, scale)

        arrays = (rows.starts, rows.columns, rows.values, rows.curvatures, items, problem.targets, bounds)
        effort, iterations = _EFFORT + _PASSES * stored, 0
        violation = 1.0
        while True:
            checkpoint()
            active, violation, moves, spent = _descend(
                *arrays, beta, weights, order, random, len(items), violation, np.inf, 0
            )
            iterations, effort = iterations + moves, effort - spent
            if violation <= tolerance or effort <= 0:
                break
            goal, remaining = max(0.7 * tolerance, _PROGRESS * violation), violation
            pause = effort - max(10 * stored, _EFFORT_PER_CALL / 100)  # the wrong ones may be active
            while remaining > goal and effort > pause:
                checkpoint()
                active, remaining, moves, spent = _descend(
                    *arrays, beta, weights, order, random, active, remaining, goal,
                    int(min(_EFFORT_PER_CALL, effort - pause)),
                )  # fmt: skip
                iterations, effort = iterations + moves, effort - spent

        support = beta.nonzero()[0]
        squared_norm = float(np.square(weights).sum())
        overlapping = is_hard(cost) and bool((beta == bounds).any())
        solutions.append(
            Solution(
                items=problem.items[support],
                coefficients=beta[support],
                bias=float(weights[-1]),
                objective=float(np.abs(beta[support]).sum()) - squared_norm / 2,
                squared_norm=squared_norm,
                violation=violation,
                iterations=iterations,
                converged=violation <= tolerance and not overlapping,
            )
        )
    return solutions


@compiled()
def _curvatures(starts: Array, values: Floats) -> Floats:
    curvatures = np.empty(len(starts) - 1)
    for row in range(len(curvatures)):
        total = 1.0
        for k in range(starts[row], starts[row + 1]):
            total += float(values[k]) ** 2
        curvatures[row] = total
    return curvatures


@compiled(fastmath={"contract", "reassoc"})
def _descend(
    starts: Array,
    columns: Array,
    values: Floats,
    curvatures: Floats,
    items: Indices,
    targets: Floats,
    bounds: Floats,
    beta: Floats,
    weights: Floats,
    order: Indices,
    random: Array,
    active: int,
    violation: float,
    goal: float,
    effort: int,
) -> tuple[int, float, int, int]:
    """Sweep `order[:active]` at least once, and until the violation meets `goal` or `effort` is spent.

    Gives how many are still active, the last sweep's violation, the moves made and the effort spent.
    """
    moves, spent, bias, state = 0, 0, weights[-1], random[0]
    while True:
        for place in range(active - 1, 0, -1):  # a fixed order can be a hundred times slower
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = ((state >> np.uint64(32)) * np.uint64(place + 1)) >> np.uint64(32)
            order[place], order[other] = order[other], order[place]
        slack, highest, lowest, kept = _SLACK * violation, 0.0, 0.0, 0
        for place in range(active):
            v = order[place]
            first, last = starts[items[v]], starts[items[v] + 1]
            score = bias
            for k in range(first, last):
                score += weights[columns[k]] * values[k]
            spent += np.int64(last - first) + _VISIT_OVERHEAD
            sign, alpha, most = targets[v], abs(beta[v]), abs(bounds[v])
            slope = 1.0 - sign * score
            if (alpha == 0 and slope <= 0) or (alpha == most and slope >= 0):
                if abs(slope) > slack:
                    continue
            else:
                highest, lowest = max(highest, slope), min(lowest, slope)
                moved = sign * min(max(alpha + slope / curvatures[items[v]], 0.0), most)
                change, beta[v] = moved - beta[v], moved
                for k in range(first, last):
                    weights[columns[k]] += change * values[k]
                bias += change
                moves += 1
            order[place], order[kept] = order[kept], v
            kept += 1
        active, violation = kept, highest - lowest
        if violation <= goal or spent >= effort:
            weights[-1], random[0] = bias, state
            return active, violation, moves, spent

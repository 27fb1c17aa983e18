"""Dual coordinate descent (Hsieh, Chang, Lin, Keerthi and Sundararajan 2008) for a linear classifier.

It solves the problem in `dual.py` for `K_ij = x_i·x_j + 1`. The constant feature stands in for the bias,
which is therefore regularised, and frees the variables from summing to 0. So they can move one at a time,
and with `w = Σ β_i x_i` at hand each move costs one sparse row. No kernel value is ever computed.

Each round scores every item, and then sweeps over the free variables and the worst violators. Several
problems go in step, since one pass over the rows scores eight of them about as quickly as one.

The constant feature couples all the variables, which halves every step on rows of unit length. So the bias
follows `Σ β_i` only by a share of each change, as in a proximal step, and what it lags by counts as a
violation. Should a round stall, the share grows to 1, which is the plain method.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Floats, Indices, Matrix
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint, in_threads, spans
from seqsvm.solvers import linear_steps as steps
from seqsvm.solvers.dual import Problem, Solution, best_stretch, finite_cost, is_hard

_PROGRESS = 0.1  # the active variables' violation falls to this share before all are looked at again
_FEWEST_ADMITTED = 200  # or as many as there are support vectors
_LEAST_COUPLING = 0.1
_WIDEST_IN_STEP = 2**20  # features; beyond this the weights of several problems take too much memory

# Effort is counted in stored values read, of which a second holds about 1e9.
_EFFORT, _PASSES, _EFFORT_PER_CALL = 1e9, 1_000, 10**8

_State = tuple[Floats, Floats, Floats, Floats, Array]


@dataclass(frozen=True, eq=False)
class Rows:
    """Feature rows in CSR form. The indices are unsigned, which spares compiled code a test on each."""

    starts: Array
    columns: Array
    values: Floats
    width: int
    squares: Floats
    """`x_i·x_i`."""

    @classmethod
    def of(cls, features: Matrix) -> "Rows":
        if not scipy.sparse.issparse(features):
            reserve(32 * int(np.count_nonzero(features)), "solver: linear on dense features")
        sparse = scipy.sparse.csr_array(features)
        starts = sparse.indptr.astype(np.uint64)
        columns = sparse.indices.astype(np.int32, copy=False).view(np.uint32)
        values = sparse.data if sparse.dtype == np.float32 else sparse.data.astype(np.float64, copy=False)
        squares = np.empty(sparse.shape[0])
        steps.squares(starts, values, squares)
        return cls(starts, columns, values, sparse.shape[1], squares)

    @property
    def lanes(self) -> int:
        """How many problems are best given to `solve` at once."""
        return steps.LANES if self.width <= _WIDEST_IN_STEP else 1

    def products(self, items: Indices, weights: Sequence[Floats]) -> Floats:
        """The (weights, items) dot products."""
        table = weights[0][:, None] if len(weights) == 1 else np.zeros((self.width, steps.LANES))
        for lane, vector in enumerate(weights if len(weights) > 1 else ()):
            table[:, lane] = vector
        out = np.empty((len(weights), len(items)))
        arrays = self.starts, self.columns, self.values, np.ascontiguousarray(table)
        rows_per_call = _EFFORT_PER_CALL // 50 * len(self.squares) // (len(self.values) + 1) + 1
        in_threads(
            lambda part: steps.products(*arrays, items, part.start, part.stop, out),
            spans(len(items), rows_per_call),
        )
        return out


def solve(
    rows: Rows, problems: Sequence[Problem], costs: Sequence[float], tolerance: float
) -> list[list[Solution]]:
    """For up to `rows.lanes` problems over the same items, a solution for each rising value of C."""
    items = problems[0].items.astype(np.int64, copy=False)
    descents = [_Descent(rows, items, problem) for problem in problems]
    paths, waiting = {descent: descent.follow(costs, tolerance) for descent in descents}, descents
    while waiting := list(compress(waiting, in_threads(lambda one: next(paths[one], False), waiting))):
        products = rows.products(items, [descent.weights for descent in waiting])
        for descent, own in zip(waiting, products, strict=True):
            descent.products = own
    return [descent.solutions for descent in descents]


class _Descent:
    def __init__(self, rows: Rows, items: Indices, problem: Problem) -> None:
        self.rows, self.items, self.problem = rows, items, problem
        squares = rows.squares[items]
        self.scale = float(squares.max()) + 1
        self.coupling = min(_LEAST_COUPLING * max(float(squares.mean()), 1.0), 1.0)
        lengths = rows.starts[items + 1] - rows.starts[items]
        self.pass_effort = float(lengths.sum()) + steps.VISIT_OVERHEAD * len(items)
        self.alpha, self.cost = np.zeros(len(items)), 0.0
        self.weights, self.products = np.zeros(rows.width), np.zeros(len(items))
        self.bias = np.zeros(2)  # and `Σ β_i`, which it follows
        self.random = np.ones(1, np.uint64)
        self.solutions: list[Solution] = []

    def follow(self, costs: Sequence[float], tolerance: float) -> Iterator[bool]:
        """Fill `solutions`, each started from the last. It pauses whenever `products` are out of date."""
        active = np.empty(len(self.items), np.int64)
        for cost in costs:
            limits = self._set_cost(finite_cost(cost, self.scale))
            state = (self.problem.targets, limits, self.alpha, self.bias, self.random)
            effort, iterations = _EFFORT + _PASSES * self.pass_effort, 0
            while True:
                count, violation = steps.survey(self.products, *state, _FEWEST_ADMITTED, active)
                if violation <= tolerance or effort <= 0:
                    break
                moves, spent = self._round(state, active[:count], violation, tolerance)
                iterations, effort = iterations + moves, effort - spent - self.pass_effort
                yield True
            overlapping = is_hard(cost) and bool((self.alpha == limits).any())
            converged = violation <= tolerance and not overlapping
            self.solutions.append(self._solution(violation, iterations, converged))

    def _round(self, state: _State, active: Indices, violation: float, tolerance: float) -> tuple[int, int]:
        """Sweep over the active variables, and give the moves made and the effort spent."""
        rows, goal = self.rows, max(0.7 * tolerance, _PROGRESS * violation)
        arrays = (rows.starts, rows.columns, rows.values, rows.squares, self.items, self.weights, *state)
        left = allowed = int(10 * self.pass_effort + 1e6)  # the wrong variables may be the active ones
        moves = 0
        while violation > goal and left > 0:
            checkpoint()
            count, violation, moved, spent = steps.sweep(
                *arrays, active, self.coupling, violation, goal, min(_EFFORT_PER_CALL, left)
            )
            active, moves, left = active[:count], moves + moved, left - spent
        if violation > goal:
            self.coupling = min(1.5 * self.coupling, 1.0)
        return moves, allowed - left

    def _solution(self, violation: float, iterations: int, converged: bool) -> Solution:
        support = (self.alpha > 0).nonzero()[0]
        linear, squared_norm = self._objective_terms()
        return Solution(
            items=self.problem.items[support],
            coefficients=self.problem.targets[support] * self.alpha[support],
            bias=float(self.bias[0]),
            objective=linear - squared_norm / 2,
            squared_norm=squared_norm,
            violation=violation,
            iterations=iterations,
            converged=converged,
        )

    def _objective_terms(self) -> tuple[float, float]:
        return float(self.alpha.sum()), float(np.square(self.weights).sum() + self.bias[1] ** 2)

    def _set_cost(self, cost: float) -> Floats:
        """Stretch the last solution towards the new limits on α, and give them."""
        limits: Floats = cost * np.abs(self.problem.shares)
        if self.cost:
            stretch = best_stretch(*self._objective_terms(), cost / self.cost)
            np.minimum(self.alpha * stretch, limits, out=self.alpha)
            for array in self.weights, self.products, self.bias:
                array *= stretch
        self.cost = cost
        return limits

"""Dual coordinate descent (Hsieh, Chang, Lin, Keerthi and Sundararajan 2008) for a linear classifier.

It solves the problem in `solvers/dual.py` for `K_ij = x_i·x_j + 1`. The constant feature stands in for the
bias, which is therefore regularised, and frees the variables from summing to 0. So they can be updated one
at a time, and with `w = Σ β_i x_i` at hand each update costs one sparse row. No kernel value is ever
computed. `steps.py` has the notation and the formulas.

Each round scores every item, and then sweeps over the active set: the free variables and the worst
violators. Several problems advance together, since one pass over the rows scores eight of them about as
quickly as one.

In the paper's method the bias is `Σ β_i`. That couples all the variables, which halves every update on rows
of unit length. Here, as in a proximal step, the bias takes up only a share of each change in `Σ β_i`, called
the coupling, and the gap between the two counts as a violation. If a round stalls, the coupling grows
towards 1, which is the paper's method.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Matrix
from seqsvm.core.intrinsics import LANES
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint, in_threads, spans
from seqsvm.solvers.dual import DualProblem, DualSolution, finite_cost, is_hard, warm_start_factor
from seqsvm.solvers.linear import steps
from seqsvm.solvers.linear.index import ScoringIndex

_PROGRESS = 0.1  # a round cuts the violation within the active set to this share
_FEWEST_ADMITTED = 200  # from each class; or as many as there are support vectors, if that is more
_ITEMS_PER_ADMITTED = 64  # a round reads every item, so with many it pays to admit more and take fewer rounds
_LEAST_COUPLING = 0.1
_MOST_VALUES_PACKED = 2**21
_TABLE_ROWS_IN_CACHE = 2**13
_MOST_FEATURES_TOGETHER = 2**20  # with more, the weights of several problems take too much memory

# Training must end even if it does not converge, so each value of C has a budget of effort. The unit is one
# stored value read, and a second holds about 1e9 of them.
_EFFORT, _PASSES = 1e9, 1_000
_EFFORT_PER_CALL = 10**8  # Ctrl-C is heard only between compiled calls


@dataclass(frozen=True, eq=False)
class FeatureRows:
    """Feature rows in CSR form. The indices are unsigned, so compiled code need not test for negatives."""

    starts: Indices
    columns: Indices
    values: Floats
    width: int
    squared_norms: Floats
    """`x_i·x_i`."""

    @classmethod
    def of(cls, features: Matrix) -> Self:
        if isinstance(features, np.ndarray):
            reserve(32 * int(np.count_nonzero(features)), "solver: linear on dense features")
        sparse = scipy.sparse.csr_array(features)
        starts = sparse.indptr.astype(np.uint64)
        columns = sparse.indices.astype(np.int32, copy=False).view(np.uint32)
        values = sparse.data if sparse.dtype == np.float32 else sparse.data.astype(np.float64, copy=False)
        squared_norms = np.empty(len(starts) - 1)
        steps.squared_norms(starts, values, squared_norms)
        return cls(starts, columns, values, features.shape[1], squared_norms)

    @property
    def lanes(self) -> int:
        """How many problems are best given to `solve_linear` at once."""
        return LANES if self.width <= _MOST_FEATURES_TOGETHER else 1

    @cached_property
    def index(self) -> ScoringIndex:
        """It takes as much room as the rows do."""
        starts = self.starts.astype(np.int32 if len(self.values) < 2**31 else np.int64)
        arrays = self.values, self.columns.view(np.int32), starts
        return ScoringIndex.of(scipy.sparse.csr_array(arrays, (len(self.squared_norms), self.width)))

    def packed(self, items: Indices) -> tuple["FeatureRows", Indices]:
        """Rows that hold these items, and their places there. Few enough are copied, to lie side by side."""
        starts = np.zeros(len(items) + 1, np.uint64)
        np.cumsum(self.starts[items + 1] - self.starts[items], out=starts[1:])
        if starts[-1] > _MOST_VALUES_PACKED:
            return self, items
        columns, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1], self.values.dtype)
        steps.copy_rows(self.starts, self.columns, self.values, items, columns, values)
        copy = FeatureRows(starts, columns, values, self.width, self.squared_norms[items])
        return copy, np.arange(len(items))

    def products(self, items: Indices, weights: Sequence[Floats]) -> Floats:
        """The (weights, items) dot products."""
        if len(weights) == 1:
            table = np.ascontiguousarray(weights[0][:, None])
        else:
            table = np.zeros((self.width, LANES))
            for part in spans(self.width, _TABLE_ROWS_IN_CACHE):
                for lane, vector in enumerate(weights):
                    table[part, lane] = vector[part]
        out = np.empty((len(weights), len(items)))

        def fill(part: slice) -> None:
            steps.products(self.starts, self.columns, self.values, table, items, part.start, part.stop, out)

        values_per_call = _EFFORT_PER_CALL // 50
        rows_per_call = values_per_call * len(self.squared_norms) // (len(self.values) + 1) + 1
        in_threads(fill, spans(len(items), rows_per_call))
        return out


def solve_linear(
    rows: FeatureRows, problems: Sequence[DualProblem], costs: Sequence[float], tolerance: float
) -> list[list[DualSolution]]:
    """For each of up to `rows.lanes` problems over the same items, a solution for each rising value of C."""
    items = problems[0].items.astype(np.int64, copy=False)
    descents = [_Descent(rows, items, problem) for problem in problems]
    rounds = {descent: descent.rounds(costs, tolerance) for descent in descents}
    unfinished = descents
    while True:
        took_a_round = in_threads(lambda descent: next(rounds[descent], False), unfinished)
        unfinished = list(compress(unfinished, took_a_round))
        if not unfinished:
            return [descent.solutions for descent in descents]
        products = rows.products(items, [descent.weights for descent in unfinished])
        for descent, own in zip(unfinished, products, strict=True):
            descent.products = own


def least_coupling(squared_norms: Floats) -> float:
    """The coupling to start with, on rows of these squared lengths."""
    return min(_LEAST_COUPLING * max(float(squared_norms.mean()), 1.0), 1.0)


class _Descent:
    """The solver's state for one problem, which is kept from one value of C to the next."""

    def __init__(self, rows: FeatureRows, items: Indices, problem: DualProblem) -> None:
        self.rows, self.items, self.problem = rows, items, problem
        squared_norms = rows.squared_norms[items]
        self.largest_diagonal = float(squared_norms.max()) + 1
        self.coupling = least_coupling(squared_norms)
        lengths = rows.starts[items + 1] - rows.starts[items]
        self.effort_per_pass = float(lengths.sum()) + steps.EFFORT_PER_VISIT * len(items)

        self.cost = 0.0
        self.alpha = np.zeros(len(items))
        self.weights = np.zeros(rows.width)
        self.products = np.zeros(len(items))  # `w·x_i`, which the caller renews after each round
        self.bias = 0.0
        self.beta_sum = 0.0
        self.random_state = np.ones(1, np.uint64)  # an array, so that compiled code can advance it
        self.solutions: list[DualSolution] = []

    def rounds(self, costs: Sequence[float], tolerance: float) -> Iterator[bool]:
        """Fill `solutions`, each started from the last. It yields True after every round."""
        active = np.empty(len(self.items), np.int64)
        fewest = max(_FEWEST_ADMITTED, len(self.items) // _ITEMS_PER_ADMITTED)
        for cost in costs:
            self._set_cost(finite_cost(cost, self.largest_diagonal))
            effort, iterations = _EFFORT + _PASSES * self.effort_per_pass, 0
            while True:
                count, violation = steps.select_active(
                    self.products, self.problem.targets, self.upper, self.alpha, self.bias, self.beta_sum,
                    self.random_state, fewest, active,
                )  # fmt: skip
                if violation <= tolerance or effort <= 0:
                    break
                updates, spent = self._optimise_active(active[:count], violation, tolerance)
                iterations += updates
                effort -= spent + self.effort_per_pass
                yield True
            inside_hard_margin = is_hard(cost) and bool((self.alpha == self.upper).any())
            converged = violation <= tolerance and not inside_hard_margin
            self.solutions.append(self._solution(violation, iterations, converged))

    def _optimise_active(self, active: Indices, violation: float, tolerance: float) -> tuple[int, int]:
        """Sweep over the active set, and give the number of updates and the effort spent."""
        goal = max(0.7 * tolerance, _PROGRESS * violation)
        # The active set may be the wrong one, so a round gets only a limited effort.
        allowed = int(10 * self.effort_per_pass + 1e6)
        # Sweeps read the active set in a random order, so they get a copy of it that fits the caches.
        rows, items = self.rows.packed(self.items[active])
        y, upper, alpha = self.problem.targets[active], self.upper[active], self.alpha[active]
        order, updates, spent = np.arange(len(active)), 0, 0
        while violation > goal and spent < allowed:
            checkpoint()
            count, violation, self.bias, self.beta_sum, more_updates, more_spent = steps.sweep(
                rows.starts, rows.columns, rows.values, rows.squared_norms, items, self.weights,
                y, upper, alpha, self.bias, self.beta_sum, self.random_state,
                order, self.coupling, violation, goal, min(_EFFORT_PER_CALL, allowed - spent),
            )  # fmt: skip
            order = order[:count]
            updates += more_updates
            spent += more_spent
        self.alpha[active] = alpha
        if violation > goal:
            self.coupling = min(1.5 * self.coupling, 1.0)
        return updates, spent

    def _solution(self, violation: float, iterations: int, converged: bool) -> DualSolution:
        support = (self.alpha > 0).nonzero()[0]
        linear_term, squared_norm = self._objective_terms()
        return DualSolution(
            items=self.problem.items[support],
            coefficients=self.problem.targets[support] * self.alpha[support],
            bias=self.bias,
            objective=linear_term - squared_norm / 2,
            squared_norm=squared_norm,
            violation=violation,
            iterations=iterations,
            converged=converged,
        )

    def _objective_terms(self) -> tuple[float, float]:
        """`tᵀβ = Σ α_i`, and `βᵀKβ = |w|² + (Σ β_i)²`."""
        return float(self.alpha.sum()), float(np.square(self.weights).sum() + self.beta_sum**2)

    def _set_cost(self, cost: float) -> None:
        """Move the upper bounds of α to those of a new C, and scale the last solution towards them."""
        self.upper = cost * np.abs(self.problem.signed_weights)
        if self.cost:
            factor = warm_start_factor(*self._objective_terms(), cost / self.cost)
            np.minimum(self.alpha * factor, self.upper, out=self.alpha)
            self.weights *= factor
            self.products *= factor
            self.bias *= factor
            self.beta_sum *= factor
        self.cost = cost

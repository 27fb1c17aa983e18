"""Sequential minimal optimisation, for the problem in `dual.py` with `Σ β_i = 0`.

Pairs are chosen by second-order gain (Fan, Chen and Lin 2005), within a working set as in Joachims 1999.
Each round admits the worst violators to the set, runs SMO on the set's own small matrix, and then brings
the whole gradient up to date in float64 from the rows whose coefficients changed. So a long row is read
once a round and not once a step, every round is a bounded piece of work, and the stopping rule is always
judged on all the variables in float64. Variables that rest at a bound are shrunk out of the set.
"""

from collections.abc import Sequence

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.threads import checkpoint
from seqsvm.gram.sources import GramSource, MatrixGram
from seqsvm.solvers import smo_steps as steps
from seqsvm.solvers.dual import Problem, Solution, best_stretch, finite_cost, is_hard

_SMALL = 256  # so few variables are quicker with a matrix of their own
_FEWEST_ADMITTED = 96
_GROWTH = 1.5  # or this many for each free variable, on either side
_SLACK = 0.5  # near misses are admitted too, within this share of the violation
_PROGRESS = 0.03  # a round cuts the violation within the set to this share
_STEPS_PER_ROUND = 20_000

# Effort is counted in passes over one member of the working set, of which a second holds about 2e9.
_EFFORT, _EFFORT_PER_VARIABLE = 2e9, 3e5
_STEP_OVERHEAD, _ROW_EFFORT = 200, 2_000


def solve(source: GramSource, problem: Problem, costs: Sequence[float], tolerance: float) -> list[Solution]:
    """A solution for each rising value of C, each started from the one before."""
    search = _Search(source, problem)
    return [search.run(cost, tolerance) for cost in costs]


class _Search:
    def __init__(self, source: GramSource, problem: Problem) -> None:
        self.problem, self.items = problem, problem.items.astype(np.int64, copy=False)
        count = len(self.items)
        if count <= (_SMALL if isinstance(source, MatrixGram) else steps.LARGEST_SET):
            block = source.block(self.items, self.items)
            source, self.items = MatrixGram(block, block.diagonal().astype(np.float64)), np.arange(count)
        self.source = source
        self.diagonal = source.stored_diagonal[self.items]
        self.scale = float(np.abs(self.diagonal).max()) or 1.0
        self.start = int(self.items.min())
        self.values = np.zeros(self.items.max() + 1 - self.start)  # Kβ, for the columns from `start`
        self.beta, self.gradient, self.cost = np.zeros(count), problem.targets.astype(np.float64), 0.0

        capacity = min(count, steps.LARGEST_SET)
        self.size, self.members, self.inside = 0, np.empty(capacity, np.int64), np.zeros(count, np.bool_)
        self.kernel = np.empty((capacity, capacity + 16), source.dtype)  # a power of two would alias in cache
        self.filled = np.zeros(capacity, np.int64)  # how much of each row of `kernel` is there
        self.matrix = source.matrix if isinstance(source, MatrixGram) else self.kernel

    def run(self, cost: float, tolerance: float) -> Solution:
        bounds = self._set_cost(finite_cost(cost, self.scale))
        state = (self.gradient, self.beta, self.lower, self.upper)
        iterations, crawling = 0, False
        effort = _EFFORT + _EFFORT_PER_VARIABLE * len(self.beta)
        while True:
            checkpoint()
            riser, faller, violation, bias, free = steps.survey(*state)
            if violation <= tolerance or effort <= 0:
                break
            level = min(max(bias, self.gradient[faller]), self.gradient[riser])
            self._choose_members(riser, faller, level, violation, free, crawling)
            goal = max(0.9 * tolerance, 0.0 if self.size == len(self.beta) else _PROGRESS * violation)
            moved, changes = np.empty(self.size, np.int64), np.empty(self.size)
            done, count = steps.optimise(
                self.matrix, self.items, self.diagonal, self.members[: self.size], self.kernel, self.filled,
                *state, level, self.scale, goal, _STEPS_PER_ROUND, moved, changes,
            )  # fmt: skip
            if not count:  # the steps that are left are lost in rounding
                break
            self._update_gradient(moved[:count], changes[:count])
            iterations, crawling = iterations + done, done == _STEPS_PER_ROUND
            effort -= done * (self.size + _STEP_OVERHEAD) + count * _ROW_EFFORT

        support = self.beta.nonzero()[0]
        linear, squared_norm = self._objective_terms(support)
        overlapping = is_hard(cost) and bool((self.beta == bounds).any())
        return Solution(
            items=self.problem.items[support],
            coefficients=self.beta[support],
            bias=bias,
            objective=linear - squared_norm / 2,
            squared_norm=squared_norm,
            violation=max(violation, 0.0),
            iterations=iterations,
            converged=violation <= tolerance and not overlapping,
        )

    def _objective_terms(self, support: Indices) -> tuple[float, float]:
        """`t·β` and `βᵀKβ`."""
        beta = self.beta[support]
        linear = float((beta * self.problem.targets[support]).sum())
        return linear, linear - float((beta * self.gradient[support]).sum())

    def _set_cost(self, cost: float) -> Floats:
        """Move the bounds, stretch the last solution towards them, and give the ones that are not 0."""
        bounds = cost * self.problem.shares
        self.lower, self.upper = np.minimum(bounds, 0.0), np.maximum(bounds, 0.0)
        if self.cost:
            stretch = best_stretch(*self._objective_terms(self.beta.nonzero()[0]), cost / self.cost)
            bounded = self.beta == self.cost * self.problem.shares
            np.clip(self.beta * stretch, self.lower, self.upper, out=self.beta)
            if stretch == cost / self.cost:  # rounding must not set them free
                self.beta[bounded] = bounds[bounded]
            self.values *= stretch
            steps.refresh(self.gradient, self.problem.targets, self.values, self.items, self.start)
        self.cost = cost
        return bounds

    def _choose_members(
        self, riser: int, faller: int, level: float, violation: float, free: int, crawling: bool
    ) -> None:
        capacity = len(self.members)
        crowded = capacity < len(self.beta) and capacity - self.size < capacity // 8
        if crawling or crowded:
            self._shrink()
        old, quota = self.size, max(_FEWEST_ADMITTED, int(_GROWTH * free))
        if capacity < len(self.beta):
            quota = min(quota, (capacity - old) // 2)
        for bound, worst, side in (self.upper, riser, 1.0), (self.lower, faller, -1.0):
            edge = level - side * _SLACK * violation
            wanted = (self.gradient, self.beta, bound, worst, side, edge, quota)
            self.size = steps.admit(*wanted, self.inside, self.members, self.size)
        if self.matrix is self.kernel and self.size > old:
            items = self.items[self.members[: self.size]]
            block = self.source.block(items[old:], items)
            self.kernel[old : self.size, : self.size] = block
            self.kernel[:old, old : self.size] = block[:, :old].T
            self.filled[: self.size] = self.size

    def _shrink(self) -> None:
        """Keep only free members, and only the newest if they would crowd out the violators."""
        members = self.members[: self.size]
        beta = self.beta[members]
        kept = np.flatnonzero((beta > self.lower[members]) & (beta < self.upper[members]))
        kept = kept[-steps.LARGEST_SET // 2 :]
        self.inside[members] = False
        self.size = len(kept)
        self.members[: self.size] = members[kept]
        self.inside[self.members[: self.size]] = True
        self.filled[:] = 0
        if self.matrix is self.kernel:
            self.kernel[: self.size, : self.size] = self.kernel[np.ix_(kept, kept)]
            self.filled[: self.size] = self.size

    def _update_gradient(self, moved: Indices, changes: Floats) -> None:
        for part, matrix, rows in self.source.whole_rows(moved):
            steps.add_rows(matrix, rows, changes[part], self.start, self.values)
        steps.refresh(self.gradient, self.problem.targets, self.values, self.items, self.start)

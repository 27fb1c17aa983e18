"""Sequential minimal optimisation, for the problem in `solvers/dual.py` with `Σ β_i = 0`.

An SMO step moves two variables, `i` and `j`, which are chosen by second-order gain (Fan, Chen and Lin
2005). `steps.py` has the notation and the formulas. The steps are taken in rounds, within a working set as
in Joachims 1999. A round

1. admits the worst violators of the optimality conditions to the working set,
2. takes SMO steps within the set, on the set's own small kernel matrix, and
3. updates the whole gradient in float64, from the rows of the variables that changed.

So a long kernel row is read once a round and not once a step, every round is a bounded piece of work, and
the stopping rule is always judged on all the variables in float64.
"""

from collections.abc import Sequence

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.threads import checkpoint
from seqsvm.gram.sources import GramSource, MatrixGram
from seqsvm.solvers.dual import DualProblem, DualSolution, finite_cost, is_hard, warm_start_factor
from seqsvm.solvers.smo import steps

_SMALL_PROBLEM = 256  # variables; so few are quicker on a copy of their block than within a large matrix
_FEWEST_ADMITTED = 96  # from each of I_up and I_low, in a round
_ADMITTED_PER_FREE = 1.5  # or this many for each free variable, if that is more
_SLACK = 0.5  # variables that nearly violate are admitted too, within this share of the violation
_PROGRESS = 0.03  # a round cuts the violation within the working set to this share
_STEPS_PER_ROUND = 20_000

# Training must end even if it does not converge, so each value of C has a budget of effort. The unit is one
# step's pass over one member of the working set, and a second holds about 2e9 of them.
_EFFORT, _EFFORT_PER_VARIABLE = 2e9, 3e5
_EFFORT_PER_STEP, _EFFORT_PER_ROW = 200, 2_000


def solve_smo(
    source: GramSource, problem: DualProblem, costs: Sequence[float], tolerance: float
) -> list[DualSolution]:
    """A solution for each rising value of C, each started from the one before."""
    solver = _Smo(source, problem)
    return [solver.solve(cost, tolerance) for cost in costs]


class _Smo:
    """The solver's state, which is kept from one value of C to the next."""

    def __init__(self, source: GramSource, problem: DualProblem) -> None:
        self.problem = problem
        self.items = source.places(problem.items).astype(np.int64, copy=False)
        source = source.stored or source
        count = len(self.items)
        # A source that computes its values is slow to ask, so it is asked just once if the block is small.
        if count <= (_SMALL_PROBLEM if source.stored else steps.LARGEST_SET):
            block = source.block(self.items, self.items)
            source = MatrixGram(block, block.diagonal().astype(np.float64))
            self.items = np.arange(count)
        self.source = source
        self.diagonal = source.stored_diagonal[self.items]
        self.largest_diagonal = float(np.abs(self.diagonal).max()) or 1.0

        self.cost = 0.0
        self.beta = np.zeros(count)
        self.gradient = problem.targets.astype(np.float64)
        # Kβ is kept for every column from the first item to the last, so that rows are added in one run.
        self.first_column = int(self.items.min())
        self.k_beta = np.zeros(self.items.max() + 1 - self.first_column)
        self.working_set = _WorkingSet(source, self.items)

    def solve(self, cost: float, tolerance: float) -> DualSolution:
        self._set_cost(finite_cost(cost, self.largest_diagonal))
        effort = _EFFORT + _EFFORT_PER_VARIABLE * len(self.beta)
        iterations, ran_out_of_steps = 0, False
        while True:
            checkpoint()
            i, j, violation, bias, free = steps.maximal_violating_pair(
                self.gradient, self.beta, self.lower, self.upper
            )
            if violation <= tolerance or effort <= 0:
                break
            # At the optimum, the gradient of every free variable equals the bias.
            centre = min(max(bias, self.gradient[j]), self.gradient[i])
            if ran_out_of_steps or self.working_set.is_crowded():
                self.working_set.shrink(self.beta, self.lower, self.upper)
            self._admit_violators(i, j, centre, violation, free)
            steps_taken, changed = self._optimise_working_set(centre, violation, tolerance)
            if not changed:  # the steps that are left are lost in rounding
                break
            iterations += steps_taken
            ran_out_of_steps = steps_taken == _STEPS_PER_ROUND
            effort -= steps_taken * (self.working_set.size + _EFFORT_PER_STEP) + changed * _EFFORT_PER_ROW

        support = self.beta.nonzero()[0]
        linear_term, squared_norm = self._objective_terms(support)
        inside_hard_margin = is_hard(cost) and bool((self.beta == self.bounds).any())
        return DualSolution(
            items=self.problem.items[support],
            coefficients=self.beta[support],
            bias=bias,
            objective=linear_term - squared_norm / 2,
            squared_norm=squared_norm,
            violation=max(violation, 0.0),
            iterations=iterations,
            converged=violation <= tolerance and not inside_hard_margin,
        )

    def _objective_terms(self, support: Indices) -> tuple[float, float]:
        """`tᵀβ` and `βᵀKβ`. As the gradient is `g = t − Kβ`, the second is `tᵀβ − gᵀβ`."""
        beta = self.beta[support]
        linear_term = float((beta * self.problem.targets[support]).sum())
        return linear_term, linear_term - float((beta * self.gradient[support]).sum())

    def _set_cost(self, cost: float) -> None:
        """Move the bounds to those of a new C, and scale the last solution towards them."""
        self.bounds = cost * self.problem.signed_weights
        self.lower, self.upper = np.minimum(self.bounds, 0.0), np.maximum(self.bounds, 0.0)
        if self.cost:
            cost_ratio = cost / self.cost
            factor = warm_start_factor(*self._objective_terms(self.beta.nonzero()[0]), cost_ratio)
            at_bound = self.beta == self.cost * self.problem.signed_weights
            np.clip(self.beta * factor, self.lower, self.upper, out=self.beta)
            if factor == cost_ratio:  # these belong at the new bound, but rounding may leave them short of it
                self.beta[at_bound] = self.bounds[at_bound]
            self.k_beta *= factor
            self._refresh_gradient()
        self.cost = cost

    def _admit_violators(self, i: int, j: int, centre: float, violation: float, free: int) -> None:
        """Add the members of I_up with the largest gradients, and those of I_low with the smallest."""
        working_set = self.working_set
        old_size = working_set.size
        quota = max(_FEWEST_ADMITTED, int(_ADMITTED_PER_FREE * free))
        if working_set.capacity < len(self.beta):
            quota = min(quota, (working_set.capacity - old_size) // 2)
        for bound, worst, direction in (self.upper, i, 1.0), (self.lower, j, -1.0):
            threshold = centre - direction * _SLACK * violation
            working_set.size = steps.admit(
                self.gradient, self.beta, bound, worst, direction, threshold, quota,
                working_set.is_member, working_set.slots, working_set.size,
            )  # fmt: skip
        working_set.fetch_kernel_from(old_size)

    def _optimise_working_set(self, centre: float, violation: float, tolerance: float) -> tuple[int, int]:
        """Take a round's steps and update the gradient. Gives the numbers of steps and changed variables."""
        working_set = self.working_set
        goal = 0.9 * tolerance
        if working_set.size < len(self.beta):  # variables outside it would undo a more exact solution
            goal = max(goal, _PROGRESS * violation)
        changed_items, changes = np.empty(working_set.size, np.int64), np.empty(working_set.size)
        steps_taken, changed = steps.optimise(
            working_set.matrix, self.items, self.diagonal, working_set.members,
            working_set.kernel, working_set.filled, self.gradient, self.beta, self.lower, self.upper,
            centre, self.largest_diagonal, goal, _STEPS_PER_ROUND, changed_items, changes,
        )  # fmt: skip
        if changed:
            for part, matrix, rows in self.source.whole_rows(changed_items[:changed]):
                steps.add_rows(matrix, rows, changes[:changed][part], self.first_column, self.k_beta)
            self._refresh_gradient()
        return steps_taken, changed

    def _refresh_gradient(self) -> None:
        steps.set_gradient(self.gradient, self.problem.targets, self.k_beta, self.items, self.first_column)


class _WorkingSet:
    """The variables that a round may move, with the kernel values between them.

    If the source stores its matrix, a compiled step copies a member's row from it when the row is first
    needed, and many never are. Any other source is asked for the rows of all new members at once.
    """

    def __init__(self, source: GramSource, items: Indices) -> None:
        self.source, self.items = source, items
        self.capacity = min(len(items), steps.LARGEST_SET)
        self.size = 0
        self.slots = np.empty(self.capacity, np.int64)
        self.is_member = np.zeros(len(items), np.bool_)
        # The rows are padded, since rows whose length is a power of two compete for the same cache lines.
        self.kernel = np.empty((self.capacity, self.capacity + 16), source.dtype)
        self.filled = np.zeros(self.capacity, np.int64)  # how many values each row of `kernel` holds
        stored = source.stored
        self.copies_on_demand = stored is not None
        self.matrix = stored.matrix if stored else self.kernel  # what missing rows are copied from

    @property
    def members(self) -> Indices:
        return self.slots[: self.size]

    def is_crowded(self) -> bool:
        """Whether there is little room for the variables that are still outside."""
        return self.capacity < len(self.items) and self.capacity - self.size < self.capacity // 8

    def fetch_kernel_from(self, first_new: int) -> None:
        """Fill in the rows and columns of the members that have just been admitted."""
        if self.copies_on_demand or self.size == first_new:
            return
        items = self.items[self.members]
        block = self.source.block(items[first_new:], items)
        self.kernel[first_new : self.size, : self.size] = block
        self.kernel[:first_new, first_new : self.size] = block[:, :first_new].T
        self.filled[: self.size] = self.size

    def shrink(self, beta: Floats, lower: Floats, upper: Floats) -> None:
        """Drop the members that are at a bound. Of the free ones, keep the newest, up to half a full set."""
        members = self.members
        kept = np.flatnonzero((beta[members] > lower[members]) & (beta[members] < upper[members]))
        kept = kept[-steps.LARGEST_SET // 2 :]
        self.is_member[members] = False
        self.size = len(kept)
        self.slots[: self.size] = members[kept]
        self.is_member[self.members] = True
        self.filled[:] = 0
        if not self.copies_on_demand:
            self.kernel[: self.size, : self.size] = self.kernel[np.ix_(kept, kept)]
            self.filled[: self.size] = self.size

"""Support vector regression."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Indices
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner
from seqsvm.learners.expansion import Expansion
from seqsvm.learners.solutions import expansion_of
from seqsvm.solvers.dual import DualProblem
from seqsvm.solvers.smo.solver import solve_smo
from seqsvm.tasks.base import Target, TaskName


class SVR(Learner[GramSource]):
    """Support vector regression: minimises `½ |w|² + C Σ max(0, |y − f| − epsilon)`.

    The fit is the flattest `f(x) = Σ β_i k(x_i, x) + b` that stays within a tube around the targets, as far
    as C makes that worth while.

    >>> import numpy as np
    >>> x = np.array([[0.0], [1.0], [2.0]])
    >>> fitted = SVR(C=10, epsilon=0.5).fit(x @ x.T, [0.0, 2.0, 4.0])
    >>> fitted.predict(x @ x.T).round(2).tolist()
    [0.5, 2.0, 3.5]
    """

    type: ClassVar[str] = "svr"
    phrase: ClassVar[str] = "a support vector regression"
    quoted: ClassVar[tuple[str, ...]] = ("C", "epsilon")
    label: ClassVar[str] = "SVR"
    tasks: ClassVar[tuple[TaskName, ...]] = ("regression",)
    warm_start_setting: ClassVar[str | None] = "C"

    C: float = Field(default=1.0, gt=0, le=1e12)
    """The cost of each unit of error beyond `epsilon`: higher fits the training set more closely."""
    epsilon: float = Field(default=0.1, ge=0)
    """Errors up to this size, in the target's units, cost nothing. Higher keeps fewer training items."""
    tol: float = Field(default=1e-3, gt=0)
    """Training stops once no optimality condition is violated by more than this, in the target's units."""
    relative: bool = False
    """Count `C`, `epsilon` and `tol` in standard deviations of the training targets, so that the same
    values suit any unit."""

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Expansion:
        return self.train_path([self.C], inputs, rows, target)[0]

    def train_path(
        self, values: Sequence[float], inputs: GramSource, rows: Indices, target: Target
    ) -> list[Expansion]:
        unit = 1.0
        if self.relative:
            unit = float(target.values.std()) or 1.0
        # Each item has two variables, LIBSVM's α and α*. The first pulls the fit up to the bottom of the
        # item's tube, `y − epsilon`, and the second pulls it down to the top.
        signs = np.repeat([1.0, -1.0], len(rows))
        tube_edges = np.tile(target.values, 2) - self.epsilon * unit * signs
        problem = DualProblem(np.tile(rows, 2), tube_edges, signs)
        costs = [float(value) * unit for value in values]
        solutions = solve_smo(inputs, problem, costs, self.tol * unit)
        return [
            expansion_of([solution], ["value"], "smo", cost)
            for solution, cost in zip(solutions, costs, strict=True)
        ]

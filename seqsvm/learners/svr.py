"""Support vector regression."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Indices
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner
from seqsvm.learners.expansion import Expansion
from seqsvm.learners.solutions import expansion_of
from seqsvm.solvers import smo
from seqsvm.solvers.dual import Problem
from seqsvm.tasks.base import Target, TaskName


class SVR(Learner):
    """Support vector regression: minimises `½ |w|² + C Σ max(0, |y − f| − epsilon)`."""

    type: ClassVar[str] = "svr"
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
        self, values: Sequence[Any], inputs: GramSource, rows: Indices, target: Target
    ) -> list[Expansion]:
        # Each item has two variables: one pulls the fit up to its tube, and one pulls it down.
        shares = np.repeat([1.0, -1.0], len(rows))
        unit = (float(target.values.std()) if self.relative else 1.0) or 1.0
        problem = Problem(np.tile(rows, 2), np.tile(target.values, 2) - self.epsilon * unit * shares, shares)
        costs = [float(value) * unit for value in values]
        solutions = smo.solve(inputs, problem, costs, self.tol * unit)
        return [expansion_of([s], ["value"], "smo", cost) for s, cost in zip(solutions, costs, strict=True)]

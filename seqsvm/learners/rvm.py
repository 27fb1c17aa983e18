"""The relevance vector machine."""

from typing import ClassVar

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.executor import spread
from seqsvm.core.wording import first_few
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner, Needs
from seqsvm.learners.expansion import Expansion, nonzero_columns
from seqsvm.learners.machine import Summary
from seqsvm.learners.training_rows import kernel_columns, problem_names, wanted_outputs
from seqsvm.solvers.rvm import Solution, solve_rvm
from seqsvm.tasks.base import Target, TaskName


class RVM(Learner):
    """A relevance vector machine, which keeps far fewer items than an SVM and has no C to choose.

    Each category is fitted against the rest, and scored by its log-odds.
    """

    type: ClassVar[str] = "rvm"
    label: ClassVar[str] = "RVM"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel", "regression")

    tol: float = Field(default=1e-3, gt=0)
    """Stop when no step would raise the log marginal likelihood by this much."""
    max_iterations: int = Field(default=10_000, ge=1)
    """The most steps for each category. A step adds, drops or reweighs one item."""

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Expansion:
        basis = kernel_columns(inputs, rows, rows, spare=1)  # the last column's weight is the bias
        # Columns join one at a time, and one that is mostly a constant would never seem worth adding.
        means = basis[:, :-1].mean(axis=0)
        basis[:, :-1] -= means
        y, logistic = wanted_outputs(target), target.task != "regression"
        level, scale = (0.0, 1.0) if logistic else (float(y.mean()), float(y.std()) or 1.0)
        mirrored = target.task == "multiclass" and y.shape[1] == 2
        jobs = [(self, logistic, column) for column in ((y - level) / scale).T[: 1 if mirrored else None]]
        with threadpool_limits(1):  # waking BLAS's threads costs more than these small products
            solutions = spread(_solve, basis, jobs) * (2 if mirrored else 1)
        weights = np.zeros((y.shape[1], len(rows) + 1))
        for output, solution in enumerate(solutions):
            weights[output, solution.columns] = solution.weights * (-scale if mirrored and output else scale)
        names, converged = problem_names(target), [solution.converged for solution in solutions]
        late = [name for name, done in zip(names, converged, strict=True) if not done]
        summary = Summary(
            problems=names,
            vectors=np.count_nonzero(weights[:, :-1], axis=1),
            iterations=np.array([solution.iterations for solution in solutions]),
            converged=np.array(converged),
            advice=f"{first_few(late)} did not converge; raise max_iterations or tol" if late else "",
        )
        bias = weights[:, -1] - weights[:, :-1] @ means + level
        return Expansion(*nonzero_columns(weights[:, :-1], rows), bias, summary)

    def needs(self) -> Needs:
        return Needs(float64=True, own_matrices=1)


def _solve(basis: Floats, job: tuple[RVM, bool, Floats]) -> Solution:
    settings, logistic, y = job
    return solve_rvm(basis, y, logistic, settings.tol, settings.max_iterations)

"""The relevance vector machine."""

from dataclasses import replace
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
from seqsvm.solvers.rvm import RvmSolution, solve_rvm
from seqsvm.tasks.base import Target, TaskName


class RVM(Learner[GramSource]):
    """A relevance vector machine, which keeps far fewer items than an SVM and has no C to choose.

    In `f(x) = Σ w_i k(x_i, x) + b`, each weight has the prior `N(0, 1/α_i)`. The α are chosen to maximise the
    marginal likelihood, which sends most to infinity and so drops their items. Each category is fitted
    against the rest, and scored by its log-odds.

    >>> import numpy as np
    >>> x = np.linspace(-3, 3, 31)[:, None]
    >>> gram = np.exp(-((x - x.T) ** 2))
    >>> fitted = RVM().fit(gram, 2 * gram[15])  # one bump, at the middle item
    >>> fitted.summary.vectors.tolist(), fitted.predict(gram[15:16]).round(2).tolist()
    ([1], [2.0])
    """

    type: ClassVar[str] = "rvm"
    phrase: ClassVar[str] = "a relevance vector machine"
    label: ClassVar[str] = "RVM"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel", "regression")

    tol: float = Field(default=1e-3, gt=0)
    """Stop when no step would raise the log marginal likelihood by this much."""
    max_iterations: int = Field(default=10_000, ge=1)
    """The most steps for each category. A step adds, drops or reweighs one item."""

    def needs(self) -> Needs:
        return Needs(float64=True, own_matrices=1)

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Expansion:
        basis = kernel_columns(inputs, rows, rows, ones=1)  # the last column's weight is the bias
        # Columns join the model one at a time, and one that is mostly a constant would never seem worth
        # adding. So they are centred.
        column_means = basis[:, :-1].mean(axis=0)
        basis[:, :-1] -= column_means
        y, y_mean, y_scale = wanted_outputs(target), 0.0, 1.0
        if target.task.numeric:
            y_mean, y_scale = float(y.mean()), float(y.std()) or 1.0
        columns = ((y - y_mean) / y_scale).T

        # Of two classes, the second's log-odds are minus the first's.
        two_classes = target.task.exclusive and len(columns) == 2
        jobs = [
            (self, not target.task.numeric, column) for column in (columns[:1] if two_classes else columns)
        ]
        with threadpool_limits(1):  # waking BLAS's threads costs more than these small products
            solutions = spread(_solve, basis, jobs)
        if two_classes:
            solutions.append(replace(solutions[0], weights=-solutions[0].weights))

        weights = np.zeros((len(solutions), len(rows) + 1))
        for output, solution in enumerate(solutions):
            weights[output, solution.columns] = solution.weights * y_scale
        coefficients = weights[:, :-1]
        bias = weights[:, -1] - coefficients @ column_means + y_mean
        summary = _summary(problem_names(target), solutions, coefficients)
        return Expansion(*nonzero_columns(coefficients, rows), bias, summary)


def _solve(basis: Floats, job: tuple[RVM, bool, Floats]) -> RvmSolution:
    settings, logistic, y = job
    return solve_rvm(basis, y, logistic, settings.tol, settings.max_iterations)


def _summary(names: list[str], solutions: list[RvmSolution], coefficients: Floats) -> Summary:
    unconverged = [name for name, solution in zip(names, solutions, strict=True) if not solution.converged]
    return Summary(
        problems=names,
        vectors=np.count_nonzero(coefficients, axis=1),
        iterations=np.array([solution.iterations for solution in solutions]),
        converged=np.array([solution.converged for solution in solutions]),
        advice=f"{first_few(unconverged)} did not converge; raise max_iterations or tol"
        if unconverged
        else "",
    )

"""Linear and logistic regression on kernel values: L1VM, L2VM and RBF networks."""

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from threadpoolctl import threadpool_limits

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.errors import Error
from seqsvm.gram.points import Points
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner, Needs
from seqsvm.learners.centroids import (
    CentroidNetwork,
    given_centroids,
    grid_centroids,
    kernel_at_centroids,
    points_of,
)
from seqsvm.learners.expansion import Expansion, nonzero_columns
from seqsvm.learners.machine import Machine, Summary
from seqsvm.learners.training_rows import kernel_columns, problem_names, wanted_outputs, with_features
from seqsvm.solvers.glm import GlmSolution, Loss, Objective, solve_glm
from seqsvm.solvers.medoids import find_medoids
from seqsvm.tasks.base import Target, TaskName

_MEDOID_STARTS = 5

Count = Annotated[int, Field(ge=1)]
Coordinates = Annotated[tuple[Annotated[tuple[float, ...], Field(min_length=1)], ...], Field(min_length=1)]


class GLM(Learner[GramSource]):
    """Logistic or linear regression on the kernel's values at some centroids. The kernel may be indefinite.

    With every training item a centroid it is an L2VM or an L1VM; with a few, under `rbf`, an RBF network.
    It minimises `Σ loss(y_i, f(x_i)) + penalty · norm(w)`, where `f(x) = Σ w_j k(x, μ_j) + b`.

    >>> import numpy as np
    >>> x = np.array([[-2.0], [-1.0], [1.0], [2.0]])
    >>> fitted = GLM(penalty=0.1).fit(x @ x.T, ["low", "low", "high", "high"])
    >>> fitted.predict([[-0.5], [0.5]] @ x.T).tolist()
    ['low', 'high']
    """

    type: ClassVar[str] = "glm"
    phrase: ClassVar[str] = "a generalised linear model"
    quoted: ClassVar[tuple[str, ...]] = ("norm", "penalty")
    label: ClassVar[str] = "GLM"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel", "regression")

    loss: Literal["logistic", "squared", "huber"] | None = None
    """By default `logistic` for categories, with a softmax over exclusive ones, and `squared` for values."""
    huber_delta: float = Field(default=1.0, gt=0)
    """Under the `huber` loss, errors beyond this count linearly, so that outliers pull less."""
    norm: Literal["l1", "l2"] = "l2"
    """What is penalised: `l2` is `½ |w|²`, and `l1` is `Σ |w|`, which drops most centroids."""
    penalty: float = Field(default=1.0, gt=0)
    """The weight of that norm against the summed loss."""
    centroids: Count | Coordinates | None = None
    """A number of medoids to find, or a list of vectors in the coordinates of the kernel's input.
    By default every training item is one."""
    grid: int | None = Field(default=None, ge=2)
    """Over vectors: put the centroids on a grid with this many to a side, spanning the training items."""
    tol: float = Field(default=1e-6, gt=0, lt=1)
    """Stop when the gradient has fallen to this share of its first size."""
    max_iterations: int = Field(default=10_000, ge=1)
    """The most quasi-Newton steps."""
    seed: int = Field(default=0, ge=0)
    """Draws the starts of the search for medoids."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.grid and self.centroids:
            raise ValueError("give centroids or grid, not both")
        if isinstance(self.centroids, tuple) and len(set(map(len, self.centroids))) > 1:
            raise ValueError("the centroids should all have the same length")
        if self.huber_delta != 1 and self.loss != "huber":
            raise ValueError("huber_delta needs loss: huber")
        return self

    def needs(self) -> Needs:
        return Needs(float64=True, own_matrices=0 if self.grid or self.centroids else 1)

    def check_target(self, target: Target) -> None:
        if self.loss == "logistic" and target.task.numeric:
            raise Error("the logistic loss needs categories; for values, use loss: squared or huber")

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Machine[GramSource]:
        if self.grid:
            points = points_of(inputs, rows)
            return self._network(points, grid_centroids(points, self.grid), target)
        if isinstance(self.centroids, tuple):
            points = points_of(inputs, rows)
            return self._network(points, given_centroids(points, np.array(self.centroids)), target)
        columns = rows
        if self.centroids and self.centroids < len(rows):
            usable = rows[with_features(inputs, rows)]
            columns = find_medoids(inputs, usable, self.centroids, _MEDOID_STARTS, self.seed).medoids
        solution, summary = self._solve(kernel_columns(inputs, rows, columns), target)
        return Expansion(*nonzero_columns(solution.weights.T, columns), solution.bias, summary)

    def _network(self, points: Points, centroids: Points, target: Target) -> CentroidNetwork:
        solution, summary = self._solve(kernel_at_centroids(points, centroids), target)
        return CentroidNetwork(centroids, solution.weights, solution.bias, summary)

    def _loss(self, target: Target) -> Loss:
        self.check_target(target)
        if self.loss in ("squared", "huber"):
            return self.loss
        if target.task.numeric:
            return "squared"
        return "softmax" if target.task.exclusive and len(target.categories) > 1 else "logistic"

    def _solve(self, design: Floats, target: Target) -> tuple[GlmSolution, Summary]:
        objective = Objective(
            wanted_outputs(target), self._loss(target), self.huber_delta, self.penalty, l1=self.norm == "l1"
        )
        with threadpool_limits(1):  # NumPy's and SciPy's BLAS take turns, and their idle threads would spin
            solution = solve_glm(design, objective, self.tol, self.max_iterations)
        outputs = len(solution.bias)
        advice = "the fit did not converge; raise penalty, tol or max_iterations"
        return solution, Summary(
            problems=problem_names(target),
            vectors=np.count_nonzero(solution.weights, axis=0),
            iterations=np.full(outputs, solution.iterations),
            converged=np.full(outputs, solution.converged),
            advice="" if solution.converged else advice,
        )

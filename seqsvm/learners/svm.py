"""The support vector machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import scipy.sparse
from pydantic import Field, field_validator

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.executor import spread
from seqsvm.core.threads import spans
from seqsvm.core.wording import first_few
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner
from seqsvm.learners.expansion import Expansion
from seqsvm.learners.multiclass import Contests, OneVsOne, one_vs_one, one_vs_rest
from seqsvm.learners.solutions import expansion_of
from seqsvm.solvers import linear, smo
from seqsvm.solvers.dual import Solution
from seqsvm.tasks.base import Target, TaskName


class SVM(Learner):
    """A support vector machine: the boundary with the widest margin, found by our own solvers."""

    type: ClassVar[str] = "svm"
    label: ClassVar[str] = "SVM"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel")
    route_settings: ClassVar[tuple[str, ...]] = ("solver",)
    warm_start_setting: ClassVar[str | None] = "C"

    C: float = Field(default=1.0, gt=0, allow_inf_nan=True)
    """The cost of an item inside the margin: higher fits the training set more closely. `inf` is the
    hard margin."""
    class_weight: Literal["balanced"] | dict[str, Annotated[float, Field(gt=0, le=1e9)]] | None = None
    """Multiplies C for the members of each category named. `balanced` gives both sides of every boundary
    the same total weight."""
    multiclass: Literal["ovr", "ovo"] = "ovr"
    """One machine per category against the rest, or one per pair of classes and a vote. Multilabel data
    needs `ovr`."""
    solver: Literal["auto", "smo", "linear"] = "auto"
    """`smo` works with any kernel. `linear` needs explicit features but no Gram matrix, and regularises
    the bias. `auto` takes `smo`, or `linear` where it can when the matrix would be very large or not fit."""
    tol: float = Field(default=1e-3, gt=0, lt=1)
    """Training stops once no optimality condition is violated by more than this."""

    @field_validator("class_weight", mode="before")
    @classmethod
    def _labels_as_text(cls, weights: Any) -> Any:
        return (
            {str(key): value for key, value in weights.items()} if isinstance(weights, Mapping) else weights
        )

    @property
    def takes_rows(self) -> bool:
        return self.solver == "linear"

    def with_solver(self, source: GramSource, avoid_matrix: bool) -> Self:
        if self.solver != "auto":
            return self
        return self.replace(
            solver="linear" if avoid_matrix and source.points and source.points.explicit else "smo"
        )

    def check_target(self, target: Target) -> None:
        if self.multiclass == "ovo" and target.task == "multilabel":
            raise Error("multiclass: ovo needs one label per item, and this data is multilabel; use ovr")
        categories = target.categories
        for name in self.class_weight if isinstance(self.class_weight, dict) else ():
            if name not in categories:
                hint = did_you_mean(name, categories) or f"; the categories are {first_few(categories)}"
                raise Error(f"class_weight names {name}, which is not a category{hint}")

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Expansion:
        return self.train_path([self.C], inputs, rows, target)[0]

    def train_path(
        self, values: Sequence[Any], inputs: GramSource, rows: Indices, target: Target
    ) -> list[Expansion]:
        classes = len(target.categories)
        paired = target.task == "multiclass" and (classes == 2 or (classes > 2 and self.multiclass == "ovo"))
        costs = [float(value) for value in values]
        solver = "linear" if self.solver == "linear" else "smo"
        shared = _feature_rows(inputs, rows) if solver == "linear" else inputs
        items = np.arange(len(rows)) if solver == "linear" else rows
        names, contests = (one_vs_one if paired else one_vs_rest)(items, target, self.class_weight)
        together = shared.lanes if isinstance(shared, linear.Rows) and not paired else 1
        jobs = [_Job(contests[part], costs, self.tol) for part in spans(len(contests), together)]
        done = spread(_solve, shared, jobs)

        machines = []
        for position, cost in enumerate(costs):
            machine = expansion_of([path[position] for job in done for path in job], names, solver, cost)
            if solver == "linear":
                machine = replace(machine, support=rows[machine.support])
            machines.append(_for_pairs(machine, classes) if paired else machine)
        return machines


@dataclass(frozen=True)
class _Job:
    contests: list[Contests]
    """Several are always over the same items."""
    costs: list[float]
    tolerance: float


def _solve(shared: GramSource | linear.Rows, job: _Job) -> list[list[Solution]]:
    problems = (problem for contest in job.contests for problem in contest.problems())
    if not isinstance(shared, linear.Rows):
        return [smo.solve(shared, problem, job.costs, job.tolerance) for problem in problems]
    groups = [list(problems)] if len(job.contests) > 1 else ([problem] for problem in problems)
    return [path for group in groups for path in linear.solve(shared, group, job.costs, job.tolerance)]


def _feature_rows(source: GramSource, rows: Indices) -> linear.Rows:
    features = source.features(rows)
    if features is None:
        raise Error("solver: linear needs a kernel with explicit features, such as linear; use solver: smo")
    return linear.Rows.of(features)


def _for_pairs(machine: Expansion, classes: int) -> Expansion:
    if classes > 2:
        return OneVsOne(machine.support, machine.coefficients, machine.bias, machine.summary, classes)
    # Two classes share one boundary, and each scores its own side of it.
    both = scipy.sparse.vstack([machine.coefficients, -machine.coefficients], format="csr")
    return replace(machine, coefficients=both, bias=np.concatenate([machine.bias, -machine.bias]))

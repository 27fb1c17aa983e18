"""The support vector machine."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import scipy.sparse
from pydantic import Field, field_validator, model_validator

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.wording import first_few
from seqsvm.gram.sources import GramSource, LazyGram
from seqsvm.learners.base import Learner, Needs
from seqsvm.learners.expansion import Expansion
from seqsvm.learners.methods import AnyMethod, at_low_rank, by_descent, by_smo
from seqsvm.learners.multiclass import OneVsOne, against_rest, one_vs_one
from seqsvm.learners.solutions import expansion_of
from seqsvm.solvers.linear.solver import FeatureRows
from seqsvm.solvers.low_rank.sketch import LANDMARKS, Sketch
from seqsvm.tasks.base import Target, TaskName


class SVM(Learner[GramSource]):
    """A support vector machine: the boundary with the widest margin, found by our own solvers.

    With `y_i = ±1` it minimises `½ |w|² + C Σ max(0, 1 − y_i f(x_i))`, where
    `f(x) = Σ α_i y_i k(x_i, x) + b`. The items with `α_i > 0` are the support vectors.

    >>> import numpy as np
    >>> x = np.array([[0.0], [1.0], [3.0], [5.0]])
    >>> fitted = SVM(C=10).fit(x @ x.T, ["low", "low", "high", "high"])
    >>> fitted.predict([[1.9], [2.1]] @ x.T).tolist()
    ['low', 'high']
    >>> fitted.summary.margins.round(2).tolist()  # from 1 to 3
    [2.0]
    """

    type: ClassVar[str] = "svm"
    phrase: ClassVar[str] = "a support vector machine"
    quoted: ClassVar[tuple[str, ...]] = ("C",)
    label: ClassVar[str] = "SVM"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel")
    route_settings: ClassVar[tuple[str, ...]] = ("solver", "landmarks")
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
    solver: Literal["auto", "smo", "linear", "low_rank"] = "auto"
    """`smo` works with any kernel. `linear` needs explicit features but no Gram matrix, and regularises
    the bias. `low_rank` needs neither, and approximates the kernel. `auto` takes `smo`; or `linear` where
    it can when the matrix would be very large or not fit; or else `low_rank` when it would not fit."""
    tol: float = Field(default=1e-3, gt=0, lt=1)
    """Training stops once no optimality condition is violated by more than this."""
    landmarks: int | None = Field(default=None, ge=1, le=10_000)
    """How many training items `low_rank` approximates the kernel from. By default 1,000, or fewer if the
    memory budget needs that."""

    @field_validator("class_weight", mode="before")
    @classmethod
    def _labels_as_text(cls, weights: object) -> object:
        if isinstance(weights, Mapping):
            return {str(label): weight for label, weight in weights.items()}
        return weights

    @model_validator(mode="after")
    def _only_low_rank_has_landmarks(self) -> Self:
        if self.landmarks and self.solver not in ("auto", "low_rank"):
            raise ValueError(f"landmarks is for solver: low_rank, and {self.solver} would not use it")
        return self

    @property
    def takes_rows(self) -> bool:
        return self.solver == "linear"

    @property
    def may_take_rows(self) -> bool:
        return self.solver in ("auto", "linear")

    def needs(self) -> Needs:
        return Needs(landmarks=(self.landmarks or LANDMARKS[0]) if self.solver == "low_rank" else 0)

    def at_low_rank(self) -> list[Self]:
        if self.solver not in ("auto", "low_rank"):
            return []
        counts = [self.landmarks] if self.landmarks else LANDMARKS
        return [self.replace(solver="low_rank", landmarks=count) for count in counts]

    def with_landmarks(self, most: int) -> Self:
        return self.replace(landmarks=most) if self.needs().landmarks > most else self

    def with_solver(self, source: GramSource, avoid_matrix: bool) -> Self:
        if self.solver != "auto":
            return self
        has_features = source.points is not None and source.points.explicit
        return self.replace(solver="linear" if avoid_matrix and has_features else "smo", landmarks=None)

    def check_target(self, target: Target) -> None:
        if self.multiclass == "ovo" and target.task.overlapping:
            raise Error("multiclass: ovo needs one label per item, and this data is multilabel; use ovr")
        if not isinstance(self.class_weight, dict):
            return
        categories = target.categories
        for name in self.class_weight:
            if name not in categories:
                hint = did_you_mean(name, categories) or f"; the categories are {first_few(categories)}"
                raise Error(f"class_weight names {name}, which is not a category{hint}")

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Expansion:
        return self.train_path([self.C], inputs, rows, target)[0]

    def train_path(
        self, values: Sequence[float], inputs: GramSource, rows: Indices, target: Target
    ) -> list[Expansion]:
        classes = len(target.categories)
        # Two classes have one boundary, so they are a single pair whatever `multiclass` says.
        paired = target.task.exclusive and (classes == 2 or (classes > 2 and self.multiclass == "ovo"))
        costs = [float(value) for value in values]
        solver = "smo" if self.solver == "auto" else self.solver
        items = rows if solver == "smo" else np.arange(len(rows))
        method: AnyMethod
        if solver == "low_rank":
            method = at_low_rank(_sketch(inputs, rows, self.needs().landmarks))
        elif solver == "linear":
            method = by_descent(_feature_rows(inputs, rows))
        else:
            method = by_smo(inputs)
        if paired:
            names, parts = one_vs_one(items, target, self.class_weight)
            paths = method.solve_pairs(parts, costs, self.tol)
        else:
            names, problems = list(target.categories), against_rest(items, target, self.class_weight)
            paths = method.solve_against_rest(problems, costs, self.tol)

        machines = []
        for position, cost in enumerate(costs):
            machine = expansion_of([path[position] for path in paths], names, solver, cost)
            if solver != "smo":  # the others numbered the items among `rows`
                machine = replace(machine, support=rows[machine.support])
            machines.append(_for_pairs(machine, classes) if paired else machine)
        return machines


def _sketch(source: GramSource, rows: Indices, landmarks: int) -> Sketch:
    if not isinstance(source, LazyGram):
        raise Error("solver: low_rank computes its own kernel values; on a given matrix use solver: smo")
    return Sketch.of(source, rows, landmarks)


def _feature_rows(source: GramSource, rows: Indices) -> FeatureRows:
    features = source.features(rows)
    if features is None:
        raise Error("solver: linear needs a kernel with explicit features, such as linear; use solver: smo")
    return FeatureRows.of(features)


def _for_pairs(machine: Expansion, classes: int) -> Expansion:
    if classes > 2:
        return OneVsOne(machine.support, machine.coefficients, machine.bias, machine.summary, classes)
    # Two classes share one boundary, and each scores its own side of it.
    both = scipy.sparse.vstack([machine.coefficients, -machine.coefficients], format="csr")
    return replace(machine, coefficients=both, bias=np.concatenate([machine.bias, -machine.bias]))

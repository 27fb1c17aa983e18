"""Kernel ridge regression, and its use as a least-squares classifier."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Indices, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner, Needs
from seqsvm.learners.expansion import Expansion, nonzero_columns
from seqsvm.learners.machine import Summary
from seqsvm.learners.training_rows import kernel_columns, problem_names, wanted_outputs
from seqsvm.solvers.ridge import solve_dual, solve_primal
from seqsvm.tasks.base import Target, TaskName

_PROBE_ROWS = 64


class Ridge(Learner):
    """Kernel ridge regression, `α = (K + penalty I)⁻¹ y`. Categories are fitted as +1 and -1."""

    type: ClassVar[str] = "ridge"
    label: ClassVar[str] = "Ridge"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel", "regression")
    route_settings: ClassVar[tuple[str, ...]] = ("solver",)

    penalty: float = Field(default=1.0, gt=0)
    """The weight of `|w|²` against the summed squared errors. Higher is smoother."""
    bias: bool = False
    """Also fit a constant, which is not penalised. Turn it on for targets that are far from 0."""
    solver: Literal["auto", "primal", "dual"] = "auto"
    """Both give the same model. `auto` is `primal` when there are fewer explicit features than items."""

    def with_solver(self, source: GramSource, avoid_matrix: bool) -> Self:
        if self.solver != "auto":
            return self
        return self.replace(
            solver="dual" if self._features(source, np.arange(source.shape[1])) is None else "primal"
        )

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Expansion:
        y, features = wanted_outputs(target), self._features(inputs, rows)
        if features is None:
            alpha, bias = solve_dual(lambda: kernel_columns(inputs, rows, rows), y, self.penalty, self.bias)
        else:
            reserve(8 * features.shape[1] ** 2, "ridge's primal solver", "use fewer features")
            alpha, bias = solve_primal(features, y, self.penalty, self.bias)
        summary = Summary(
            problems=problem_names(target),
            vectors=np.count_nonzero(alpha, axis=0),
            iterations=np.ones(len(bias), int),
            converged=np.ones(len(bias), bool),
            solver="dual" if features is None else "primal",
        )
        return Expansion(*nonzero_columns(alpha.T, rows), bias, summary)

    def _features(self, inputs: GramSource, rows: Indices) -> Matrix | None:
        if self.solver == "dual":
            return None
        if self.solver == "primal":
            if (features := inputs.features(rows)) is None:
                raise Error("ridge's primal solver needs a kernel with explicit features; use solver: dual")
            return features
        for some in (rows[:_PROBE_ROWS], rows):  # a few items often show that there are too many columns
            features = inputs.features(some)
            if features is None or not 0 < features.shape[1] < len(rows):
                return None
        return features

    def needs(self) -> Needs:
        # The primal route needs none, and `auto` cannot tell yet; the dual route reserves its own.
        return Needs(
            float64=True, single_pass=self.solver == "primal", own_matrices=int(self.solver == "dual")
        )

"""Kernel ridge regression, and its use as a least-squares classifier."""

from collections.abc import Callable
from functools import cached_property
from threading import Lock
from typing import ClassVar, Literal, Self

import numpy as np
import scipy.sparse
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.state import require
from seqsvm.core.threads import checkpoint
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner, Needs
from seqsvm.learners.expansion import Expansion, nonzero_columns
from seqsvm.learners.machine import Summary
from seqsvm.learners.training_rows import kernel_columns, problem_names, wanted_outputs
from seqsvm.solvers.gaussian_process import PredictiveVariance
from seqsvm.solvers.ridge import solve_dual, solve_primal
from seqsvm.tasks.base import Target, TaskName

_PROBE_ROWS = 64


class Ridge(Learner[GramSource]):
    """Kernel ridge regression, `α = (K + penalty I)⁻¹ y`. Categories are fitted as +1 and -1.

    It minimises `Σ (y_i − f(x_i))² + penalty |w|²`, with `f(x) = Σ α_i k(x_i, x)`, plus a constant if `bias`
    is set. That is also the mean of a Gaussian process, so a regression comes with standard deviations.

    >>> import numpy as np
    >>> x = np.array([[1.0], [2.0]])
    >>> fitted = Ridge(penalty=5).fit(x @ x.T, [2.0, 4.0])  # w = 10 / (5 + 5)
    >>> fitted.predict([[3.0]] @ x.T).round(6).tolist()
    [3.0]
    """

    type: ClassVar[str] = "ridge"
    phrase: ClassVar[str] = "a kernel ridge regression"
    quoted: ClassVar[tuple[str, ...]] = ("penalty",)
    label: ClassVar[str] = "Ridge"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel", "regression")
    route_settings: ClassVar[tuple[str, ...]] = ("solver",)

    penalty: float = Field(default=1.0, gt=0)
    """The weight of `|w|²` against the summed squared errors. Higher is smoother."""
    bias: bool = False
    """Also fit a constant, which is not penalised. Turn it on for targets that are far from 0."""
    solver: Literal["auto", "primal", "dual"] = "auto"
    """Both give the same model. `auto` is `primal` when there are fewer explicit features than items."""

    def needs(self) -> Needs:
        # Only the dual solver holds a matrix. Under `auto` that is not yet known, so it reserves its own.
        return Needs(
            float64=True, single_pass=self.solver == "primal", own_matrices=int(self.solver == "dual")
        )

    def with_solver(self, source: GramSource, avoid_matrix: bool) -> Self:
        if self.solver != "auto":
            return self
        features = _features_if_few(source, np.arange(source.shape[1]))
        return self.replace(solver="dual" if features is None else "primal")

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Expansion:
        y, features = wanted_outputs(target), self._primal_features(inputs, rows)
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
        # A kernel that may be indefinite is not the covariance of any Gaussian process.
        definite = inputs.points is None or inputs.points.definite
        degrees_of_freedom = len(rows) - self.bias
        if not (target.task.numeric and definite and degrees_of_freedom):
            return Expansion(*nonzero_columns(alpha.T, rows), bias, summary)
        return GaussianProcess(
            support=rows,
            coefficients=scipy.sparse.csr_array(alpha.T),
            bias=bias,
            summary=summary,
            penalty=self.penalty,
            fits_bias=self.bias,
            signal_variance=max(float(np.vdot(y - bias, alpha)), 0.0) / degrees_of_freedom,
        )

    def _primal_features(self, inputs: GramSource, rows: Indices) -> Matrix | None:
        """The training items' features, or None if the dual solver is to be used."""
        if self.solver == "dual":
            return None
        if self.solver == "auto":
            return _features_if_few(inputs, rows)
        features = inputs.features(rows)
        if features is None:
            raise Error("ridge's primal solver needs a kernel with explicit features; use solver: dual")
        return features


def _features_if_few(source: GramSource, rows: Indices) -> Matrix | None:
    """The rows' explicit features, if there are any and they are fewer than the rows."""
    for some in (rows[:_PROBE_ROWS], rows):  # a few items often show that there are too many columns
        features = source.features(some)
        if features is None or not 0 < features.shape[1] < len(rows):
            return None
    return features


class GaussianProcess(Expansion, tag="gaussian_process"):
    """A ridge regression, read as `y = f(x) + noise`.

    `f` has the covariance `signal_variance · k`, and the noise has the variance `signal_variance · penalty`.
    `support` is every training item, since one whose coefficient is 0 still tells us about `f` near it.

    The standard deviations need a factorisation as large as the training matrix. It is not stored, but made
    when they are first asked for, so it costs nothing in a model file or in a fold of tuning.
    """

    penalty: float
    fits_bias: bool
    signal_variance: float
    """Its most likely value given `penalty`: `(y − b)ᵀ α / n`, with `n − 1` if the bias was fitted."""

    gives_deviations: ClassVar[bool] = True

    def deviations(self, inputs: GramSource, rows: Indices, training: GramSource | None = None) -> Floats:
        """The standard deviation of `f(x)`, which leaves out the noise of a new measurement."""
        variance = self._variance.get(lambda: self._factorise(inputs if training is None else training))
        variances = np.empty(len(rows))
        for strip, block in inputs.strips(rows, self.support):
            checkpoint()
            diagonal = inputs.diagonal[rows[strip]]
            variances[strip] = variance.at(block.astype(np.float64, copy=False), diagonal, self.fits_bias)
        return np.sqrt(self.signal_variance * variances)[:, None]

    def _factorise(self, training: GramSource) -> PredictiveVariance:
        features = _features_if_few(training, self.support)
        if features is None:
            gram = kernel_columns(training, self.support, self.support)
            return PredictiveVariance.from_gram(gram, self.penalty)
        reserve(4 * 8 * features.shape[1] ** 2, "ridge's standard deviations", "use fewer features")
        return PredictiveVariance.from_features(features, self.penalty)

    @cached_property
    def _variance(self) -> "_MadeOnce":
        return _MadeOnce()

    def check(self) -> None:
        super().check()
        require(len(self.bias) == 1, "a Gaussian process should have one output")
        require(0 < self.penalty < np.inf and self.signal_variance >= 0, "a variance is out of range")


class _MadeOnce:
    """Holds the factorisation, which threads that predict at the same time must not each make."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._value: PredictiveVariance | None = None

    def get(self, make: Callable[[], PredictiveVariance]) -> PredictiveVariance:
        with self._lock:
            if self._value is None:
                self._value = make()
            return self._value

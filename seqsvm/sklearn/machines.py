"""Our support vector machines as estimators. They train and predict as a pipeline's models do."""

import warnings
from collections.abc import Hashable, Mapping
from typing import Literal, Self

import numpy as np
from sklearn.base import (
    ClassifierMixin,
    RegressorMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import (
    Tags,
    check_array,
    check_consistent_length,
    column_or_1d,
    compute_class_weight,
)
from sklearn.utils.validation import check_is_fitted

from seqsvm.core.arrays import Array, Floats
from seqsvm.core.errors import Error
from seqsvm.core.items import Items
from seqsvm.core.stage import Flow
from seqsvm.gram.sources import MatrixGram
from seqsvm.kernels.base import Kernel
from seqsvm.learners.given_matrices import WithoutDiagonal, checked_gram, kernel_values
from seqsvm.learners.learned import Learned
from seqsvm.learners.svm import SVM
from seqsvm.learners.svr import SVR
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor
from seqsvm.sklearn.base import KernelEstimator, Samples, class_target, working
from seqsvm.tasks import REGRESSION
from seqsvm.tasks.base import Target
from seqsvm.training.trainer import train_alone

_FEW_ITEMS = 2048  # up to here float64 costs nothing that matters


class _SupportVectorMachine(KernelEstimator):
    _model: Predictor | Learned
    """With a precomputed kernel there are no stages before the learner."""

    def _training_input(self, X: Samples, y: Samples) -> Items | MatrixGram:
        if y is None:
            raise Error(f"{type(self).__name__} requires y to be passed, but the target y is None")
        return checked_gram(self._validated(X, reset=True)) if self._precomputed else self._training_items(X)

    def _train(self, learner: SVM | SVR, given: Items | MatrixGram, target: Target) -> None:
        check_consistent_length(
            given.diagonal if isinstance(given, MatrixGram) else given.ids, target.answers
        )
        learner.check_target(target)
        if isinstance(given, MatrixGram):
            learned = self._model = Learned.of(target, learner.train(given, np.arange(len(target)), target))
        else:
            model = Node(learner.type, learner, (_as_node(self.kernel_, "kernel"),))
            learned, self._model = train_alone(model, given, target, float64=len(given) <= _FEW_ITEMS)
        summary = learned.machine.training_summary()
        assert summary
        if summary.advice:
            warnings.warn(summary.advice, ConvergenceWarning, stacklevel=3)
        self.support_, self.n_iter_ = learned.machine.columns(), summary.iterations

    def _scores(self, X: Samples) -> Floats:
        check_is_fitted(self, "support_")
        with working(self.threads):
            if isinstance(self._model, Predictor):
                return self._model.predict(self._items(X)).scores
            matrix = kernel_values(self._validated(X, reset=False))
            return self._model.predict_rows(WithoutDiagonal(matrix), np.arange(len(matrix))).scores


def _as_node(kernel: Kernel, name: str) -> Node:
    """A kernel that holds its operands, as the graph that a pipeline would wire."""
    operands = [_as_node(operand, f"{name}-{place}") for place, operand in enumerate(kernel.operands(), 1)]
    if not operands and kernel.reads == (Flow.KERNEL,):
        raise Error(f"{type(kernel).__name__} needs the kernels that it works on")
    if operands:  # the graph now holds them, and a search may drop some
        fields = type(kernel).model_fields
        kernel = type(kernel)(
            **{key: getattr(kernel, key) for key in kernel.model_fields_set if not fields[key].exclude}
        )
    return Node(name, kernel, tuple(operands))


class KernelSVC(ClassifierMixin, _SupportVectorMachine):  # type: ignore[misc]
    """`seqsvm.learners.SVM` on raw strings, vectors or a Gram matrix.

    Args:
        kernel: One from `seqsvm.kernels`, or "precomputed" if `X` holds kernel values. By default
            `Linear()` on vectors and `Spectrum()` on strings.
        C, class_weight, multiclass, solver, tol: Those of `SVM`.
        threads: How many to use. By default, as many as the process may.

    >>> from seqsvm.kernels import Spectrum
    >>> KernelSVC(Spectrum(k=2)).fit(["KKLLKK", "DDEEDD"], ["basic", "acidic"]).predict(["EDDE"]).tolist()
    ['acidic']
    """

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        *,
        C: float = 1.0,
        class_weight: Literal["balanced"] | Mapping[Hashable, float] | None = None,
        multiclass: Literal["ovr", "ovo"] = "ovr",
        solver: Literal["auto", "smo", "linear", "low_rank"] = "auto",
        tol: float = 1e-3,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.C, self.class_weight = kernel, C, class_weight
        self.multiclass, self.solver, self.tol, self.threads = multiclass, solver, tol, threads

    def fit(self, X: Samples, y: Samples) -> Self:
        """Train on items `X`. `y` holds labels, or is a 0/1 (items, categories) array."""
        learner = SVM(
            C=self.C,
            class_weight=self.class_weight,
            multiclass=self.multiclass,
            solver=self.solver,
            tol=self.tol,
        )
        with working(self.threads):
            given = self._training_input(X, y)
            self.classes_, target, self._indicator_type = class_target(y)
            if isinstance(self.class_weight, Mapping) and target.task.exclusive:
                weights = compute_class_weight(
                    dict(self.class_weight), classes=self.classes_, y=self.classes_
                )
                learner = learner.replace(class_weight=dict(zip(target.categories, weights, strict=True)))
            self._train(learner, given, target)
        return self

    def decision_function(self, X: Samples) -> Floats:
        """(items, classes) scores; with two classes, as is usual here, only those of the second."""
        scores = self._scores(X)
        return scores[:, 1] if scores.shape[1] == 2 and self._indicator_type is None else scores

    def predict(self, X: Samples) -> Array:
        """Labels, or a 0/1 array if `y` was one."""
        scores = self._scores(X)
        if self._indicator_type is not None:
            return (scores > 0).astype(self._indicator_type)
        labels: Array = self.classes_[scores.argmax(axis=1)]
        return labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = self.multiclass == "ovr"
        return tags


class KernelSVR(RegressorMixin, _SupportVectorMachine):  # type: ignore[misc]
    """`seqsvm.learners.SVR` on raw strings, vectors or a Gram matrix.

    Args:
        kernel, threads: As for `KernelSVC`.
        C, epsilon, relative, tol: Those of `SVR`.

    >>> KernelSVR(C=100, epsilon=0).fit([[0], [1], [2]], [1, 3, 5]).predict([[3]]).round(1).tolist()
    [7.0]
    """

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        tol: float = 1e-3,
        relative: bool = False,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.C, self.epsilon, self.tol = kernel, C, epsilon, tol
        self.relative, self.threads = relative, threads

    def fit(self, X: Samples, y: Samples) -> Self:
        """Train on items `X`, with a number for each in `y`."""
        learner = SVR(C=self.C, epsilon=self.epsilon, tol=self.tol, relative=self.relative)
        with working(self.threads):
            given = self._training_input(X, y)
            values = column_or_1d(
                check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"), warn=True
            )
            self._train(learner, given, Target(REGRESSION, (), values))
        return self

    def predict(self, X: Samples) -> Floats:
        """A number for each item."""
        return self._scores(X)[:, 0]

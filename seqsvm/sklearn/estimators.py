"""Our kernels and SVMs as scikit-learn estimators. Only the interface is scikit-learn's."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import scipy.sparse
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import (
    assert_all_finite,
    check_array,
    check_consistent_length,
    column_or_1d,
    compute_class_weight,
)
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from seqsvm.core.arrays import Array, Floats
from seqsvm.core.errors import Error, SettingsError
from seqsvm.core.items import take
from seqsvm.core.memory import headroom, reserve
from seqsvm.core.stage import Flow
from seqsvm.core.threads import spans
from seqsvm.gram.points import Points
from seqsvm.gram.sources import GramSource, LazyGram, MatrixGram
from seqsvm.kernels.base import Kernel, fit_kernel
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.linear import Linear
from seqsvm.learners.fitted import checked_gram
from seqsvm.learners.svm import SVM
from seqsvm.learners.svr import SVR
from seqsvm.sklearn.nested import nested_settings, rebuilt
from seqsvm.tasks import MULTICLASS, MULTILABEL, REGRESSION
from seqsvm.tasks.base import Target

_FEW_ITEMS = 2048  # up to here float64 costs nothing that matters
_CELLS_PER_STRIP = 2**23


class _InputError(Error, ValueError):
    """scikit-learn's tools expect a ValueError."""


@contextmanager
def _value_errors() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise _InputError(str(error)) from None


def _reads_strings(kernel: Any) -> bool:
    if not isinstance(kernel, Kernel):
        return False
    return any(map(_reads_strings, kernel.operands())) or Flow.STRINGS in kernel.reads


class _WithKernel(BaseEstimator):  # type: ignore[misc]
    kernel: Kernel | str | None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **dict(nested_settings(self.kernel, "kernel") if deep else ())}

    def set_params(self, **params: Any) -> Self:
        nested = {name: value for name, value in params.items() if name.startswith("kernel__")}
        super().set_params(**{name: value for name, value in params.items() if name not in nested})
        if nested:
            self.kernel = rebuilt(self.kernel, nested, "kernel")
        return self

    def __sklearn_tags__(self) -> Any:
        tags, strings = super().__sklearn_tags__(), _reads_strings(self.kernel)
        tags.input_tags.pairwise = self._precomputed
        tags.input_tags.string = tags.input_tags.one_d_array = strings
        tags.input_tags.two_d_array = not strings
        tags.input_tags.sparse = not strings and not self._precomputed
        return tags

    @property
    def _precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == "precomputed"

    def _fit_kernel(self, X: Any) -> Points:
        kernel = self.kernel
        if kernel is None:
            X = list(X) if isinstance(X, Iterator) else X
            first = next(iter(X), None) if getattr(X, "ndim", 1) == 1 and hasattr(X, "__iter__") else None
            kernel = Spectrum() if isinstance(first, str) else Linear()
        if not isinstance(kernel, Kernel):
            raise SettingsError(
                f"kernel should be a kernel from seqsvm.kernels, such as Rbf(), not {kernel!r}"
            )
        self.kernel_ = kernel
        self._fitted_kernel, points = fit_kernel(kernel, self._checked(X, reset=True))
        if not len(points):
            raise Error("there are no items to train on")
        return points

    def _points(self, X: Any) -> Points:
        return self._fitted_kernel.points(self._checked(X, reset=False))

    def _checked(self, X: Any, reset: bool) -> Any:
        if not self._precomputed and _reads_strings(self.kernel_):
            return X
        sparse = False if self._precomputed else "csr"
        return validate_data(self, X, reset=reset, accept_sparse=sparse, dtype=[np.float64, np.float32])


class _SupportVectors(_WithKernel):
    def _source(self, X: Any, y: Any, whole: bool = True) -> GramSource:
        """The whole Gram matrix if it is wanted and fits, and else a cache of its rows."""
        if y is None:
            raise Error(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if self._precomputed:
            return checked_gram(self._checked(X, reset=True))
        points = self._fit_kernel(X)
        count, spare = len(points), headroom() // 2
        dtype = np.float64 if points.precise or count <= _FEW_ITEMS else np.float32
        if not whole or count**2 * np.dtype(dtype).itemsize > spare:
            return LazyGram(points, count, dtype, spare)
        matrix = np.empty((count, count), dtype)
        points.gram(matrix)
        return MatrixGram(matrix, points.diagonal(), points)

    def _train(self, learner: SVM | SVR, source: GramSource, target: Target) -> None:
        check_consistent_length(source.diagonal, target.values)
        self._machine = machine = learner.train(source, np.arange(len(target)), target)
        assert machine.summary
        if machine.summary.advice:
            warnings.warn(machine.summary.advice, ConvergenceWarning, stacklevel=3)
        self.support_, self.n_iter_ = machine.support, machine.summary.iterations
        if source.points is not None and len(machine.support):
            self._support = source.points.take(machine.support)
            self._weights = self._support.collapse(machine.coefficients)

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self, "support_")
        machine = self._machine
        with _value_errors():
            if self._precomputed:
                matrix = self._checked(X, reset=False)
                return machine.scores(
                    machine.outputs(MatrixGram(matrix, np.empty(0)), np.arange(len(matrix)))
                )
            points = self._points(X)
            strips = spans(len(points), _CELLS_PER_STRIP // max(machine.coefficients.shape) + 1)
            sums = (self._sums(take(points, np.arange(strip.start, strip.stop))) for strip in strips)
            scores = [machine.scores(part + machine.bias) for part in sums]
        return np.concatenate(scores) if scores else machine.scores(np.empty((0, len(machine.bias))))

    def _sums(self, points: Points) -> Floats:
        if not len(self.support_):
            return np.zeros((len(points), 1))
        if self._weights is not None:
            return points.score(self._weights)
        block = np.empty((len(points), len(self._support)))
        points.cross(self._support, block)
        sums: Floats = block @ self._machine.coefficients.T
        return sums


class KernelSVC(ClassifierMixin, _SupportVectors):  # type: ignore[misc]
    """`seqsvm.learners.SVM` on raw strings, vectors or, with `kernel="precomputed"`, a Gram matrix.

    With no kernel, it uses `Linear()` on vectors and `Spectrum()` on strings. `y` holds labels, or is a
    0/1 (items, categories) array. The other parameters are those of `SVM`.
    """

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        *,
        C: float = 1.0,
        class_weight: Any = None,
        multiclass: Any = "ovr",
        solver: Any = "auto",
        tol: float = 1e-3,
    ) -> None:
        self.kernel, self.C, self.class_weight = kernel, C, class_weight
        self.multiclass, self.solver, self.tol = multiclass, solver, tol

    def fit(self, X: Any, y: Any) -> Self:
        learner = SVM(
            C=self.C,
            class_weight=self.class_weight,
            multiclass=self.multiclass,
            solver=self.solver,
            tol=self.tol,
        )
        with _value_errors():
            source = self._source(X, y, whole=self.solver != "linear")
            target = self._target(y.toarray() if scipy.sparse.issparse(y) else np.asarray(y))
            if isinstance(self.class_weight, Mapping) and target.task == "multiclass":
                weights = compute_class_weight(
                    dict(self.class_weight), classes=self.classes_, y=self.classes_
                )
                learner = learner.replace(class_weight=dict(zip(target.categories, weights, strict=True)))
            learner.check_target(target)
            self._train(learner, source, target)
        return self

    def _target(self, y: Array) -> Target:
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        self._indicator_type = y.dtype if type_of_target(y) == "multilabel-indicator" else None
        if self._indicator_type is not None:
            self.classes_ = np.arange(y.shape[1])
            return Target(MULTILABEL, tuple(map(str, self.classes_)), y > 0)
        self.classes_, codes = np.unique(column_or_1d(y, warn=True), return_inverse=True)
        if len(self.classes_) < 2:
            raise Error("y has only one class; training needs at least two")
        members = codes[:, None] == np.arange(len(self.classes_))
        return Target(MULTICLASS, tuple(map(str, self.classes_)), members)

    def decision_function(self, X: Any) -> Floats:
        """(items, classes) scores; with two classes, as is usual here, only those of the second."""
        scores = self._scores(X)
        return scores[:, 1] if scores.shape[1] == 2 and self._indicator_type is None else scores

    def predict(self, X: Any) -> Array:
        scores = self._scores(X)
        if self._indicator_type is not None:
            return (scores > 0).astype(self._indicator_type)
        labels: Array = self.classes_[scores.argmax(axis=1)]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = self.multiclass == "ovr"
        return tags


class KernelSVR(RegressorMixin, _SupportVectors):  # type: ignore[misc]
    """`seqsvm.learners.SVR`, on the same inputs as `KernelSVC`."""

    def __init__(
        self, kernel: Kernel | str | None = None, *, C: float = 1.0, epsilon: float = 0.1, tol: float = 1e-3
    ) -> None:
        self.kernel, self.C, self.epsilon, self.tol = kernel, C, epsilon, tol

    def fit(self, X: Any, y: Any) -> Self:
        learner = SVR(C=self.C, epsilon=self.epsilon, tol=self.tol)
        with _value_errors():
            source = self._source(X, y)
            values = column_or_1d(
                check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"), warn=True
            )
            self._train(learner, source, Target(REGRESSION, (), values))
        return self

    def predict(self, X: Any) -> Floats:
        return self._scores(X)[:, 0]


class KernelTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _WithKernel):  # type: ignore[misc]
    """Turns items into their kernel values against the training items, for `kernel="precomputed"`."""

    def __init__(self, kernel: Kernel | None = None) -> None:
        self.kernel = kernel

    def fit(self, X: Any, y: Any = None) -> Self:
        with _value_errors():
            self._columns = self._fit_kernel(X)
        self._n_features_out = len(self._columns)
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self, "kernel_")
        with _value_errors():
            points = self._points(X)
            out = self._empty(len(points))
            points.cross(self._columns, out)
        return out

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        self.fit(X)
        with _value_errors():
            out = self._empty(len(self._columns))
            self._columns.gram(out)
        return out

    def _empty(self, rows: int) -> Floats:
        reserve(8 * rows * len(self._columns), "this Gram matrix")
        return np.empty((rows, len(self._columns)))

"""What our scikit-learn estimators share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self, TypeAlias

import numpy as np
from sklearn.base import (
    BaseEstimator,
)
from sklearn.utils import Tags, assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import validate_data

from seqsvm.core.arrays import Array, Matrix
from seqsvm.core.errors import Error, SettingsError
from seqsvm.core.items import Items
from seqsvm.core.objects import as_matrix, as_strings
from seqsvm.core.resources import resources
from seqsvm.core.stage import Flow
from seqsvm.kernels.base import Kernel
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.linear import Linear
from seqsvm.metrics.marks import one_label_each
from seqsvm.sklearn.nested import nested_settings, rebuilt
from seqsvm.tasks import MULTICLASS, MULTILABEL
from seqsvm.tasks.base import Target

Samples: TypeAlias = object
"""scikit-learn's `X` or `y`: anything that it can turn into an array, or an iterable of strings."""


class _InputError(Error, ValueError):
    """scikit-learn's tools expect a ValueError."""


@contextmanager
def working(threads: int | None, memory: str | int | None = None) -> Iterator[None]:
    """Work within an estimator's limits, with nothing cached on disk, and with scikit-learn's errors."""
    try:
        with resources(threads, memory, cache=False):
            yield
    except Error as error:
        raise _InputError(str(error)) from None


def class_target(y: Samples) -> tuple[Array, Target, np.dtype | None]:
    """A classifier's `classes_`, its target, and the type of `y` if that is a 0/1 array."""
    if y is None:
        raise Error("a classifier requires y to be passed, but the target y is None")
    labels = np.asarray(y.toarray() if hasattr(y, "toarray") else y)
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    if type_of_target(labels) == "multilabel-indicator":
        columns = np.arange(labels.shape[1])
        return columns, Target(MULTILABEL, tuple(map(str, columns)), labels > 0), labels.dtype
    classes, codes = np.unique(column_or_1d(labels, warn=True), return_inverse=True)
    if len(classes) < 2:
        raise Error("y has only one class; training needs at least two")
    return classes, Target(MULTICLASS, tuple(map(str, classes)), one_label_each(codes, len(classes))), None


def _reads_strings(kernel: object) -> bool:
    if not isinstance(kernel, Kernel):
        return False
    return (
        any(map(_reads_strings, kernel.operands()))
        or Flow.STRINGS in kernel.reads
        or Flow.IDS in kernel.reads
    )


class KernelEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator with a `kernel`, whose settings are its nested parameters."""

    kernel: Kernel | str | None
    threads: int | None

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {**super().get_params(deep), **dict(nested_settings(self.kernel, "kernel") if deep else ())}

    def set_params(self, **params: object) -> Self:
        nested = {name: value for name, value in params.items() if name.startswith("kernel__")}
        super().set_params(**{name: value for name, value in params.items() if name not in nested})
        if nested:
            self.kernel = rebuilt(self.kernel, nested, "kernel")
        return self

    def __sklearn_tags__(self) -> Tags:
        tags, strings = super().__sklearn_tags__(), _reads_strings(self.kernel)
        tags.input_tags.pairwise = self._precomputed
        tags.input_tags.string = tags.input_tags.one_d_array = strings
        tags.input_tags.two_d_array = not strings
        tags.input_tags.sparse = not strings and not self._precomputed
        return tags

    @property
    def _precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == "precomputed"

    def _choose_kernel(self, X: Samples) -> Kernel:
        """The kernel that was given, or else the one that suits the first item."""
        kernel = self.kernel
        if kernel is None:
            is_flat = getattr(X, "ndim", 1) == 1
            first = next(iter(X), None) if is_flat and isinstance(X, Iterable) else None
            kernel = Spectrum() if isinstance(first, str) else Linear()
        if not isinstance(kernel, Kernel):
            raise SettingsError(
                f"kernel should be a kernel from seqsvm.kernels, such as Rbf(), not {kernel!r}"
            )
        return kernel

    def _training_items(self, X: Samples) -> Items:
        X = list(X) if isinstance(X, Iterator) else X
        self.kernel_ = self._choose_kernel(X)
        items = self._items(X, reset=True)
        if not len(items):
            raise Error("there are no items to train on")
        return items

    def _items(self, X: Samples, reset: bool = False) -> Items:
        """Strings serve as their own ids, for a kernel that looks its values up."""
        if _reads_strings(self.kernel_):
            strings = as_strings(X)
            return Items(strings, {"content": strings})
        matrix = as_matrix(self._validated(X, reset))
        return Items([""] * matrix.shape[0], {"content": matrix})

    def _validated(self, X: Samples, reset: bool) -> Matrix:
        sparse = False if self._precomputed else "csr"
        matrix: Matrix = validate_data(
            self, X, reset=reset, accept_sparse=sparse, dtype=[np.float64, np.float32]
        )
        return matrix

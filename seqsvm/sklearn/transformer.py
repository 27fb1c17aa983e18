"""Our kernels for other estimators."""

from typing import Self

import numpy as np
from sklearn.base import (
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted

from seqsvm.core.arrays import Floats
from seqsvm.core.memory import reserve
from seqsvm.kernels.base import Kernel, fit_kernel
from seqsvm.sklearn.base import KernelEstimator, Samples, working


class KernelTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelEstimator):  # type: ignore[misc]
    """Turns items into their kernel values against the training items, for `kernel="precomputed"`.

    Args:
        kernel: One from `seqsvm.kernels`. By default `Linear()` on vectors and `Spectrum()` on strings.
        threads: How many to use. By default, as many as the process may.

    >>> from seqsvm.kernels import Spectrum
    >>> KernelTransformer(Spectrum(k=1)).fit(["AAAA", "CCCC"]).transform(["AA"]).tolist()
    [[1.0, 0.0]]
    """

    def __init__(self, kernel: Kernel | None = None, *, threads: int | None = None) -> None:
        self.kernel, self.threads = kernel, threads

    def fit(self, X: Samples, y: Samples = None) -> Self:
        """Keep the training items `X`. `y` is only there for scikit-learn's pipelines."""
        with working(self.threads):
            content = self._training_items(X).content()
            self._fitted_kernel, self._columns = fit_kernel(self.kernel_, content)
        self._n_features_out = len(self._columns)
        return self

    def transform(self, X: Samples) -> Floats:
        """The (items, training items) kernel values."""
        check_is_fitted(self, "kernel_")
        with working(self.threads):
            points = self._fitted_kernel.points(self._items(X).content())
            out = self._empty(len(points))
            points.cross(self._columns, out)
        return out

    def fit_transform(self, X: Samples, y: Samples = None) -> Floats:
        """The Gram matrix of `X`, which is exactly symmetric."""
        self.fit(X)
        with working(self.threads):
            out = self._empty(len(self._columns))
            self._columns.gram(out)
        return out

    def _empty(self, rows: int) -> Floats:
        reserve(8 * rows * len(self._columns), "this Gram matrix")
        return np.empty((rows, len(self._columns)))

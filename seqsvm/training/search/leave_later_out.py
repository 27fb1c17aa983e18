"""Kernel ridge regression that predicts only forwards in time, for comparing kernels on dated items.

Each fold's training items include those of the fold before. With the items in that order, a fold's Cholesky
factor of `K + λI` is a leading block of the last fold's, so one factorisation serves them all.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_solve, lapack

from seqsvm.core.arrays import Floats
from seqsvm.core.items import Split


class LeaveLaterOut:
    """Predicts the test items of folds by time, each from its own fold's training items."""

    def __init__(self, values: Floats, folds: Sequence[Split]) -> None:
        self._values, self._folds = values.reshape(len(values), -1).astype(np.float32), folds
        rows, times_trained_on = np.unique(np.concatenate([fold.train for fold in folds]), return_counts=True)
        self._order = rows[np.argsort(-times_trained_on, kind="stable")]

    def predict(self, kernel: Floats, penalty: float) -> Floats | None:
        """(tested items, outputs) in the items' order, or None if `kernel` is too far from definite."""
        order = self._order
        system = kernel[np.ix_(order, order)] + np.float32(1)  # a constant feature gives the model its bias
        system[np.diag_indices_from(system)] += penalty
        lower, failed = lapack.spotrf(system.T, lower=True, overwrite_a=True)
        if failed:
            return None
        predictions = []
        for fold in self._folds:
            size = len(fold.train)
            known = self._values[order[:size]]
            mean = known.mean(axis=0)
            dual = cho_solve((lower[:size, :size], True), known - mean, check_finite=False)
            predictions.append((kernel[np.ix_(fold.test, order[:size])] + 1) @ dual + mean)
        tested = np.concatenate([fold.test for fold in self._folds])
        in_order: Floats = np.concatenate(predictions)[np.argsort(tested)].astype(np.float64)
        return in_order

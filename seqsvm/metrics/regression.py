"""How near predicted values are to the true ones."""

import math

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.metrics.arithmetic import finite, ratio
from seqsvm.metrics.entries import Figures


def measure_values(truth: Floats, predicted: Floats) -> Figures:
    if not len(truth):
        return {"rmse": None, "mae": None, "r2": None, "spearman": None}
    errors = predicted - truth
    unexplained = ratio((errors**2).mean(), truth.var()) if np.ptp(truth) else None
    return {
        "rmse": finite(rmse(truth, predicted)),
        "mae": finite(np.abs(errors).mean()),
        "r2": None if unexplained is None else 1 - unexplained,
        "spearman": spearman(truth, predicted),
    }


def rmse(truth: Floats, predicted: Floats) -> float:
    return math.sqrt(((predicted - truth) ** 2).mean())


def spearman(truth: Floats, predicted: Floats) -> float | None:
    """The correlation of the ranks. Tied values share their mean rank."""
    first, second = centred_ranks(truth), centred_ranks(predicted)
    return ratio((first * second).sum(), math.sqrt((first**2).sum() * (second**2).sum()))


def centred_ranks(values: Floats) -> Floats:
    """Ranks less their mean.

    >>> centred_ranks(np.array([5.0, 9.0, 5.0])).tolist()
    [-0.5, 1.0, -0.5]
    """
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(ties) - ties / 2 - len(values) / 2)[level]
    return ranks

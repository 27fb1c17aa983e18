"""Figures that change smoothly with the scores, so that a small sample can tell close models apart."""

import numpy as np

from seqsvm.core.arrays import Floats, Mask

_NEWTON_STEPS = 14
_LOSS_TOLERANCE = 1e-6
_FIRST_SHARPNESS = 5.0
_SHARPEST = 100.0  # scores lie between about 0 and 1, so by here a softmax is a plain maximum


def explained_variance(truth: Floats, predicted: Floats) -> float:
    """R², or 0 if the values are all the same."""
    variance = float(truth.var())
    return 1 - float(np.mean((predicted - truth) ** 2)) / variance if variance else 0.0


def true_class_probability(truth: Mask, scores: Floats) -> float:
    """The geometric mean probability of each item's true class, under the softmax that makes it highest.

    >>> round(true_class_probability(np.eye(4, dtype=bool), np.zeros((4, 4))), 3)
    0.25
    """
    below_top = (scores - scores.max(axis=1, keepdims=True)).astype(np.float32)
    of_truth = float(below_top[truth].mean(dtype=np.float64))
    sharpness = _FIRST_SHARPNESS
    for _ in range(_NEWTON_STEPS):  # the log loss is convex in the softmax's sharpness
        terms = np.exp(sharpness * below_top)
        totals = terms.sum(axis=1, dtype=np.float64)
        loss = float(np.log(totals).mean()) - sharpness * of_truth
        terms *= below_top
        means = terms.sum(axis=1, dtype=np.float64) / totals
        variances = np.einsum("ij,ij->i", terms, below_top) / totals - means**2
        slope, curvature = float(means.mean()) - of_truth, float(variances.mean())
        if curvature <= 0 or slope**2 < 2 * curvature * _LOSS_TOLERANCE:
            break
        sharpness = min(max(sharpness - slope / curvature, sharpness / 2), 3 * sharpness, _SHARPEST)
    return float(np.exp(-loss))

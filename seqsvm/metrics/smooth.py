"""Figures that change smoothly with the scores, so that a small sample can tell close models apart."""

import numpy as np

from seqsvm.core.arrays import Floats, Mask

_NEWTON_STEPS = 12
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
    margins = scores.astype(np.float64) - scores[truth][:, None]
    sharpness = 1.0
    for _ in range(_NEWTON_STEPS):  # the log loss is convex in the softmax's sharpness
        probabilities = _softmax(sharpness * margins)
        means = (probabilities * margins).sum(axis=1)
        slope, curvature = means.sum(), ((probabilities * margins**2).sum(axis=1) - means**2).sum()
        if curvature <= 0 or abs(slope) < 1e-3 * curvature:
            break
        sharpness = float(
            np.clip(sharpness - slope / curvature, sharpness / 2, min(3 * sharpness, _SHARPEST))
        )
    return float(np.exp(np.log(_softmax(sharpness * margins)[truth]).mean()))


def average_precision(truth: Mask, scores: Floats) -> float:
    """The mean, over the members, of the precision at each one's rank. Tied items share the last rank."""
    ranked, members = np.sort(scores), np.sort(scores[truth])
    at_least = len(ranked) - np.searchsorted(ranked, members)
    hits = len(members) - np.searchsorted(members, members)
    return float(np.mean(hits / at_least)) if len(members) else 0.0


def _softmax(values: Floats) -> Floats:
    exponentials = np.exp(values - values.max(axis=1, keepdims=True))
    probabilities: Floats = exponentials / exponentials.sum(axis=1, keepdims=True)
    return probabilities

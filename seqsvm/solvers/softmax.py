"""The temperature of a softmax, by maximum likelihood (Guo et al. 2017)."""

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.threads import checkpoint

_LEAST, _MOST = 1e-3, 20.0
_MOST_STEPS = 50


def fit_sharpness(margins: Floats, weights: Floats) -> float:
    """The `s` that makes the true classes likeliest under `softmax(s · logits)`, by Newton's method.

    `margins` are (items, classes) logits less that of the item's true class. Each stands for `weights`
    classes, and is finite. The loss is `Σ log Σ w exp(s · margin) + (s − 1)² / 2`, whose last term gives
    separable scores a finite answer.

    >>> margins = np.array([[0.0, -1.0]] * 900 + [[0.0, 1.0]] * 100)
    >>> round(fit_sharpness(margins, np.ones(margins.shape)), 1)  # the log of 9
    2.2
    """
    below_top = margins - margins.max(axis=1, keepdims=True)
    sharpness, low, high = 1.0, _LEAST, _MOST
    for _ in range(_MOST_STEPS):
        checkpoint()
        shares = weights * np.exp(sharpness * below_top)
        shares /= shares.sum(axis=1, keepdims=True)
        means = (shares * margins).sum(axis=1, keepdims=True)
        slope = means.sum() + sharpness - 1
        curvature = (shares * (margins - means) ** 2).sum() + 1
        if abs(slope) < 1e-6 * curvature:
            break
        # The loss is convex, so the slope's sign brackets the answer. A step out of the bracket halves it.
        low, high = (low, sharpness) if slope > 0 else (sharpness, high)
        stepped = sharpness - slope / curvature
        sharpness = float(stepped if low < stepped < high else (low + high) / 2)
    return sharpness

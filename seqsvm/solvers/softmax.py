"""The softmax, and the fitting of weights for its logits by maximum likelihood."""

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.threads import checkpoint

_LEAST_WEIGHT = 1e-3


def softmax(logits: Floats, counts: Floats | float = 1.0) -> Floats:
    """`exp(logits) / Σ counts · exp(logits)` along each row. A row with no finite logit gives zeros.

    Where the columns are only a sample of the classes, `counts` says how many each one stands for.

    >>> softmax(np.array([[0.0, np.log(3)], [-np.inf, -np.inf]])).round(2).tolist()
    [[0.25, 0.75], [0.0, 0.0]]
    """
    top = logits.max(axis=-1, keepdims=True)
    terms = np.exp(logits - np.where(np.isfinite(top), top, 0))
    totals = (counts * terms).sum(axis=-1, keepdims=True)
    probabilities: Floats = terms / np.where(totals == 0, 1, totals)
    return probabilities


def fit_softmax(margins: Floats, counts: Floats, prior: Floats, items: Floats | float = 1.0) -> Floats:
    """The positive `w` that makes the true classes likeliest under `softmax(Σ_k w_k · logits_k)`.

    `margins` are finite (kinds, items, classes) logits, less those of each item's true class. An (item,
    class) cell stands for `counts` classes, and a row for `items` items. The loss is
    `Σ items · log Σ counts · exp(w · margins) + |w − prior|² / 2`, whose last term gives separable scores an
    answer.

    >>> margins = np.array([[[0.0, -1.0]] * 900 + [[0.0, 1.0]] * 100])
    >>> fit_softmax(margins, np.ones((1000, 2)), prior=np.ones(1)).round(1)  # the log of 9
    array([2.2])
    """
    from scipy.optimize import minimize  # slow to import, and many runs never need it

    per_row = np.reshape(items, (-1, 1))

    def mean_loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        checkpoint()
        logits = np.einsum("k,kic->ic", weights, margins)
        top = logits.max(axis=1, keepdims=True)
        terms = counts * np.exp(logits - top)
        totals = terms.sum(axis=1, keepdims=True)
        loss = (per_row * (top + np.log(totals))).sum() + np.square(weights - prior).sum() / 2
        gradient = np.einsum("kic,ic->k", margins, per_row * terms / totals) + weights - prior
        return float(loss) / len(counts), gradient / len(counts)

    bounds = [(_LEAST_WEIGHT, None)] * len(prior)
    fitted: Floats = minimize(mean_loss_and_gradient, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
    return fitted

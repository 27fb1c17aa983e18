"""Probabilities from scores: Platt's sigmoid (1999), and Wu, Lin and Weng's coupling of pairs (2004)."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.threads import checkpoint, strips

_MOST_STEPS = 100


def sigmoid(values: Floats) -> Floats:
    """`1 / (1 + exp(−x))`. It is never exactly 0, so that a row of them can be scaled to add up to 1."""
    result: Floats = 1 / (1 + np.exp(-np.maximum(values, -700)))
    return result


def fit_sigmoid(scores: Floats, truth: Mask, weights: Floats) -> tuple[float, float]:
    """The slope and intercept that make `sigmoid(slope · score + intercept)` likeliest, by Newton's method.

    The targets are drawn in from 0 and 1, as Platt does, so that separable scores have a finite answer.
    `weights` say how many scores each one stands for.
    """
    positives, negatives = weights[truth].sum(), weights[~truth].sum()
    targets = np.where(truth, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    centre, spread = float(scores.mean(dtype=np.float64)), float(scores.std(dtype=np.float64)) or 1.0
    x = (scores.astype(np.float64) - centre) / spread

    def loss(line: Floats) -> float:
        z = line[0] * x + line[1]
        return float((weights * (np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))) - targets * z)).sum())

    # The slope and intercept, for the standardised scores. They start at the classes' prior odds.
    line = np.array([0.0, np.log((positives + 1) / (negatives + 1))])
    current = loss(line)
    for _ in range(_MOST_STEPS):
        checkpoint()
        p = sigmoid(line[0] * x + line[1])
        residual, curvature = weights * (p - targets), weights * (p * (1 - p))
        gradient = np.array([residual @ x, residual.sum()])
        mixed = curvature @ x
        hessian = np.array([[curvature @ (x * x), mixed], [mixed, curvature.sum()]]) + 1e-12 * np.eye(2)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-10 * (1 + current):
            break
        trial = loss(line - step)
        while trial > current and np.abs(step).max() > 1e-12:
            step /= 2
            trial = loss(line - step)
        line, current = line - step, trial
    return float(line[0] / spread), float(line[1] - line[0] * centre / spread)


def couple_pairs(wins: Floats, pairs: Indices, count: int) -> Floats:
    """Class probabilities p from each item's pairwise ones, `r_ij = wins[:, n]` for `pairs[n] = (i, j)`.

    Minimises `Σ (r_ji p_i − r_ij p_j)²` subject to `Σ p = 1`, which is one linear system per item.
    """
    first, second = pairs.T
    diagonal = np.arange(count)
    out = np.empty((len(wins), count))
    for batch in strips(len(wins), count**2, cells=2**22):
        checkpoint()
        clipped = np.clip(wins[batch], 1e-7, 1 - 1e-7)
        r = np.zeros((len(clipped), count, count))
        r[:, first, second], r[:, second, first] = clipped, 1 - clipped
        # The paper's [[Q, 1], [1ᵀ, 0]], whose last row is the constraint.
        system = np.ones((len(r), count + 1, count + 1))
        system[:, :count, :count] = -r * r.transpose(0, 2, 1)
        system[:, diagonal, diagonal] = (r**2).sum(axis=1)
        system[:, count, count] = 0
        out[batch] = np.linalg.solve(system, np.eye(count + 1)[count])[:, :count]
    np.maximum(out, 0, out=out)
    out /= out.sum(axis=1, keepdims=True)
    return out

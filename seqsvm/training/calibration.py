"""Platt scaling on out-of-fold scores."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.threads import in_threads
from seqsvm.learners.decision import Calibration
from seqsvm.solvers.platt import fit_sigmoid
from seqsvm.training.out_of_fold import OutOfFold

FEWEST_FOR_OWN_FIT = 10
"""A category or pair with fewer items than this on either side takes the shared fit."""
_MOST_SHARED_SCORES = 10**6
_LEAST_SLOPE = 1e-3

Line = tuple[float, float]


def calibrate(held_out: OutOfFold, truth: Mask, pairs: Indices | None) -> Calibration:
    if pairs is None:
        scores = held_out.scores
        lines = in_threads(lambda c: _own_line(scores[:, c], truth[:, c]), range(truth.shape[1]))
        rare = [line is None for line in lines]
        stride = truth.size // _MOST_SHARED_SCORES + 1
        shared = _shared_line(scores[::stride].ravel(), truth[::stride].ravel()) if any(rare) else (1.0, 0.0)
    else:
        duels = np.full(truth.shape, np.nan) if held_out.duels is None else held_out.duels
        members = [np.flatnonzero(column) for column in truth.T]
        lines = [_own_line(*_both_sides(duels[members[a], b], duels[members[b], a])) for a, b in pairs]
        some = duels[:: duels.size // _MOST_SHARED_SCORES + 1].ravel()
        shared = _shared_line(*_both_sides(some, some))
    slopes, intercepts = np.array([line or shared for line in lines]).reshape(-1, 2).T
    return Calibration(slopes.copy(), intercepts.copy(), pairs)


def _both_sides(first: Floats, second: Floats) -> tuple[Floats, Mask]:
    return np.concatenate([first, -second]), np.arange(len(first) + len(second)) < len(first)


def _own_line(scores: Floats, truth: Mask) -> Line | None:
    seen = np.isfinite(scores)
    if min(truth[seen].sum(), (~truth[seen]).sum()) < FEWEST_FOR_OWN_FIT:
        return None
    return _rising_line(scores[seen], truth[seen])


def _shared_line(scores: Floats, truth: Mask) -> Line:
    seen = np.isfinite(scores)
    return _rising_line(scores[seen], truth[seen]) if seen.any() else (1.0, 0.0)


def _rising_line(scores: Floats, truth: Mask) -> Line:
    """Scores that are no better than chance give the base rate, and keep their order."""
    slope, intercept = fit_sigmoid(scores, truth)
    if slope > 0:
        return slope, intercept
    return _LEAST_SLOPE, float(np.log((truth.sum() + 1) / ((~truth).sum() + 1)))

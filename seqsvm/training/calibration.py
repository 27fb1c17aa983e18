"""Platt scaling on out-of-fold scores, and a softmax over it for many classes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask, Sparse
from seqsvm.core.threads import in_threads
from seqsvm.learners.decision import Calibration
from seqsvm.metrics.marks import per_category
from seqsvm.metrics.ranking import Ranked
from seqsvm.metrics.tables import ScoreTable
from seqsvm.solvers.platt import fit_sigmoid, sigmoid
from seqsvm.solvers.softmax import fit_softmax
from seqsvm.training.out_of_fold import OutOfFold

FEWEST_FOR_OWN_FIT = 10
"""Categories or pairs with fewer items than this on either side share one fit."""
_MOST_SHARED_SCORES = 10**6
_LEAST_SLOPE = 1e-3
_USUAL_EXPONENTS = np.array([0.5, 0.5])
_CLEAR_GAIN = 5.0  # in the log-likelihood of all the items; a smaller one could be chance

Line = tuple[float, float]
"""The slope and intercept of `p = sigmoid(slope · score + intercept)`."""


def calibrate(held_out: OutOfFold, truth: Sparse, pairs: Indices | None) -> Calibration:
    """A line for each category, or for each of the `pairs` of a one-vs-one machine."""
    if pairs is None:
        lines = _category_lines(held_out.scores, truth)
    else:
        lines = _pair_lines(held_out.pairwise_scores, truth.toarray(), pairs)
    slopes, intercepts = np.array(lines).reshape(-1, 2).T
    return Calibration(slopes.copy(), intercepts.copy(), pairs)


def with_softmax(calibration: Calibration, scores: ScoreTable, truth: Sparse) -> Calibration:
    """For exclusive classes: with the likeliest softmax, if that clearly beats normalised sigmoids."""
    if calibration.pairs is not None or scores.shape[1] < 3:
        return calibration
    known = np.flatnonzero(np.isfinite(scores.of_members(truth)))  # each item has one class
    if not len(known):
        return calibration
    if (surplus := scores.kept / _MOST_SHARED_SCORES) > 1:
        known = np.random.default_rng(0).permutation(known)[: int(len(known) / surplus) + 1]
    rows = scores.take(known).weighted_rows()
    is_seen = np.isfinite(rows.scores)
    is_true = is_seen & (rows.categories == truth[known].indices[:, None])
    true_class = np.arange(len(known)), is_true.argmax(axis=1)
    sigmoids = calibration.for_columns(rows.categories)
    log_odds = sigmoids.log_odds(rows.scores)
    margins = [
        np.where(is_seen, logits - logits[true_class][:, None], 0)
        for logits in (log_odds, np.log(sigmoid(log_odds)))
    ]
    sharpness, power = fit_softmax(np.stack(margins), rows.weights * is_seen, _USUAL_EXPONENTS).tolist()

    def log_likelihood(candidate: Calibration) -> float:
        return float(np.log(candidate.shares(rows.scores, rows.weights)[true_class] + 1e-15).sum())

    gain = log_likelihood(replace(sigmoids, sharpness=sharpness, power=power)) - log_likelihood(sigmoids)
    return replace(calibration, sharpness=sharpness, power=power) if gain > _CLEAR_GAIN else calibration


def _category_lines(scores: ScoreTable, truth: Sparse) -> list[Line]:
    common = np.flatnonzero(per_category(truth) >= FEWEST_FOR_OWN_FIT)
    own = dict(zip(common.tolist(), in_threads(_own_line, scores.by_category(truth, common)), strict=True))
    some = slice(None, None, scores.kept // _MOST_SHARED_SCORES + 1)
    return _or_shared(
        [own.get(column) for column in range(scores.shape[1])],
        lambda: _shared_line(scores.take(some).pooled(truth[some])),
    )


def _pair_lines(pairwise_scores: Floats | None, truth: Mask, pairs: Indices) -> list[Line]:
    """`pairwise_scores[item, other]` is the margin by which an item's own class beat another."""
    margins = np.full(truth.shape, np.nan) if pairwise_scores is None else pairwise_scores
    members = [np.flatnonzero(column) for column in truth.T]
    own = [
        _own_line(_both_sides(margins[members[first], second], margins[members[second], first]))
        for first, second in pairs
    ]
    sample = margins[:: margins.size // _MOST_SHARED_SCORES + 1].ravel()
    return _or_shared(own, lambda: _shared_line(_both_sides(sample, sample)))


def _or_shared(own: list[Line | None], fit_shared: Callable[[], Line]) -> list[Line]:
    """The shared line is fitted only if some category or pair lacks its own."""
    shared = cache(fit_shared)
    return [line or shared() for line in own]


def _both_sides(first: Floats, second: Floats) -> Ranked:
    """The scores and truth of one binary problem, from the margins of its two classes' items."""
    return Ranked(np.arange(len(first) + len(second)) < len(first), np.concatenate([first, -second]))


def _own_line(ranked: Ranked) -> Line | None:
    truth, scores, weights = _seen(ranked)
    if min(truth.sum(), weights[~truth].sum()) < FEWEST_FOR_OWN_FIT:
        return None
    return _rising_line(truth, scores, weights)


def _shared_line(ranked: Ranked) -> Line:
    truth, scores, weights = _seen(ranked)
    return _rising_line(truth, scores, weights) if len(scores) else (1.0, 0.0)


def _seen(ranked: Ranked) -> tuple[Mask, Floats, Floats]:
    """The truth, scores and weights of the pairs whose category the item's fold knew."""
    truth, scores, weights = ranked.weighted()
    seen = np.isfinite(scores)
    return truth[seen], scores[seen], weights[seen]


def _rising_line(truth: Mask, scores: Floats, weights: Floats) -> Line:
    """Scores that are no better than chance give the base rate, and keep their order."""
    slope, intercept = fit_sigmoid(scores, truth, weights)
    if slope > 0:
        return slope, intercept
    return _LEAST_SLOPE, float(np.log((truth.sum() + 1) / (weights[~truth].sum() + 1)))

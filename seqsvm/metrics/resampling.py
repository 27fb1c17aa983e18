"""The headline figures in every bootstrap resample at once. NaN stands where a figure is undefined."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.threads import checkpoint, spans
from seqsvm.metrics.bootstrap import RESAMPLES, Resamples
from seqsvm.metrics.figures import MACRO_F1, MAE, MICRO_F1, R2, RMSE, Figure
from seqsvm.metrics.marks import in_both, pairs_of, per_category, per_item
from seqsvm.metrics.ranking import Ranked
from seqsvm.metrics.regression import centred_ranks, spearman
from seqsvm.metrics.scored import ScoredItems, rows_by_fold
from seqsvm.metrics.tables import ScoreTable

Draws = dict[Figure, Floats]
"""Each figure's value in each resample."""

_BAND_GROWTH = 1.3
_CATEGORIES_AT_ONCE = 1000


def resample_errors(truth: Floats, predicted: Floats, resamples: Resamples) -> Draws:
    centred, squared_error = truth - truth.mean(), resamples.mean((predicted - truth) ** 2)
    variance = resamples.mean(centred**2) - resamples.mean(centred) ** 2
    return {
        RMSE: np.sqrt(squared_error),
        MAE: resamples.mean(np.abs(predicted - truth)),
        R2: np.where(variance > 1e-12 * truth.var(), 1 - squared_error / variance, np.nan),
    }


def resample_spearman(truth: Floats, predicted: Floats, resamples: Resamples) -> Floats:
    """Spearman's correlation by the delta method, which needs no resample to be ranked afresh.

    To first order, a resample moves the correlation by the mean influence of the items drawn. The move is
    made on Fisher's z scale, where it is nearly symmetric, and which keeps the result between -1 and 1.
    """
    observed = spearman(truth, predicted)
    if observed is None or abs(observed) >= 1:
        return np.full(RESAMPLES, observed, float)
    first, second = centred_ranks(truth) / len(truth), centred_ranks(predicted) / len(truth)
    first_variance, second_variance = np.mean(first**2), np.mean(second**2)
    influence = (
        _influence_on_covariance(first, second) / np.sqrt(first_variance * second_variance)
        - observed / 2 * _influence_on_covariance(first, first) / first_variance
        - observed / 2 * _influence_on_covariance(second, second) / second_variance
    )
    move = resamples.mean(influence - influence.mean())
    drawn: Floats = np.tanh(np.arctanh(observed) + move / (1 - observed**2))
    return drawn


def _influence_on_covariance(first: Floats, second: Floats) -> Floats:
    """Up to a constant, how each item's weight moves the covariance of two sets of centred, scaled ranks.

    An item brings its own product, and it also raises the rank of every item above it.
    """

    def mean_above(ranks: Floats, amounts: Floats) -> Floats:
        level = np.unique(ranks, return_inverse=True)[1]
        at_level = np.bincount(level, amounts)
        above: Floats = at_level.sum() - np.cumsum(at_level) + at_level / 2  # tied items count by half
        return above[level] / len(ranks)

    return first * second + mean_above(first, second) + mean_above(second, first)


def resample_f1(truth: Sparse, chosen: Sparse, resamples: Resamples) -> Draws:
    both = in_both(truth, chosen)
    support = per_category(truth)
    observed = 2 * per_category(both) / (support + per_category(chosen))
    present, summed = np.flatnonzero(support), np.zeros(RESAMPLES)
    for span in spans(len(present), _CATEGORIES_AT_ONCE):
        checkpoint()
        some = present[span]
        positives, given, hits = (resamples.column_totals(marks[:, some]) for marks in (truth, chosen, both))
        # A rare category that a resample misses keeps its observed F1, so all average the same categories.
        summed += np.where(positives > 0, 2 * hits / (positives + given), observed[some, None]).sum(axis=0)
    labels = resamples.total(per_item(truth) + per_item(chosen))
    return {MICRO_F1: 2 * resamples.total(per_item(both)) / labels, MACRO_F1: summed / len(present)}


def resample_break_even(items: ScoredItems, resamples: Resamples) -> Floats:
    """The micro-averaged break-even: the hits at each fold's own cut, over the folds' positives."""
    folds = rows_by_fold(items.fold)
    hits, positives = np.zeros((2, RESAMPLES))
    for rows in folds:
        checkpoint()
        truth = items.truth[rows]
        if 0 < truth.nnz < truth.shape[0] * truth.shape[1] or (len(folds) == 1 and truth.nnz):
            fold_hits, fold_positives = _hits_at_break_even(
                truth, items.scores.take(rows), resamples.take(rows)
            )
            hits += fold_hits
            positives += fold_positives
    drawn: Floats = hits / positives
    return drawn


def _hits_at_break_even(truth: Sparse, scores: ScoreTable, resamples: Resamples) -> tuple[Floats, Floats]:
    """In each resample of one fold: the positives among its top R pairs, and R, its number of positives."""
    taken, found = _descend_by_bands(truth, scores, resamples)
    positives, resample = found[-1], np.arange(RESAMPLES)
    end = (taken >= positives).argmax(axis=0)  # the band that the cut falls in
    before, after = (end - 1, resample), (end, resample)
    density = (found[after] - found[before]) / (taken[after] - taken[before])
    hits = found[after] - (taken[after] - positives) * density
    return np.where(positives > 0, hits, 0), positives


def _descend_by_bands(truth: Sparse, scores: ScoreTable, resamples: Resamples) -> tuple[Floats, Floats]:
    """Two (bands + 1, resamples) arrays: the pairs, and the positives, down to the end of each band.

    The scores within a band are taken as tied. A resample's cut falls near the observed one, so there a
    band is a single score. Further off, the bands widen.
    """
    size, width = scores.shape
    edges = _band_edges(scores.pooled(truth))
    lowest = np.full(width, edges[0])

    def descend(item: Indices, values: Floats) -> list[Floats]:
        # Best first: above the top edge, on it, between it and the next, on that...
        band = 2 * len(edges) - edges.searchsorted(values, "left") - edges.searchsorted(values, "right")
        return [np.zeros(RESAMPLES), *resamples.totals(2 * len(edges) + 1, band, item).cumsum(axis=0)]

    found = descend(pairs_of(truth)[0], scores.of_members(truth))
    # The last two bands may hold most of the pairs, so they are counted by item and never listed.
    item, category = pairs_of(scores.above(lowest))
    taken = descend(item, scores.at(item, category))[:-2]
    every = np.full(size, width)
    reached = scores.count_above(np.nextafter(lowest, -np.inf)) if np.isfinite(edges[0]) else every
    return np.array([*taken, resamples.total(reached), resamples.total(every)]), np.array(found)


def _band_edges(ranked: Ranked) -> Floats:
    """Rising scores, which lie closest together at the break-even point."""
    positives, ascending = len(ranked.positives), ranked.ascending
    steps = (_BAND_GROWTH ** np.arange(np.log(2 * positives) / np.log(_BAND_GROWTH) + 1)).astype(np.intp)
    ranks = np.clip(positives + np.concatenate([-steps, [0], steps]), 1, len(ascending))
    return np.unique(ascending[len(ascending) - ranks])

"""Headline figures on bootstrap resamples of the test items.

Every figure is a function of sums over items. A resample is a weight per item, so one sparse product
gives those sums for all the resamples at once, and no model's scores are ever copied or sorted again.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Array, Floats, Indices, Mask
from seqsvm.evaluation.headlines import (
    ACCURACY,
    BREAK_EVEN,
    MACRO_F1,
    MAE,
    MICRO_F1,
    R2,
    RMSE,
    ROC,
    ROC50,
    Figure,
)
from seqsvm.evaluation.results import HeldOut
from seqsvm.tasks.base import Target

RESAMPLES = 1000
_MOST_BLOCKS = 2000
_BAND_GROWTH = 1.3


class Resamples:
    """Draws, with replacement, of the units (items, groups or tasks) that `unit` numbers from 0."""

    def __init__(self, unit: Indices, seed: int) -> None:
        random = np.random.default_rng(seed)
        units = int(unit.max()) + 1
        # Sums of independent units are independent too, so dealing many units into blocks at random,
        # and drawing those, estimates the same spread at a cost that does not grow with the data.
        blocks = min(units, _MOST_BLOCKS)
        self.block = random.permutation(units)[unit] % blocks
        drawn = random.integers(blocks, size=(blocks, RESAMPLES)) * RESAMPLES + np.arange(RESAMPLES)
        self.weights = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)

    def totals(self, kinds: int, kind: Indices, item: Indices, amount: Array | None = None) -> Floats:
        """(kinds, resamples): the sums of entries that each belong to an item and count towards a kind."""
        amount = np.ones(len(item)) if amount is None else amount.astype(float)
        table = sparse.csr_array((amount, (kind, self.block[item])), shape=(kinds, len(self.weights)))
        totals: Floats = table @ self.weights
        return totals

    def total(self, amount: Array) -> Floats:
        """The sum of one amount per item, in each resample."""
        total: Floats = self.totals(1, np.zeros(len(amount), np.intp), np.arange(len(amount)), amount)[0]
        return total

    def mean(self, amount: Array) -> Floats:
        return self.total(amount) / self.total(np.ones(len(amount)))

    def column_totals(self, marks: Mask) -> Floats:
        item, column = np.divmod(np.flatnonzero(marks), marks.shape[1])
        return self.totals(marks.shape[1], column, item)


def resample_tasks(entry: Mapping[str, Any], names: list[str], resamples: Resamples) -> dict[Figure, Floats]:
    return {
        figure: resamples.mean(np.array([entry["categories"][name][key] for name in names], float))
        for figure, key in [(ROC, "roc_auc"), (ROC50, "roc50")]
    }


def resample_items(target: Target, predictions: HeldOut, resamples: Resamples) -> dict[Figure, Floats]:
    """Each headline figure in each resample, with NaN where it is undefined."""
    truth = target.values[predictions.rows]
    with np.errstate(divide="ignore", invalid="ignore"):
        if predictions.chosen is None:
            return _regression(truth, predictions.scores[:, 0], resamples)
        figures = _f1(truth, predictions.chosen, resamples)
        if target.task == "multiclass":
            return figures | {ACCURACY: resamples.mean((truth == predictions.chosen).all(axis=1))}
        return figures | {BREAK_EVEN: _break_even(truth, predictions.scores, resamples)}


def _regression(truth: Floats, values: Floats, resamples: Resamples) -> dict[Figure, Floats]:
    centred, squared = truth - truth.mean(), resamples.mean((values - truth) ** 2)
    variance = resamples.mean(centred**2) - resamples.mean(centred) ** 2
    return {
        RMSE: np.sqrt(squared),
        MAE: resamples.mean(np.abs(values - truth)),
        R2: np.where(variance > 1e-12 * truth.var(), 1 - squared / variance, np.nan),
    }


def _f1(truth: Mask, chosen: Mask, resamples: Resamples) -> dict[Figure, Floats]:
    positives, given, hits = map(resamples.column_totals, (truth, chosen, truth & chosen))
    support = truth.sum(axis=0)
    observed = 2 * (truth & chosen).sum(axis=0) / (support + chosen.sum(axis=0))
    # A rare category that a resample misses keeps its observed F1, so all average the same categories.
    each = np.where(positives > 0, 2 * hits / (positives + given), observed[:, None])
    return {
        MICRO_F1: 2 * hits.sum(axis=0) / (positives + given).sum(axis=0),
        MACRO_F1: each[support > 0].sum(axis=0) / np.count_nonzero(support),
    }


def _break_even(truth: Mask, scores: Floats, resamples: Resamples) -> Floats:
    """The pooled break-even, from bands of scores that are taken as tied.

    A resample's cut falls near the observed one. There a band is one score; further off, they widen.
    """
    positives = int(np.count_nonzero(truth))
    if not positives:
        return np.full(RESAMPLES, np.nan)
    steps = (_BAND_GROWTH ** np.arange(np.log(2 * positives) / np.log(_BAND_GROWTH) + 1)).astype(np.intp)
    ranks = np.clip(positives + np.concatenate([-steps, [0], steps]), 1, scores.size)
    edges = np.unique(np.sort(scores, axis=None)[scores.size - ranks])
    pair = np.flatnonzero(scores > edges[0])
    item, values, true = pair // scores.shape[1], scores.ravel()[pair], truth.ravel()[pair]
    # Best first: above the top edge, on it, between it and the next, on that...
    band = 2 * len(edges) - edges.searchsorted(values, "left") - edges.searchsorted(values, "right")
    ranked = [np.zeros(RESAMPLES), *resamples.totals(2 * len(edges) - 1, band, item).cumsum(axis=0)]
    found = [
        np.zeros(RESAMPLES),
        *resamples.totals(2 * len(edges) - 1, band[true], item[true]).cumsum(axis=0),
    ]
    # The last two bands may hold most of the pairs, so they are counted by item and never listed.
    for reached in (scores >= edges[0], np.ones_like(truth)):
        ranked.append(resamples.total(np.count_nonzero(reached, axis=1)))
        found.append(resamples.total(np.count_nonzero(reached & truth, axis=1)))
    ranks, hits, cut, column = np.array(ranked), np.array(found), found[-1], np.arange(RESAMPLES)
    end = (ranks >= cut).argmax(axis=0)
    density = (hits[end, column] - hits[end - 1, column]) / (ranks[end, column] - ranks[end - 1, column])
    result: Floats = (hits[end, column] - (ranks[end, column] - cut) * density) / cut
    return result

"""How well scores rank. Tied items count by their expected share, as if shuffled.

Each function takes flat arrays: `truth` marks the positives, and `scores` may hold -inf but not NaN.
Only one model's scores can be ranked together, so cross-validation ranks each fold by itself.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from seqsvm.core.arrays import Floats, Mask
from seqsvm.metrics.arithmetic import weighted_mean

ROC50_FALSE_POSITIVES = 50

Ranked = tuple[Mask, Floats]
"""The `truth` and `scores` of one fold."""


def break_even(truth: Mask, scores: Floats) -> float | None:
    """Precision among the top R items, where R is the number of positives. There it equals recall.

    >>> break_even(np.array([True, True, False, False]), np.zeros(4))
    0.5
    """
    positives = int(np.count_nonzero(truth))
    if not positives:
        return None
    cut = np.partition(scores, len(scores) - positives)[len(scores) - positives]
    above, tied = scores > cut, scores == cut
    share = (positives - np.count_nonzero(above)) / np.count_nonzero(tied)
    return float(np.count_nonzero(above & truth) + share * np.count_nonzero(tied & truth)) / positives


def roc_auc(truth: Mask, scores: Floats) -> float | None:
    """The area under the ROC curve: the chance that a positive ranks above a negative."""
    return roc_areas(truth, scores)[0]


def roc_areas(truth: Mask, scores: Floats) -> tuple[float | None, float | None]:
    """`roc_auc`, and ROC50: the area up to the first 50 false positives, scaled to at most 1."""
    truth = truth.astype(bool, copy=False)
    positives, negatives = scores[truth], np.sort(scores[~truth])
    if not len(positives) or not len(negatives):
        return None, None
    not_above = negatives.searchsorted(positives, "right")
    above = len(negatives) - not_above
    places = not_above - negatives.searchsorted(positives, "left") + 1

    def area(limit: int) -> float:
        # A positive is as likely to fall in any of the `places` among the negatives tied with it.
        # In place j, from 0, it beats max(0, limit - above - j) of the first `limit` negatives.
        best = np.maximum(limit - above, 0)
        useful = np.minimum(places, best)
        return float((useful * (best - (useful - 1) / 2) / places).sum()) / (limit * len(positives))

    return area(len(negatives)), area(min(ROC50_FALSE_POSITIVES, len(negatives)))


def can_be_ranked(truth: Mask) -> bool:
    """Whether a fold has positives and negatives. With positives alone, any order would be perfect."""
    return bool(truth.any() and not truth.all())


def within_folds(figure: Callable[[Mask, Floats], float | None], folds: Iterable[Ranked]) -> float | None:
    """The mean of a figure over the folds that can be ranked, weighted by their positives."""
    return weighted_mean(
        (figure(truth, scores), int(np.count_nonzero(truth)))
        for truth, scores in folds
        if can_be_ranked(truth)
    )


def precision_recall(folds: Sequence[Ranked], points: int) -> tuple[Floats, Floats]:
    """(recall, precision) at up to `points` evenly spaced recalls, and at the break-even point.

    Every fold must have a positive. Their rankings are descended in step, each at a pace in proportion to
    its positives, so all reach their break-even points together.
    """
    positives = sum(int(np.count_nonzero(truth)) for truth, _ in folds)
    taken, hits = _descent(*folds[0]) if len(folds) == 1 else _descent_in_step(folds)
    wanted = np.unique(np.linspace(1, positives, points).round())
    end = hits.searchsorted(wanted)
    items_per_hit = (taken[end] - taken[end - 1]) / (hits[end] - hits[end - 1])
    needed = taken[end] - (hits[end] - wanted) * items_per_hit
    place = needed.searchsorted(positives)
    wanted = np.insert(wanted, place, np.interp(positives, taken, hits))
    needed = np.insert(needed, place, positives)
    return wanted / positives, wanted / needed


def _descent(truth: Mask, scores: Floats) -> tuple[Floats, Floats]:
    """The corners of the line of hits against items taken, going down a ranking to its end.

    Within a run of tied scores, the expected number of hits rises in a straight line.
    """
    of_positives = np.sort(scores[truth])
    levels = np.unique(of_positives)[::-1]

    def reached(ascending: Floats) -> Floats:
        """How many are above each level and how many are at or above it, in turn; and then all of them."""
        below = np.column_stack([ascending.searchsorted(levels, "right"), ascending.searchsorted(levels)])
        counts: Floats = len(ascending) - np.append(below, 0).astype(float)
        return counts

    return reached(np.sort(scores)), reached(of_positives)


def _descent_in_step(folds: Sequence[Ranked]) -> tuple[Floats, Floats]:
    """The sum of the folds' descents. At depth d, a fold with R positives has had d × R items taken."""
    descents = [_descent(truth, scores) for truth, scores in folds]
    depths = np.unique(np.concatenate([taken / hits[-1] for taken, hits in descents]))
    all_taken, all_hits = np.zeros((2, len(depths)))
    for taken, hits in descents:
        all_taken += np.minimum(depths * hits[-1], taken[-1])
        all_hits += np.interp(depths, taken / hits[-1], hits)
    return all_taken, all_hits.round(9)  # so that a whole number of hits is found where it is first reached

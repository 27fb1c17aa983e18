"""How well scores rank. Tied items count by their expected share, as if shuffled.

Each function takes flat arrays: `truth` marks the positives, and `scores` may hold -inf but not NaN.
"""

import numpy as np

from seqsvm.core.arrays import Floats, Mask

ROC50_FALSE_POSITIVES = 50


def break_even(truth: Mask, scores: Floats) -> float | None:
    """Precision among the top R items, where R is the number of positives. There it equals recall.

    >>> break_even(np.array([True, True, False, False]), np.zeros(4))
    0.5
    """
    positives = int(np.count_nonzero(truth))
    if not positives:
        return None
    cut = nth_highest(scores, positives)
    above, tied = scores > cut, scores == cut
    share = (positives - np.count_nonzero(above)) / np.count_nonzero(tied)
    return float(np.count_nonzero(above & truth) + share * np.count_nonzero(tied & truth)) / positives


def nth_highest(scores: Floats, rank: int) -> float:
    """The score at `rank`, counting from 1."""
    return float(np.partition(scores, len(scores) - rank)[len(scores) - rank])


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


def precision_recall(truth: Mask, scores: Floats, points: int) -> tuple[Floats, Floats]:
    """(recall, precision) at up to `points` evenly spaced recalls, and at the break-even point."""
    found, total = np.sort(scores[truth]), int(np.count_nonzero(truth))
    ranked, levels = np.sort(scores), np.unique(found)[::-1]
    # Within a run of tied scores, the expected number of hits rises in a straight line.
    ranks, hits = (
        np.column_stack([len(pool) - pool.searchsorted(levels, side) for side in ("right", "left")]).ravel()
        for pool in (ranked, found)
    )
    wanted = np.unique(np.linspace(1, total, points).round())
    end = hits.searchsorted(wanted)
    reached = ranks[end] - (hits[end] - wanted) * (ranks[end] - ranks[end - 1]) / (hits[end] - hits[end - 1])
    place = reached.searchsorted(total)
    wanted, reached = (
        np.insert(wanted, place, np.interp(total, ranks, hits)),
        np.insert(reached, place, total),
    )
    return wanted / total, wanted / reached

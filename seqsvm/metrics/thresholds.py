"""Where to cut each category's scores, from out-of-fold ones."""

from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats, Mask

FEWEST_POSITIVES = 20
"""Categories with fewer training items than this share one threshold."""
_LEAST_F1 = 0.1  # below this the scores know too little, and the best cut would label nearly everything


@dataclass(frozen=True)
class Cut:
    threshold: float
    precision: float
    """The precision of the labels that it gives on the scores that it was placed on."""
    reached: bool = True
    """False if a precision was asked for, and no threshold has it."""


def best_cut(truth: Mask, scores: Floats, precision: float | None) -> Cut:
    """The cut with the best F1, or else the best recall at a `precision`, midway between two scores.

    Where no cut is that precise, it is the most precise one. Where no cut has a useful F1, it is 0.
    """
    seen = np.isfinite(scores)
    truth, scores = truth[seen], scores[seen]
    if not truth.any():
        return Cut(0.0, 0.0, precision is None)
    # A cut below the lowest positive only adds mistakes, so most items need no sorting.
    near = scores >= scores[truth].min()
    order = np.argsort(-scores[near], kind="stable")
    ranked = scores[near][order].astype(np.float64)
    next_below = ranked[-1] - 1 if near.all() else scores[~near].max()
    ranked = np.append(ranked, next_below)
    ends = np.flatnonzero(ranked[:-1] > ranked[1:])  # a cut cannot part tied items
    hits = np.cumsum(truth[near][order])[ends]
    precisions = hits / (ends + 1)
    if precision is None:
        f1 = 2 * hits / (ends + 1 + hits[-1])
        best = np.argmax(f1)
        if f1[best] < _LEAST_F1:
            return Cut(0.0, 0.0)
    else:
        enough = precisions >= min(precision, precisions.max())
        best = np.argmax(np.where(enough, hits, -1))
    threshold = (ranked[ends[best]] + ranked[ends[best] + 1]) / 2
    reached = precision is None or bool(precisions[best] >= precision)
    return Cut(threshold, float(precisions[best]), reached)


def category_cuts(truth: Mask, scores: Floats, precision: float | None) -> tuple[list[Cut], Mask]:
    """A cut for each category, and which categories are so rare that they share one.

    Rare categories score lower than common ones, so their shared cut is placed among themselves. If they
    have too few members even together, the next rarest join in.
    """
    counts = truth.sum(axis=0)
    rare, rarest_first = counts < FEWEST_POSITIVES, np.argsort(counts, kind="stable")
    enough = np.searchsorted(np.cumsum(counts[rarest_first]), FEWEST_POSITIVES) + 1
    pool = rarest_first[: max(rare.sum(), enough)]
    shared = best_cut(truth[:, pool].ravel(), scores[:, pool].ravel(), precision) if rare.any() else None
    cuts = [
        shared if shared and is_rare else best_cut(truth[:, column], scores[:, column], precision)
        for column, is_rare in enumerate(rare)
    ]
    return cuts, rare

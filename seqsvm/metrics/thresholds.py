"""Where to cut each category's scores, from out-of-fold ones."""

from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Mask, Sparse
from seqsvm.metrics.marks import per_category
from seqsvm.metrics.ranking import Ranked
from seqsvm.metrics.tables import ScoreTable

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


def best_cut(ranked: Ranked, precision: float | None) -> Cut:
    """The cut with the best F1, or else the best recall at a `precision`, midway between two scores.

    Where no cut is that precise, it is the most precise one. Where no cut has a useful F1, it is 0.
    """
    # Only a cut just below a positive can be the best: any lower, and it merely adds mistakes.
    levels = np.unique(ranked.positives[np.isfinite(ranked.positives)])[::-1]
    if not len(levels):
        return Cut(0.0, 0.0, precision is None)
    hits, given = ranked.only_positives().at_least(levels), ranked.at_least(levels)
    precisions = hits / given
    if precision is None:
        f1 = 2 * hits / (given + hits[-1])
        best = np.argmax(f1)
        if f1[best] < _LEAST_F1:
            return Cut(0.0, 0.0)
    else:
        enough = precisions >= min(precision, precisions.max())
        best = np.argmax(np.where(enough, hits, -1))
    reached = precision is None or bool(precisions[best] >= precision)
    return Cut(_just_below(levels[best], ranked), float(precisions[best]), reached)


def _just_below(level: np.floating, ranked: Ranked) -> float:
    """Midway from a score to the next one down, which is taken to be 1 less if there is none."""
    lower = np.append(ranked.ascending[: ranked.ascending.searchsorted(level)][-1:], ranked.sample)
    lower = lower[np.isfinite(lower) & (lower < level)]
    return (float(level) + (float(lower.max()) if len(lower) else float(level) - 1)) / 2


def category_cuts(truth: Sparse, scores: ScoreTable, precision: float | None) -> tuple[list[Cut], Mask]:
    """A cut for each category, and which categories are so rare that they share one.

    Rare categories score lower than common ones, so their shared cut is placed among themselves. If they
    have too few members even together, the next rarest join in.
    """
    counts = per_category(truth)
    rare, rarest_first = counts < FEWEST_POSITIVES, np.argsort(counts, kind="stable")
    enough = np.searchsorted(np.cumsum(counts[rarest_first]), FEWEST_POSITIVES) + 1
    pool = rarest_first[: max(rare.sum(), enough)]
    common = np.flatnonzero(~rare)
    own = (best_cut(ranked, precision) for ranked in scores.by_category(truth, common))
    if not rare.any():
        return list(own), rare
    shared = best_cut(scores.only(pool).pooled(truth[:, pool]), precision)
    return [shared if is_rare else next(own) for is_rare in rare.tolist()], rare

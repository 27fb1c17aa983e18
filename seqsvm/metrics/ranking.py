"""How well scores rank. Tied items count by their expected share, as if shuffled.

Only one model's scores can be ranked together, so cross-validation ranks each fold by itself.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from seqsvm.core.arrays import Floats, Mask
from seqsvm.core.state import remembered
from seqsvm.metrics.arithmetic import weighted_mean

ROC50_FALSE_POSITIVES = 50


@dataclass(frozen=True, eq=False)
class Ranked:
    """Scores to be ranked together, which may hold -inf but not NaN.

    Every positive is listed. Unlisted negatives are known only by a sample, and with none they rank last.

    >>> ranked = Ranked(np.array([True, False]), np.array([5.0, 9.0]), np.array([1.0, 7.0]), unlisted=100)
    >>> ranked.size, ranked.above(ranked.positives).tolist()
    (102, [51.0])
    """

    truth: Mask
    """Which of `scores` are positives."""
    scores: Floats
    sample: Floats = field(default_factory=lambda: np.zeros(0))
    unlisted: int = 0
    """How many negatives the sample stands for."""

    @property
    def size(self) -> int:
        return len(self.scores) + self.unlisted

    @remembered
    def positives(self) -> Floats:
        """Their scores, from the lowest."""
        return np.sort(self.scores[self.truth])

    @property
    def can_be_ranked(self) -> bool:
        """Whether it has positives and negatives. With positives alone, any order would be perfect."""
        return 0 < len(self.positives) < self.size

    @remembered
    def ascending(self) -> Floats:
        """The listed scores."""
        return np.sort(self.scores)

    @remembered
    def ranks_of_positives(self) -> tuple[Floats, Floats]:
        """For each positive, how many score more, and how many score at least as much."""
        return self.above(self.positives), self.at_least(self.positives)

    def only_positives(self) -> "Ranked":
        return Ranked(np.ones(len(self.positives), bool), self.positives)

    def above(self, levels: Floats) -> Floats:
        """How many score more than each level."""
        return self._beyond(levels, "right")

    def at_least(self, levels: Floats) -> Floats:
        """How many reach each level."""
        return self._beyond(levels, "left")

    def weighted(self) -> tuple[Mask, Floats, Floats]:
        """The truth and scores of the listed and the sampled, and how many each stands for."""
        if not self.unlisted:
            return self.truth, self.scores, np.broadcast_to(1.0, self.scores.shape)
        sampled = len(self._rest)
        weights = np.repeat([1.0, self.unlisted / sampled], [len(self.scores), sampled])
        return np.append(self.truth, np.zeros(sampled, bool)), np.append(self.scores, self._rest), weights

    @remembered
    def _rest(self) -> Floats:
        return np.sort(self.sample) if len(self.sample) else np.array([-np.inf], self.scores.dtype)

    def _beyond(self, levels: Floats, side: Literal["left", "right"]) -> Floats:
        counts: Floats = len(self.scores) - self.ascending.searchsorted(levels, side).astype(float)
        if self.unlisted:
            counts += (
                self.unlisted * (len(self._rest) - self._rest.searchsorted(levels, side)) / len(self._rest)
            )
        return counts


def break_even(ranked: Ranked) -> float | None:
    """Precision among the top R items, where R is the number of positives. There it equals recall.

    >>> break_even(Ranked(np.array([True, True, False, False]), np.zeros(4)))
    0.5
    """
    places = len(ranked.positives)
    if not places:
        return None
    above, reached = ranked.ranks_of_positives
    hits = float(np.count_nonzero(reached <= places))
    # The cut may fall within one run of tied scores, whose items then share the places that are left.
    straddling = np.flatnonzero((above < places) & (reached > places))
    if len(straddling):
        one = straddling[0]
        hits += float((places - above[one]) / (reached[one] - above[one])) * len(straddling)
    return hits / places


def roc_auc(ranked: Ranked) -> float | None:
    """The area under the ROC curve: the chance that a positive ranks above a negative."""
    return roc_areas(ranked)[0]


def roc_areas(ranked: Ranked) -> tuple[float | None, float | None]:
    """`roc_auc`, and ROC50: the area up to the first 50 false positives, scaled to at most 1."""
    if not ranked.can_be_ranked:
        return None, None
    positives, (all_above, all_reached) = ranked.positives, ranked.ranks_of_positives
    negatives = ranked.size - len(positives)
    # For each positive: the negatives above it, and those above it or tied with it.
    above = all_above - (len(positives) - positives.searchsorted(positives, "right"))
    reached = all_reached - (len(positives) - positives.searchsorted(positives, "left"))
    places = reached - above + 1

    def area(limit: int) -> float:
        # A positive is as likely to fall in any of the `places` among the negatives tied with it.
        # In place j, from 0, it beats max(0, limit - above - j) of the first `limit` negatives.
        best = np.maximum(limit - above, 0)
        useful = np.minimum(places, best)
        return float((useful * (best - (useful - 1) / 2) / places).sum()) / (limit * len(positives))

    return area(negatives), area(min(ROC50_FALSE_POSITIVES, negatives))


def average_precision(ranked: Ranked) -> float | None:
    """The mean, over the positives, of the precision at each one's rank.

    Unlike the other figures here it follows scikit-learn's rule for ties, which all take the last rank.

    >>> average_precision(Ranked(np.array([False, True, False, True]), np.array([4.0, 3.0, 2.0, 1.0])))
    0.5
    """
    if not ranked.can_be_ranked:
        return None
    positives, (_, reached) = ranked.positives, ranked.ranks_of_positives
    hits = len(positives) - positives.searchsorted(positives)
    return float((hits / reached).mean())


def within_folds(figure: Callable[[Ranked], float | None], folds: Iterable[Ranked]) -> float | None:
    """The mean of a figure over the folds that can be ranked, weighted by their positives."""
    return weighted_mean((figure(fold), len(fold.positives)) for fold in folds if fold.can_be_ranked)


def precision_recall(folds: Iterable[Ranked], points: int) -> tuple[Floats, Floats]:
    """(recall, precision) at up to `points` evenly spaced recalls, and at the break-even point.

    Every fold must have a positive. Their rankings are descended in step, each at a pace in proportion to
    its positives, so all reach their break-even points together.
    """
    descents = [_descent(fold) for fold in folds]
    positives = sum(int(hits[-1]) for _, hits in descents)
    taken, hits = descents[0] if len(descents) == 1 else _in_step(descents)
    wanted = np.unique(np.linspace(1, positives, points).round())
    end = hits.searchsorted(wanted)
    items_per_hit = (taken[end] - taken[end - 1]) / (hits[end] - hits[end - 1])
    needed = taken[end] - (hits[end] - wanted) * items_per_hit
    place = needed.searchsorted(positives)
    wanted = np.insert(wanted, place, np.interp(positives, taken, hits))
    needed = np.insert(needed, place, positives)
    return wanted / positives, wanted / needed


def roc_curve(folds: Iterable[Ranked], points: int) -> tuple[Floats, Floats]:
    """(false positive rate, true positive rate) at `points` rates, which lie closest together near 0.

    Every fold must have positives and negatives. The folds' curves are averaged, weighted by their positives,
    so the area under the result is the `roc_auc` of a cross-validation.
    """
    rates = np.linspace(0, 1, points) ** 2
    found, positives = np.zeros(points), 0.0
    for fold in folds:
        taken, hits = _descent(fold)
        false_alarms = taken - hits
        found += np.interp(rates, false_alarms / false_alarms[-1], hits, left=0)
        positives += hits[-1]
    return np.append(0, rates), np.append(0, found / positives)


def _descent(ranked: Ranked) -> tuple[Floats, Floats]:
    """The corners of the line of hits against items taken, going down a ranking to its end.

    Within a run of tied scores, the expected number of hits rises in a straight line.
    """
    levels = np.unique(ranked.positives)[::-1]

    def reached(some: Ranked) -> Floats:
        """How many are above each level and how many are at or above it, in turn; and then all of them."""
        return np.append(np.column_stack([some.above(levels), some.at_least(levels)]), some.size)

    return reached(ranked), reached(ranked.only_positives())


def _in_step(descents: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The sum of the folds' descents. At depth d, a fold with R positives has had d × R items taken."""
    depths = np.unique(np.concatenate([taken / hits[-1] for taken, hits in descents]))
    all_taken, all_hits = np.zeros((2, len(depths)))
    for taken, hits in descents:
        all_taken += np.minimum(depths * hits[-1], taken[-1])
        all_hits += np.interp(depths, taken / hits[-1], hits)
    return all_taken, all_hits.round(9)  # so that a whole number of hits is found where it is first reached

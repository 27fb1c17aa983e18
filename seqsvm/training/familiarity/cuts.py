"""Placing a gauge of familiarity, from the evidence that held-out items got."""

from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.model.familiarity.clues import Clue
from seqsvm.model.familiarity.gauges import Gauge

COST_OF_A_MEMBER = 3
"""Turning a member away is as bad as letting this many strangers pass."""
MOST_MEMBERS_LOST = 0.05
OUTLYING_SHARE = 0.0025
"""The share of members that lie beyond the cut of a gauge for outliers."""
_SURE_QUANTILE = 0.9
_ORDINARY_SHARE = 0.05  # all but this share of members get the full familiarity from such a gauge


@dataclass(frozen=True, eq=False)
class TriedClue:
    """A clue, with its evidence for each of the items that were tried. With no gauge it is of no use."""

    clue: Clue
    evidence: Floats
    gauge: Gauge | None


def parting_gauge(members: Floats, strangers: Floats) -> Gauge | None:
    """For evidence that is known of both members and strangers. None if it never tells them apart.

    The cut minimises `COST_OF_A_MEMBER × members below it + strangers above it`, each as a share, and loses
    at most `MOST_MEMBERS_LOST`. If most strangers would pass even so, then the classes shade into one
    another, and a low score is just a hard case. The cut then drops to the outlying members.

    >>> parting_gauge(members=np.array([1.0, 2.0, 3.0]), strangers=np.array([-2.0, -1.0, 0.0])).cut
    0.5
    """
    members, strangers = np.sort(members), np.sort(strangers)
    if not len(members) or not len(strangers):
        return None
    candidates = members[: int(MOST_MEMBERS_LOST * len(members)) + 1]
    lost = np.searchsorted(members, candidates) / len(members)
    caught = np.searchsorted(strangers, candidates)
    best = int(np.argmin(COST_OF_A_MEMBER * lost - caught / len(strangers)))
    if 2 * caught[best] < len(strangers):
        best = int(OUTLYING_SHARE * len(members))
    if not caught[best]:
        return None
    cut = (strangers[caught[best] - 1] + candidates[best]) / 2
    return _gauge(strangers[0], cut, float(np.quantile(members, _SURE_QUANTILE)))


def outlier_gauge(members: Floats) -> Gauge | None:
    """For evidence that is known only of members, and is 0 for an item that has nothing in common with them.

    The cut lies below all but `OUTLYING_SHARE` of them, by a margin that is wider the fewer they are.
    Members with no evidence at all are passed over, or a few empty items would put the cut at nothing.

    >>> outlier_gauge(np.full(400, 0.5)).cut
    0.45
    """
    members = members[np.isfinite(members) & (members != 0)]
    if not len(members):
        return None
    lowest, ordinary = np.quantile(members, [OUTLYING_SHARE, _ORDINARY_SHARE], method="lower")
    cut = lowest - abs(lowest) * min(2 / np.sqrt(len(members)), 0.75)
    return _gauge(cut - abs(cut), cut, ordinary)


def _gauge(floor: float, cut: float, sure: float) -> Gauge | None:
    """None if the evidence varies by no more than rounding."""
    return Gauge(float(floor), float(cut), float(sure)) if floor < cut < sure else None

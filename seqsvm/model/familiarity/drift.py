"""Noticing that a whole input is unlike the training data."""

import math
from collections.abc import Sequence

import numpy as np

from seqsvm.core.progress import option, warn
from seqsvm.core.wording import count
from seqsvm.learners.prediction import Prediction
from seqsvm.model.familiarity.gauges import UNFAMILIAR_BELOW, Familiarity

_STANDARD_ERRORS = 4  # a difference of fewer could be chance
_LEAST_EXCESS, _LEAST_ODDS_RATIO = 0.05, 3  # for "many more" unfamiliar items
_FEWEST_ITEMS = 5
_LEAST_SHIFT = 0.25  # the share of the labels that would have to change to restore the usual mix
_FEWEST_LABELS = 50


class DriftWatch:
    """Counts the unfamiliar items and the labels of one input, batch by batch.

    A warning needs a difference from the training items that is both large and beyond chance.
    """

    def __init__(self, usual: Familiarity | None, categories: Sequence[str]) -> None:
        self._usual, self._categories = usual, categories
        self._items = self._unfamiliar = 0
        self._labels = np.zeros(len(categories), int)

    def see(self, prediction: Prediction) -> None:
        """Take in a model's own prediction, before any label is withheld on request."""
        if prediction.familiarity is None or prediction.chosen is None:
            return
        scored = prediction.familiarity[~prediction.blank]
        self._items += len(scored)
        self._unfamiliar += int(np.count_nonzero(scored < UNFAMILIAR_BELOW))
        self._labels += prediction.chosen.sum(axis=0)[: len(self._labels)]  # "none" is last, and no label

    def warn(self, abstaining: bool) -> None:
        """Say what was unusual, if anything was. `abstaining` says that unfamiliar items got no label."""
        if self._usual is None or not self._usual.tried:
            return
        if excess := self._too_many_unfamiliar(self._usual):
            remedy = "they got no label" if abstaining else f"{option('abstain')} withholds their labels"
            warn(f"{excess}. This input may be of another kind, or have drifted; {remedy}")
        if shift := self._shifted_labels(self._usual):
            warn(f"{shift}. Probabilities and a promised precision hold only for data like the training data")

    def _too_many_unfamiliar(self, usual: Familiarity) -> str | None:
        if self._items < _FEWEST_ITEMS:
            return None
        found, expected = self._unfamiliar / self._items, (usual.unfamiliar + 1) / (usual.tried + 2)
        # The arcsine of a share's root has a variance of 1 / 4n, even for shares near 0.
        gap = math.asin(math.sqrt(found)) - math.asin(math.sqrt(expected))
        error = math.sqrt(1 / self._items + 1 / usual.tried) / 2
        is_large = found - expected >= _LEAST_EXCESS and (
            found * (1 - expected) >= _LEAST_ODDS_RATIO * expected * (1 - found)
        )
        if not is_large or gap < _STANDARD_ERRORS * error:
            return None
        return (
            f"{self._unfamiliar:,} of {count(self._items, 'item')} ({found:.0%}) are unfamiliar, against "
            f"{usual.unfamiliar / usual.tried:.0%} of held-out training items"
        )

    def _shifted_labels(self, usual: Familiarity) -> str | None:
        total, expected = int(self._labels.sum()), usual.label_shares[: len(self._labels)]
        if total < _FEWEST_LABELS or not expected.any():
            return None
        found, expected = self._labels / total, expected / expected.sum()
        shift = np.abs(found - expected).sum() / 2
        # Sampling alone moves each share by about one standard error.
        by_chance = np.sqrt(expected * (1 - expected) * (1 / total + 1 / usual.tried)).sum() / 2
        if shift < _LEAST_SHIFT + by_chance:
            return None
        most = int((found - expected).argmax())
        return (
            f"The mix of labels is very different from that in training: {self._categories[most]} has "
            f"{found[most]:.0%} of them, against {expected[most]:.0%}"
        )

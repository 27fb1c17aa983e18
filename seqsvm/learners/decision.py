"""From scores to probabilities and labels."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.state import State, require
from seqsvm.solvers.platt import couple_pairs, sigmoid


class Calibration(State, tag="calibration"):
    """`p = sigmoid(slope · f + intercept)`, for each category, or for each pair in one-vs-one."""

    slopes: Floats
    intercepts: Floats
    pairs: Indices | None = None

    def probabilities(self, outputs: Floats, scores: Floats, exclusive: bool) -> Floats:
        """With `exclusive` categories each item's probabilities add up to 1."""
        if self.pairs is not None:
            return couple_pairs(sigmoid(outputs * self.slopes + self.intercepts), self.pairs, scores.shape[1])
        each = sigmoid(scores * self.slopes + self.intercepts)
        return each / each.sum(axis=1, keepdims=True) if exclusive else each

    def check(self) -> None:
        require(self.slopes.ndim == 1 and self.slopes.shape == self.intercepts.shape, "uneven calibration")
        require(self.pairs is None or self.pairs.shape == (len(self.slopes), 2), "uneven calibration pairs")


class Decision(State, tag="decision"):
    """The rule that gives labels. With no thresholds, it gives the one most probable or top category."""

    thresholds: Floats | None = None
    """One per category in multilabel data; for two classes, one for the `positive` category."""
    positive: int | None = None
    """With two classes and a threshold: the column of the class that it decides for."""
    calibration: Calibration | None = None
    at_least_one: bool = False
    """Whether an item that passes no threshold gets its best category."""
    abstain_below: float | None = None
    """No label is given whose probability is below this."""

    def decide(self, outputs: Floats, scores: Floats) -> tuple[Mask, Floats | None]:
        """The labels as an (items, categories) mask, and the probabilities if there are any."""
        probabilities = None
        if self.calibration:
            probabilities = self.calibration.probabilities(outputs, scores, exclusive=not self._is_multilabel)
        chosen = self._choose(scores, scores if probabilities is None else probabilities)
        if probabilities is not None and self.abstain_below is not None:
            chosen &= probabilities >= self.abstain_below
        return chosen, probabilities

    @property
    def _is_multilabel(self) -> bool:
        return self.thresholds is not None and self.positive is None

    def _choose(self, scores: Floats, preferences: Floats) -> Mask:
        """Thresholds apply to `scores`. Where the best category is wanted, `preferences` say which."""
        if self.thresholds is None:
            return _best(preferences)
        if self.positive is not None:
            passes: Mask = scores[:, self.positive] > self.thresholds[0]
            is_positive: Mask = np.arange(scores.shape[1]) == self.positive
            return np.where(passes[:, None], is_positive, ~is_positive)
        chosen: Mask = scores > self.thresholds
        if self.at_least_one:
            chosen |= _best(preferences) & ~chosen.any(axis=1, keepdims=True)
        return chosen

    def fits(self, categories: int) -> bool:
        """Whether a loaded rule suits a model with this many categories."""
        expected = categories if self.positive is None else 1
        if self.thresholds is not None and self.thresholds.shape != (expected,):
            return False
        if self.positive is not None and not 0 <= self.positive < categories:
            return False
        if self.calibration is None:
            return True
        pairs = self.calibration.pairs
        if pairs is None:
            return len(self.calibration.slopes) == categories
        return bool(((pairs >= 0) & (pairs < categories)).all())


def _best(values: Floats) -> Mask:
    """Marks the largest value of each row; of equals, the first."""
    best: Mask = values.argmax(axis=1)[:, None] == np.arange(values.shape[1])
    return best

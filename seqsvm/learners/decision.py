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
    calibration: Calibration | None = None
    at_least_one: bool = False
    abstain_below: float | None = None

    def decide(self, outputs: Floats, scores: Floats) -> tuple[Mask, Floats | None]:
        """The chosen (items, categories), and the probabilities if there are any."""
        multilabel = self.thresholds is not None and self.positive is None
        probabilities = None
        if self.calibration:
            probabilities = self.calibration.probabilities(outputs, scores, exclusive=not multilabel)
        categories = np.arange(scores.shape[1])
        best = (scores if probabilities is None else probabilities).argmax(axis=1)[:, None] == categories
        if self.thresholds is None:
            chosen = best
        elif multilabel:
            chosen = scores > self.thresholds
            if self.at_least_one:
                chosen |= best & ~chosen.any(axis=1, keepdims=True)
        else:
            chosen = (scores[:, self.positive] > self.thresholds[0])[:, None] == (categories == self.positive)
        if probabilities is not None and self.abstain_below is not None:
            chosen &= probabilities >= self.abstain_below
        return chosen, probabilities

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

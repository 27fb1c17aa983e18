"""From scores to probabilities and labels."""

from dataclasses import replace
from typing import Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.state import State, require
from seqsvm.learners.lineages.answers import Answers
from seqsvm.learners.lineages.rule import EVEN_ODDS, LineageRule
from seqsvm.learners.track_record import TrackRecord
from seqsvm.solvers.platt import couple_pairs, sigmoid
from seqsvm.solvers.softmax import softmax


class Calibration(State, tag="calibration"):
    """`p = sigmoid(slope · f + intercept)`, for each category, or for each pair in one-vs-one.

    Exclusive classes' `p` are then scaled to add up to 1. With many classes that leaves the best too small a
    share, so with a `sharpness` their shares go by `(p / (1 − p)) ** sharpness · p ** power`. That is a
    softmax over Kull's beta calibration. The order of an item's classes is the same either way.

    >>> scores = np.log([[2, 1, 1]])
    >>> Calibration(np.ones(3), np.zeros(3), sharpness=2.0).probabilities(scores, scores, True).round(3)
    array([[0.667, 0.167, 0.167]])
    """

    slopes: Floats
    intercepts: Floats
    pairs: Indices | None = None
    sharpness: float | None = None
    power: float = 0.0

    def probabilities(self, outputs: Floats, scores: Floats, exclusive: bool) -> Floats:
        """With `exclusive` categories each item's probabilities add up to 1."""
        if self.pairs is not None:
            return couple_pairs(sigmoid(self.log_odds(outputs)), self.pairs, scores.shape[1])
        return self.shares(scores) if exclusive else sigmoid(self.log_odds(scores))

    def log_odds(self, scores: Floats) -> Floats:
        """Of each category by itself."""
        return scores * self.slopes + self.intercepts

    def shares(self, scores: Floats, weights: Floats | float = 1.0) -> Floats:
        """Exclusive classes' probabilities. In a sample of the classes, a column stands for `weights`."""
        log_odds = self.log_odds(scores)
        each = sigmoid(log_odds)
        if self.sharpness is not None:
            return softmax(self.sharpness * log_odds + self.power * np.log(each), weights)
        shares: Floats = each / (weights * each).sum(axis=1, keepdims=True)
        return shares

    def for_columns(self, categories: Indices) -> Self:
        """For a table of scores in which each item has its own (items, columns) `categories`."""
        return replace(self, slopes=self.slopes[categories], intercepts=self.intercepts[categories])

    def check(self) -> None:
        require(self.slopes.ndim == 1 and self.slopes.shape == self.intercepts.shape, "uneven calibration")
        require(self.pairs is None or self.pairs.shape == (len(self.slopes), 2), "uneven calibration pairs")
        require(self.sharpness is None or 0 < self.sharpness < np.inf, "the sharpness is out of range")
        require(0 <= self.power < np.inf, "the calibration's power is out of range")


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
    record: TrackRecord | None = None
    """How the labels that the rest of this rule gives fared out of fold."""
    precision: float | None = None
    """No label is given whose confidence is below the `record`'s cut for this."""
    lineages: LineageRule | None = None
    """If the categories are lineages, this gives the labels, and the cuts say at which rank they stop."""

    def probabilities(self, outputs: Floats, scores: Floats) -> Floats | None:
        if self.calibration is None:
            return None
        return self.calibration.probabilities(outputs, scores, exclusive=not self.is_multilabel)

    def answer(self, scores: Floats) -> Answers:
        """The lineages, each as far down as the cuts allow.

        On easy data the record would let every name pass, even the genus given to an item of a new genus.
        So under a `precision`, a name that is more likely wrong than right is withheld too.
        """
        assert self.lineages is not None
        cut = self.abstain_below or 0.0
        if self.record is not None and self.precision is not None:
            cut = max(cut, self.record.least_confidence(self.precision), min(self.precision, EVEN_ODDS))
        return self.lineages.answer(scores).stopped_below(cut)

    def choose(self, scores: Floats, probabilities: Floats | None) -> Mask:
        """The labels, as an (items, categories) mask."""
        chosen = self._choose(scores, scores if probabilities is None else probabilities)
        if probabilities is not None and self.abstain_below is not None:
            chosen &= probabilities >= self.abstain_below
        if self.record is not None and self.precision is not None:
            chosen &= self.confidences(scores, probabilities) >= self.record.least_confidence(self.precision)
        return chosen

    def likeliest(self, scores: Floats, probabilities: Floats | None) -> Indices:
        """Each item's best category, whether or not it is given."""
        preferences = scores if probabilities is None or self.is_multilabel else probabilities
        best: Indices = preferences.argmax(axis=1)
        return best

    def confidences(self, scores: Floats, probabilities: Floats | None) -> Floats:
        """How sure the model is of each label, as the `record` has it.

        That is its probability; or else its score's lead over its threshold, or over the best other class.
        """
        if probabilities is not None and self.is_calibrated_by_category:
            return probabilities
        if self.thresholds is not None and self.is_multilabel:
            return scores - self.thresholds
        is_top = _best(scores)
        runner_up = np.where(is_top, -np.inf, scores).max(axis=1, keepdims=True)
        leads: Floats = scores - np.where(is_top, runner_up, scores.max(axis=1, keepdims=True))
        return leads

    @property
    def is_calibrated_by_category(self) -> bool:
        """Whether probabilities follow from the scores alone, so that they are known out of fold too."""
        return self.calibration is not None and self.calibration.pairs is None

    @property
    def is_multilabel(self) -> bool:
        return self.thresholds is not None and self.positive is None

    @property
    def abstains(self) -> bool:
        """Whether it withholds labels of which it is not sure enough."""
        return self.abstain_below is not None or self.precision is not None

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
        if self.precision is not None and self.record is None:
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

"""How a model's figure grows with the number of training items."""

from dataclasses import dataclass

_CLEAR_GAIN = 0.01  # as a share of the figure


@dataclass(frozen=True)
class LearningCurve:
    """One figure for each of some sizes, each double the one before. No test item has a part in it.

    >>> curve = LearningCurve("svm", "accuracy", 1, (200, 400, 800), (0.70, 0.80, 0.85), tested=1000)
    >>> round(curve.gain, 2), curve.is_rising
    (0.05, True)
    """

    model: str
    measure: str
    """In words, such as "accuracy"."""
    sign: int
    """1 if higher is better, and -1 if lower is."""
    sizes: tuple[int, ...]
    scores: tuple[float, ...]
    tested: int
    """How many held-out training items each figure is of."""

    @property
    def gain(self) -> float:
        """How much better the figure got with the last doubling."""
        return self.sign * (self.scores[-1] - self.scores[-2])

    @property
    def is_rising(self) -> bool:
        """Whether more labels are likely to help: the last figure is clearly better than all the others."""
        *earlier, last = (self.sign * score for score in self.scores)
        return last - max(earlier) > _CLEAR_GAIN * abs(last)

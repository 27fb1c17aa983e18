"""From evidence to a familiarity between 0 and 1."""

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.state import State, require
from seqsvm.learners.learned import Learned
from seqsvm.model.familiarity.clues import Clue, Observed

UNFAMILIAR_BELOW = 0.5


class Gauge(State, tag="gauge"):
    """Reads evidence as a familiarity, which rises in straight lines: 0 at `floor`, ½ at `cut`, 1 at `sure`.

    >>> Gauge(floor=-1.0, cut=0.0, sure=2.0).read(np.array([-5.0, -0.5, 0.0, 1.0])).tolist()
    [0.0, 0.25, 0.5, 0.75]
    """

    floor: float
    cut: float
    sure: float

    def read(self, evidence: Floats) -> Floats:
        return np.interp(evidence, [self.floor, self.cut, self.sure], [0, UNFAMILIAR_BELOW, 1])

    def check(self) -> None:
        require(self.floor < self.cut < self.sure, "a gauge of familiarity is out of order")


class Familiarity(State, tag="familiarity"):
    """How a classifier tells whether an item is like its training items.

    Each clue is read by its gauge, and the lowest reading is the item's familiarity. The last three fields
    say what held-out training items were like, so that a new input can be checked for drift.
    """

    clues: tuple[Clue, ...]
    gauges: tuple[Gauge, ...]
    """One for each clue."""
    tried: int
    """How many training items the gauges were tried on, each judged as if it were new."""
    unfamiliar: int
    """How many of those they found unfamiliar."""
    label_shares: Floats
    """Each category's share of the labels that such items get."""

    def of(self, observed: Observed) -> Floats:
        """The familiarity of each item."""
        familiarity = np.ones(len(observed.scores))
        for clue, gauge in zip(self.clues, self.gauges, strict=True):
            familiarity = np.fmin(familiarity, gauge.read(clue.measure(observed)))
        return familiarity

    def fits(self, learned: Learned) -> bool:
        """Whether a loaded familiarity suits the model that it came with."""
        return self.label_shares.shape == (len(learned.categories),)

    def check(self) -> None:
        require(len(self.clues) == len(self.gauges), "there should be a gauge for each clue")
        require(0 <= self.unfamiliar <= self.tried, "the count of unfamiliar items is out of range")

"""The precision that a model can promise at each level of confidence."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.state import State, require

_ROUNDING = 1e-6


class TrackRecord(State, tag="track_record"):
    """How a model's labels fared on held-out training items. `training/precision.py` makes it.

    At each of some falling `cuts` of confidence, it has how many labels were `given` and a lower bound on
    their precision. So a precision can be asked of a saved model, with no training data at hand.

    >>> record = TrackRecord(np.array([0.9, 0.7, 0.2]), np.array([50, 80, 100]), np.array([0.94, 0.9, 0.8]))
    >>> record.cut_for(0.85), record.share_kept(0.85), record.cut_for(0.99)
    (0.7, 0.8, inf)
    """

    cuts: Floats
    given: Indices
    bounds: Floats

    @property
    def labels(self) -> int:
        """How many labels the record rests on."""
        return int(self.given.max(initial=0))

    @property
    def highest_precision(self) -> float:
        """The most that can be promised."""
        return float(self.bounds.max(initial=0))

    def cut_for(self, precision: float) -> float:
        """The lowest cut whose bound meets a precision: `-inf` if every label will do, `inf` if none will."""
        enough = self.bounds >= precision
        if not enough.any():
            return np.inf
        return -np.inf if enough[-1] else float(self.cuts[enough].min())

    def least_confidence(self, precision: float) -> float:
        """A little below the cut, which was found in float32: labels that tie with it must still pass."""
        cut = self.cut_for(precision)
        return cut - _ROUNDING * max(abs(cut), 1) if np.isfinite(cut) else cut

    def share_kept(self, precision: float) -> float:
        """The share of the held-out labels that pass the cut for a precision."""
        return int(self.given[self.bounds >= precision].max(initial=0)) / max(self.labels, 1)

    def shortfall(self, precision: float) -> str | None:
        """A clause that says why a precision leaves no label, if it does."""
        if precision <= self.highest_precision:
            return None
        return (
            f"a precision of {precision:g} cannot be promised, so no label is given; its {self.labels:,} "
            f"held-out labels support {np.floor(100 * self.highest_precision) / 100:g} at most"
        )

    def check(self) -> None:
        require(self.cuts.ndim == 1, "the track record should be flat")
        require(self.cuts.shape == self.given.shape == self.bounds.shape, "uneven track record")

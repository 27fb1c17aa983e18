"""Precision against coverage: what a model gains by withholding the labels that it is least sure of."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask, Sparse
from seqsvm.metrics.arithmetic import ratio
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.marks import per_item


def measure_coverage(chosen: Sparse) -> Figures:
    """The share of the items that were given a label."""
    return {"coverage": ratio(int(np.count_nonzero(per_item(chosen))), chosen.shape[0])}


@dataclass(frozen=True, eq=False)
class Tally:
    """At each of some falling `cuts` of confidence: how many labels reach it, and how many are right.

    >>> tally = Tally.of(np.array([0.6, 0.9, 0.6]), np.array([False, True, True]), most_cuts=10)
    >>> tally.cuts.tolist(), tally.given.tolist(), tally.right.tolist()
    ([0.9, 0.6], [1, 3], [1, 2])
    """

    cuts: Floats
    given: Indices
    right: Indices

    @classmethod
    def of(cls, confidences: Floats, right: Mask, most_cuts: int) -> Self:
        """From each label's confidence, and whether it is right. The last cut lets every label pass."""
        order = np.argsort(-confidences, kind="stable")
        ranked = confidences[order].astype(np.float64)
        ends = np.flatnonzero(ranked != np.append(ranked[1:], np.nan))  # a cut cannot part tied labels
        if len(ends) > most_cuts:
            ends = ends[np.linspace(0, len(ends) - 1, most_cuts).round().astype(int)]
        return cls(ranked[ends], ends + 1, np.cumsum(right[order], dtype=np.int64)[ends])

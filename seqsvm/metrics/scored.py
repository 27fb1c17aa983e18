"""What every figure is computed from."""

from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Array, Floats, Indices, Mask

Rows = Indices | slice


@dataclass(frozen=True, eq=False)
class ScoredItems:
    """Test items' true labels or values, beside one model's predictions. Each array has a row per item."""

    categories: tuple[str, ...]
    truth: Array
    """Boolean (items, categories), or one number per item."""
    scores: Floats
    """NaN where a per-category split does not test the item."""
    chosen: Mask
    """The labels or cluster given, shaped like `scores`. In regression it has no columns."""
    probabilities: Floats | None
    fold: Indices
    """The number of the fold whose model scored the item."""

    def take(self, rows: Rows) -> "ScoredItems":
        probabilities = None if self.probabilities is None else self.probabilities[rows]
        return ScoredItems(
            self.categories,
            self.truth[rows],
            self.scores[rows],
            self.chosen[rows],
            probabilities,
            self.fold[rows],
        )


def rows_by_fold(fold: Indices) -> list[Rows]:
    """Each fold's rows, in the order of the folds' numbers. One fold alone is a slice, which copies nothing.

    >>> [rows.tolist() for rows in rows_by_fold(np.array([1, 0, 1]))]
    [[1], [0, 2]]
    """
    if not len(fold) or fold.min() == fold.max():
        return [slice(None)]
    order = np.argsort(fold, kind="stable")
    return list(np.split(order, np.flatnonzero(np.diff(fold[order])) + 1))

"""What every figure is computed from."""

from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.metrics.tables import Rows, ScoreTable


@dataclass(frozen=True, eq=False)
class ScoredItems:
    """Test items' true labels or values, beside one model's predictions. Each part has a row per item."""

    categories: tuple[str, ...]
    truth: Sparse
    """Marks on the true labels. In regression it has no columns."""
    scores: ScoreTable
    chosen: Sparse
    """Marks on the labels or cluster given. In regression it has no columns."""
    probabilities: ScoreTable | None
    fold: Indices
    """The number of the fold whose model scored the item."""
    true_values: Floats | None = None
    """In regression."""

    def take(self, rows: Rows) -> "ScoredItems":
        return ScoredItems(
            self.categories,
            self.truth[rows],
            self.scores.take(rows),
            self.chosen[rows],
            None if self.probabilities is None else self.probabilities.take(rows),
            self.fold[rows],
            None if self.true_values is None else self.true_values[rows],
        )

    def values(self) -> tuple[Floats, Floats]:
        """A regression's true values, and those predicted."""
        assert self.true_values is not None
        return self.true_values, self.scores.dense()[:, 0]


def rows_by_fold(fold: Indices) -> list[Rows]:
    """Each fold's rows, in the order of the folds' numbers. One fold alone is a slice, which copies nothing.

    >>> [rows.tolist() for rows in rows_by_fold(np.array([1, 0, 1]))]
    [[1], [0, 2]]
    """
    if not len(fold) or fold.min() == fold.max():
        return [slice(None)]
    order = np.argsort(fold, kind="stable")
    return list(np.split(order, np.flatnonzero(np.diff(fold[order])) + 1))

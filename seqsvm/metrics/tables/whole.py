"""A table that holds every score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask, Sparse
from seqsvm.core.threads import strips
from seqsvm.metrics.marks import as_marks, categories_of
from seqsvm.metrics.ranking import Ranked
from seqsvm.metrics.tables.base import Rows, ScoreTable, WeightedRows, widened
from seqsvm.metrics.tables.selection import best_columns


@dataclass(frozen=True, eq=False)
class AllScores(ScoreTable):
    """An (items, categories) array.

    >>> categories, scores = AllScores(np.array([[0.1, 0.7, 0.2]])).best(2)
    >>> categories.tolist(), scores.tolist()
    ([[1, 2]], [[0.7, 0.2]])
    """

    values: Floats
    is_whole = True

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @property
    def kept(self) -> int:
        return self.values.size

    def take(self, rows: Rows) -> "AllScores":
        return AllScores(self.values[rows])

    def only(self, categories: Indices) -> "AllScores":
        return AllScores(self.values.take(categories, axis=1))

    def dense(self) -> Floats:
        return self.values

    def at(self, items: Indices, categories: Indices) -> Floats:
        return self.values[items, categories]

    def best(self, count: int) -> tuple[Indices, Floats]:
        categories = best_columns(self.values, count)
        return categories, np.take_along_axis(self.values, categories, axis=1)

    def above(self, levels: Floats) -> Sparse:
        return as_marks(self.values > levels)

    def count_above(self, levels: Floats) -> Floats:
        counts: Indices = np.count_nonzero(self.values > levels, axis=1)
        return counts.astype(float)

    def pooled(self, truth: Sparse) -> Ranked:
        return _tested(truth.toarray().ravel(), self.values.ravel())

    def by_category(self, truth: Sparse, categories: Indices) -> Iterator[Ranked]:
        members, size = truth.T.tocsr(), len(self.values)
        for strip in strips(len(categories), size, cells=2**20):
            rows = np.ascontiguousarray(self.values.take(categories[strip], axis=1).T)
            for category, scores in zip(categories[strip].tolist(), rows, strict=True):
                is_member = np.zeros(size, bool)
                is_member[categories_of(members, category)] = True
                yield _tested(is_member, scores)

    def weighted_rows(self) -> WeightedRows:
        categories = np.broadcast_to(np.arange(self.shape[1]), self.shape)
        return WeightedRows(categories, self.values, np.broadcast_to(1.0, self.shape))

    def filled_from(self, values: Floats, columns: Indices, unseen: float) -> "AllScores":
        return AllScores(widened(values.astype(self.values.dtype), columns, self.shape[1], unseen))


def _tested(truth: Mask, scores: Floats) -> Ranked:
    untested = np.isnan(scores)
    return Ranked(truth[~untested], scores[~untested]) if untested.any() else Ranked(truth, scores)

"""Which of a table's scores to keep. The data's size alone decides, so that runs repeat on any machine."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.metrics.marks import marks_at, per_category, without
from seqsvm.metrics.tables.base import ScoreTable, widened
from seqsvm.metrics.tables.selection import best_columns
from seqsvm.metrics.tables.shortlist import Shortlists, gathered
from seqsvm.metrics.tables.whole import AllScores

MOST_TESTED_SCORES = 50_000_000
"""The most scores that one model keeps of a run's test items, and so writes to its scores file."""
BEST = 20
"""How many of its best scores an item keeps, at least, in a table that is too large to keep whole."""

_MOST_TUNING_SCORES = 2**23  # there is a table for each setting in each fold, and calibration reads it often
_MOST_IN_FLOAT64 = 2**24
_BEST_PER_LABEL = 4
_SAMPLED = 10
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2

Part = tuple[Indices, ScoreTable]
"""Some rows of a table, and their places in it."""


@dataclass(frozen=True, eq=False)
class Keeping(ABC):
    """How a table of scores is made from batches of whole rows.

    >>> truth = marks_at(np.arange(30_000), np.arange(30_000) // 3, (30_000, 10_000))
    >>> [Keeping.for_testing(truth[:items]).nbytes(items) // 10**6 for items in (100, 30_000)]
    [8, 8]
    """

    width: int
    dtype: np.dtype

    @staticmethod
    def for_tuning(truth: Sparse) -> "Keeping":
        """For the out-of-fold scores of a training set with these labels."""
        return _chosen(truth, _MOST_TUNING_SCORES, np.float32)

    @staticmethod
    def for_testing(truth: Sparse) -> "Keeping":
        """For the held-out scores of the test items with these labels. Files have only seven digits."""
        dtype = np.float64 if truth.shape[0] * truth.shape[1] <= _MOST_IN_FLOAT64 else np.float32
        return _chosen(truth, MOST_TESTED_SCORES, dtype)

    @staticmethod
    def everything(width: int) -> "Keeping":
        """For scores that are not of the target's categories, such as a regression's values."""
        return _KeepAll(width, np.dtype(np.float64))

    @abstractmethod
    def keep(self, scores: Floats, columns: Indices, wanted: Sparse, rows: Indices) -> ScoreTable:
        """The table of one batch of items.

        Args:
            scores: (items, columns).
            columns: The categories that were scored. Any other has a score of -inf.
            wanted: Marks on the pairs to keep whatever their scores: true labels, and those given.
            rows: A number for each item, which decides its sample.
        """

    @abstractmethod
    def join(self, parts: list[Part]) -> ScoreTable:
        """One table from parts that have each of its rows once. They are taken out of the list."""

    @abstractmethod
    def nbytes(self, items: int) -> int:
        """About what a table of so many items takes."""


def _chosen(truth: Sparse, most: int, dtype: type[np.floating]) -> Keeping:
    items, width = truth.shape
    labels = truth.nnz / max(items, 1)
    best = max(BEST, math.ceil(_BEST_PER_LABEL * labels))
    # A listed score takes twice the room, since it has its category beside it.
    if items * width <= most or width <= 2 * (best + _SAMPLED):
        return _KeepAll(width, np.dtype(dtype))
    return _KeepBest(width, np.dtype(dtype), best, per_category(truth) / items)


@dataclass(frozen=True, eq=False)
class _KeepAll(Keeping):
    def keep(self, scores: Floats, columns: Indices, wanted: Sparse, rows: Indices) -> AllScores:
        return AllScores(widened(scores.astype(self.dtype, copy=False), columns, self.width, -np.inf))

    def join(self, parts: list[Part]) -> AllScores:
        values = np.empty((sum(len(places) for places, _ in parts), self.width), self.dtype)
        while parts:
            places, table = parts.pop()
            values[places] = table.dense()
        return AllScores(values)

    def nbytes(self, items: int) -> int:
        return items * self.width * self.dtype.itemsize


@dataclass(frozen=True, eq=False)
class _KeepBest(Keeping):
    best: int
    shares: Floats
    """The share of the items that each category has."""

    def keep(self, scores: Floats, columns: Indices, wanted: Sparse, rows: Indices) -> Shortlists:
        best = columns[best_columns(scores, self.best)]
        listed = self._marks_by_row(best) + self._best_items(scores, columns) + wanted
        sample = without(self._drawn(rows), listed)
        return Shortlists(
            *(gathered(pairs, scores, columns, -np.inf, self.dtype) for pairs in (listed, sample))
        )

    def _best_items(self, scores: Floats, columns: Indices) -> Sparse:
        """Marks on the top of each large category's ranking: a few times as many items as it has members.

        An item's best are the top `best / width` of its scores. Between them they cover about that share of
        a category's ranking, which is far down that of a small category, but not of a large one.
        """
        size, depths = len(scores), _BEST_PER_LABEL * self.shares[columns]
        items, categories = [columns[:0]], [columns[:0]]
        for column in np.flatnonzero(depths >= max(self.best / self.width, 1 / max(size, 1))).tolist():
            count = min(math.ceil(depths[column] * size) + 1, size)
            items.append(np.argpartition(-scores[:, column], count - 1)[:count])
            categories.append(np.full(len(items[-1]), columns[column]))
        return marks_at(np.concatenate(items), np.concatenate(categories), (size, self.width))

    def _marks_by_row(self, categories: Indices) -> Sparse:
        """`categories` has a row of distinct ones for each item."""
        size, each = categories.shape
        indices, starts = np.sort(categories.astype(np.int32), axis=1).ravel(), each * np.arange(size + 1)
        marks = (np.ones(len(indices), bool), indices, starts.astype(np.int32))
        return sparse.csr_array(marks, shape=(size, self.width))

    def _drawn(self, rows: Indices) -> Sparse:
        """Evenly spaced categories for each item.

        Multiples of the golden ratio spread the items' starting points evenly, whatever period their
        labels may have.
        """
        start = rows * _GOLDEN_RATIO % 1
        positions = (start[:, None] + np.arange(_SAMPLED)) * (self.width / _SAMPLED)
        return self._marks_by_row(np.minimum(positions.astype(np.intp), self.width - 1))

    def join(self, parts: list[Part]) -> Shortlists:
        order = np.argsort(np.concatenate([places for places, _ in parts]))
        tables = [table for _, table in parts if isinstance(table, Shortlists)]
        parts.clear()
        listed = sparse.vstack([table.listed for table in tables], format="csr")[order]
        return Shortlists(listed, sparse.vstack([table.sample for table in tables], format="csr")[order])

    def nbytes(self, items: int) -> int:
        per_item = self.best + _SAMPLED + _BEST_PER_LABEL * float(self.shares.sum())
        return int(items * per_item) * (self.dtype.itemsize + 4)

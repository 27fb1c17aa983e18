"""What every table of scores can say."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.metrics.marks import pairs_of
from seqsvm.metrics.ranking import Ranked

Rows = Indices | slice


class WeightedRows(NamedTuple):
    """Three (items, k) arrays. A weighted sum along a row estimates the sum over all the categories."""

    categories: Indices
    scores: Floats
    weights: Floats


class ScoreTable(ABC):
    """Some items' scores, or probabilities, for each category.

    A score is -inf for a category that the item's model never saw, and NaN where a per-category split does
    not test the item. `truth` is always the items' true labels, as marks.
    """

    is_whole: ClassVar[bool]
    """Whether it holds every score, so that all figures of it are exact."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """(items, categories)."""

    @property
    @abstractmethod
    def kept(self) -> int:
        """How many scores it holds."""

    @abstractmethod
    def take(self, rows: Rows) -> "ScoreTable":
        """Some of the items."""

    @abstractmethod
    def only(self, categories: Indices) -> "ScoreTable":
        """Some of the categories, in the order given."""

    @abstractmethod
    def dense(self) -> Floats:
        """As an (items, categories) array, with NaN for any score that was not kept."""

    @abstractmethod
    def at(self, items: Indices, categories: Indices) -> Floats:
        """The scores of some (item, category) pairs, with NaN for any that was not kept."""

    @abstractmethod
    def best(self, count: int) -> tuple[Indices, Floats]:
        """Each item's best `count` categories and their scores, best first. Of equals, the first leads."""

    @abstractmethod
    def above(self, levels: Floats) -> Sparse:
        """Marks on the scores that were kept and exceed their category's level."""

    @abstractmethod
    def count_above(self, levels: Floats) -> Floats:
        """For each item, how many of its scores exceed their category's level."""

    @abstractmethod
    def pooled(self, truth: Sparse) -> Ranked:
        """All the (item, category) pairs that were tested, in one ranking."""

    @abstractmethod
    def by_category(self, truth: Sparse, categories: Indices) -> Iterator[Ranked]:
        """For each of these categories, the ranking of the items that it tested."""

    @abstractmethod
    def weighted_rows(self) -> WeightedRows:
        """For sums over an item's categories, such as a softmax's."""

    @abstractmethod
    def filled_from(self, values: Floats, columns: Indices, unseen: float) -> "ScoreTable":
        """The same pairs of another table, given as `values` for some `columns`, and `unseen` for others."""

    def of_members(self, truth: Sparse) -> Floats:
        """The score of each true label, item by item."""
        return self.at(*pairs_of(truth))


def widened(values: Floats, columns: Indices, width: int, unseen: float) -> Floats:
    """Columns put back in their places among all the categories."""
    if len(columns) == width:
        return values
    out = np.full((len(values), width), unseen, values.dtype)
    out[:, columns] = values
    return out

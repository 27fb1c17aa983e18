"""The lineages that a model gives a batch of items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.lineages import NO_NODE, Tree


@dataclass(frozen=True, eq=False)
class Answers:
    """Each item's likeliest lineage, and how much of it is given.

    >>> tree = Tree(["a.x", "a.y"], ".")
    >>> answers = Answers(tree, tree.paths, np.array([[0.9, 0.8], [0.9, 0.3]]), depths=np.array([2, 2]))
    >>> answers.stopped_below(0.5).labels, answers.likeliest
    (['a.x', 'a'], ['a.x', 'a.y'])
    """

    tree: Tree
    paths: Indices
    """(items, ranks)."""
    confidences: Floats
    """(items, ranks): the chance that the path is right so far. It never rises, and is NaN past the end."""
    depths: Indices
    """How many ranks are given."""

    @property
    def labels(self) -> list[str]:
        """What is given: an empty string for an item that gets no label."""
        return self._down_to(self.depths)

    @property
    def likeliest(self) -> list[str]:
        """The whole lineages, given or not."""
        return self._down_to((self.paths != NO_NODE).sum(axis=1))

    @property
    def label_confidences(self) -> Floats:
        """The confidence at the last rank given or, if none is, at the first."""
        return self.confidences[np.arange(len(self.depths)), np.maximum(self.depths - 1, 0)]

    def by_rank(self) -> list[dict[str, float]]:
        """For each item, its likeliest lineage down to each rank that has a name, with the confidence."""
        found: list[dict[str, float]] = [{} for _ in self.depths]
        for item, rank in zip(*np.nonzero(self.paths != NO_NODE), strict=True):
            if label := self.tree.labels[self.paths[item, rank]]:
                found[item].setdefault(label, float(self.confidences[item, rank]))
        return found

    def _down_to(self, depths: Indices) -> list[str]:
        nodes = self.paths[np.arange(len(depths)), depths - 1].tolist()
        return [self.tree.labels[node] if depth else "" for node, depth in zip(nodes, depths, strict=True)]

    def stopped_below(self, confidence: float) -> Self:
        return replace(self, depths=np.minimum(self.depths, (self.confidences >= confidence).sum(axis=1)))

    def withheld(self, rows: Mask) -> Self:
        """With no label for some items."""
        return replace(self, depths=np.where(rows, 0, self.depths))

    def erased(self, rows: Mask) -> Self:
        """With nothing at all for some items."""
        paths = np.where(rows[:, None], NO_NODE, self.paths)
        confidences = np.where(rows[:, None], np.nan, self.confidences)
        return replace(self.withheld(rows), paths=paths, confidences=confidences)

    def columns_among(self, categories: Sequence[str]) -> Indices:
        """Where each label lies among some categories, or one past the last if it is none of them."""
        place = {category: column for column, category in enumerate(categories)}
        return np.array([place.get(label, len(categories)) for label in self.labels], np.intp)

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        arrays = zip(*((batch.paths, batch.confidences, batch.depths) for batch in batches), strict=True)
        return cls(batches[0].tree, *map(np.concatenate, arrays))

"""What a scores file holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.items import Split, take
from seqsvm.core.wording import count
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import HeldOut
from seqsvm.metrics.marks import same_labels
from seqsvm.tasks.base import Target


@dataclass(frozen=True, eq=False)
class ScoresFile:
    """One model's predictions for the tested items, beside the truth. The rows are numbered from 0."""

    ids: list[str]
    folds: list[str]
    """Empty with per-category splits, where no one split tests an item."""
    target: Target
    predictions: HeldOut

    @classmethod
    def of(cls, dataset: Dataset, splits: Sequence[Split], predictions: HeldOut) -> Self:
        """As the file would be read back, but with every digit."""
        rows, folds = predictions.rows, fold_names(splits, predictions.split)
        renumbered = replace(predictions, rows=np.arange(len(rows)), split=split_numbers(folds))
        return cls(take(dataset.items.ids, rows), folds, dataset.target.take(rows), renumbered)

    def difference(self, other: "ScoresFile") -> str:
        """The first way in which two tables' items or splits differ, in words, if there is one."""
        task, other_task = self.target.task, other.target.task
        if task.name != other_task.name:
            return f"one is {task.name} and the other {other_task.name}"
        if len(self.ids) != len(other.ids):
            return f"one tested {count(len(self.ids), 'item')} and the other {len(other.ids):,}"
        if self.target.categories != other.target.categories:
            return "their categories differ"
        if task.numeric:
            relabelled = self.target.values != other.target.values
        else:
            relabelled = ~same_labels(self.target.members, other.target.members)
        mine, theirs, untested = self.predictions, other.predictions, np.zeros(len(self.ids), bool)
        if task.per_category and other_task.per_category:
            untested = np.isnan(mine.scores.dense()) != np.isnan(theirs.scores.dense())
        for differs, sentence in [
            (np.array(self.ids, object) != other.ids, "their items differ, starting at {}"),
            (relabelled, "their true labels or values differ, starting at {}"),
            (mine.split != theirs.split, "their splits differ, starting at the item {}"),
            (untested, "their tasks test different items, starting at {}"),
        ]:
            if differs.any():
                return sentence.format(self.ids[np.nonzero(differs)[0][0]])
        return ""


def fold_names(splits: Sequence[Split], numbers: Indices) -> list[str]:
    """The name of the split that tested each item, or nothing where its number is -1."""
    return [splits[number].name if number >= 0 else "" for number in numbers.tolist()]


def split_numbers(folds: list[str]) -> Indices:
    """The folds numbered in order of appearance, with -1 where a row names none."""
    names = [name for name in dict.fromkeys(folds) if name]
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(fold, -1) for fold in folds])

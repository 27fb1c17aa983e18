"""A task, and the target that it is learned from."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from seqsvm.core.arrays import Array, Indices

TaskName = Literal["multiclass", "multilabel", "regression", "clustering"]
"""How YAML, model files and metrics.json name a task."""


class Task(str):
    """A kind of learning problem. Code that differs by task asks it, and never compares its name."""

    name: ClassVar[TaskName]
    supervised: ClassVar[bool] = True
    """Whether training reads the labels."""
    numeric: ClassVar[bool] = False
    """Whether the answer for an item is a number."""
    exclusive: ClassVar[bool] = False
    """Whether the answer for an item is exactly one category or cluster."""
    overlapping: ClassVar[bool] = False
    """Whether an item may be in any number of categories, each decided by itself."""

    def __new__(cls, *_: object) -> "Task":
        return super().__new__(cls, cls.name)

    @property
    def classifies(self) -> bool:
        """Whether the scores have one column for each of the target's categories."""
        return self.supervised and not self.numeric

    def output_names(self, categories: tuple[str, ...], width: int) -> list[str]:
        """What each of a model's `width` columns of scores stands for. Regression names none."""
        return list(categories)

    def training_target(self, target: "Target") -> "Target":
        """What a learner is given of some training items' target: only categories that have a member."""
        return target.only(target.present()) if target.categories else target


@dataclass(frozen=True, eq=False)
class Target:
    """What a model should learn.

    `values` is a boolean (items, categories) array, with categories sorted as text; for regression it
    is one float per item and there are no categories. Clustering has categories only if labels were
    given, and uses them only to measure agreement.
    """

    task: Task
    categories: tuple[str, ...]
    values: Array

    def __post_init__(self) -> None:
        from seqsvm.tasks import TASKS

        object.__setattr__(self, "task", TASKS[self.task])  # type: ignore[index]

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Indices) -> "Target":
        return replace(self, values=self.values[rows])

    def only(self, columns: Indices) -> "Target":
        """The same items with some of the categories."""
        return Target(self.task, tuple(self.categories[c] for c in columns), self.values[:, columns])

    def present(self) -> Indices:
        """The categories that have a member."""
        return np.flatnonzero(self.values.any(axis=0)) if self.categories else np.zeros(0, int)

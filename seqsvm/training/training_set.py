"""All that a model may learn from."""

from dataclasses import dataclass, replace
from functools import cached_property

from seqsvm.core.arrays import Indices
from seqsvm.core.items import Split
from seqsvm.tasks.base import Target
from seqsvm.tasks.folds import make_folds


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Some rows and their labels. It holds no other item's label, so nothing can be learned from those."""

    rows: Indices
    """Where the items lie in the learner's inputs."""
    target: Target
    """One entry for each of `rows`, and only categories that have a member."""
    groups: Indices | None = None
    positive: str | None = None
    """Of two classes, the one that a threshold decides for."""
    inner_folds: int = 5
    seed: int = 0

    @cached_property
    def folds(self) -> list[Split]:
        """The inner folds, as positions in `rows`. There are none if all the items are in one group."""
        return make_folds(self.target, self.groups, self.inner_folds, self.seed)

    def take(self, positions: Indices) -> "TrainingSet":
        """Some of the items, less the categories that have no member among them."""
        target = self.target.take(positions)
        groups = None if self.groups is None else self.groups[positions]
        return replace(
            self, rows=self.rows[positions], target=target.task.training_target(target), groups=groups
        )

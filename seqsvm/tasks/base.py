"""A task, and the target that it is learned from.

A new task is one file: a subclass of `Task`, or of `Classification` if it scores categories.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import ClassVar, Generic, Literal, TypeVar

import numpy as np

from seqsvm.core.arrays import Array, Floats, Indices, Sparse, dense
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.core.state import remembered
from seqsvm.metrics.bootstrap import Resamples, Units
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.figures import Figure
from seqsvm.metrics.marks import as_marks, categories_of, first_label, moved, per_category
from seqsvm.metrics.resampling import Draws
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.tables import ScoreTable

TaskName = Literal["multiclass", "multilabel", "regression", "clustering"]
"""How YAML, model files and metrics.json name a task."""


NONE = "(none)"
"""How people are shown that an item has no category."""


class Topic(Flag):
    """The parts of a report that only some tasks have. `report/outline.py` says where each goes."""

    CATEGORIES = auto()
    """Break-even and F1 by category, precision against recall, and notes on the folds."""
    WRONG_LABELS = auto()
    """The confusion matrix, and the most confident mistakes."""
    RANKS = auto()
    """The figures of lineages, and the wrong names at each rank."""
    SPLITS = auto()
    """ROC for each per-category split, and the non-members that rank highest."""
    RESIDUALS = auto()
    CLUSTERS = auto()
    SAVED_MODELS = auto()
    """The table of tuned settings, items kept and convergence."""


Scores = TypeVar("Scores")


@dataclass(frozen=True)
class Criterion(Generic[Scores]):
    """The figure of out-of-fold scores by which tuning compares settings."""

    name: str
    of: Callable[[Scores], float]
    sign: int = 1
    """1 if higher is better, and -1 if lower is."""


class Task(ABC):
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
    per_category: ClassVar[bool] = False
    """Whether each category has a split of its own, which trains and tests that category alone."""
    joiner: str | None = None
    """If the categories are lineages, what joins their ranks."""

    headlines: ClassVar[tuple[Figure, ...]]
    """The few figures that sum up a model, and that get intervals."""
    leading: ClassVar[tuple[Figure, ...]]
    """The headlines that the verdict speaks of. The first puts the models in order."""
    subset_figure: ClassVar[Figure]
    """The figure that `measure_subset` gives."""
    topics: ClassVar[Topic]
    split_noun: ClassVar[str] = "fold"
    """What users are told that one of several splits is."""

    def __repr__(self) -> str:
        return self.name

    @property
    def classifies(self) -> bool:
        """Whether the scores have one column for each of the target's categories."""
        return self.supervised and not self.numeric

    # Targets

    def output_names(self, categories: tuple[str, ...], width: int) -> list[str]:
        """What each of a model's `width` columns of scores stands for. Regression names none."""
        return list(categories)

    def with_class_for_none(self, target: "Target") -> "Target":
        """The target as learners need it. One that picks a single class must be able to pick "none"."""
        return target

    def with_every_answer(self, target: "Target") -> "Target":
        """The target as tests need it: with a category for anything that its models may answer."""
        return target

    def training_target(self, target: "Target") -> "Target":
        """What a learner is given of some training items' target: only categories that have a member."""
        return target.only(target.present()) if target.categories else target

    def split_target(self, target: "Target", split: Split) -> tuple[Indices, "Target"]:
        """Which of the dataset's categories a split's model scores, and the target that it learns from."""
        known = target.take(split.train)
        return known.present(), self.with_class_for_none(self.training_target(known))

    def in_model_terms(self, target: "Target", categories: Sequence[str]) -> "Target":
        """New data's target, fit to test a saved model of this task that knows `categories`."""
        return replace(target, task=self)

    @abstractmethod
    def strata(self, target: "Target", folds: int) -> Sparse:
        """Marks on (items, strata): the sets of items that folds should each get their share of."""

    # Decisions

    def labelling_problems(self, asked: Collection[str], categories: Sequence[str]) -> dict[str, str]:
        """Of the labelling settings that a model sets, such as `threshold`: why any does not suit."""
        return dict.fromkeys(asked, f"this is for classifiers, not {self.name}")

    def thresholded(self, categories: Sequence[str], positive: str | None) -> list[int]:
        """The columns of scores that are cut at a threshold. With none, the top score wins.

        `positive` is the class that a threshold was asked for, if one was.
        """
        return []

    @abstractmethod
    def criterion(
        self, target: "Target", folds: Sequence[Split], f1_thresholds: bool
    ) -> Criterion[ScoreTable]:
        """What tuning goes by, on these inner folds. `f1_thresholds` says that the model learns those."""

    def smooth_criterion(self, target: "Target") -> Criterion[Floats]:
        """What a search among kernels goes by: a figure of ridge predictions of `target`, 1 at best."""
        raise Error(f"{self.name} has no labels to choose among kernels by")

    # Figures

    @abstractmethod
    def measure(self, items: ScoredItems) -> Figures:
        """The figures of one test set or fold."""

    def combine_folds(self, items: ScoredItems, folds: Sequence[Figures]) -> Figures:
        """The figures of a cross-validation, from all its items and each fold's own figures.

        By default the items are pooled, which is sound only if every fold's model scores in the same units.
        """
        return self.measure(items)

    @abstractmethod
    def measure_subset(self, items: ScoredItems, rows: Indices) -> float | None:
        """`subset_figure` for a few of the items, such as those that lie near a training item."""

    def resampling_units(self, groups: Indices, models: Sequence[Figures]) -> Units | None:
        """What the bootstrap draws, given each test item's group. None for a task with no error bars."""
        distinct, of_item = np.unique(groups, return_inverse=True)
        return Units("items" if len(distinct) == len(groups) else "groups", of_item)

    @abstractmethod
    def resample(self, items: ScoredItems, figures: Figures, resamples: Resamples) -> Draws:
        """Each headline figure in each resample, for the model whose own `figures` these are."""

    # Words

    @abstractmethod
    def describe(self, items: str, target: "Target") -> str:
        """A sentence on the data, which begins with `items`: "60 proteins", say."""

    def describe_splits(self, splits: Sequence[Split], grouped: bool) -> str:
        """A sentence on how models were tested, if there is anything to say."""
        if len(splits) > 1:
            whole = ", with each group kept whole" if grouped else ""
            return f"Tested by {len(splits)}-fold cross-validation{whole}."
        if not len(splits[0].train):
            return "A saved model was tested on them."
        return f"Trained on {len(splits[0].train):,} and tested on {len(splits[0].test):,}."


@dataclass(frozen=True, eq=False)
class Target:
    """What a model should learn.

    The categories are sorted as text. Regression has none, and clustering has them only if labels were
    given, and uses them only to measure agreement.

    >>> from seqsvm.tasks import MULTICLASS
    >>> target = Target(MULTICLASS, ("a", "b"), np.array([[0, 1], [1, 0], [0, 1]], bool))
    >>> target.sizes.tolist(), target.members_of(1).tolist(), target.labels.tolist()
    ([1, 2], [0, 2], [1, 0, 1])
    """

    task: Task
    categories: tuple[str, ...]
    answers: Array | Sparse
    """A boolean (items, categories) array, dense or sparse; for regression, one float per item."""
    last_is_none: bool = False
    """Whether the last category stands for the items of no class, as it may in a training set. Anywhere
    else, such items simply have no category."""

    def __len__(self) -> int:
        return int(self.answers.shape[0])

    @remembered
    def members(self) -> Sparse:
        """The labels, as a sparse boolean (items, categories) array."""
        if not isinstance(self.answers, np.ndarray):
            return self.answers
        return as_marks(self.answers if self.categories else np.zeros((len(self), 0), bool))

    @remembered
    def values(self) -> Array:
        """`answers` as a dense array. With thousands of categories, `members` is far smaller."""
        return dense(self.answers)

    @remembered
    def sizes(self) -> Indices:
        """How many members each category has."""
        return per_category(self.members)

    @remembered
    def labels(self) -> Indices:
        """Each item's first category, or the number of categories for an item with none."""
        return first_label(self.members)

    @remembered
    def non_members(self) -> int:
        """How many items have no category."""
        return int(np.count_nonzero(self.labels == len(self.categories)))

    def members_of(self, category: int) -> Indices:
        """The sorted positions of a category's members."""
        return categories_of(self._by_category, category)

    @remembered
    def _by_category(self) -> Sparse:
        return self.members.T.tocsr()

    def take(self, rows: Indices) -> "Target":
        return replace(self, answers=self.answers[rows])

    def only(self, columns: Indices) -> "Target":
        """The same items with some of the categories."""
        names = tuple(self.categories[column] for column in columns.tolist())
        keeps_none = self.last_is_none and len(self.categories) - 1 in columns[-1:]
        return Target(self.task, names, self.members[:, columns].sorted_indices(), keeps_none)

    def among(self, categories: Collection[str]) -> "Target":
        """The same labels, among `categories`, which include its own."""
        names = tuple(sorted(categories))
        place = {name: column for column, name in enumerate(names)}
        columns = np.array([place[name] for name in self.categories], np.intp)
        return Target(self.task, names, moved(self.members, columns, len(names)))

    def present(self) -> Indices:
        """The categories that have a member."""
        return np.flatnonzero(self.sizes)

"""All that a model may learn from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqsvm.core.arrays import Array, Indices
from seqsvm.core.items import Split
from seqsvm.core.wording import count
from seqsvm.tasks.base import Target
from seqsvm.tasks.folds import make_folds
from seqsvm.tasks.periods import period_folds, period_starts

_SCORED_SHARE = 0.5  # of items in order of time; a fold that trained on fewer would tell little of the whole
_MANY_CLASSES, _MANY_SCORES, _ENOUGH_SCORED = 1000, 50_000_000, 5000
_PLENTY_SCORED = 40_000


def enough_to_tune_on(target: Target) -> int | None:
    """How many items the inner folds need to test, or None for all.

    Thousands of exclusive classes make every fold costly. They are mostly too small to learn anything of
    their own from out-of-fold scores, and a few thousand items settle the settings that they share.
    Among fewer classes, 40,000 items measure accuracy to within half a point.
    """
    if not target.task.exclusive:
        return None
    classes = len(target.categories)
    is_costly = classes >= _MANY_CLASSES and classes * len(target) > _MANY_SCORES
    return _ENOUGH_SCORED if is_costly else _PLENTY_SCORED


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
    times: Array | None = None
    enough_scored: int | None = None
    """If it is given, only the last inner folds are used: as few as test this many items."""
    given_folds: list[Split] | None = None
    """In place of the inner folds that it would make."""
    original: "TrainingSet | None" = None
    """The same items at other rows, if `at` made this from those."""
    population: "TrainingSet | None" = None
    """All the items, if this is a `sample` of them."""
    stands_for: Target | None = None
    """If training is only being timed on these items: the labels of those that it will be run on."""

    @cached_property
    def folds(self) -> list[Split]:
        """The inner folds, as positions in `rows`. There are none if the groups leave nothing to test."""
        folds = self._every_fold
        if self.enough_scored is None:
            return folds
        tested_so_far = np.cumsum([len(fold.test) for fold in reversed(folds)])
        return folds[-(int(np.searchsorted(tested_so_far, self.enough_scored)) + 1) :]

    @cached_property
    def _every_fold(self) -> list[Split]:
        if self.given_folds:
            return self.given_folds
        if self.original:
            return self.original._every_fold
        if self.times is not None:
            starts = period_starts(self.times, _SCORED_SHARE, self.inner_folds)
            if len(starts):  # items of a single moment have no order to keep
                return period_folds(self.times, self.groups, starts)
        return make_folds(self.target, self.groups, self.inner_folds, self.seed)

    @property
    def has_folds_by_time(self) -> bool:
        return self.times is not None and any(fold.by_time for fold in self.folds)

    @property
    def scheme(self) -> str:
        """The inner folds in words, such as "5-fold cross-validation"."""
        used, made = len(self.folds), len(self._every_fold)
        scheme = f"{made}-fold {'forward validation' if self.has_folds_by_time else 'cross-validation'}"
        return scheme if used == made else f"{count(used, 'fold')} of a {scheme}"

    @property
    def obstacle_to_folds(self) -> str:
        """Why there are no inner folds, if there are none."""
        if self.groups is not None and len(np.unique(self.groups)) > 1:
            return "each of its later training items shares a group with an earlier one"
        return "its training items are all of one group and cannot be split again"

    @cached_property
    def scored(self) -> Indices:
        """The positions that the `folds` test, and that so get an out-of-fold score."""
        return np.sort(np.concatenate([self.rows[:0], *(fold.test for fold in self.folds)]))

    @cached_property
    def scored_target(self) -> Target:
        """The truth for out-of-fold scores. It has every category of `target`, with a member or not."""
        return self.target if len(self.scored) == len(self.target) else self.target.take(self.scored)

    @cached_property
    def scored_folds(self) -> list[Split]:
        """The inner folds, with each one's test items as positions in `scored`."""
        return [replace(fold, test=np.searchsorted(self.scored, fold.test)) for fold in self.folds]

    def at(self, rows: Indices) -> "TrainingSet":
        """The same items at other rows of the inputs. It shares the folds, which are slow to make."""
        return replace(self, rows=rows, original=self)

    def sample(self, size: int | None) -> "TrainingSet":
        """A random `size` of the items, or all if there are no more. Every category keeps a member.

        A model is given a sample to save time, so it is also tuned on no more inner folds than it needs.
        """
        if size is None or size >= len(self.rows):
            return self
        order = np.random.default_rng(self.seed).permutation(len(self.rows))
        shuffled, is_needed = self.target.take(order), np.zeros(len(order), bool)
        is_needed[[shuffled.members_of(category)[0] for category in shuffled.present()]] = True
        chosen = np.concatenate([order[is_needed], order[~is_needed]])[: max(size, is_needed.sum())]
        return replace(self.take(np.sort(chosen)), population=self, enough_scored=_ENOUGH_SCORED)

    def take(self, positions: Indices) -> "TrainingSet":
        """Some of the items, less the categories that have no member among them."""
        target = self.target.take(positions)
        groups = None if self.groups is None else self.groups[positions]
        times = None if self.times is None else self.times[positions]
        known = target.task.training_target(target)
        return replace(
            self, rows=self.rows[positions], target=known, groups=groups, times=times, original=None
        )

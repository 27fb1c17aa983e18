"""The splits that a run is scored on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.core.progress import warn, without_warnings
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.leakage import similar_groups
from seqsvm.tasks.folds import make_folds
from seqsvm.training.spec import Evaluation
from seqsvm.training.time_split import split_by_time, warn_unless_later
from seqsvm.training.training_set import TrainingSet


def lay_out_splits(dataset: Dataset, evaluation: Evaluation, seed: int) -> tuple[Dataset, tuple[Split, ...]]:
    """The splits, and the dataset with any groups that were made for them."""
    if similar := evaluation.group_similar:
        folds = evaluation.inner_folds if dataset.splits else evaluation.folds
        dataset = replace(
            dataset, groups=_similar_groups(dataset, None if similar is True else similar, folds)
        )
    asked = "folds" in evaluation.model_fields_set
    if dataset.splits:
        if asked:
            warn("evaluation.folds has no effect, because the data brings its own test set, folds or tasks")
        if dataset.times is not None:
            warn_unless_later(dataset.times, dataset.splits[0])
        return dataset, dataset.splits
    if dataset.times is not None:
        dataset, split = split_by_time(dataset, dataset.times, evaluation.folds)
        return dataset, (split,)
    if not dataset.target.task.supervised and not asked:  # no label is learned, so none can leak
        rows = np.arange(len(dataset.items))
        return dataset, (Split("all", rows, rows),)
    splits = make_folds(dataset.target, dataset.groups, evaluation.folds, seed)
    if len(splits) < 2:
        raise Error(
            "cannot cross-validate, because all the items are in one group; give a test set, or finer groups"
        )
    if len(splits) < evaluation.folds:
        warn(f"There are items or groups enough for only {len(splits)} folds, not {evaluation.folds}")
    return dataset, tuple(splits)


def _similar_groups(dataset: Dataset, threshold: float | None, folds: int) -> Indices:
    """A given test set is grouped by itself, or a test item could join two training items' groups."""
    if not has_test_set(dataset.splits):
        return similar_groups(dataset, threshold, folds)

    def side(rows: Indices) -> Dataset:
        groups = None if dataset.groups is None else dataset.groups[rows]
        return replace(
            dataset, items=dataset.items.take(rows), target=dataset.target.take(rows), groups=groups
        )

    train = similar_groups(side(dataset.splits[0].train), threshold, folds)
    with without_warnings():  # these groups serve only the error bars
        test = similar_groups(side(dataset.splits[0].test), threshold, 1)
    return np.concatenate([train, test + train.max() + 1])


def has_test_set(splits: Sequence[Split]) -> bool:
    """Whether the items are one training set followed by one test set, which no model learns from."""
    if len(splits) != 1 or splits[0].category is not None or splits[0].by_time:
        return False
    return bool(splits[0].test[0] > splits[0].train[-1])


def training_size(dataset: Dataset, splits: Sequence[Split]) -> int:
    """How many items, counted from the first, the saved models are trained on."""
    return len(splits[0].train) if has_test_set(splits) else len(dataset.items)


def training_set_of(
    dataset: Dataset, split: Split, evaluation: Evaluation, seed: int
) -> tuple[Indices, TrainingSet]:
    """Which of the dataset's categories a split's model scores, and all that it may learn from."""
    columns, target = dataset.target.task.split_target(dataset.target, split)
    if target.task.classifies and not target.categories:
        raise Error(
            f"fold {split.name} holds every labelled item, so nothing is left to train on; use other folds"
        )
    groups = None if dataset.groups is None else dataset.groups[split.train]
    times = None if dataset.times is None else dataset.times[split.train]
    return columns, TrainingSet(
        split.train, target, groups, dataset.settings.positive, evaluation.inner_folds, seed, times
    )

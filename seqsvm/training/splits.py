"""The splits that a run is scored on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.core.progress import warn
from seqsvm.data.dataset import Dataset
from seqsvm.tasks.folds import make_folds
from seqsvm.training.groups import with_groups
from seqsvm.training.spec import Evaluation
from seqsvm.training.time_split import split_by_time, warn_unless_later
from seqsvm.training.training_set import TrainingSet, enough_to_tune_on


def lay_out_splits(dataset: Dataset, evaluation: Evaluation, seed: int) -> tuple[Dataset, tuple[Split, ...]]:
    """The splits, and the dataset with any groups and categories that testing on them needs."""
    dataset = replace(dataset, target=dataset.target.task.with_every_answer(dataset.target))
    dataset = with_groups(dataset, evaluation, dataset.splits[0] if has_test_set(dataset.splits) else None)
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


def has_test_set(splits: Sequence[Split]) -> bool:
    """Whether the items are one training set followed by a test set, which may be empty."""
    if len(splits) != 1 or splits[0].category is not None or splits[0].by_time:
        return False
    return bool((splits[0].test[:1] > splits[0].train[-1]).all())


def training_size(dataset: Dataset, splits: Sequence[Split]) -> int:
    """How many items, counted from the first, the saved models are trained on."""
    return len(splits[0].train) if has_test_set(splits) else len(dataset.items)


def training_set_of(
    dataset: Dataset, split: Split, evaluation: Evaluation, seed: int
) -> tuple[Indices, TrainingSet]:
    """Which of the dataset's categories a split's model scores, and all that it may learn from."""
    columns, target = dataset.target.task.split_target(dataset.target, split)
    if target.task.classifies and not len(columns):
        raise Error(
            f"fold {split.name} holds every labelled item, so nothing is left to train on; use other folds"
        )
    groups = split.inner_groups
    if groups is None and dataset.groups is not None:
        groups = dataset.groups[split.train]
    times = None if dataset.times is None else dataset.times[split.train]
    return columns, TrainingSet(
        split.train,
        target,
        groups,
        dataset.settings.positive,
        evaluation.inner_folds,
        seed,
        times,
        enough_scored=enough_to_tune_on(target),
    )

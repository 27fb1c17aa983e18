"""The entries of metrics.json for the data and for each model."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from seqsvm.core.items import Split
from seqsvm.evaluation.results import HeldOut
from seqsvm.metrics.entries import DataEntry, Figures, FoldEntry, ModelEntry
from seqsvm.metrics.scored import rows_by_fold
from seqsvm.tasks.base import Target


def describe_data(target: Target, splits: Sequence[Split]) -> DataEntry:
    """`train` and `test` count the items that are ever on that side."""
    trained, tested = np.zeros((2, len(target)), bool)
    for split in splits:
        trained[split.train] = tested[split.test] = True
    return {
        "train": int(trained.sum()),
        "test": int(tested.sum()),
        "categories": len(target.categories),
        "task": target.task.name,
    }


def measure(target: Target, predictions: HeldOut, splits: Sequence[Split]) -> ModelEntry:
    """One model's entry. Each fold is measured by itself, and the task then combines the folds.

    `target` is the whole dataset's. `splits` serve only to list the folds, and may be empty.
    """
    task, items = target.task, predictions.against(target)
    folds = rows_by_fold(items.fold)
    by_fold = [task.measure(items.take(rows)) for rows in folds]
    figures = by_fold[0] if len(folds) == 1 else task.combine_folds(items, by_fold)
    listed = []
    if len(folds) > 1 and splits:
        numbers = np.unique(items.fold).tolist()
        listed = [_fold_entry(splits[number], own) for number, own in zip(numbers, by_fold, strict=True)]
    entry = cast(ModelEntry, {**figures, "folds": listed})  # mypy will not widen a TypedDict by optional keys
    if not predictions.scores.is_whole:
        entry["approximate"] = True
    return entry


def _fold_entry(split: Split, figures: Figures) -> FoldEntry:
    entry: FoldEntry = {"name": split.name, "train": len(split.train), "test": len(split.test), **figures}
    entry.pop("categories", None)
    return entry

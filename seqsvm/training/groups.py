"""Making the groups that `evaluation` asks for, so that no given test item joins two training groups."""

from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.items import Split
from seqsvm.core.progress import without_warnings
from seqsvm.core.wording import count
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.grouping import identity_groups, similar_groups
from seqsvm.training.spec import Evaluation


def with_groups(dataset: Dataset, evaluation: Evaluation, test_set: Split | None) -> Dataset:
    """The dataset with its groups, and a sentence on how they were made. `test_set` is a given one."""
    if not (evaluation.group_similar or evaluation.max_identity):
        return dataset
    folds = evaluation.inner_folds if dataset.splits else evaluation.folds
    groups, rules = _grouped(_side(dataset, test_set.train) if test_set else dataset, evaluation, folds)
    sentence = _in_words(dataset, groups, rules)
    splits = dataset.splits
    with without_warnings():  # they would only repeat
        if test_set:  # its groups serve only the error bars
            tested, _ = _grouped(_side(dataset, test_set.test), evaluation, 1)
            groups = np.concatenate([groups, tested + groups.max() + 1])
        elif evaluation.max_identity:
            splits = tuple(
                replace(split, inner_groups=_grouped(_side(dataset, split.train), evaluation, 1)[0])
                for split in splits
            )
    return replace(dataset, groups=groups, splits=splits, grouping=sentence)


def _grouped(dataset: Dataset, evaluation: Evaluation, folds: int) -> tuple[Indices, list[str]]:
    """The groups, and the rules that made them."""
    rules = []
    if similar := evaluation.group_similar:
        grouping = similar_groups(dataset, None if similar is True else similar, folds)
        dataset = replace(dataset, groups=grouping.groups)
        rules.append(grouping.rule)
    if evaluation.max_identity:
        grouping = identity_groups(dataset, evaluation.max_identity, folds)
        rules.append(grouping.rule)
    return grouping.groups, rules


def _side(dataset: Dataset, rows: Indices) -> Dataset:
    groups = None if dataset.groups is None else dataset.groups[rows]
    return replace(dataset, items=dataset.items.take(rows), target=dataset.target.take(rows), groups=groups)


def _in_words(dataset: Dataset, groups: Indices, rules: list[str]) -> str:
    if dataset.groups is not None:
        rules = [*rules, "the same group in the data"]
    sizes = np.bincount(groups)
    items = count(len(groups), "item" if len(groups) == len(dataset.items) else "training item")
    effect = (
        "The given split stays as it is, so only the inner folds keep"
        if dataset.splits
        else "Every fold keeps"
    )
    return (
        f"The {items} form {count(len(sizes), 'group')}, the largest of {sizes.max():,}: "
        f"two items are joined if they have {', or '.join(rules)}, and so are chains of such pairs. "
        f"{effect} each group whole."
    )

"""`data.labels.none`: items of no class. In a target, such an item has no category."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.gather import Gathered
from seqsvm.data.negatives import POSITIVE
from seqsvm.tasks.base import Target


def without_none(data: Gathered, labels: Collection[str]) -> set[str]:
    """The labels that name a class. An entry of `labels.none` that no item has is probably misspelt."""
    none = data.settings.labels.none_labels
    remembered = data.clues.earlier.labels.none or ()
    for absent in sorted(none.difference(labels, remembered, [""])):
        hint = did_you_mean(absent, labels)
        warn(f"data.labels.none has {absent}, but no item has that label{hint}")
    return set(labels) - none


def without_unseen(data: Gathered, categories: set[str]) -> set[str]:
    """The categories that have training items. A test item of any other is an example of no class."""
    seen = {name for record in data.training for name in record.categories}
    if unseen := sorted(categories - seen):
        warn(_count_as_none(unseen))
    return categories & seen


def in_known_classes(dataset: Dataset, categories: Sequence[str]) -> Dataset:
    """New data for a model of these categories. If it allows for non-members, any other label makes one."""
    target = dataset.target
    if dataset.settings.labels.none is None:
        return dataset
    if dataset.reading.labels.positives_only and target.categories and POSITIVE not in target.categories:
        return replace(dataset, target=_as_positives(target))
    if target.task.joiner:  # a new lineage shares its upper ranks with known ones
        return dataset
    unknown = [name for name in target.categories if name not in categories]
    if len(unknown) in (0, len(target.categories)):  # if it knows none, these are probably not the labels
        return dataset
    warn(_count_as_none(unknown))
    known = np.flatnonzero([name not in unknown for name in target.categories])
    return replace(dataset, target=target.only(known))


def _as_positives(target: Target) -> Target:
    """A model of positives alone does not know the user's name for its class, so that is replaced."""
    if len(target.categories) > 1:
        raise Error(
            f"the model knows only positives, but the items have the labels {first_few(target.categories)}; "
            "name those that are negatives with --set data.labels.none=LABEL"
        )
    warn(f"The items labelled {target.categories[0]} are taken to be the model's positives")
    return replace(target, categories=(POSITIVE,))


def _count_as_none(labels: Sequence[str]) -> str:
    which = count(
        len(labels), "label that was not trained on counts", "labels that were not trained on count"
    )
    return f"{which} as none of the classes: {first_few(labels)}"

"""From the values that records hold to what a model should learn."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import cast
from unicodedata import normalize

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.records import Record
from seqsvm.data.settings import Labels
from seqsvm.data.tables.numbers import NumberReader, is_number
from seqsvm.tasks import REGRESSION
from seqsvm.tasks.base import Target, TaskName

SEPARATORS = "|;,"


def labels_of(record: Record) -> tuple[str, ...]:
    """Its labels, once `split_labels` has run."""
    return cast("tuple[str, ...]", record.label)


def split_labels(records: Sequence[Record], separator: str | None) -> None:
    """Make each record's label a tuple of distinct, trimmed names."""
    known: dict[str | tuple[str, ...] | None, tuple[str, ...]] = {}
    for record in records:
        if (value := record.label) not in known:
            parts = [value or ""] if not isinstance(value, tuple) else list(value)
            if separator:
                parts = [part for each in parts for part in each.split(separator)]
            known[value] = tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
        record.label = known[value]


def likely_separator(labels: Collection[str]) -> str | None:
    """A mark that joins labels whose parts are labels too, or recur in other combinations."""
    for mark in SEPARATORS:
        joined = [[part.strip() for part in label.split(mark)] for label in labels if mark in label]
        parts = Counter(part for each in joined for part in set(each))
        explained = sum(any(part in labels for part in each) for each in joined)
        if joined and 2 * explained >= len(joined) and all(parts):
            return mark
        if mark != "," and len({len(each) for each in joined}) > 1 and len(parts) < len(joined):
            return mark
    return None


def warn_of_odd_labels(categories: Sequence[str], separator: str | None) -> None:
    spellings = defaultdict(list)
    for category in categories:
        plain = " ".join(normalize("NFKC", category).casefold().split()).rstrip(".,;")
        spellings[plain].append(category)
    if alike := [names for names in spellings.values() if len(names) > 1]:
        cased = all(len({name.casefold() for name in names}) == 1 for names in alike)
        how = "case" if cased else "case, spacing or punctuation"
        pairs = first_few([" and ".join(names) for names in alike])
        warn(f"Labels that differ only in {how} are separate classes: {pairs}")
    if separator is None and (mark := likely_separator(set(categories))):
        example = next(category for category in categories if mark in category)
        warn(
            f"Labels such as {example} seem to join several, but each is taken as one class; "
            f"to split them, set data.labels.separator to '{mark}'"
        )


def look_measured(labels: Collection[str], items: int) -> bool:
    """Whether these distinct labels are numbers that seldom repeat, but for a stray `n/a` or two."""
    return len(labels) > max(10, items / 4) and sum(map(is_number, labels)) >= 0.9 * len(labels)


def infer_task(records: Sequence[Record]) -> TaskName:
    """An empty list says that an item has no label, where an empty cell says that it is missing."""
    return "multilabel" if any(isinstance(r.label, tuple) and not r.label for r in records) else "multiclass"


def large_enough(training: Sequence[Record], labels: Labels) -> set[str]:
    sizes = Counter(label for record in training for label in labels_of(record))
    groups: dict[str, set[object]] = defaultdict(set)
    if labels.min_groups > 1:
        for number, record in enumerate(training):
            for label in labels_of(record):
                groups[label].add(record.group or number)
    return {
        label
        for label, size in sizes.items()
        if size >= labels.min_count and max(len(groups[label]), 1) >= labels.min_groups
    }


def class_target(records: Sequence[Record], task: TaskName, categories: Collection[str]) -> Target:
    names = tuple(sorted(categories))
    reserve(
        len(records) * len(names), f"A table of {count(len(names), 'class', 'classes')}", "check the labels"
    )
    columns = {name: column for column, name in enumerate(names)}
    places = [
        row * len(names) + columns[label]
        for row, record in enumerate(records)
        for label in labels_of(record)
        if label in columns
    ]
    values = np.zeros((len(records), len(names)), bool)
    values.flat[np.array(places, np.intp)] = True
    return Target(task, names, values)


def numeric_target(records: Sequence[Record]) -> Target:
    cells = [",".join(labels_of(record)) for record in records]
    numbers = NumberReader(cells)
    values = [numbers.read(cell, record.where) for cell, record in zip(cells, records, strict=True)]
    return Target(REGRESSION, (), np.array(values))


def review_classes(target: Target, training: int, given_test: bool, where: str) -> list[str]:
    """Refuse what cannot be learned, and name the classes that will be learned badly."""
    names = np.array(target.categories, object)
    sizes = target.values[:training].sum(axis=0)
    seen = list(names[sizes > 0])
    if not seen:
        raise Error(f"{where}: no training item has a label")
    if (target.values[:training] == target.values[0]).all():
        raise Error(f"{where}: the training data has only one class, {' and '.join(seen)}; two are needed")
    if target.task == "multiclass" and training >= 20 and (sizes == 1).sum() > 0.9 * training:
        numeric = all(map(is_number, seen))
        advice = "for a numeric target, set data.task to regression" if numeric else "are they ids?"
        raise Error(f"{where}: nearly every item has a label of its own ({first_few(seen, 3)}); {advice}")
    tested = target.values[training:].any(axis=0)
    if target.task == "multiclass" and given_test and not sizes[tested].any():
        raise Error(
            f"{where}: none of its labels ({first_few(seen)}) occurs in the test set, which has "
            f"{first_few(list(names[tested]))}"
        )
    notes = []
    if single := list(names[sizes == 1]):
        side = "training item" if given_test else "item"
        notes.append(
            f"{count(len(single), 'class has', 'classes have')} only one {side}: {first_few(single, 20)}."
        )
    if unseen := list(names[sizes == 0]):
        what = count(len(unseen), "test label is", "test labels are")
        notes.append(f"{what} never seen in training: {first_few(unseen, 20)}.")
    return notes

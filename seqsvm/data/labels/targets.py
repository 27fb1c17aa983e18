"""From the records' labels to what a model should learn."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.gather import Gathered
from seqsvm.data.guess.clues import each_column
from seqsvm.data.guess.labels import look_measured
from seqsvm.data.labels.checks import review_classes, warn_of_odd_labels, warn_of_totals
from seqsvm.data.labels.lineages import read_lineages
from seqsvm.data.labels.non_members import without_none, without_unseen
from seqsvm.data.negatives import add_shuffles
from seqsvm.data.records import Record
from seqsvm.data.settings import Labels
from seqsvm.data.tables.numbers import read_number, shows_decimal_comma
from seqsvm.metrics.marks import marks_at, per_category
from seqsvm.tasks import MULTICLASS, MULTILABEL
from seqsvm.tasks.base import Target, Task


def make_target(data: Gathered, allowed: set[str] | None = None) -> Target:
    """The target of records whose labels have been found. Those that cannot serve are left out of `data`.

    With `allowed`, other categories are ignored.
    """
    task, labels = read_lineages(data, _task(data)), data.settings.labels
    if not task.classifies and data.settings.negatives:
        raise Error(f"data.negatives is for classifiers, not {task.name}")
    if task.numeric and labels.none is not None:
        raise Error(f"data.labels.none is for classes, not {task.name}")
    if task.supervised and not task.overlapping and "" not in labels.none_labels:
        data.leave_out(lambda record: not record.categories, "with no label")
    if task.numeric:
        warn_of_totals(data.records)
        return _numeric_target(data.records, task)
    categories = without_none(data, {name for record in data.records for name in record.categories})
    categories = _without_small_classes(data, task, categories if allowed is None else allowed & categories)
    if labels.none is not None and data.clues.training and not task.joiner:
        categories = without_unseen(data, categories)
    if data.settings.negatives:
        add_shuffles(data, categories)
    target = _class_target(data.records, task, categories)
    warn_of_odd_labels(target, labels)
    if task.supervised and data.clues.training:
        _review(data, target)
    return target


def _label_columns(data: Gathered) -> set[str]:
    """The categories that have a column of 0 and 1."""
    flagged = (table for table in data.tables if isinstance(table.roles.label, list))
    return {str(name) for table in flagged for name in each_column(table.settings.label)}


def _task(data: Gathered) -> Task:
    """The task that was given, or else multilabel if a training item has several labels or none."""
    task = data.clues.task
    if task is None:
        has_other_than_one = any(len(record.categories) > 1 or record.label == () for record in data.training)
        task = MULTILABEL if has_other_than_one or _label_columns(data) else MULTICLASS
    several = next((record for record in data.records if len(record.categories) > 1), None)
    if several and task.classifies and task.exclusive:
        advice = (
            "set data.task to multilabel"
            if data.settings.task or data.clues.training
            else "the model picks only one"
        )
        raise Error(f"{several.where}: this item has several labels, in {task.name} data; {advice}")
    return task


def _without_small_classes(data: Gathered, task: Task, categories: set[str]) -> set[str]:
    """The categories that reach `min_count` and `min_groups`. The others' items may be left out of `data`."""
    labels = data.settings.labels
    if labels.min_groups > 1 and not any(record.group for record in data.records):
        raise Error("data.labels.min_groups needs groups; set data.groups or data.columns.group")
    minimums = {"min_count": labels.min_count, "min_groups": labels.min_groups}
    rule = " or ".join(f"{key} {least}" for key, least in minimums.items() if least > 1)
    if not rule:
        return categories
    kept = categories & _large_enough(data.training, labels)
    if not kept:
        raise Error(f"data.labels: no class reaches {rule}")
    if not (small := sorted(categories - kept)):
        return kept
    data.notes.append(f"Left out {count(len(small), 'class', 'classes')} below {rule}: {first_few(small)}.")
    if task.classifies and task.exclusive and labels.none is None:
        data.leave_out(lambda record: record.categories[0] not in kept, "of those classes", loud=False)
    elif task.classifies and task.exclusive:
        data.notes.append("Their items are examples of no class.")
    return kept


def _large_enough(training: Sequence[Record], labels: Labels) -> set[str]:
    sizes = Counter(name for record in training for name in record.categories)
    groups: dict[str, set[str | int]] = defaultdict(set)
    for number, record in enumerate(training):
        for name in record.categories:
            groups[name].add(record.group or number)
    return {
        name for name in sizes if sizes[name] >= labels.min_count and len(groups[name]) >= labels.min_groups
    }


def _class_target(records: Sequence[Record], task: Task, categories: Collection[str]) -> Target:
    names = tuple(sorted(categories))
    columns = {name: column for column, name in enumerate(names)}
    # Each distinct label is marked once, and a record takes its label's row.
    distinct: dict[tuple[str, ...], int] = {}
    rows = np.array([distinct.setdefault(record.categories, len(distinct)) for record in records], np.intp)
    labels = [[columns[name] for name in each if name in columns] for each in distinct]
    owners = np.arange(len(labels)).repeat(list(map(len, labels)))
    marks = marks_at(owners, np.fromiter(chain.from_iterable(labels), np.intp), (len(labels), len(names)))
    return Target(task, names, marks[rows])


def _numeric_target(records: Sequence[Record], task: Task) -> Target:
    cells = [",".join(record.categories) for record in records]
    for cell, record in zip(cells, records, strict=True):
        if len(record.categories) > 1 and record.label != cell:  # as written, 2,5 may be one number
            found = first_few(record.categories)
            raise Error(f"{record.where}: {task.name} takes one number per item, but this has {found}")
    comma = shows_decimal_comma(cells)
    values = [read_number(cell, comma, record.where) for cell, record in zip(cells, records, strict=True)]
    return Target(task, (), np.array(values))


def _review(data: Gathered, target: Target) -> None:
    training, where = len(data.training), data.records[0].source.name
    data.notes += review_classes(target, training, training < len(data.records), where)
    task_was_guessed = data.clues.task is None and not target.task.joiner
    if task_was_guessed and look_measured(target.categories, len(data.records)):
        warn(
            f"The labels are numbers that seldom repeat, yet each of the {len(target.categories):,} is "
            "taken as a class; to predict a number, set data.task to regression"
        )
    if empty := sorted(_label_columns(data).difference(target.categories, data.settings.labels.none_labels)):
        data.notes.append(f"Left out the label columns with no members: {first_few(empty)}.")


def positive_class(given: str | None, target: Target, training: int) -> str | None:
    """Of two classes, the one that was given or else the rarer among the first `training` items.

    Beside non-members, it is the only class.
    """
    names = target.categories
    has_non_members = bool(names) and target.take(np.arange(training)).non_members > 0
    if not (target.task.classifies and target.task.exclusive and len(names) + has_non_members == 2):
        if given is not None:
            raise Error("data.positive is for multiclass data with two classes, or with one and non-members")
        return None
    if given is not None and given not in names:
        raise Error(f"data.positive is {given}, but the classes are {' and '.join(names)}")
    if has_non_members:
        return names[0]
    first, second = per_category(target.members[:training])
    return given or (names[1] if second <= first else names[0])

"""`data.labels.levels`: writing every lineage one way, and only as far as it is known."""

import re
from collections import Counter

from seqsvm.core.errors import Error
from seqsvm.core.lineages import lineage_label, ranks_of
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.gather import Gathered
from seqsvm.tasks.base import Task
from seqsvm.tasks.lineages import Lineages

_SEVERAL_EC_NUMBERS = re.compile(r"\d\.[\d-]+\.[\d-]+\.n?[\d-]+(\s*[;,| ])\s*(?:EC[ :]?)?\d\.[\d-]+\.")


def read_lineages(data: Gathered, task: Task) -> Task:
    """Rewrite the records' categories as lineages, if they are, and give the task that then suits them."""
    labels = data.settings.labels
    if labels.levels is None:
        if labels.level is not None:
            raise Error("data.labels.level needs data.labels.levels, the mark between ranks, such as ';'")
        return task
    if not task.classifies:
        raise Error(f"data.labels.levels is for classes, not {task.name}")
    _refuse_unsplit_ec_numbers(data)
    written = {name for record in data.records for name in record.categories} - labels.none_labels
    joiner = data.clues.earlier.labels.levels or usual_joiner(data, labels.levels)
    mark = labels.levels.strip() or labels.levels
    if data.clues.training and not any(mark in label for label in written):
        warn(f"data.labels.levels is {labels.levels!r}, but no label has that in it")
    tidied = {
        label: lineage_label([name.strip() for name in ranks_of(label, mark)][: labels.level], joiner)
        for label in written
    }
    for record in data.records:
        lineages = (tidied.get(name, name) for name in record.categories)
        record.categories = tuple(dict.fromkeys(filter(None, lineages)))
    if nameless := sorted(label for label, lineage in tidied.items() if not lineage):
        data.notes.append(
            f"{count(len(nameless), 'lineage has', 'lineages have')} no known name, and so "
            f"no label: {first_few(nameless)}."
        )
    return _task(data, task, joiner)


def _task(data: Gathered, task: Task, joiner: str) -> Task:
    several = next((record for record in data.records if len(record.categories) > 1), None)
    is_multilabel = task.overlapping and (data.clues.task is not None or several is not None)
    if is_multilabel and data.settings.labels.level is not None:
        data.notes.append("An item may have several lineages, so each is a category and ranks play no part.")
        return task
    if several or is_multilabel:
        problem = f"{several.where}: this item has several lineages" if several else "the task is multilabel"
        raise Error(
            f"{problem}, but with data.labels.levels an answer is one lineage. Keep one for each item with "
            "data.labels.pattern; or, to learn each as a category of its own, set data.labels.level to the "
            "depth to cut them at"
        )
    return Lineages(joiner)


def usual_joiner(data: Gathered, levels: str) -> str:
    """The mark between ranks, with the spaces that the training labels most often put around it."""
    spaced = re.compile(rf" *{re.escape(levels.strip() or levels)} *(?=.)")
    labels = dict.fromkeys(name for record in data.training for name in record.categories)
    joiners = Counter(joiner for label in labels for joiner in spaced.findall(label))
    return max(joiners, key=joiners.__getitem__, default=levels)


def _refuse_unsplit_ec_numbers(data: Gathered) -> None:
    """Two EC numbers in one cell would be read as a single lineage of seven ranks."""
    for record in data.records:
        for name in record.categories:
            if found := _SEVERAL_EC_NUMBERS.search(name):
                raise Error(
                    f"{record.where}: {name} is several EC numbers, but with data.labels.levels an answer is "
                    "one lineage. Keep the first with data.labels.pattern, as '^([\\d.n-]+)'; or, to learn "
                    f"each as a category of its own, set data.labels.separator to {found[1]!r} and "
                    "data.labels.level to a depth"
                )

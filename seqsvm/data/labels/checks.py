"""Refusing labels that cannot be learned, and naming those that look like mistakes."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.guess.separators import likely_separator, lineage_separator
from seqsvm.data.records import Record
from seqsvm.data.settings import Labels
from seqsvm.data.tables.numbers import is_number
from seqsvm.metrics.marks import per_category
from seqsvm.tasks.base import Target

_TOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)


def warn_of_odd_labels(target: Target, settings: Labels) -> None:
    categories, spellings = target.categories, defaultdict(list)
    for category in categories:
        plain = " ".join(normalize("NFKC", category).casefold().split()).rstrip(".,;")
        spellings[plain].append(category)
    if alike := [names for names in spellings.values() if len(names) > 1]:
        cased = all(len({name.casefold() for name in names}) == 1 for names in alike)
        how = "case" if cased else "case, spacing or punctuation"
        pairs = first_few([" and ".join(names) for names in alike])
        warn(f"Labels that differ only in {how} are separate classes: {pairs}")
    if settings.separator or settings.levels:
        return
    if mark := likely_separator(set(categories)):
        example = next(category for category in categories if mark in category)
        warn(
            f"Labels such as {example} seem to join several, but each is taken as one class; "
            f"to split them, set data.labels.separator to {_in_quotes(mark)}"
        )
    elif target.task.classifies and target.task.exclusive and (mark := lineage_separator(set(categories))):
        example = max(categories, key=lambda category: category.count(mark))
        warn(
            f"Labels such as {example} look like lineages, and each is taken as one class. For answers that "
            f"stop at the last sure rank, set data.labels.levels to {_in_quotes(mark)}"
        )


def warn_of_totals(records: Sequence[Record]) -> None:
    """A spreadsheet's row of totals has no class, but in a regression it passes for an item."""
    for record in records:
        texts = [record.id, *(value for value in record.fields.values() if isinstance(value, str))]
        if any(map(_TOTAL.fullmatch, texts)):
            warn(f"{record.where} looks like a row of totals, but is read as an item; if so, delete it")
            return


def _in_quotes(mark: str) -> str:
    """As YAML would have it, where only double quotes give `\\n` its meaning."""
    return f"'{mark}'" if mark.isprintable() else json.dumps(mark)


def review_classes(target: Target, training: int, given_test: bool, where: str) -> list[str]:
    """Refuse what cannot be learned, and note the classes that are too rare. Training items come first."""
    names = np.array(target.categories, object)
    sizes = per_category(target.members[:training])
    seen = list(names[sizes > 0])
    if not seen:
        raise Error(f"{where}: no training item has a label")
    if (sizes[sizes > 0] == training).all():
        raise Error(
            f"{where}: the training data has only one class, {' and '.join(seen)}; two are needed. For "
            "sequences that are all positives, set data.negatives to shuffle (--negatives in seqsvm init)"
        )
    is_flat = target.task.exclusive and not target.task.joiner  # lineages that differ still share ranks
    if is_flat and training >= 20 and (sizes == 1).sum() > 0.9 * training:
        numeric = all(map(is_number, seen))
        advice = "are they ids? If the label is a part of each, pick it out with data.labels.pattern"
        if numeric:
            advice = "for a numeric target, set data.task to regression"
        raise Error(f"{where}: nearly every item has a label of its own ({first_few(seen, 3)}); {advice}")
    tested = target.sizes > sizes
    if is_flat and tested.any() and not sizes[tested].any():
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

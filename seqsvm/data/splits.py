"""The splits that data lays down for itself: a test set, given folds, or a table of tasks."""

from collections.abc import Sequence

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.file import open_table
from seqsvm.data.guess.folders import side_named
from seqsvm.data.ids import require_unique_ids
from seqsvm.data.records import Record
from seqsvm.data.settings import DataSettings
from seqsvm.tasks import PER_CATEGORY
from seqsvm.tasks.base import Target

_NO_LABEL = frozenset(("", "-1", "-1.0", "-100", "?", "unknown", "none", "null", "nan", "na", "n/a"))
"""What published test sets have in the place of the labels that they withhold."""


def set_sides(records: Sequence[Record], words: Sequence[str], origin: str) -> None:
    """Make each record's split the side that its word stands for. `origin` says where the words are from."""
    for record, word in zip(records, words, strict=True):
        record.split = side_named(word)
        if not record.split:
            raise Error(
                f"{record.where}: {origin} gives {word!r:.40}, which is not train, validation or test"
            )
    sides = {record.split for record in records}
    if "train" not in sides or len(sides) == 1:
        raise Error(f"{records[0].source.name}: {origin} gives only {' and '.join(sorted(sides))}")


def sides_from_column(records: Sequence[Record], column: str | int, notes: list[str]) -> list[Record]:
    """The training records and then those to test on, as the cells of the split column divide them."""
    set_sides(records, [record.split for record in records], f"the split column, {column},")
    if any(record.split == "validation" for record in records):
        return choose_test_side(records, notes)
    training = [record for record in records if record.split == "train"]
    test = [record for record in records if record.split == "test"]
    require_real_labels(test, training)
    return training + test


def choose_test_side(records: Sequence[Record], notes: list[str]) -> list[Record]:
    """The training records and then those to test on, with their splits made `train` and `test`.

    The test side is tested on if it has real labels, and otherwise the validation side, if there is one.
    One side alone is just the data.
    """
    sides: dict[str, list[Record]] = {}
    for record in records:
        sides.setdefault(record.split or "train", []).append(record)
    training = sides.pop("train", None) or sides.popitem()[1]
    test: list[Record] = []
    for side in sorted(sides):  # test comes before validation
        what = f"{count(len(sides[side]), f'{side} item')} of {_files(sides[side])}"
        if test:
            notes.append(f"Left out the {what}, as tuning is by cross-validation of the training items.")
        elif has_real_labels(sides[side], training):
            test = sides[side]
            if side != "test":
                notes.append(f"The test set is the {what}.")
        else:
            warn(f"Left out the {what}: {_no_real_labels(sides[side])}. To label them, use seqsvm predict")
    for side, members in (("train", training), ("test", test)):
        for record in members:
            record.split = side
    return training + test


def has_real_labels(test: Sequence[Record], training: Sequence[Record]) -> bool:
    """False if the training records hold labels, and the test records hold none or only a stand-in."""
    known = {record.label for record in training}
    if known == {None}:  # the labels are elsewhere, or not needed
        return True
    found = {record.label for record in test}
    stand_ins = all(not label or str(label).strip().lower() in _NO_LABEL for label in found)
    return not stand_ins or any(label in known for label in found if label)


def require_real_labels(test: Sequence[Record], training: Sequence[Record]) -> None:
    if any(record.label for record in test) and not has_real_labels(test, training):
        raise Error(
            f"{_files(test)} cannot be tested on: {_no_real_labels(test)}. Give a labelled file as "
            "data.test, or none, and label this one with seqsvm predict"
        )


def _no_real_labels(records: Sequence[Record]) -> str:
    stand_in = next((record.label for record in records if record.label), None)
    if stand_in is None:
        return "the items have no labels"
    return f"the items have no real labels, only {stand_in}, which no training item has"


def _files(records: Sequence[Record]) -> str:
    return first_few(list(dict.fromkeys(record.source.name for record in records)), 2)


def number_groups(records: Sequence[Record]) -> Indices | None:
    """Each record's group as a number, if any has a group. An item with none is a group of its own."""
    if not any(record.group for record in records):
        return None
    numbers: dict[str | int, int] = {}
    return np.array([numbers.setdefault(r.group or row, len(numbers)) for row, r in enumerate(records)])


def given_splits(records: Sequence[Record], settings: DataSettings) -> tuple[Split, ...]:
    """The test set or the folds that the data has, if any. The training records come first."""
    training = sum(record.split == "train" for record in records)
    column = settings.columns.fold
    if column is not None or settings.folds:
        if training < len(records):
            raise Error("this data has its own test set; to use folds, set data.part to train")
        return _given_folds(records, "data.folds" if column is None else f"the fold column, {column},")
    if training == len(records):
        return ()
    return (Split("test", np.arange(training), np.arange(training, len(records))),)


def _given_folds(records: Sequence[Record], origin: str) -> tuple[Split, ...]:
    for record in records:
        if not record.fold:
            raise Error(f"{record.where}: {origin} gives this item no fold")
    names = sorted({record.fold for record in records}, key=lambda name: (len(name), name))
    if len(names) == 1:
        raise Error(
            f"{records[0].source.name}: {origin} has only one value, {names[0]}; folds need two or more"
        )
    numbers = {name: number for number, name in enumerate(names)}
    folds = np.array([numbers[record.fold] for record in records])
    return tuple(
        Split(name, np.flatnonzero(folds != n), np.flatnonzero(folds == n)) for name, n in numbers.items()
    )


def straddling_groups(groups: Indices | None, splits: Sequence[Split]) -> list[str]:
    """A sentence for the report, if the data's own splits part some groups."""
    if groups is None or not splits:
        return []
    shared = np.unique(np.concatenate([np.intersect1d(groups[s.train], groups[s.test]) for s in splits]))
    what = count(len(shared), "group has", "groups have")
    return [f"{what} items on both sides of the given split."] if len(shared) else []


def read_tasks(
    path: str, records: Sequence[Record], hashes: dict[str, str]
) -> tuple[Target, tuple[Split, ...]]:
    """SCOP's table: 1 and 2 are a task's positive and negative training items, 3 and 4 its test items."""
    require_unique_ids(records, "tasks")
    with open_table(path, Clues(), hashes) as table:
        rows = {str(cells[0]): cells[1:] for _, cells in table.rows}
    if missing := [record.id for record in records if record.id not in rows]:
        raise Error(f"{path} has no row for {first_few(missing)}")
    cells = np.array([rows[record.id] for record in records])
    if table.names is None or not np.isin(cells, list("01234")).all():
        raise Error(f"{path} should have a header of tasks, and then an id and codes from 0 to 4 in each row")
    names = table.names[1:]
    codes = cells[:, np.argsort(names)].astype(np.int8)
    splits = tuple(
        Split(name, np.flatnonzero((column == 1) | (column == 2)), np.flatnonzero(column >= 3), category)
        for category, (name, column) in enumerate(zip(sorted(names), codes.T, strict=True))
    )
    return Target(PER_CATEGORY, tuple(sorted(names)), np.ascontiguousarray(codes % 2 == 1)), splits

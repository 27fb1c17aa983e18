"""Reading a run's scores files back, in either layout."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.threads import checkpoint
from seqsvm.evaluation.results import HeldOut
from seqsvm.metrics.marks import marks_at
from seqsvm.metrics.tables import AllScores, ScoreTable
from seqsvm.metrics.tables.shortlist import Shortlists
from seqsvm.report.cells import (
    label_spellings,
    spellings_in,
)
from seqsvm.runs.scores.contents import ScoresFile, split_numbers
from seqsvm.runs.scores.layout import (
    CELLS_AT_ONCE,
    TEXT_COLUMNS,
    best_header,
    is_guarded,
    probability_header,
    whole_header,
)
from seqsvm.tasks import PER_CATEGORY
from seqsvm.tasks.base import Target, Task


def read_scores(
    path: Path, task: Task, categories: Sequence[str] = (), with_probabilities: bool = False
) -> ScoresFile:
    """A model's scores, and if asked, any probabilities after them.

    A file of each item's best few does not list the run's `categories`, so they must be given.
    """
    records = _records(path)
    header = next(records, [])
    if (last := probability_header(header)) and header[-len(last) :] == last:
        header = header[: -len(last)]
    else:
        with_probabilities = False
    after_texts = header[len(TEXT_COLUMNS) :]
    is_whole = header != best_header(len(after_texts) // 2)
    names = tuple(column.removeprefix("score:") for column in after_texts) if is_whole else tuple(categories)
    if not after_texts or (is_whole and header != whole_header(names)):
        raise _damaged(path, f"its columns should be {', '.join(TEXT_COLUMNS)} and then the scores")
    labelling = _Labelling(names, task)
    try:
        texts: list[list[str]] = []
        scores, probabilities = [], []
        for strip in _strips(records, texts, len(header)):
            cells = [record[: len(after_texts)] for record in strip]
            scores.append(_numbers(cells) if is_whole else _best_scores(cells, labelling))
            if with_probabilities:
                probabilities.append(_numbers([record[len(after_texts) :] for record in strip]))
        if not texts:
            raise _damaged(path, "it has no rows")
        ids, folds, truths, labels = map(list, zip(*texts, strict=True))
        target, chosen = _target(truths, names, task), None if task.numeric else labelling.marks(labels)
    except ValueError as error:
        raise _damaged(path, f"a cell should hold a number ({error})") from None
    except KeyError as error:
        raise _damaged(path, f"the label {error} has no column of scores") from None
    if not any(folds):  # metrics.json calls per-category splits multilabel, but their items have no fold
        target = replace(target, task=PER_CATEGORY)
    table, stated = _tables(np.vstack(scores), np.vstack(probabilities) if probabilities else None, target)
    predictions = HeldOut(np.arange(len(ids)), split_numbers(folds), table, chosen, stated)
    return ScoresFile(list(map(_unguarded, ids)), list(map(_unguarded, folds)), target, predictions)


def _target(truths: list[str], names: tuple[str, ...], task: Task) -> Target:
    """`names` are those of the columns of scores, which for a clustering are no categories."""
    if task.numeric:
        return Target(task, (), np.array(truths, float))
    if not task.supervised:
        names = tuple(sorted({_unguarded(cell) for cell in truths if cell}))
    return Target(task, names, _Labelling(names, task).marks(truths))


class _Labelling:
    """The inverse of how labels are written."""

    def __init__(self, names: Sequence[str], task: Task) -> None:
        self._task = task
        self._columns = {spelling: column for column, spelling in enumerate(label_spellings(names, task))}

    def column(self, cell: str) -> int:
        """Of a cell with one label."""
        return self._columns[_unguarded(cell)]

    def marks(self, cells: list[str]) -> Sparse:
        pairs = [
            (row, self._columns[spelling])
            for row, cell in enumerate(cells)
            for spelling in spellings_in(_unguarded(cell), self._task)
        ]
        rows, columns = np.array(pairs, np.intp).reshape(-1, 2).T
        return marks_at(rows, columns, (len(cells), len(self._columns)))


def _unguarded(cell: str) -> str:
    return cell[1:] if is_guarded(cell) else cell


Strip = list[list[str]]
"""The cells that follow the columns of text, for some records."""


def _strips(records: Iterator[list[str]], texts: list[list[str]], width: int) -> Iterator[Strip]:
    """Some records of about this `width` at a time. Each one's cells of text are added to `texts`."""
    while strip := list(islice(records, CELLS_AT_ONCE // width + 1)):
        checkpoint()
        texts += [record[: len(TEXT_COLUMNS)] for record in strip]
        yield [record[len(TEXT_COLUMNS) :] for record in strip]


def _numbers(strip: Strip) -> Floats:
    return np.array([[cell or "nan" for cell in cells] for cells in strip], float)


def _best_scores(strip: Strip, labelling: _Labelling) -> Floats:
    """(items, places, 2): a category's number and its score. An empty place has NaN."""

    def place(label: str, score: str) -> tuple[float, float]:
        return (labelling.column(label), float(score)) if label else (np.nan, np.nan)

    return np.array([list(map(place, cells[::2], cells[1::2])) for cells in strip])


def _tables(
    scores: Floats, probabilities: Floats | None, target: Target
) -> tuple[ScoreTable, ScoreTable | None]:
    """The scores, as `_numbers` or `_best_scores` gave them, and the probabilities of the same pairs."""
    if scores.ndim == 2:
        return AllScores(scores), None if probabilities is None else AllScores(probabilities)
    filled = ~np.isnan(scores[:, :, 0])
    items, categories = np.nonzero(filled)[0], scores[filled, 0].astype(np.intp)

    def listed(values: Floats) -> ScoreTable:
        """A true label that is not among an item's best ranks last, as does all else that was left out."""
        return Shortlists.of_pairs(items, categories, values[filled], target.members)

    return listed(scores[:, :, 1]), None if probabilities is None else listed(probabilities)


def read_groups(path: Path, ids: list[str]) -> Indices:
    """The group of each of a scores file's `ids`."""
    records = list(_records(path))
    if records[:1] != [["id", "group"]] or [_unguarded(record[0]) for record in records[1:]] != ids:
        raise _damaged(path, "it does not list the items that were scored")
    if not all(re.fullmatch(r"-?[0-9]{1,18}", record[1]) for record in records[1:]):
        raise _damaged(path, "a group should be a whole number")
    groups: Indices = np.unique([int(record[1]) for record in records[1:]], return_inverse=True)[1]
    return groups


def _records(path: Path) -> Iterator[list[str]]:
    """The rows, all as long as the first."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader, width = csv.reader(file, "excel-tab", strict=True), 0
            for record in reader:
                width = width or len(record)
                if len(record) != width:
                    raise _damaged(path, f"line {reader.line_num} has {len(record)} cells, not {width}")
                yield record
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror or error}; run its pipeline again") from None
    except (UnicodeError, csv.Error) as error:
        raise _damaged(path, str(error)) from None


def _damaged(path: Path, why: str) -> Error:
    return Error(f"{path} is damaged: {why}; run its pipeline again")

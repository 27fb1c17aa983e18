"""`scores/<model>.tsv` and `groups.tsv`: what a run folder keeps of each test item, in a lasting format."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.errors import Error
from seqsvm.core.items import Split, take
from seqsvm.core.threads import checkpoint, strips
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import HeldOut
from seqsvm.report.cells import (
    LABEL_SEPARATOR,
    TableWriter,
    label_spellings,
    number_rows,
    safe_cell,
    safe_column,
    spellings_in,
    table_lines,
)
from seqsvm.tasks.base import Target, Task

GROUPS_FILE = "groups.tsv"

_TEXT_COLUMNS = ["id", "fold", "truth", "label"]
_DIGITS = 7
_CELLS_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """A scores file, read back. Its rows are numbered from 0."""

    ids: list[str]
    folds: list[str]
    target: Target
    predictions: HeldOut


def write_scores(path: Path, dataset: Dataset, splits: Sequence[Split], predictions: HeldOut) -> None:
    """A row for each tested item: its id, fold, true label, predicted label and scores."""
    target, (size, width) = dataset.target, predictions.scores.shape
    names = target.task.output_names(target.categories, width) or ["value"]
    fold_names = [split.name for split in splits]
    with _written(path) as file:
        TableWriter(file, "\t").writerow(_header(names))
        for strip in strips(size, width, _CELLS_AT_ONCE):
            checkpoint()
            rows, scores = predictions.rows[strip], predictions.scores[strip]
            if predictions.chosen is None:
                truths, labels = _exact_cells(target.values[rows]), _exact_cells(scores[:, 0])
                numbers = labels
            else:
                truths = _label_cells(target.values[rows], target.categories, target.task)
                labels = _label_cells(predictions.chosen[strip], names, target.task)
                numbers = number_rows(scores, _DIGITS)
            # With per-category splits no one split tests an item, which -1 stands for.
            folds = [fold_names[split] if split >= 0 else "" for split in predictions.split[strip].tolist()]
            columns = map(safe_column, [take(dataset.items.ids, rows), folds, truths, labels])
            texts = table_lines(zip(*columns, strict=True), "\t")
            file.writelines(f"{text}\t{figures}\n" for text, figures in zip(texts, numbers, strict=True))


def write_groups(path: Path, dataset: Dataset, rows: Indices) -> None:
    """The group number of each of the tested `rows`, for a dataset that has groups."""
    assert dataset.groups is not None
    pairs = zip(safe_column(take(dataset.items.ids, rows)), dataset.groups[rows].tolist(), strict=True)
    with _written(path) as file:
        file.writelines(f"{line}\n" for line in table_lines([("id", "group"), *pairs], "\t"))


def _written(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


def _header(names: Sequence[str]) -> list[str]:
    return [*_TEXT_COLUMNS, *(f"score:{name}" for name in names)]


def _exact_cells(values: Floats) -> list[str]:
    """A regression's values keep every digit, since dates and prices need them."""
    return list(map(repr, values.tolist()))


def _label_cells(marks: Mask, names: Sequence[str], task: Task) -> list[str]:
    """A cell for each row of the (items, names) mask `marks`."""
    spellings = label_spellings(names, task)
    labels: list[list[str]] = [[] for _ in range(len(marks))]
    rows, columns = np.nonzero(marks)
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        labels[row].append(spellings[column])
    # The label `=x` is written as `'=x`. So the label `'=x` gets a second apostrophe, to tell them apart.
    return [f"'{cell}" if _is_guarded(cell) else cell for cell in map(LABEL_SEPARATOR.join, labels)]


def _is_guarded(cell: str) -> bool:
    """Whether a cell is a formula after one or more apostrophes."""
    return cell.startswith("'") and safe_cell(cell.lstrip("'")).startswith("'")


def read_scores(path: Path, task: Task) -> ScoreTable:
    """A classifier's or a regressor's scores. Probabilities are not kept, and so are not read."""
    records = _records(path)
    header = next(records, [])
    names = tuple(column.removeprefix("score:") for column in header[len(_TEXT_COLUMNS) :])
    if not names or header != _header(names):
        raise _damaged(path, f"its columns should be {', '.join(_TEXT_COLUMNS)} and then the scores")
    try:
        texts, scores = _texts_and_scores(records, len(names))
        if not texts:
            raise _damaged(path, "it has no rows")
        ids, folds, truths, labels = map(list, zip(*texts, strict=True))
        if task.numeric:
            target, chosen = Target(task, (), np.array(truths, float)), None
        else:
            target, chosen = Target(task, names, _marks(truths, names, task)), _marks(labels, names, task)
    except ValueError as error:
        raise _damaged(path, f"a cell should hold a number ({error})") from None
    except KeyError as error:
        raise _damaged(path, f"the label {error} has no column of scores") from None
    return ScoreTable(ids, folds, target, HeldOut(np.arange(len(ids)), _split_numbers(folds), scores, chosen))


def _texts_and_scores(records: Iterator[list[str]], width: int) -> tuple[list[list[str]], Floats]:
    """Each record's cells of text, and all the scores. They are converted in strips, to save memory."""
    first_score = len(_TEXT_COLUMNS)
    texts: list[list[str]] = []
    scores: list[Floats] = [np.zeros((0, width))]
    while strip := list(islice(records, _CELLS_AT_ONCE // width + 1)):
        checkpoint()
        texts += [record[:first_score] for record in strip]
        scores.append(np.array([[cell or "nan" for cell in record[first_score:]] for record in strip], float))
    return texts, np.vstack(scores)


def _split_numbers(folds: list[str]) -> Indices:
    """The folds numbered in order of appearance, with -1 where a row names none."""
    names = [name for name in dict.fromkeys(folds) if name]
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(fold, -1) for fold in folds])


def read_groups(path: Path, ids: list[str]) -> Indices:
    """The group of each of a scores file's `ids`."""
    records = list(_records(path))
    if records[:1] != [["id", "group"]] or [record[0] for record in records[1:]] != ids:
        raise _damaged(path, "it does not list the items that were scored")
    if not all(re.fullmatch(r"-?[0-9]{1,18}", record[1]) for record in records[1:]):
        raise _damaged(path, "a group should be a whole number")
    groups: Indices = np.unique([int(record[1]) for record in records[1:]], return_inverse=True)[1]
    return groups


def _marks(cells: list[str], names: Sequence[str], task: Task) -> Mask:
    """The inverse of `_label_cells`."""
    columns = {spelling: column for column, spelling in enumerate(label_spellings(names, task))}
    marks = np.zeros((len(cells), len(names)), bool)
    for row, written in enumerate(cells):
        cell = written[1:] if _is_guarded(written) else written
        for spelling in spellings_in(cell, task):
            marks[row, columns[spelling]] = True
    return marks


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

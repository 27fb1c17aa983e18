"""`scores/<model>.tsv` and `groups.tsv`: what a run folder keeps of each test item, in a lasting format."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from seqsvm.core.arrays import Indices, Mask
from seqsvm.core.errors import Error
from seqsvm.core.items import Split, take
from seqsvm.core.threads import checkpoint, in_threads, spans
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import HeldOut
from seqsvm.report.cells import TableWriter, safe_cell
from seqsvm.report.digits import number_cells
from seqsvm.tasks.base import Target, TaskName

GROUPS_FILE = "groups.tsv"

_COLUMNS = ["id", "fold", "truth", "label"]
_CELLS_PER_PIECE, _PIECES_AT_ONCE = 2**16, 16
_ONE_OF_SEVERAL = re.compile(r"(?:\\.|[^|\\])+", re.DOTALL)


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """A scores file, read back. Its rows are numbered from 0."""

    ids: list[str]
    folds: list[str]
    target: Target
    predictions: HeldOut


def write_scores(path: Path, dataset: Dataset, splits: Sequence[Split], predictions: HeldOut) -> None:
    target, width = dataset.target, predictions.scores.shape[1]
    names = target.categories or ("value",)
    if target.task == "clustering":
        names = tuple(f"cluster {number:0{len(str(width))}}" for number in range(1, width + 1))
    folds = [*(split.name for split in splits), ""]  # a task's split is -1
    with _written(path) as file:
        writer = TableWriter(file, "\t")
        writer.writerow(_header(names))

        def lines(piece: slice) -> str:
            rows, scores = predictions.rows[piece], predictions.scores[piece]
            if predictions.chosen is None:  # values may need every digit: dates and prices do
                truths, labels = (list(map(repr, v.tolist())) for v in (target.values[rows], scores[:, 0]))
                numbers = labels
            else:
                truths = _label_cells(target.values[rows], target.categories, target.task)
                labels = _label_cells(predictions.chosen[piece], names, target.task)
                numbers = number_cells(scores)
            tested_by = [folds[split] for split in predictions.split[piece].tolist()]
            words = map(writer.column, (take(dataset.items.ids, rows), tested_by, truths, labels))
            return "\n".join(map("\t".join, zip(*words, numbers, strict=True))) + "\n"

        pieces = spans(len(predictions.rows), _CELLS_PER_PIECE // width + 1)
        for some in spans(len(pieces), _PIECES_AT_ONCE):
            file.writelines(in_threads(lines, pieces[some]))


def write_groups(path: Path, dataset: Dataset, rows: Indices) -> None:
    """The group number of each of the tested `rows`, for a dataset that has groups."""
    assert dataset.groups is not None
    pairs = zip(take(dataset.items.ids, rows), dataset.groups[rows].tolist(), strict=True)
    with _written(path) as file:
        TableWriter(file, "\t").writerows([("id", "group"), *pairs])


def _written(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


def _header(names: Sequence[str]) -> list[str]:
    return [*_COLUMNS, *(f"score:{name}" for name in names)]


def _spellings(names: Sequence[str], task: TaskName) -> Sequence[str]:
    """Each label as a cell has it. Where `|` joins several, a backslash guards any within a label."""
    return [re.sub(r"[|\\]", r"\\\g<0>", name) for name in names] if task == "multilabel" else names


def _label_cells(marks: Mask, names: Sequence[str], task: TaskName) -> list[str]:
    cells, spellings = [""] * len(marks), _spellings(names, task)
    rows, columns = np.divmod(np.flatnonzero(marks), max(len(names), 1))
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        cells[row] = f"{cells[row]}|{spellings[column]}" if cells[row] else spellings[column]
    # The writer puts an apostrophe before a formula. One more, where a label has its own, tells them apart.
    return [f"'{cell}" if _is_guarded(cell) else cell for cell in cells]


def _is_guarded(cell: str) -> bool:
    return cell.startswith("'") and safe_cell(cell.lstrip("'")).startswith("'")


def read_scores(path: Path, task: TaskName) -> ScoreTable:
    """A classifier's or a regressor's scores. Probabilities are not kept, and so are not read."""
    records = _records(path)
    header = next(records, [])
    names = tuple(column.removeprefix("score:") for column in header[len(_COLUMNS) :])
    if not names or header != _header(names):
        raise _damaged(path, f"its columns should be {', '.join(_COLUMNS)} and then the scores")
    words: list[list[str]] = []
    pieces = []
    try:
        while piece := list(islice(records, _CELLS_PER_PIECE // len(names) + 1)):
            checkpoint()
            words += [record[: len(_COLUMNS)] for record in piece]
            pieces.append(
                np.array([[c or "nan" for c in record[len(_COLUMNS) :]] for record in piece], float)
            )
        if not words:
            raise _damaged(path, "it has no rows")
        ids, folds, truths, labels = map(list, zip(*words, strict=True))
        if task == "regression":
            target, chosen = Target(task, (), np.array(truths, float)), None
        else:
            target, chosen = Target(task, names, _marks(truths, names, task)), _marks(labels, names, task)
    except ValueError as error:
        raise _damaged(path, f"a cell should hold a number ({error})") from None
    except KeyError as error:
        raise _damaged(path, f"the label {error} has no column of scores") from None
    numbers = {"": -1}
    split = np.array([numbers.setdefault(fold, len(numbers) - 1) for fold in folds])
    return ScoreTable(ids, folds, target, HeldOut(np.arange(len(ids)), split, np.vstack(pieces), chosen))


def read_groups(path: Path, ids: list[str]) -> Indices:
    """The group of each of a scores file's `ids`."""
    records = list(_records(path))
    if records[:1] != [["id", "group"]] or [record[0] for record in records[1:]] != ids:
        raise _damaged(path, "it does not list the items that were scored")
    if not all(re.fullmatch(r"-?[0-9]{1,18}", record[1]) for record in records[1:]):
        raise _damaged(path, "a group should be a whole number")
    groups: Indices = np.unique([int(record[1]) for record in records[1:]], return_inverse=True)[1]
    return groups


def _marks(cells: list[str], names: Sequence[str], task: TaskName) -> Mask:
    columns = {spelling: column for column, spelling in enumerate(_spellings(names, task))}
    marks = np.zeros((len(cells), len(names)), bool)
    for row, written in enumerate(cells):
        cell = written[1:] if _is_guarded(written) else written
        for label in _ONE_OF_SEVERAL.findall(cell) if task == "multilabel" else filter(None, [cell]):
            marks[row, columns[label]] = True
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

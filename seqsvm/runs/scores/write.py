"""Writing a run's scores files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.items import Split, take
from seqsvm.core.threads import checkpoint, strips
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import HeldOut
from seqsvm.metrics.marks import pairs_of
from seqsvm.metrics.tables import ScoreTable
from seqsvm.metrics.tables.keeping import BEST
from seqsvm.report.cells import (
    LABEL_SEPARATOR,
    TableWriter,
    label_spellings,
    number_rows,
    safe_cell,
    safe_column,
    table_lines,
)
from seqsvm.runs.scores.contents import fold_names
from seqsvm.runs.scores.digits import DIGITS, score_rows
from seqsvm.runs.scores.layout import CELLS_AT_ONCE, best_header, is_guarded, probability_header, whole_header

_WORTH_COMPILING = 2**18  # scores; Python writes fewer in a tenth of a second


def write_scores(path: Path, dataset: Dataset, splits: Sequence[Split], predictions: HeldOut) -> None:
    """A row for each tested item: its id, fold, true label, predicted label, scores and any probabilities."""
    target, table = dataset.target, predictions.scores
    size, width = table.shape
    names = target.task.output_names(target.categories, width) or ["value"]
    header = whole_header(names) if table.is_whole else best_header(BEST)
    if predictions.probabilities is not None:
        header += probability_header(header)
    true_names, given_names = (label_spellings(each, target.task) for each in (target.categories, names))
    as_text = _all_rows(table) if table.is_whole else partial(_best_rows, _whole_cells(given_names))
    with _written(path) as file:
        TableWriter(file, "\t").writerow(header)
        for strip in strips(size, len(header), CELLS_AT_ONCE):
            checkpoint()
            rows, scores = predictions.rows[strip], table.take(strip)
            if predictions.chosen is None:
                truths, labels = _exact_cells(target.values[rows]), _exact_cells(scores.dense()[:, 0])
                numbers = labels
            else:
                truths = _label_cells(target.members[rows], true_names)
                labels = _label_cells(predictions.chosen[strip], given_names)
                numbers = as_text(scores)
            if predictions.probabilities is not None:
                probabilities = _probability_rows(predictions.probabilities.take(strip), scores, as_text)
                numbers = list(map("\t".join, zip(numbers, probabilities, strict=True)))
            folds = fold_names(splits, predictions.split[strip])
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


def _exact_cells(values: Floats) -> list[str]:
    """A regression's values keep every digit, since dates and prices need them."""
    return list(map(repr, values.tolist()))


def _label_cells(marks: Sparse, spellings: Sequence[str]) -> list[str]:
    """A cell for each item, with the spellings of its labels."""
    labels: list[list[str]] = [[] for _ in range(marks.shape[0])]
    rows, columns = pairs_of(marks)
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        labels[row].append(spellings[column])
    return [_told_apart(cell) for cell in map(LABEL_SEPARATOR.join, labels)]


def _told_apart(cell: str) -> str:
    """The label `=x` is written as `'=x`. So the label `'=x` gets a second apostrophe."""
    return f"'{cell}" if is_guarded(cell) else cell


def _whole_cells(spellings: Sequence[str]) -> list[str]:
    """Each label as it stands in a file, guarded and quoted."""
    return table_lines(([safe_cell(_told_apart(spelling))] for spelling in spellings), "\t")


def _all_rows(table: ScoreTable) -> Callable[[ScoreTable], list[str]]:
    """What writes any part of this table."""
    if table.kept < _WORTH_COMPILING:
        return lambda part: number_rows(part.dense(), DIGITS)
    return lambda part: score_rows(part.dense())


def _probability_rows(
    probabilities: ScoreTable, scores: ScoreTable, as_text: Callable[[ScoreTable], list[str]]
) -> list[str]:
    """For each item, the probability of every label whose score is written."""
    if scores.is_whole:
        return as_text(probabilities)
    categories, best = scores.best(BEST)
    items = np.repeat(np.arange(len(categories)), categories.shape[1])
    stated = probabilities.at(items, categories.ravel()).reshape(categories.shape)
    return number_rows(np.where(np.isfinite(best), stated, np.nan), DIGITS)


def _best_rows(cells: Sequence[str], table: ScoreTable) -> list[str]:
    """Each item's best labels and their scores, in turn. Both cells are empty for a label never learned."""
    categories, scores = table.best(BEST)
    known = np.isfinite(scores)
    numbers = score_rows(np.where(known, scores, np.nan).reshape(-1, 1))
    pairs = [
        f"{cells[category] if number else ''}\t{number}"
        for category, number in zip(categories.ravel().tolist(), numbers, strict=True)
    ]
    return ["\t".join(pairs[start : start + BEST]) for start in range(0, len(pairs), BEST)]

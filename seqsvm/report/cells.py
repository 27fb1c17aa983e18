"""How text, labels and numbers are written in the cells of CSV and TSV files."""

import csv
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import IO

from seqsvm.core.arrays import Floats
from seqsvm.data.tables.formulas import is_formula, may_hold_formula
from seqsvm.tasks.base import Task

LABEL_SEPARATOR = "|"

_ONE_OF_SEVERAL_LABELS = re.compile(r"(?:\\.|[^|\\])+", re.DOTALL)


def safe_cell(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would run it as a formula.

    >>> safe_cell("=SUM(A1)"), safe_cell("-1"), safe_cell("+1")
    ("'=SUM(A1)", '-1', '+1')
    """
    return f"'{text}" if is_formula(text) else text


def safe_column(texts: list[str]) -> list[str]:
    """`safe_cell` of each text. Most columns hold no formula, which a single search shows."""
    if may_hold_formula(texts):
        return list(map(safe_cell, texts))
    return texts


def label_spellings(labels: Sequence[str], task: Task) -> list[str]:
    r"""Each label as it is written in a cell. Where a cell can hold several, `|` and `\` are escaped.

    >>> from seqsvm.tasks import MULTICLASS, MULTILABEL
    >>> print(*label_spellings(["a|b"], MULTICLASS), *label_spellings(["a|b"], MULTILABEL))
    a|b a\|b
    """
    if task.overlapping:
        return [re.sub(r"[|\\]", r"\\\g<0>", label) for label in labels]
    return list(labels)


def spellings_in(cell: str, task: Task) -> list[str]:
    """The labels in a cell, each still as `label_spellings` gave it."""
    if task.overlapping:
        return _ONE_OF_SEVERAL_LABELS.findall(cell)
    return [cell] if cell else []


def number_rows(values: Floats, digits: int) -> list[str]:
    r"""Each row of a matrix as tab-separated cells with `digits` significant digits. NaN is an empty cell.

    >>> import numpy as np
    >>> number_rows(np.array([[0.5, -1 / 3, np.nan, -np.inf, 1.25e-9]]), digits=7)
    ['0.5\t-0.3333333\t\t-inf\t1.25e-09']
    """
    rows, width = values.shape
    row_format = "\t".join([f"%.{digits}g"] * width) + "\n"
    numbers = (values + 0.0).ravel().tolist()  # adding 0 turns -0 into 0
    text: str = (row_format * rows) % tuple(numbers)
    return text.replace("nan", "").splitlines()


def table_lines(rows: Iterable[Iterable[object]], delimiter: str) -> list[str]:
    """Each row as a line of a table, without its line end. Text must have been through `safe_cell`."""
    lines: list[str] = []
    # Before Python 3.13, `csv` quotes a carriage return only if its line terminator has one.
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter, lineterminator="\r\n")
    writer.writerows(rows)
    return [line[:-2] for line in lines]


def column_lines(columns: Sequence[Sequence[str]], delimiter: str) -> list[str]:
    """`table_lines` of two or more columns. Most hold nothing to quote, and are simply joined."""
    rows = zip(*columns, strict=True)
    cells = "".join(map("".join, columns))
    if any(mark in cells for mark in (delimiter, '"', "\r", "\n")):
        return table_lines(rows, delimiter)
    return list(map(delimiter.join, rows))


class TableWriter:
    """A `csv.writer` that puts all text through `safe_cell`."""

    def __init__(self, stream: IO[str], delimiter: str) -> None:
        self._stream = stream
        self._delimiter = delimiter

    def writerow(self, row: Iterable[object]) -> None:
        cells = [safe_cell(cell) if isinstance(cell, str) else cell for cell in row]
        (line,) = table_lines([cells], self._delimiter)
        self._stream.write(line + "\n")

    def writerows(self, rows: Iterable[Iterable[object]]) -> None:
        for row in rows:
            self.writerow(row)

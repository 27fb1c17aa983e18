"""Predictions as TSV or CSV."""

from collections.abc import Iterable
from typing import IO

import numpy as np

from seqsvm.predictions.batch import Column, Columns, LabelLists
from seqsvm.predictions.text import write_lines
from seqsvm.report.cells import column_lines, number_rows, safe_column, table_lines

_DIGITS = 8


def write_delimited(parts: Iterable[Columns], stream: IO[str], *, delimiter: str) -> None:
    for number, columns in enumerate(parts):
        if number == 0:
            write_lines(table_lines([safe_column(list(columns))], delimiter), stream)
        cells = [_cells(column) for column in columns.values()]
        write_lines(column_lines(cells, delimiter), stream)


def _cells(column: Column) -> list[str]:
    if isinstance(column, np.ndarray):
        if np.issubdtype(column.dtype, np.integer):
            return list(map(str, column.tolist()))
        return number_rows(column[:, None].astype(np.float64), _DIGITS)
    assert not isinstance(column, LabelLists), "only Parquet has lists in its cells"
    return safe_column(column)

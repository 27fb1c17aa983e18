"""A table's rows as records."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.data.numbers import NumberReader
from seqsvm.data.readers.columns import ColumnChooser
from seqsvm.data.readers.grid import Table
from seqsvm.data.readers.profiles import NO, YES
from seqsvm.data.records import Record, Request


def table_records(table: Table, request: Request) -> Iterator[Record]:
    if not table.sample:
        return
    chooser = ColumnChooser(table, request)
    roles = chooser.choose()
    kept = [chooser.find(column, "--keep") for column in request.keep]
    texts = [(name, index) for name, index in roles.fields.items() if isinstance(index, int)]
    vectors = [
        (name, VectorCells(table, each)) for name, each in roles.fields.items() if isinstance(each, list)
    ]
    others, label = list(roles.others.items()), roles.label
    if isinstance(label, list):
        request.found(listed_categories=[str(table.reference(index)) for index in label])
    for line, cells in table.rows:
        record = Record(table.source, line, "", {name: cell_text(cells[index]) for name, index in texts})
        for name, vector in vectors:
            record.fields[name] = vector.read(cells, line)
        for role, index in others:
            setattr(record, role, cell_text(cells[index]))
        if isinstance(label, list):
            record.label = _flagged(table, cells, label, line)
        elif label is not None:
            record.label = _label(cells[label])
        if kept:
            record.kept = tuple(cell_text(cells[index]) for index in kept)
        yield record


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    return " ".join(cell) if type(cell) is tuple else str(cell)


def _label(cell: Any) -> str | tuple[str, ...]:
    if isinstance(cell, np.ndarray):  # a row of an indicator matrix
        return tuple(map(str, np.flatnonzero(cell > 0)))
    return cell if type(cell) is tuple else cell_text(cell)


def _flagged(table: Table, cells: list[Any], columns: list[int], line: int) -> tuple[str, ...]:
    labels = []
    for index in columns:
        flag = cell_text(cells[index]).lower()
        if flag in YES:
            labels.append(str(table.reference(index)))
        elif flag not in NO:
            raise Error(
                f"{table.source.at(line)}: column {table.reference(index)} holds {cells[index]!r:.40}, but a "
                "list in data.columns.label is for columns of 0 and 1"
            )
    return tuple(labels)


class VectorCells:
    """Reads some numeric columns, or one column of lists, as a vector."""

    def __init__(self, table: Table, columns: list[int]) -> None:
        self._table, self._columns = table, columns
        self._numbers = NumberReader(cells[index] for cells in table.sample for index in columns)

    def read(self, cells: list[Any], line: int) -> Any:
        values = [cells[index] for index in self._columns]
        if len(values) == 1 and not isinstance(values[0], str):
            if type(values[0]) is not tuple:
                return values[0]
            values = list(values[0])
        if not self._numbers.decimal_comma:
            try:
                vector = np.array(list(map(float, values)))
                if np.isfinite(vector).all():
                    return vector
            except (ValueError, TypeError):
                pass
        where = self._table.source.at(line)
        columns = self._columns if len(self._columns) == len(values) else self._columns[:1] * len(values)
        places = (f"{where}, column {self._table.reference(index)}" for index in columns)
        return np.array(
            [self._numbers.read(value, place) for value, place in zip(values, places, strict=True)]
        )

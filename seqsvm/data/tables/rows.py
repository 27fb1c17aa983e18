"""A table's rows as records."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.data.records import Block, Request
from seqsvm.data.tables.columns import ColumnChooser
from seqsvm.data.tables.numbers import NumberReader
from seqsvm.data.tables.profiles import NO, YES
from seqsvm.data.tables.table import Row, Table

_BLOCK_ROWS = 4096
_BLOCK_CHARACTERS = 2_000_000


def table_blocks(table: Table, request: Request) -> Iterator[Block]:
    if not table.sample:
        return
    chooser = ColumnChooser(table, request)
    roles = chooser.choose()
    kept = [chooser.find(column, "--keep") for column in request.keep]
    vectors = {
        name: VectorCells(table, each) for name, each in roles.fields.items() if isinstance(each, list)
    }
    if isinstance(label := roles.label, list):
        request.found(listed_categories=[str(table.reference(index)) for index in label])
    row_size = sum(len(cell) + 10 for cells in table.sample for cell in cells) / len(table.sample)
    while rows := list(islice(table.rows, min(_BLOCK_ROWS, int(_BLOCK_CHARACTERS / row_size) + 1))):
        fields = {
            name: _texts(rows, index)
            if isinstance(index, int)
            else [vectors[name].read(cells, line) for line, cells in rows]
            for name, index in roles.fields.items()
        }
        about: dict[str, list[Any]] = {role: _texts(rows, index) for role, index in roles.others.items()}
        if isinstance(label, list):
            about["label"] = [_flagged(table, cells, label, line) for line, cells in rows]
        elif label is not None:
            about["label"] = [_label(cells[label]) for _, cells in rows]
        yield Block(table.source, [line for line, _ in rows], fields, about, [_texts(rows, n) for n in kept])


def _texts(rows: list[Row], index: int) -> list[str]:
    try:
        return [cells[index].strip() for _, cells in rows]
    except AttributeError:  # JSON and Python have lists too
        return [cell_text(cells[index]) for _, cells in rows]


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

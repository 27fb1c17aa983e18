"""A table's rows as records, given what each column holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error
from seqsvm.data.records import Block, FieldValue, SparseRow, WrittenLabel
from seqsvm.data.tables.numbers import check_sizes, read_number, surely_usable
from seqsvm.data.tables.table import Cell, InputTable, Row, cell_text

Value = TypeVar("Value")

YES = frozenset(("1", "1.0", "1,0", "+1", "true", "yes", "y", "x"))
NO = frozenset(("0", "0.0", "0,0", "-1", "false", "no", "n", ""))

_BLOCK_ROWS = 4096
_BLOCK_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class VectorColumns:
    """Some numeric columns, or one column of lists, that hold a vector in each row."""

    indices: Sequence[int]
    decimal_comma: bool
    finite: bool = True
    """Whether `nan`, `inf` and huge values are errors."""

    def read(self, table: InputTable, row: Row) -> Array | SparseRow:
        line, cells = row
        values: Sequence[Cell] = [cells[index] for index in self.indices]
        indices = self.indices
        if len(values) == 1 and not isinstance(only := values[0], str):
            if not isinstance(only, tuple):
                check_sizes(only.values if isinstance(only, SparseRow) else only, table.source.at(line))
                return only
            values, indices = only, [indices[0]] * len(only)
        if not self.decimal_comma:
            with suppress(ValueError, TypeError):  # cell by cell is slower, but says which one is at fault
                vector = np.array(values, np.float64)
                if vector.ndim == 1 and (not self.finite or surely_usable(vector)):
                    return vector
        where = table.source.at(line)
        return np.array(
            [
                read_number(value, self.decimal_comma, f"{where}, column {_title(table, index)}")
                for value, index in zip(values, indices, strict=True)
            ]
        )


def _title(table: InputTable, index: int) -> str:
    return (table.names and table.names[index]) or str(index + 1)


@dataclass(frozen=True)
class NameColumns:
    """Columns that each hold one of an item's labels, or nothing."""

    indices: Sequence[int]

    def read(self, cells: Sequence[Cell]) -> WrittenLabel:
        names = tuple(name for index in self.indices if (name := cell_text(cells[index])))
        return names if len(names) > 1 else "".join(names)


@dataclass(frozen=True)
class ColumnRoles:
    """What each column of one table holds. Columns are numbered from 0."""

    fields: Mapping[str, int | VectorColumns]
    label: int | list[int] | NameColumns | None = None
    """A list is a column of 0 and 1 for each category."""
    id: int | None = None
    description: int | None = None
    group: int | None = None
    fold: int | None = None
    split: int | None = None
    time: int | None = None
    kept: Sequence[int] = ()
    context: Sequence[int | None] = ()
    """None stands for a column of a model's that this table lacks."""


def table_blocks(table: InputTable, roles: ColumnRoles) -> Iterator[Block]:
    """The rows of a table that has some, a few thousand at a time."""
    row_size = sum(len(cell) + 10 for cells in table.sample for cell in cells) / len(table.sample)
    block_rows = min(_BLOCK_ROWS, int(_BLOCK_CHARACTERS / row_size) + 1)
    while rows := list(islice(table.rows, block_rows)):
        yield Block(
            table.source,
            lines=[line for line, _ in rows],
            fields={name: _field(table, rows, columns) for name, columns in roles.fields.items()},
            ids=_texts(rows, roles.id),
            descriptions=_texts(rows, roles.description),
            labels=_labels(table, rows, roles.label),
            groups=_texts(rows, roles.group),
            folds=_texts(rows, roles.fold),
            splits=_texts(rows, roles.split),
            times=_texts(rows, roles.time),
            kept=[_texts(rows, index) for index in roles.kept],
            context=[_texts(rows, index) or [""] * len(rows) for index in roles.context],
        )


def _field(table: InputTable, rows: list[Row], columns: int | VectorColumns) -> Sequence[FieldValue]:
    if isinstance(columns, int):
        return _texts(rows, columns)
    return [columns.read(table, row) for row in rows]


def _texts(rows: list[Row], index: int | None) -> list[str]:
    return [] if index is None else _read_column(rows, index, cell_text)


def _read_column(rows: list[Row], index: int, read: Callable[[Cell], Value]) -> list[Value | str]:
    """A cell of text, as nearly all are, is stripped without a call to `read`."""
    return [cell.strip() if type(cell := cells[index]) is str else read(cell) for _, cells in rows]


def _labels(
    table: InputTable, rows: list[Row], columns: int | list[int] | NameColumns | None
) -> list[WrittenLabel]:
    if columns is None:
        return []
    if isinstance(columns, NameColumns):
        return [columns.read(cells) for _, cells in rows]
    if isinstance(columns, list):
        return [_flagged(table, row, columns) for row in rows]
    return _read_column(rows, columns, written_label)


def written_label(cell: Cell) -> WrittenLabel:
    if isinstance(cell, np.ndarray):  # a row of an indicator matrix
        return tuple(map(str, np.flatnonzero(cell > 0)))
    if isinstance(cell, SparseRow):
        return tuple(map(str, cell.indices[cell.values > 0]))
    return cell if isinstance(cell, tuple) else cell_text(cell)


def _flagged(table: InputTable, row: Row, columns: list[int]) -> tuple[str, ...]:
    """The names of the columns that say yes."""
    line, cells = row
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

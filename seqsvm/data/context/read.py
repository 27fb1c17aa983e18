"""From the cells of context columns to their values."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import TypeVar

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.items import ContextTable, ContextValues
from seqsvm.core.wording import count, first_few
from seqsvm.data.context.columns import ContextColumn, ambiguous_date, is_missing, without_unit
from seqsvm.data.context.dates import possible_dates
from seqsvm.data.guess.clues import Remarks
from seqsvm.data.tables.numbers import is_number, read_number, shows_decimal_comma

Value = TypeVar("Value")


def read_context(
    columns: Mapping[str, ContextColumn],
    cells: Sequence[Sequence[str]],
    where: Callable[[int], str],
    remarks: Remarks,
) -> ContextTable | None:
    """The values of the context columns, or None if there are no such columns.

    `cells` holds each column's cells, and `where` names a row by its index.
    A cell that does not fit its column is read as missing, with a warning. One that could be read in two
    ways is an error.
    """
    if not columns:
        return None
    return ContextTable(
        {
            name: _ColumnReader(name, column, own_cells, where, remarks).values()
            for (name, column), own_cells in zip(columns.items(), cells, strict=True)
        }
    )


def missing_context(columns: Mapping[str, ContextColumn], size: int) -> ContextTable | None:
    """The context of items for which nothing is known."""
    return read_context(columns, [[""] * size] * len(columns), str, Remarks())


class _ColumnReader:
    def __init__(
        self,
        name: str,
        column: ContextColumn,
        cells: Sequence[str],
        where: Callable[[int], str],
        remarks: Remarks,
    ) -> None:
        self._name, self._column, self._cells = name, column, cells
        self._where_is_row, self._remarks = where, remarks

    def values(self) -> ContextValues:
        column = self._column
        if column.holds == "categories":
            return self._categories()
        if column.holds == "dates":
            return np.array(self._read_each(self._date), "datetime64[s]")
        bare = (without_unit(cell, column.unit) for cell in self._cells)
        decimal_comma = column.decimal_comma or shows_decimal_comma(bare)
        return np.array(self._read_each(partial(self._number, decimal_comma)), np.float64)

    def _categories(self) -> list[str]:
        spellings = {category.casefold(): category for category in self._column.categories}
        unseen = [row for row, cell in enumerate(self._cells) if cell and cell.casefold() not in spellings]
        self._warn(unseen, "is in no training item, so it counts as none of the categories")
        return [spellings.get(cell.casefold(), cell) for cell in self._cells]

    def _read_each(self, read: Callable[[int], Value | None]) -> list[Value | None]:
        """None for each cell that is missing or that does not fit."""
        values = [None if is_missing(cell) else read(row) for row, cell in enumerate(self._cells)]
        misfits = [
            row for row, value in enumerate(values) if value is None and not is_missing(self._cells[row])
        ]
        noun = "date" if self._column.holds == "dates" else "number"
        self._warn(misfits, f"is not a {noun}, so it was read as missing")
        return values

    def _number(self, decimal_comma: bool, row: int) -> float | None:
        bare = without_unit(self._cells[row], self._column.unit)
        return read_number(bare, decimal_comma, self._where(row)) if is_number(bare) else None

    def _date(self, row: int) -> datetime | None:
        cell, order = self._cells[row], self._column.order
        dates = possible_dates(cell)
        if not dates or None in dates:
            return dates.get(None)
        if order in dates:
            return dates[order]
        if order:  # the dates beside it are likely to have their days and months swapped too
            raise Error(
                f"{self._where(row)}: {cell} does not have the {order}, as the training dates do; write "
                "the dates as year-month-day"
            )
        only, *others = set(dates.values())
        if others:
            raise ambiguous_date(cell, self._where(row))
        return only

    def _where(self, row: int) -> str:
        return f"{self._where_is_row(row)}, column {self._name}"

    def _warn(self, rows: list[int], problem: str) -> None:
        if not rows:
            return
        first, *others = rows
        message = f"{self._where(first)}: {self._cells[first]!r:.40} {problem}"
        if others:
            examples = list(dict.fromkeys(f"{self._cells[row]!r:.40}" for row in others))
            message += f"; likewise {count(len(others), 'later cell')} ({first_few(examples, 3)})"
        self._remarks.once(f"context cells of {self._name}", message)

"""Items and what is known about them, held by column."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeAlias, TypeVar, overload

import numpy as np
from scipy.sparse import csr_array

from seqsvm.core.arrays import Array, Indices, Mask, Matrix, Sparse
from seqsvm.core.errors import Error, did_you_mean


class HasRows(Protocol):
    """A collection that can give some of its rows, as a kernel's points can."""

    def __len__(self) -> int: ...

    def take(self, rows: Indices, /) -> Self: ...


Cell = TypeVar("Cell")
Rows = TypeVar("Rows", bound=Array | Sparse | HasRows)


@overload
def take(column: list[Cell], rows: Indices) -> list[Cell]: ...
@overload
def take(column: Rows, rows: Indices) -> Rows: ...
def take(column: Any, rows: Indices) -> object:
    """Some rows of a list, a matrix or a kernel's points.

    The result may share memory with the whole. All the rows in order cost no copy, and nor do the leading
    rows of a sparse matrix, which is where a training set lies.
    """
    is_matrix = hasattr(column, "shape")
    size = column.shape[0] if is_matrix else len(column)
    leading = len(rows) > size // 2 and np.array_equal(rows, np.arange(len(rows)))
    if len(rows) == size and (leading or not size):
        return column
    if isinstance(column, list):
        return _from_list(column, rows)
    if leading and isinstance(column, csr_array):
        end = column.indptr[len(rows)]
        parts = column.data[:end], column.indices[:end], column.indptr[: len(rows) + 1]
        return csr_array(parts, (len(rows), column.shape[1]))
    return column[rows] if is_matrix else column.take(rows)


def _from_list(cells: list[Cell], rows: Indices) -> list[Cell]:
    """Consecutive rows are taken as a slice, which is far quicker."""
    if len(rows) and 0 <= rows[0] <= rows[-1] < len(cells) and (np.diff(rows) == 1).all():
        return cells[rows[0] : rows[-1] + 1]
    return [cells[row] for row in rows.tolist()]


ContextValues: TypeAlias = Array | list[str]
"""Numbers as float64, dates as datetime64[s], or categories. Missing ones are NaN, NaT or empty."""


def missing_values(values: ContextValues) -> Mask:
    if isinstance(values, list):
        return np.array([not value for value in values], bool)
    missing: Mask = np.isnan(values)
    return missing


@dataclass(frozen=True, eq=False)
class ContextTable:
    """What is known of some items beside their content, by column. There is at least one column."""

    columns: Mapping[str, ContextValues]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def take(self, rows: Indices) -> "ContextTable":
        return ContextTable({name: take(values, rows) for name, values in self.columns.items()})

    def blank(self) -> Mask:
        """The items of which nothing is known."""
        blank: Mask = np.logical_and.reduce([missing_values(values) for values in self.columns.values()])
        return blank


@dataclass(frozen=True, eq=False)
class Items:
    """Documents, sequences or vectors.

    A field is a list of strings or a matrix. A missing string is empty. Sequences keep their case, gaps
    and stops, less white space and position numbers, so that positions are the input's own.
    """

    ids: list[str]
    fields: Mapping[str, list[str] | Matrix]
    descriptions: list[str] | None = None
    context: ContextTable | None = None
    """It is no part of the content, so only a stage that reads context sees it."""

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Indices) -> "Items":
        return Items(
            take(self.ids, rows),
            {name: take(column, rows) for name, column in self.fields.items()},
            self.descriptions and take(self.descriptions, rows),
            None if self.context is None else self.context.take(rows),
        )

    def strings(self, field: str | None = None) -> list[str]:
        """The `content`, where it is known to be text or sequences."""
        column = self.content(field)
        assert isinstance(column, list)
        return column

    def letters(self) -> int:
        """How many characters or residues they hold in all."""
        return sum(sum(map(len, column)) for column in self.fields.values() if isinstance(column, list))

    def content(self, field: str | None = None) -> list[str] | Matrix:
        """One field; or else all the text joined by line ends; or, with no text, the vectors."""
        if field is not None:
            if field not in self.fields:
                hint = did_you_mean(field, self.fields) or f"; they have {', '.join(self.fields)}"
                raise Error(f"the items have no field named {field}{hint}")
            return self.fields[field]
        texts = [column for column in self.fields.values() if isinstance(column, list)]
        if len(texts) > 1:
            return ["\n".join(parts) for parts in zip(*texts, strict=True)]
        if not self.fields:
            raise Error("the items have only ids, so only a precomputed kernel can read them")
        return texts[0] if texts else next(iter(self.fields.values()))


@dataclass(frozen=True, eq=False)
class Split:
    """Sorted row numbers to train and test on. A per-category task scores just its one `category`."""

    name: str
    train: Indices
    test: Indices
    category: int | None = None
    by_time: bool = False
    """Whether it was cut so that the test items are later than the training items."""
    inner_groups: Indices | None = None
    """A group for each training row, where those were grouped without the test rows."""

"""Items and what is known about them, held by column."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from seqsvm.core.arrays import Indices, Matrix
from seqsvm.core.errors import Error, did_you_mean


def take(column: Any, rows: Indices) -> Any:
    """Some rows of a list, a matrix or a kernel's points. The result may share memory with the whole:
    all the rows in order cost no copy, nor do the first rows of a sparse matrix, as a training set is."""
    size = column.shape[0] if hasattr(column, "shape") else len(column)
    if len(rows) == size and np.array_equal(rows, np.arange(size)):
        return column
    if isinstance(column, list):
        return [column[row] for row in rows.tolist()]
    if (
        getattr(column, "format", None) == "csr"
        and len(rows) > size // 2
        and np.array_equal(rows, np.arange(len(rows)))
    ):
        end = column.indptr[len(rows)]
        parts = column.data[:end], column.indices[:end], column.indptr[: len(rows) + 1]
        return type(column)(parts, (len(rows), column.shape[1]))
    return column[rows] if hasattr(column, "shape") else column.take(rows)


@dataclass(frozen=True, eq=False)
class Items:
    """Documents, sequences or vectors.

    A field is a list of strings or a matrix. A missing string is empty. Sequences keep their case, gaps
    and stops, less white space and position numbers, so that positions are the input's own.
    """

    ids: list[str]
    fields: Mapping[str, list[str] | Matrix]
    descriptions: list[str] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Indices) -> "Items":
        return Items(
            take(self.ids, rows),
            {name: take(column, rows) for name, column in self.fields.items()},
            self.descriptions and take(self.descriptions, rows),
        )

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

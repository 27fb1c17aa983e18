"""Predictions as Parquet."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.predictions.batch import Column, Columns, LabelLists, Predicted
from seqsvm.predictions.columns import Extras, table_columns

if TYPE_CHECKING:
    import pyarrow


def parquet_columns(batch: Predicted, extras: Extras) -> Columns:
    """The columns of any table, except that several labels are a list and not joined text."""
    columns = table_columns(batch, extras)
    if batch.task.overlapping:
        columns["label"] = LabelLists(batch.chosen_labels(batch.categories))
    return columns


def write_parquet(parts: Iterable[Columns], path: Path) -> None:
    """A row group for each part. Figures are float64, positions are int64, and an empty cell is null."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise Error(
            "writing Parquet needs pyarrow: pip install pyarrow, or write .tsv or .csv instead"
        ) from None

    tables = (pyarrow.table({name: _array(column) for name, column in part.items()}) for part in parts)
    first = next(tables)
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _array(column: Column) -> "pyarrow.Array":
    import pyarrow

    if isinstance(column, np.ndarray):
        if np.issubdtype(column.dtype, np.integer):
            return pyarrow.array(column, pyarrow.int64())
        return pyarrow.array(column.astype(np.float64), mask=np.isnan(column))
    if isinstance(column, LabelLists):
        return pyarrow.array(column, pyarrow.list_(pyarrow.string()))
    # An id may be a file's name, and that need not be valid Unicode.
    texts = [text.encode(errors="backslashreplace") if text else None for text in column]
    return pyarrow.array(texts, pyarrow.string())

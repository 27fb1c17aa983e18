"""Reading back a sheet that `seqsvm review` wrote."""

from collections.abc import Sequence
from dataclasses import replace

from seqsvm.data.tables.formulas import unguarded
from seqsvm.data.tables.table import Cell, InputTable

SUGGESTED, DOUBT, ACTION = REVIEW_COLUMNS = ("suggested_label", "label_doubt", "review_action")
"""The columns that `review` adds. A table that has them all is taken to be one of its sheets."""
TO_LABEL = "<to label>"
"""Stands for a label that is yet to be given, in data where an empty cell would mean "no class"."""


def is_review_sheet(header: Sequence[str]) -> bool:
    return set(REVIEW_COLUMNS) <= set(header)


def without_guards(table: InputTable) -> InputTable:
    """A sheet's cells as they were before it was written. Any other table is left as it is.

    In CSV and TSV, text like `@helpdesk` or `-/-` is written after an apostrophe, or a spreadsheet would run
    it. That apostrophe must not become part of a text, an id or a label.
    """
    if table.names is None or not is_review_sheet(table.names):
        return table

    def restored(cells: Sequence[Cell]) -> list[Cell]:
        return [unguarded(cell) if isinstance(cell, str) else cell for cell in cells]

    return replace(
        table,
        names=list(map(unguarded, table.names)),
        sample=list(map(restored, table.sample)),
        rows=((line, restored(cells)) for line, cells in table.rows),
    )

"""A sheet's cells as the text that its user sees."""

import datetime
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import tidy
from seqsvm.data.tables.table import TextRow


class Merge(NamedTuple):
    """A cell that is merged with those below it. Rows count from 1, and columns from 0."""

    first_row: int
    last_row: int
    column: int


def value_as_shown(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return tidy(value.replace("\r\n", "\n").replace("\r", "\n"))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def sheet_rows(rows: Iterable[list[str]], merges: Iterable[Merge]) -> Iterator[TextRow]:
    """The numbered rows, with a merged cell's value in each row that it spans and that is not empty.

    A value is not copied sideways, as that would make a title look like a row of the table.

    >>> list(sheet_rows([["farm", "wheat"], ["", "oats"], ["", "loan"]], [Merge(1, 2, 0)]))
    [(1, ['farm', 'wheat']), (2, ['farm', 'oats']), (3, ['', 'loan'])]
    """
    waiting = sorted((merge for merge in merges if merge.last_row > merge.first_row), reverse=True)
    spanning: dict[int, tuple[int, str]] = {}  # by column, the last row and the value
    for number, cells in enumerate(rows, 1):
        if not any(cells):
            cells = []
        for column, (last_row, value) in spanning.items():
            if cells and number <= last_row:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = value
        while waiting and waiting[-1].first_row <= number:
            merge = waiting.pop()
            if merge.column < len(cells):
                spanning[merge.column] = merge.last_row, cells[merge.column]
        yield number, cells


def warn_of_errors(source: Source, errors: list[str]) -> None:
    """Each of `errors` is an error with its cell's address, such as "#N/A in B4"."""
    if errors:
        warn(
            f"{source.name}: {count(len(errors), 'cell holds', 'cells hold')} an error, and read as "
            f"empty: {first_few(errors)}. Mend the formulas, or type the values in"
        )


def unreadable(source: Source, error: BaseException) -> Error:
    return Error(f"{source.name} is not a readable workbook ({error}); save it again as .xlsx")

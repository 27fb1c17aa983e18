"""Rows below a header that describe the columns further, as survey tools and instruments write them."""

import re
from collections.abc import Sequence

from seqsvm.data.context.columns import is_missing
from seqsvm.data.tables.numbers import is_number

_MOST_SUBHEADERS = 3
_ROWS_COMPARED = 50
_SURVEY_MARK = re.compile(r'\{"ImportId"\s*:|Open-Ended Response$')
"""Qualtrics' last header row, and SurveyMonkey's."""
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b")
_NOT_A_HEADING = frozenset(("unknown", "inf", "-inf"))
"""Among numbers these are values, as the marks for a missing one are."""


def subheaders(header: Sequence[str], below: Sequence[Sequence[str]]) -> int:
    """How many of the rows below the header are surely a part of it."""
    for position, cells in enumerate(below[:_MOST_SUBHEADERS]):
        if any(map(_SURVEY_MARK.match, cells)):
            return position + 1
    if below and below[0] != header and looks_like_subheader(below):
        # `Start Date` below `StartDate`
        repeats_a_name = any(_letters(a) == _letters(b) != "" for a, b in zip(header, below[0], strict=False))
        return int(repeats_a_name)
    return 0


def looks_like_subheader(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has words above every column of numbers or dates, and shares no value."""
    others = rows[_MOST_SUBHEADERS : _MOST_SUBHEADERS + _ROWS_COMPARED]
    if len(others) < _MOST_SUBHEADERS:
        return False
    found = False
    for index, cell in enumerate(rows[0]):
        if _is_measured(cell):
            return False
        if not (is_missing(cell.strip()) or cell.strip().lower() in _NOT_A_HEADING):
            column = [row[index] for row in others if index < len(row) and row[index].strip()]
            if cell in column:
                return False
            found = found or (bool(column) and all(map(_is_measured, column)))
    return found


def _is_measured(cell: str) -> bool:
    return is_number(cell) or _DATE.match(cell) is not None


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())

"""Numbers as spreadsheets write them."""

import math
import re
from collections.abc import Iterable

import numpy as np

from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error

LARGEST = 1e30
"""Trees work in single precision, which ends at 3e38. This leaves room for sums."""

PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
"""As programs write one: with a decimal point, and no marks between thousands."""

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+|\d{1,3}([,. \xa0\u202f]\d{3})+([.,]\d+)?)([eE][-+]?\d+)?")
_GROUPED_BY_COMMAS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][-+]?\d+)?")


def is_number(cell: object) -> bool:
    return isinstance(cell, str) and _NUMBER.fullmatch(cell.strip()) is not None


def _plain(cell: str) -> str:
    """Without spaces between thousands, and with an ASCII minus."""
    return re.sub(r"(?<=\d)\s(?=\d{3})", "", cell.strip()).replace("−", "-")


def shows_decimal_comma(cells: Iterable[object]) -> bool:
    """Whether a cell has a comma that can only be a decimal mark.

    >>> shows_decimal_comma(["1,234", "0,5"]), shows_decimal_comma(["1,234"])
    (True, False)
    """
    texts = (_plain(cell) for cell in cells if isinstance(cell, str) and "," in cell)
    return any(_DECIMAL_COMMA.fullmatch(text) and not _GROUPED_BY_COMMAS.fullmatch(text) for text in texts)


def read_number(cell: object, decimal_comma: bool, where: str) -> float:
    """A finite number. One that could be read two ways is an error."""
    text = _plain(cell) if isinstance(cell, str) else "?"
    decimal, grouped = _DECIMAL_COMMA.fullmatch(text), _GROUPED_BY_COMMAS.fullmatch(text)
    if _GROUPED_BY_POINTS.fullmatch(text) if decimal_comma else decimal and grouped:
        raise Error(f"{where}: {text} can be read two ways; write decimal points and no thousands marks")
    if decimal:
        text = text.replace(".", "").replace(",", ".")
    elif grouped:
        text = text.replace(",", "")
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        found = f"{cell!r:.40} is not a finite number" if text else "a number is missing"
        raise Error(f"{where}: {found}; fill it in or remove the row")
    if abs(value) > LARGEST:
        raise too_large(value, where)
    return value


def too_large(value: float, where: str) -> Error:
    return Error(
        f"{where}: {value:g} is too large to compute with (the limit is {LARGEST:g}); if it stands for a "
        "missing value, fill that in or remove the row, and otherwise rescale the numbers or take logarithms"
    )


def surely_usable(values: Array) -> bool:
    """True only if all are finite and none is too large. One sum of squares is the quickest test of both."""
    return float(np.vdot(values, values)) <= LARGEST**2


def check_sizes(values: Array, where: str) -> None:
    """Refuse finite values that are too large."""
    if not surely_usable(values):
        for extreme in (float(values.max()), float(values.min())):
            if abs(extreme) > LARGEST:
                raise too_large(extreme, where)

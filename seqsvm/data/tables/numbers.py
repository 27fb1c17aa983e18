"""Numbers as spreadsheets write them."""

import math
import re
from collections.abc import Iterable

from seqsvm.core.errors import Error

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+|\d{1,3}([,. \xa0\u202f]\d{3})+([.,]\d+)?)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][-+]?\d+)?")
_GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+")


def is_number(cell: object) -> bool:
    return isinstance(cell, str) and _NUMBER.fullmatch(cell.strip()) is not None


def _plain(cell: str) -> str:
    return re.sub(r"(?<=\d)\s(?=\d{3})", "", cell.strip()).replace("−", "-")


class NumberReader:
    """Reads cells that belong together. Those that can be read only one way say what a comma means."""

    def __init__(self, sample: Iterable[object]) -> None:
        cells = [_plain(cell) for cell in sample if isinstance(cell, str) and "," in cell]
        self.decimal_comma = any(_DECIMAL_COMMA.fullmatch(c) and not _THOUSANDS.fullmatch(c) for c in cells)

    def read(self, cell: object, where: str) -> float:
        text = _plain(cell) if isinstance(cell, str) else "?"
        decimal, grouped = _DECIMAL_COMMA.fullmatch(text), _THOUSANDS.fullmatch(text)
        if (decimal and grouped and not self.decimal_comma) or (
            self.decimal_comma and _GROUPED_BY_POINTS.fullmatch(text)
        ):
            raise Error(f"{where}: {text} can be read two ways; write decimal points and no thousands marks")
        text = (
            text.replace(".", "").replace(",", ".") if decimal else text.replace(",", "") if grouped else text
        )
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            found = f"{cell!r:.40} is not a finite number" if text else "a number is missing"
            raise Error(f"{where}: {found}; fill it in or remove the row")
        return value

"""What a context column holds. That is decided once, from the training cells, and the model remembers it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal

from seqsvm.core.errors import Error
from seqsvm.core.settings import Settings
from seqsvm.data.context.dates import DateOrder, possible_dates
from seqsvm.data.tables.numbers import is_number, shows_decimal_comma

Holds = Literal["numbers", "categories", "dates"]

_MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "?", "."))
_UNITS = "$€£¥₹%"
_PADDED_CODE = re.compile(r"0\d+")
_FEW_VALUES = 20


class ContextColumn(Settings):
    """How the cells of one context column are read."""

    holds: Holds
    unit: str = ""
    """For numbers: the currency sign or percent sign that they were written with."""
    decimal_comma: bool = False
    order: DateOrder | None = None
    """For dates like 13/02/2024."""
    categories: tuple[str, ...] = ()
    """Those of the training items, each in the first spelling that occurs."""


def is_missing(cell: str) -> bool:
    """Whether a cell among numbers or dates is missing. Not for categories, where NA may be North America."""
    return cell.lower() in _MISSING


def without_unit(cell: str, unit: str) -> str:
    """A number without its column's currency sign or percent sign.

    >>> without_unit("-$5", "$"), without_unit("5 €", "€"), without_unit("5 €", "$")
    ('-5', '5', '5 €')
    """
    return cell.replace(unit, "", 1).strip() if unit else cell


def what_it_holds(cells: Sequence[str]) -> Holds:
    """Numbers or dates may have a few cells among them that are neither. Anything else is categories.

    >>> what_it_holds(["3,5", "n/a", "$12"]), what_it_holds(["2024-05-01", ""])
    ('numbers', 'dates')
    >>> what_it_holds(["02139", "10027"]), what_it_holds(["1", "2", "3", "4+"] * 5)
    ('categories', 'categories')
    """
    counts = Counter(cell for cell in cells if not is_missing(cell))
    total = counts.total()
    if not total:
        return "categories"

    def how_many(fits: Callable[[str], object]) -> int:
        return sum(times for cell, times in counts.items() if fits(cell))

    if how_many(_PADDED_CODE.fullmatch) and not how_many(lambda cell: not cell.isdecimal()):
        return "categories"  # such as postcodes
    # Where a few values repeat, categories lose nothing, and they keep the cells that are no numbers.
    few = len(counts) <= min(_FEW_VALUES, total / 2)
    numbers = how_many(lambda cell: is_number(re.sub(f"[{_UNITS}]", "", cell)))
    if numbers == total or (numbers >= 0.7 * total and not few):
        return "numbers"
    return "dates" if how_many(possible_dates) >= 0.7 * total else "categories"


def guess_column(cells: Sequence[str], where: Callable[[int], str]) -> ContextColumn:
    """Decide from the training cells how a column is read. `where` names a cell by its index."""
    holds = what_it_holds(cells)
    if holds == "dates":
        return ContextColumn(holds=holds, order=_date_order(cells, where))
    if holds == "numbers":
        unit = max(_UNITS, key=(joined := "".join(cells)).count)
        unit = unit if unit in joined else ""
        bare = (without_unit(cell, unit) for cell in cells)
        return ContextColumn(holds=holds, unit=unit, decimal_comma=shows_decimal_comma(bare))
    spellings: dict[str, str] = {}
    for cell in filter(None, cells):
        spellings.setdefault(cell.casefold(), cell)
    return ContextColumn(holds=holds, categories=sorted(spellings.values()))


def _date_order(cells: Sequence[str], where: Callable[[int], str]) -> DateOrder | None:
    """The order of the first date that has only one. Dates that do not fit it are named as they are read."""
    for cell in cells:
        orders = list(possible_dates(cell))
        if len(orders) == 1 and orders[0]:
            return orders[0]
    for index, cell in enumerate(cells):
        if len(set(possible_dates(cell).values())) > 1:
            raise ambiguous_date(cell, where(index))
    return None


def ambiguous_date(cell: str, where: str) -> Error:
    return Error(
        f"{where}: {cell} can be read with the day first or with the month first, and no training date "
        "shows which; write the dates as year-month-day"
    )

"""Dates as spreadsheets and databases write them.

A time is read as the clock showed it, whatever its zone, since it is the local hour and weekday that tell.
"""

import re
from contextlib import suppress
from datetime import datetime
from typing import Literal

DateOrder = Literal["day first", "month first"]

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_TIME = (
    r"(?:(?:T|,?\s+)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?P<half>[AP]M)?\s*(?:Z|UTC|GMT)?(?:[-+]\d\d(?::?\d\d)?)?)?"
)
_WEEKDAY = r"(?:[a-z]{3,9},\s+)?"
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
        _WEEKDAY + r"(?P<day>\d\d?)\.?[- ](?P<month>[a-z]{3,9})\.?[- ](?P<year>\d{4}|\d\d)",
        _WEEKDAY + r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
        r"(?P<year>\d{4})[-/](?P<month>\d\d)",
    )
]
_LAST_SHORT_YEAR = 68  # as in POSIX, 68 is 2068 and 69 is 1969


def possible_dates(cell: str) -> dict[DateOrder | None, datetime]:
    """What a cell can mean under each order of day and month. The key is None where order has no say.

    >>> [(order, date.month) for order, date in possible_dates("01/02/2024").items()]
    [('day first', 2), ('month first', 1)]
    >>> list(possible_dates("13/02/2024")), list(possible_dates("3 May 2024")), possible_dates("soon")
    (['day first'], [None], {})
    """
    found = next(filter(None, (form.fullmatch(cell) for form in _FORMS)), None)
    if found is None:
        return {}
    parts = found.groupdict("")
    days_and_months: dict[DateOrder | None, tuple[str, str]]
    if "one" in parts:
        one, other = parts["one"], parts["other"]
        days_and_months = {"day first": (one, other), "month first": (other, one)}
    else:
        days_and_months = {None: (parts.get("day", "1"), parts["month"])}
    dates = {}
    for order, (day, month) in days_and_months.items():
        with suppress(ValueError):  # there is no such day
            dates[order] = datetime(_year(parts["year"]), _month(month), int(day), *_clock(parts))
    return dates


def _year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 4:
        return year
    return year + (2000 if year <= _LAST_SHORT_YEAR else 1900)


def _month(written: str) -> int:
    """0 for a word that is no month."""
    if written.isdecimal():
        return int(written)
    return next((number for number, name in enumerate(_MONTHS, 1) if name.startswith(written.lower())), 0)


def _clock(parts: dict[str, str]) -> tuple[int, int, int]:
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if half := parts["half"].upper():
        hour = hour % 12 + (12 if half == "PM" else 0)
    return hour, minute, second

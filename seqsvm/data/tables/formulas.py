"""Keeping users' text from being run by a spreadsheet."""

import re

from seqsvm.data.tables.numbers import PLAIN_NUMBER

_NUMBER_OR_SIGN = re.compile(rf"{PLAIN_NUMBER.pattern}|[-+]")
_START = re.compile(r"[\t\r]|\s*[-=+@]")
_START_AFTER_NUL = re.compile(f"\0(?:{_START.pattern})")


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run a cell that holds this.

    >>> is_formula("=SUM(A1)"), is_formula("-1")
    (True, False)
    """
    return bool(_START.match(text)) and not _NUMBER_OR_SIGN.fullmatch(text)


def may_hold_formula(texts: list[str]) -> bool:
    """False if none of the texts is a formula, found by a single search."""
    return bool(_START_AFTER_NUL.search("\0" + "\0".join(texts)))


def guarded(text: str) -> str:
    """With an apostrophe before a formula. One that has some already gets another, so that it reads back.

    >>> [unguarded(guarded(text)) for text in ("=A1", "'=A1", "'tis")]
    ['=A1', "'=A1", "'tis"]
    """
    return f"'{text}" if is_formula(text.lstrip("'")) else text


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if is_formula(cell.lstrip("'")) else cell

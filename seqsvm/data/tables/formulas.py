"""Keeping users' text from being run by a spreadsheet."""

import re

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]")
_FORMULA_STARTS = frozenset("=+-@\t\r")


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run a cell that holds this.

    >>> is_formula("=SUM(A1)"), is_formula("-1")
    (True, False)
    """
    risky = text[:1] in _FORMULA_STARTS or text.lstrip()[:1] in _FORMULA_STARTS
    return risky and not _NUMBER.fullmatch(text)


def guarded(text: str) -> str:
    """With an apostrophe before a formula. One that has some already gets another, so that it reads back.

    >>> [unguarded(guarded(text)) for text in ("=A1", "'=A1", "'tis")]
    ['=A1', "'=A1", "'tis"]
    """
    return f"'{text}" if is_formula(text.lstrip("'")) else text


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if is_formula(cell.lstrip("'")) else cell

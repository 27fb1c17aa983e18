"""Writing CSV and TSV so that users' text stays text in a spreadsheet."""

import re
from collections.abc import Iterable
from typing import IO, Any

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]")
_FORMULA_STARTS = frozenset("=+-@\t\r")


def safe_cell(text: str) -> str:
    """An apostrophe before whatever a spreadsheet would run as a formula.

    >>> safe_cell("=SUM(A1)"), safe_cell("-1"), safe_cell("+1")
    ("'=SUM(A1)", '-1', '+1')
    """
    risky = text[:1] in _FORMULA_STARTS or (text[:1].isspace() and text.lstrip()[:1] in _FORMULA_STARTS)
    return f"'{text}" if risky and not _NUMBER.fullmatch(text) else text


class TableWriter:
    """Like `csv.writer`, which does not quote a lone carriage return in every version of Python."""

    def __init__(self, stream: IO[str], delimiter: str) -> None:
        self._stream, self._delimiter = stream, delimiter
        self._needs_quotes = re.compile(f'["\r\n{re.escape(delimiter)}]').search

    def cell(self, value: Any) -> str:
        if not isinstance(value, str):
            return "" if value is None else str(value)
        text = safe_cell(value)
        return '"' + text.replace('"', '""') + '"' if self._needs_quotes(text) else text

    def column(self, texts: list[str]) -> list[str]:
        """`cell` for many strings, at almost no cost when none needs care."""
        joined = "".join(texts)
        plain = not any(mark in joined for mark in ('"', "\r", "\n", self._delimiter))
        if plain and _FORMULA_STARTS.isdisjoint({text.lstrip()[:1] for text in texts}) and "\t" not in joined:
            return texts
        return list(map(self.cell, texts))

    def writerow(self, row: Iterable[Any]) -> None:
        self._stream.write(self._delimiter.join(map(self.cell, row)) + "\n")

    def writerows(self, rows: Iterable[Iterable[Any]]) -> None:
        for row in rows:
            self.writerow(row)


def table_writer(stream: IO[str], delimiter: str) -> TableWriter:
    """Strings are made safe and quoted as needed, None is an empty cell, and numbers are written by `str`."""
    return TableWriter(stream, delimiter)

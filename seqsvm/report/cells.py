"""Writing CSV, TSV and workbooks so that users' text stays text in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn

SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]")
_FORMULA_STARTS = frozenset("=+-@\t\r")
_FORMULA_LINE = re.compile(r"\n[^\S\n]*[-=+@]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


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
        if any(mark in joined for mark in ('"', "\r", "\n", "\t", self._delimiter)):
            return list(map(self.cell, texts))
        risky = any(mark in joined for mark in "=+-@") and _FORMULA_LINE.search("\n".join(["", *texts]))
        return list(map(self.cell, texts)) if risky else texts

    def writerow(self, row: Iterable[Any]) -> None:
        self._stream.write(self._delimiter.join(map(self.cell, row)) + "\n")

    def writerows(self, rows: Iterable[Iterable[Any]]) -> None:
        for row in rows:
            self.writerow(row)


def write_workbook(path: Path, title: str, rows: Iterable[Iterable[Any]]) -> None:
    """One sheet, whose first row is a header. Every string is stored as text, whatever it looks like."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    cut = 0

    def stored(value: Any) -> Any:
        nonlocal cut
        if not value or not isinstance(value, str):
            return None if value == "" else value
        cut += len(value) > CELL_CHARACTERS
        cell = WriteOnlyCell(sheet, _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], value))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    try:
        for number, row in enumerate(rows, 1):
            if number > SHEET_ROWS:
                raise Error(
                    f"a sheet holds at most {SHEET_ROWS:,} rows; write TSV, CSV or JSON Lines instead"
                )
            sheet.append(list(map(stored, row)))
    except BaseException:
        sheet.close()
        raise
    book.save(path)
    if cut:
        warn(f"A sheet's cell holds at most {CELL_CHARACTERS:,} characters; {cut:,} were cut to that")

"""Predictions as an Excel workbook."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.predictions.batch import Columns
from seqsvm.predictions.columns import finite_or_none

SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def fits_a_cell(text: str) -> bool:
    """Whether a sheet would hold it unchanged."""
    return len(text) <= CELL_CHARACTERS and not _NOT_XML.search(text)


def write_workbook(
    parts: Iterable[Columns], path: Path, title: str = "predictions", widths: Sequence[int] = ()
) -> None:
    """One sheet, whose first row is a header. Every string is stored as text, whatever it looks like.

    `widths` are those of the columns, in characters.
    """
    # openpyxl is slow to import, and the other formats do without it.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for number, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    cut = 0

    def stored(value: object) -> object:
        nonlocal cut
        if not isinstance(value, str):
            return value
        if not value:
            return None
        text = _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], value)
        cut += len(text) > CELL_CHARACTERS
        cell = WriteOnlyCell(sheet, text)
        cell.data_type, cell.number_format = "s", "@"
        return cell

    # A sheet or an archive that is left open on a full disk prints a traceback when it is collected.
    # So both are closed here, whatever happens; `Workbook.save` would not close its archive.
    try:
        for row in _rows(parts):
            sheet.append(list(map(stored, row)))
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).save()
    except Exception as error:
        if type(error).__module__ == "lxml.etree":  # openpyxl writes through lxml where that is installed
            raise OSError(f"its rows could not be stored in the temporary folder ({error})") from error
        raise
    finally:
        with suppress(Exception):
            sheet.close()
    if cut:
        warn(f"A sheet's cell holds at most {CELL_CHARACTERS:,} characters; {cut:,} were cut to that")


def _rows(parts: Iterable[Columns]) -> Iterator[Iterable[object]]:
    """The header, and then the rows."""
    total = 1
    for number, columns in enumerate(parts):
        if number == 0:
            yield list(columns)
        total += len(next(iter(columns.values())))
        if total > SHEET_ROWS:
            raise Error(f"a sheet holds at most {SHEET_ROWS:,} rows; write TSV, CSV or JSON Lines instead")
        cells = [finite_or_none(each) if isinstance(each, np.ndarray) else each for each in columns.values()]
        yield from zip(*cells, strict=True)

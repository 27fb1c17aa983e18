"""Excel's old .xls workbooks, and OpenDocument's .ods."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING

from seqsvm.core.errors import Error
from seqsvm.data.files.find import Source, open_zip, reading_errors
from seqsvm.data.formats.base import Sheet
from seqsvm.data.formats.workbooks.cells import Merge, sheet_rows, unreadable, value_as_shown, warn_of_errors
from seqsvm.data.tables.table import TextRow

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_old_office(start: bytes) -> bool:
    return start.startswith(b"\xd0\xcf\x11\xe0")


def is_ods(start: bytes) -> bool:
    """The first member of an OpenDocument zip states its type, and is not compressed."""
    return start.startswith(b"PK\x03\x04") and b"opendocument.spreadsheet" in start[:200]


def read_xls(source: Source, content: bytes) -> list[Sheet]:
    try:
        return _sheets(source, content, None)
    except Error as error:
        raise Error(
            f"{source.name} is an Office file that is damaged, has a password or is no workbook; "
            "save it as .xlsx or CSV"
        ) from error


def read_ods(source: Source, content: bytes) -> list[Sheet]:
    with (
        reading_errors(source.name),
        open_zip(io.BytesIO(content), len(content), source.name) as archive,
        _workbook_errors(source),
        archive.open("content.xml") as xml,
    ):
        merges = _ods_merges(xml)
    return _sheets(source, content, merges)


@contextmanager
def _workbook_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in calamine's Rust is no `Exception`
        raise unreadable(source, error) from error


def _sheets(source: Source, content: bytes, merges: Mapping[str, list[Merge]] | None) -> list[Sheet]:
    """`merges` is by sheet. If it is None they are asked of calamine, which knows them for .xls only."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _workbook_errors(source):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return [
        Sheet(
            each.name,
            each.visible == SheetVisibleEnum.Visible,
            partial(_rows, source, book, each.name, None if merges is None else merges.get(each.name, [])),
        )
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
    ]


def _rows(
    source: Source, book: "CalamineWorkbook", title: str, merges: list[Merge] | None
) -> Iterator[TextRow]:
    with _workbook_errors(source):
        sheet = book.get_sheet_by_name(title, load_merged_cells=merges is None)
        rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if merges is None:
        merges = [Merge(top + 1, bottom + 1, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
    errors: list[str] = []
    yield from sheet_rows(_texts(rows, errors), merges)
    warn_of_errors(source, errors)


def _texts(rows: Sequence[Sequence[object]], errors: list[str]) -> Iterator[list[str]]:
    """Each row's cells. One that holds an error is empty, and is added to `errors`."""
    from openpyxl.utils import get_column_letter
    from python_calamine import CellError

    for row, values in enumerate(rows, 1):
        texts = []
        for column, value in enumerate(values, 1):
            if isinstance(value, CellError):
                errors.append(f"{value.value} in {get_column_letter(column)}{row}")
                texts.append("")
            else:
                texts.append(value_as_shown(value))
        yield texts


def _ods_merges(xml: IO[bytes]) -> dict[str, list[Merge]]:
    """By sheet. A row or a cell may stand for several that are alike, so positions must be counted."""
    from openpyxl.xml.functions import iterparse  # which refuses XML that expands without end

    merges: dict[str, list[Merge]] = defaultdict(list)
    title, row = "", 1
    for event, element in iterparse(xml, ("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            title, row = element.get(f"{_TABLE}name", ""), 1
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            column = 0
            for cell in element:
                if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    merges[title].append(Merge(row, row + height - 1, column))
                column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            element.clear()
    return merges

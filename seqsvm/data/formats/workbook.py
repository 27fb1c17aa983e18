"""Excel workbooks."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

from seqsvm.core.errors import Error
from seqsvm.data.files.find import Source, open_zip, reading_errors
from seqsvm.data.files.text import tidy
from seqsvm.data.formats.base import Sheet
from seqsvm.data.tables.table import TextRow


def is_zipped(start: bytes) -> bool:
    return start.startswith(b"PK\x03\x04")


def read_sheets(source: Source, content: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    with reading_errors(source.name), open_zip(io.BytesIO(content), len(content), source.name) as archive:
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise Error(f"{source.name} is zipped, but is not an .xlsx workbook; unpack it or save it as CSV")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    except Exception as error:  # openpyxl lets all kinds through
        raise _damaged(source, error) from error
    return [Sheet(each.title, each.sheet_state == "visible", partial(_rows, each, source)) for each in sheets]


def _damaged(source: Source, error: Exception) -> Error:
    return Error(f"{source.name} is not a readable workbook ({error}); save it again as .xlsx")


def _rows(sheet: Any, source: Source) -> Iterator[TextRow]:
    try:
        sheet.reset_dimensions()  # some writers state them wrongly
        for number, cells in enumerate(sheet.iter_rows(), 1):
            texts = [_as_shown(cell) for cell in cells]
            yield number, texts if any(texts) else []
    except Exception as error:
        raise _damaged(source, error) from error


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return tidy(value.replace("_x000D_", "\r").replace("\r\n", "\n").replace("\r", "\n"))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float):
        # Formats such as 000 and 0.00 are how a sheet keeps 007 and 1.10 as they were typed.
        if padded := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format or ""):
            shown = f"{value:0{len(padded[0])}.{len(padded[2] or '')}f}"
            if float(shown) == value:
                return shown
        return str(value).removesuffix(".0")
    return str(value)

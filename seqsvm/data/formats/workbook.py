"""Excel workbooks."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.wording import first_few
from seqsvm.data.files.find import Source, open_zip, reading_errors
from seqsvm.data.files.text import tidy
from seqsvm.data.records import Request
from seqsvm.data.tables.table import Row, Table, as_table, names_a_column


def workbook_table(source: Source, content: bytes, request: Request) -> Table:
    from openpyxl import load_workbook

    with reading_errors(source.name), open_zip(io.BytesIO(content), len(content), source.name) as archive:
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise Error(f"{source.name} is zipped, but is not an .xlsx workbook; unpack it or save it as CSV")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    except Exception as error:  # openpyxl lets all kinds through
        raise _damaged(source, error) from error
    sheet = _choose(sheets, source, request)
    rows = islice(_rows(sheet, source), request.settings.skip, None)
    return as_table(replace(source, unit="row"), rows, request)


def _damaged(source: Source, error: Exception) -> Error:
    return Error(f"{source.name} is not a readable workbook ({error}); save it again as .xlsx")


def _choose(sheets: list[Any], source: Source, request: Request) -> Any:
    by_name = {sheet.title: sheet for sheet in sheets}
    if (wanted := request.settings.sheet) is not None:
        if wanted not in by_name:
            raise Error(f"{source.name} has no sheet named {wanted}; it has {first_few(list(by_name), 20)}")
        return by_name[wanted]
    if not sheets:
        raise Error(f"{source.name} has no sheets")
    if len(sheets) == 1:
        return sheets[0]

    def promise(sheet: Any) -> tuple[bool, ...]:
        rows = [[cell for cell in cells if cell] for _, cells in islice(_rows(sheet, source), 30)]
        return (
            any(rows),
            sheet.sheet_state == "visible",
            sheet.title == request.remembered.get("sheet"),
            sum(len(cells) > 1 for cells in rows) > 1,
            any(names_a_column(cells, request) for cells in rows),
        )

    sheet = max(sheets, key=promise)
    request.found(sheet=sheet.title)
    note(f"{source.name} has {len(sheets)} sheets; reading {sheet.title} (data.sheet picks another)")
    return sheet


def _rows(sheet: Any, source: Source) -> Iterator[Row]:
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

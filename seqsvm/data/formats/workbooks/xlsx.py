"""Excel's .xlsx workbooks."""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from zipfile import ZipFile

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source, open_zip, reading_errors
from seqsvm.data.formats.base import Sheet
from seqsvm.data.formats.workbooks.cells import Merge, sheet_rows, unreadable, value_as_shown, warn_of_errors
from seqsvm.data.tables.table import TextRow

_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")
"""XML cannot hold control characters, so Excel writes `_x000B_` for one, and `_x005F_` for a real `_`."""
_MERGE_OR_FORMULA = re.compile(rb"[<:](?:mergeCell|f)[ >/]")
_NEVER_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")


def is_zipped(start: bytes) -> bool:
    return start.startswith(b"PK\x03\x04")


def read_sheets(source: Source, content: bytes) -> list[Sheet]:
    from openpyxl.reader.excel import ExcelReader

    with reading_errors(source.name), open_zip(io.BytesIO(content), len(content), source.name) as archive:
        if not any(name.startswith("xl/") and name.endswith(".xml") for name in archive.namelist()):
            raise Error(f"{source.name} is zipped, but is not an .xlsx workbook; unpack it or save it as CSV")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
            reader.read()
            members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        calculated = not _NEVER_CALCULATED.search(reader.archive.read(reader.parser.workbook_part_name))
    except Exception as error:  # openpyxl lets all kinds through
        raise unreadable(source, error) from error
    return [
        Sheet(
            each.title,
            each.sheet_state == "visible",
            _Worksheet(source, each, reader.archive, members[each.title], calculated).rows,
        )
        for each in reader.wb.worksheets
    ]


@dataclass
class _Markup:
    """What openpyxl does not tell of a sheet while it streams the values."""

    merges: list[Merge] = field(default_factory=list)
    uncalculated: dict[str, None] = field(default_factory=dict)
    """The addresses of the formulas that have no stored result, in order."""


@dataclass
class _Worksheet:
    source: Source
    sheet: Any
    """openpyxl's."""
    archive: ZipFile
    member: str
    calculated: bool
    """False if a program wrote the workbook. Some store 0 as the result of every formula."""

    def rows(self) -> Iterator[TextRow]:
        errors: list[str] = []
        try:
            if formulas := list(self._markup.uncalculated):
                warn(
                    f"{self.source.name}: {count(len(formulas), 'formula has', 'formulas have')} no stored "
                    f"result, and read as empty: {first_few(formulas)}. Open the workbook in a spreadsheet "
                    "program, and save it again"
                )
            self.sheet.reset_dimensions()  # some writers state them wrongly
            texts = ([self._text(cell, errors) for cell in cells] for cells in self.sheet.iter_rows())
            yield from sheet_rows(texts, self._markup.merges)
        except Exception as error:
            raise unreadable(self.source, error) from error
        warn_of_errors(self.source, errors)

    def _text(self, cell: Any, errors: list[str]) -> str:
        value = cell.value
        if value is None:
            return ""
        if cell.data_type == "e":
            errors.append(f"{value} in {cell.coordinate}")
            return ""
        if isinstance(value, str):
            return value_as_shown(_ESCAPED.sub(lambda match: chr(int(match[1], 16)), value))
        if value == 0 and cell.coordinate in self._markup.uncalculated:
            return ""
        # Formats such as 000 and 0.00 are how a sheet keeps 007 and 1.10 as they were typed.
        if type(value) in (int, float) and (
            padded := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format or "")
        ):
            shown = f"{value:0{len(padded[0])}.{len(padded[2] or '')}f}"
            if float(shown) == value:
                return shown
        return value_as_shown(value)

    @cached_property
    def _markup(self) -> _Markup:
        from openpyxl.utils import range_boundaries
        from openpyxl.xml.functions import iterparse

        markup, xml = _Markup(), self.archive.read(self.member)
        if not _MERGE_OR_FORMULA.search(xml):
            return markup
        no_result = ("",) if self.calculated else ("", "0")
        for _, element in iterparse(io.BytesIO(xml)):
            namespace, _, tag = element.tag.rpartition("}")
            if tag == "mergeCell":
                column, first_row, _, last_row = range_boundaries(element.get("ref"))
                markup.merges.append(Merge(first_row, last_row, column - 1))
            elif tag == "c" and element.find(f"{namespace}}}f") is not None:
                result = element.findtext(f"{namespace}}}v")
                is_text = element.get("t") == "str" and result is not None  # which may be empty
                if not is_text and (result or "") in no_result:
                    markup.uncalculated[element.get("r", "?")] = None
            elif tag == "row":
                element.clear()
        return markup

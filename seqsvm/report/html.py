"""The report as one HTML file, which needs no network."""

import re
from dataclasses import replace
from functools import cache
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from seqsvm.report.blocks import Cell, Report, ReportTable, Row, as_cells, plain
from seqsvm.report.svg.colours import COLOURS, colour_of
from seqsvm.report.svg.document import as_svg

_LONGEST_UNWRAPPED = 30
_LETTERS_ON_A_PHONE = 44
_DARK_SHADE = 0.7  # above this, a cell's text must be light
_BREAKS = re.compile(r"(?<=[^_][_/])(?=[^\W_])")  # but not in a rank's prefix, as in g__Bacillus


def html_report(report: Report) -> str:
    return template("report.html").render(report=report)


def template(name: str) -> Template:
    """A page from `templates/`. Whatever text it is given stays text."""
    return _environment().get_template(name)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("seqsvm.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_finalize,
    )
    environment.globals.update(
        kind=lambda block: type(block).__name__,
        as_svg=as_svg,
        colour_of=colour_of,
        colours=COLOURS,
        is_wide=_is_wide,
        table_rows=_table_rows,
    )
    return environment


def _finalize(value: object) -> object:
    return plain(value) if type(value) is str else value


def _is_wide(table: ReportTable) -> bool:
    """Whether a phone should put each row's words on lines of their own, above its figures."""
    header = [Cell(max(cell.text.split(), key=len, default="")) for cell in as_cells(table.header)]
    columns = zip(header, *map(as_cells, (*table.rows, *table.footer)), strict=True)
    widths = [max(max(len(cell.text), len(cell.aside)) for cell in column) + 1 for column in columns]
    return sum(widths) > _LETTERS_ON_A_PHONE


def _table_rows(table: ReportTable, rows: list[Row]) -> Markup:
    """Built here because a report has tens of thousands of cells, and a template macro for each is slow."""
    if table.pair:
        rows = [[_bracketed(cell) for cell in as_cells(row)] for row in rows]
    columns = zip(*map(as_cells, (*table.rows, *table.footer)), strict=True)
    asides = [
        max(len(_bracketed(cell).aside if table.pair else cell.aside) for cell in column)
        for column in columns
    ]
    headings = [cell.text for cell in as_cells(table.header)]

    def markup(column: int, cell: Cell) -> str:
        if table.holds_words(column):
            return _words(cell, headings[column] if column else "")
        return _figure(cell, table.style == "sortable", asides[column])

    lines = ("".join(markup(*placed) for placed in enumerate(as_cells(row))) for row in rows)
    return Markup("\n".join(f"<tr>{line}</tr>" for line in lines))


def _bracketed(cell: Cell) -> Cell:
    return replace(cell, aside=f"({cell.aside})") if cell.aside else cell


def _words(cell: Cell, heading: str) -> str:
    """A phone shows the `heading` before the text."""
    text, attributes = escape(plain(cell.text)), ' class="words"'
    if len(cell.text) > _LONGEST_UNWRAPPED:
        text, attributes = _BREAKS.sub("<wbr>", text), ' class="words long"'
    for name, value in [("title", cell.whole), ("data-heading", heading)]:
        if value:
            attributes += f' {name}="{escape(plain(value))}"'
    return f"<td{attributes}>{text}</td>"


def _figure(cell: Cell, sortable: bool, aside_width: int) -> str:
    text, attributes = escape(plain(cell.text)), ""
    if cell.shade:
        attributes = f' style="--shade:{cell.shade:.0%}"'
    if cell.shade > _DARK_SHADE:
        attributes += ' class="dark"'
    if cell.value is not None and sortable:
        attributes += f' data-value="{cell.value:.6g}"'
    if cell.strong:
        text = f"<b>{text}</b>"
    if aside_width:
        text += f' <small style="--width:{aside_width}ch">{escape(plain(cell.aside))}</small>'
    return f"<td{attributes}>{text}</td>"

"""The report as one HTML file, which needs no network."""

from functools import cache
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from seqsvm.evaluation.results import RunResult
from seqsvm.report.blocks import Cell, ReportTable, Row, as_cells, plain
from seqsvm.report.outline import sections
from seqsvm.report.sections.run import RunView
from seqsvm.report.sections.summary import setting
from seqsvm.report.svg import COLOURS

_LONGEST_UNWRAPPED = 30
_DARK_SHADE = 0.7  # above this, a cell's text must be light


def html_report(result: RunResult) -> str:
    run = RunView(result)
    return template("report.html").render(
        name=result.name,
        setting=setting(run),
        sections=sections(run),
        colours=COLOURS,
        kind=lambda block: type(block).__name__,
        as_cells=as_cells,
        table_rows=_table_rows,
    )


@cache
def template(name: str) -> Template:
    """A page from `templates/`. Whatever text it is given stays text."""
    environment = Environment(
        loader=PackageLoader("seqsvm.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_finalize,
    )
    return environment.get_template(name)


def _finalize(value: object) -> object:
    return plain(value) if type(value) is str else value


def _table_rows(table: ReportTable, rows: list[Row]) -> Markup:
    """Built here because a report has tens of thousands of cells, and a template macro for each is slow."""
    columns = zip(*map(as_cells, (*table.rows, *table.footer)), strict=True)
    asides = [max(len(cell.aside) for cell in column) for column in columns]
    lines = (
        "".join(_cell(cell, table, column, asides[column]) for column, cell in enumerate(as_cells(row)))
        for row in rows
    )
    return Markup("\n".join(f"<tr>{line}</tr>" for line in lines))


def _cell(cell: Cell, table: ReportTable, column: int, aside_width: int) -> str:
    text, attributes = escape(plain(cell.text)), ""
    if column < table.words:
        attributes = ' class="words long"' if len(cell.text) > _LONGEST_UNWRAPPED else ' class="words"'
    elif cell.shade:
        attributes = f' style="--shade:{abs(cell.shade):.0%}"'
        if cell.shade < 0:
            attributes += ' class="wrong"'
        elif cell.shade > _DARK_SHADE:
            attributes += ' class="dark"'
    if cell.value is not None and table.style == "sortable":
        attributes += f' data-value="{cell.value:.6g}"'
    if cell.strong:
        text = f"<b>{text}</b>"
    if aside_width:
        text += f' <small style="min-width:{aside_width}ch">{escape(plain(cell.aside))}</small>'
    return f"<td{attributes}>{text}</td>"

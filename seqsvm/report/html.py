"""The report as one HTML file, which needs no network."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from seqsvm.evaluation.results import RunResult
from seqsvm.report.blocks import Cell, Row, Table, as_cells, plain
from seqsvm.report.outline import sections
from seqsvm.report.sections.run import Run
from seqsvm.report.sections.summary import setting
from seqsvm.report.svg import COLOURS


def html_report(result: RunResult) -> str:
    run = Run(result)
    return _template().render(name=result.name, setting=setting(run), sections=sections(run), colours=COLOURS)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("seqsvm.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_finalize,
    )
    environment.globals.update(
        table_rows=_table_rows, as_cells=as_cells, kind=lambda block: type(block).__name__
    )
    return environment.get_template("report.html")


def _finalize(value: Any) -> Any:
    return plain(value) if type(value) is str else value


def _table_rows(table: Table, rows: list[Row]) -> Markup:
    """Built here because a report has tens of thousands of cells, and a template macro for each is slow."""
    lines = (
        "".join(_cell(cell, column < table.words, table) for column, cell in enumerate(as_cells(row)))
        for row in rows
    )
    return Markup("\n".join(f"<tr>{line}</tr>" for line in lines))


def _cell(cell: Cell, words: bool, table: Table) -> str:
    text = str(escape(plain(cell.text))) if cell.text else ""
    attributes = ' class="words"' if words else ' class="dark"' if cell.shade > 0.62 else ""
    if cell.shade:
        attributes += f' style="--shade:{cell.shade:.0%}"'
    if cell.value is not None and table.style == "sortable":
        attributes += f' data-value="{cell.value:.6g}"'
    if cell.strong:
        text = f"<b>{text}</b>"
    if cell.aside:
        text += f" <small>{escape(plain(cell.aside))}</small>"
    return f"<td{attributes}>{text}</td>"

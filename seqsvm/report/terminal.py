"""The short report, for a terminal. Users' text goes in as rich's `Text`, so it is never read as markup."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from io import StringIO
from typing import IO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text as RichText

from seqsvm.evaluation.results import RunResult
from seqsvm.report.blocks import Block, Paragraph, ReportTable, as_cells, plain, tables_and_text
from seqsvm.report.names import distinct_names
from seqsvm.report.outline import brief
from seqsvm.report.sections.heading import setting, title
from seqsvm.report.sections.run import RunView

_WIDEST_PROSE = 100
_SHORT_NAME = 32


@dataclass(frozen=True)
class _Style:
    """What a table gives up in order to be narrower."""

    wraps: bool = False
    """Whether headings wrap to the width of their cells."""
    longest_name: int = _WIDEST_PROSE
    second_figures: bool = True


_ROOMY_TO_NARROW = (
    _Style(),
    _Style(wraps=True),
    _Style(wraps=True, longest_name=_SHORT_NAME),
    _Style(wraps=True, longest_name=_SHORT_NAME, second_figures=False),
)


@dataclass(frozen=True)
class _Column:
    heading: RichText
    cells: list[RichText]
    width: int | None
    """None leaves it to rich."""


def print_report(result: RunResult, console: Console) -> None:
    run = RunView(result)
    console.print()
    console.print(RichText(plain(title(run)), "bold"), width=_prose_width(console))
    console.print(RichText(setting(run)), width=_prose_width(console))
    print_blocks(brief(run), console)


def plain_console(stream: IO[str]) -> Console:
    """For a file: no colour, and a fixed width."""
    return Console(file=stream, width=110, color_system=None, force_jupyter=False)


def as_text(show: Callable[[Console], None]) -> str:
    """What `show` would print."""
    stream = StringIO()
    show(plain_console(stream))
    return stream.getvalue().strip("\n")


def print_blocks(blocks: Iterable[Block], console: Console) -> None:
    for block in tables_and_text(blocks):
        if isinstance(block, ReportTable):
            _print_table(block, console)
        else:
            _print_paragraph(block, console)


def _print_paragraph(paragraph: Paragraph, console: Console) -> None:
    text = RichText(plain(paragraph.text), "dim" if paragraph.style == "quiet" else "")
    if paragraph.code:
        text.append(f" {plain(paragraph.code)}", "cyan")
    if paragraph.style == "bullet":
        item = Table.grid(padding=(0, 1))
        item.add_row("•", text)
        console.print(item, width=_prose_width(console))
        return
    if paragraph.style != "quiet":  # quiet text explains the block before it, so no blank line parts them
        console.print()
    console.print(text, width=_prose_width(console))


def _prose_width(console: Console) -> int:
    return min(console.width, _WIDEST_PROSE)


def _print_table(table: ReportTable, console: Console) -> None:
    """rich lays tables out. It would cut the numbers of one that is too wide, so that is narrowed first."""
    for style in _ROOMY_TO_NARROW:
        columns = _columns(table, style)
        if _fits(columns, console):
            break
    console.print(
        RichText("\n" + plain(table.heading if style.second_figures else table.title), "bold"), end=""
    )
    first, *rest = columns
    parts = [[first]]
    for column in rest:
        if len(parts[-1]) > 1 and not _fits([*parts[-1], column], console):
            parts.append([first])
        parts[-1].append(column)
    for part in parts:
        console.print()
        console.print(_rich_table(part, len(table.rows)))


def _fits(columns: Sequence[_Column], console: Console) -> bool:
    unlimited = console.options.update_width(sys.maxsize)
    return console.measure(_rich_table(columns), options=unlimited).maximum <= console.width


def _rich_table(columns: Sequence[_Column], rows_above_footer: int = 0) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
    for column in columns:
        table.add_column(column.heading, width=column.width, justify=column.heading.justify or "left")
    for number, cells in enumerate(zip(*(column.cells for column in columns), strict=True), 1):
        table.add_row(*cells, end_section=number == rows_above_footer)
    return table


def _columns(table: ReportTable, style: _Style) -> list[_Column]:
    rows = [as_cells(row) for row in (table.header, *table.rows, *table.footer)]
    columns = []
    for number, (top, *body) in enumerate(zip(*rows, strict=True)):
        holds_words = table.holds_words(number)
        heading = RichText(plain(top.text), justify="left" if holds_words else "right")
        texts = [plain(cell.text) for cell in body]
        if holds_words:
            texts = distinct_names(texts, style.longest_name)
        cells = [
            RichText.assemble((text, "bold" if cell.strong else ""))
            for text, cell in zip(texts, body, strict=True)
        ]
        if top.aside:
            heading.append(f"\n({top.aside})", "not bold dim")
        if top.aside or (table.pair and style.second_figures):
            _append_asides(cells, [cell.aside for cell in body])
        columns.append(_Column(heading, cells, _least_width(heading, cells) if style.wraps else None))
    return columns


def _append_asides(cells: list[RichText], asides: list[str]) -> None:
    """Each in brackets, and all to one width, so that the figures before them stay in line."""
    bracketed = [f" ({aside})" if aside else "" for aside in asides]
    width = max(map(len, bracketed), default=0)
    for cell, aside in zip(cells, bracketed, strict=True):
        cell.append(aside.rjust(width), "dim")


def _least_width(heading: RichText, cells: list[RichText]) -> int:
    """The width that cuts no cell, and no ordinary word of the heading."""
    words = [min(cell_len(word), _SHORT_NAME) for word in heading.plain.split()]
    return max([1, *words, *(cell.cell_len for cell in cells)])

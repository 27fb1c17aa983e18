"""The short report, for a terminal. Users' text goes in as rich's `Text`, so it is never read as markup."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text as RichText

from seqsvm.evaluation.results import RunResult
from seqsvm.report.blocks import Block, Cell, Table, as_cells, plain, shortened, tables_and_text
from seqsvm.report.outline import brief
from seqsvm.report.sections.run import Run
from seqsvm.report.sections.summary import setting

_GAP = 2
_LONGEST_WORDS = 28
_WIDEST_PROSE = 100
_STYLES = {"quiet": "dim", "warning": "yellow"}


def print_report(result: RunResult, console: Console) -> None:
    run = Run(result)
    console.print()
    console.print(RichText.assemble((plain(result.name), "bold"), ": ", setting(run)), width=_prose(console))
    print_blocks(brief(run), console)


def print_blocks(blocks: Iterable[Block], console: Console) -> None:
    for block in tables_and_text(blocks):
        console.print()
        if not isinstance(block, Table):
            console.print(RichText(plain(block.text), _STYLES.get(block.style, "")), width=_prose(console))
            continue
        if block.title:
            console.print(RichText(plain(block.title), "bold"))
        for table in _fitted(block, console.width):
            console.print(table)


def _prose(console: Console) -> int:
    return min(console.width, _WIDEST_PROSE)


def _fitted(table: Table, width: int) -> Iterator[RichTable]:
    """The table, in as many parts as it takes to cut no number short.

    Second figures are shown only under a heading that says what they are.
    """
    rows = [as_cells(row) for row in (table.header, *table.rows, *table.footer)]
    columns = [_column(cells, number < table.words) for number, cells in enumerate(zip(*rows, strict=True))]
    # A column with no heading only glosses the one before it, so it is the first to go.
    if sum(needed + _GAP for _, needed in columns) > width:
        columns = [column for number, column in enumerate(columns) if not number or column[0][0].plain]
    parts, used = [[columns[0]]], columns[0][1]
    for column in columns[1:]:
        if used + _GAP + column[1] > width and len(parts[-1]) > 1:
            parts.append([columns[0]])
            used = columns[0][1]
        parts[-1].append(column)
        used += _GAP + column[1]
    for part in parts:
        shown = RichTable(box=box.HORIZONTALS, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
        spare = width - sum(needed + _GAP for _, needed in part) + _GAP
        for texts, needed in part:  # headings wrap only when there is no room for them
            extra = max(min(texts[0].cell_len - needed, spare), 0)
            extra = extra if needed + extra >= texts[0].cell_len else 0
            spare -= extra
            shown.add_column(texts[0], width=needed + extra, justify=texts[0].justify or "left")
        for number, cells in enumerate(zip(*(texts[1:] for texts, _ in part), strict=True), 1):
            shown.add_row(*cells, end_section=number == len(table.rows))
        yield shown


def _column(cells: tuple[Cell, ...], words: bool) -> tuple[list[RichText], int]:
    """A column's heading and cells, and the least width that they need."""
    heading, body = cells[0], cells[1:]
    texts = [RichText(plain(heading.text), justify="left" if words else "right")]
    aside_width = max(len(cell.aside) for cell in body) if heading.aside else 0
    for cell in body:
        text = RichText(shortened(plain(cell.text), _LONGEST_WORDS) if words else cell.text)
        text.stylize("bold" if cell.strong else "")
        if aside_width:
            text.append(f" {f'({cell.aside})' if cell.aside else '':>{aside_width + 2}}", "dim")
        texts.append(text)
    longest_word = max(map(cell_len, texts[0].plain.split()), default=0)
    return texts, max(min(longest_word, _LONGEST_WORDS), *(text.cell_len for text in texts[1:]))

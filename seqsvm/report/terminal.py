"""The short report, for a terminal. Users' text goes in as rich's `Text`, so it is never read as markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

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
_LONGEST_WORDS, _KEPT_AT_END = 32, 10
_WIDEST_PROSE = 100


def print_report(result: RunResult, console: Console) -> None:
    run = Run(result)
    console.print()
    console.print(RichText.assemble((plain(result.name), "bold"), ": ", setting(run)), width=_prose(console))
    print_blocks(brief(run), console)


def print_blocks(blocks: Iterable[Block], console: Console) -> None:
    for block in tables_and_text(blocks):
        if isinstance(block, Table):
            _print_table(block, console)
        else:
            quiet = block.style == "quiet"  # it glosses what came before, so it stays close
            text = RichText("\n" * (not quiet) + plain(block.text), "dim" if quiet else "")
            console.print(text, width=_prose(console))


def _prose(console: Console) -> int:
    return min(console.width, _WIDEST_PROSE)


@dataclass(frozen=True)
class _Column:
    heading: RichText
    cells: list[RichText]

    @property
    def least(self) -> int:
        """The width that cuts no cell, and no word of the heading."""
        longest_word = max(map(cell_len, self.heading.plain.split()), default=0)
        return max([min(longest_word, _LONGEST_WORDS), *(cell.cell_len for cell in self.cells), 1])

    @property
    def ample(self) -> int:
        """The width at which the heading need not wrap."""
        return max(self.least, *map(cell_len, self.heading.plain.split("\n")))


def _width(columns: Sequence[_Column]) -> int:
    return sum(column.least + _GAP for column in columns) - _GAP


def _print_table(table: Table, console: Console) -> None:
    """In as many parts as it takes to cut no number short."""
    rows = [as_cells(row) for row in (table.header, *table.rows, *table.footer)]
    by_column = list(enumerate(zip(*rows, strict=True)))
    title = table.title
    for longest in (_WIDEST_PROSE, _LONGEST_WORDS):  # words are shortened only where room is short
        columns = [_column(cells, longest * (n < table.words), bool(table.second)) for n, cells in by_column]
        if _width(columns) <= console.width:
            break
    if _width(columns) > console.width:
        # Second figures go first, with any column that has no heading and so only glosses its neighbour.
        columns = [
            _column(cells, longest * (n < table.words), False)
            for n, cells in by_column
            if cells[0].text or not n
        ]
    elif table.second:
        title += f", with {table.second} in brackets"
    if title:
        console.print(RichText("\n" + plain(title), "bold"), end="")
    first, *rest = columns
    parts = [[first]]
    for column in rest:
        if len(parts[-1]) > 1 and _width([*parts[-1], column]) > console.width:
            parts.append([first])
        parts[-1].append(column)
    for part in parts:
        console.print()
        console.print(_laid_out(part, console.width, len(table.rows)))


def _laid_out(columns: Sequence[_Column], width: int, body_rows: int) -> RichTable:
    table = RichTable(box=box.HORIZONTALS, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
    widths, spare = [column.least for column in columns], width - _width(columns)
    # The room that is left goes to the headings, evenly, so that they wrap as little as they can.
    while spare > 0 and (tight := [n for n, column in enumerate(columns) if widths[n] < column.ample]):
        widths[min(tight, key=widths.__getitem__)] += 1
        spare -= 1
    for column, room in zip(columns, widths, strict=True):
        table.add_column(column.heading, width=room, justify=column.heading.justify or "left")
    for number, cells in enumerate(zip(*(column.cells for column in columns), strict=True), 1):
        table.add_row(*cells, end_section=number == body_rows)
    return table


def _column(cells: tuple[Cell, ...], longest: int, asides: bool) -> _Column:
    """`longest` limits a column of words. It is 0 for one of numbers."""
    top, *body = cells
    heading = RichText(plain(top.text), justify="left" if longest else "right")
    if top.aside:
        heading.append(f"\n({top.aside})", "not bold dim")
    aside_width = max((len(cell.aside) for cell in body), default=0) if asides or top.aside else 0
    texts = []
    for cell in body:
        shown = plain(cell.text)
        if 0 < longest < len(shown):  # long names tend to differ at their ends
            shown = shortened(shown, longest - _KEPT_AT_END) + shown[-_KEPT_AT_END:]
        text = RichText.assemble((shown, "bold" if cell.strong else ""))
        if aside_width:
            text.append((cell.aside and f"({cell.aside})").rjust(aside_width + 3), "dim")
        texts.append(text)
    return _Column(heading, texts)

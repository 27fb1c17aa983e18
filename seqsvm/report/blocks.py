"""What a report is made of. Every string here is plain text, which each format escapes in its own way."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from seqsvm.core.wording import printable

# Line separators, direction overrides, and the lone surrogates that undecodable file names leave.
_UNRULY = re.compile("[\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Drawing(Protocol):
    """A picture, such as an `svg.Plot`. Its size is in CSS pixels."""

    title: str
    width: int
    height: int

    def markup(self) -> str:
        """The elements that go within its `<svg>`."""


@dataclass(frozen=True)
class Cell:
    text: str
    aside: str = ""
    """A second figure, in quieter type."""
    value: float | None = None
    """What it sorts by."""
    strong: bool = False
    shade: float = 0.0
    """From 0 to 1, for a heat map."""
    whole: str = ""
    """If the text is a shortened name: the whole of it, which a page shows under the pointer."""


Row = Sequence[Cell | str]


@dataclass(frozen=True)
class ReportTable:
    title: str
    header: Row
    rows: Sequence[Row]
    footer: Sequence[Row] = ()
    caption: str = ""
    words: int = 1
    """How many columns, from the left, hold words and not numbers."""
    style: Literal["plain", "sortable", "heat"] = "plain"
    pair: tuple[str, str] | None = None
    """Where cells hold two figures that their column's heading does not name: the name of each. A terminal
    shows the second where it has room. It always shows those of a column whose heading has an aside."""
    beside: Callable[[], Drawing] | None = None
    """A plot to stand next to it, in HTML."""
    notes: int = 0
    """How many columns, from the right, hold words too."""

    @property
    def heading(self) -> str:
        """The title, and what the second figures are."""
        return f"{self.title}, with {self.pair[1]} in brackets" if self.pair else self.title

    def headings(self) -> list[Cell]:
        """The header, with the `pair` named in each column that has it."""
        header, rows = as_cells(self.header), [as_cells(row) for row in self.rows]
        if not self.pair:
            return header
        named = "{} ({})".format(*self.pair)
        return [
            replace(cell, aside=named) if any(row[column].aside for row in rows) else cell
            for column, cell in enumerate(header)
        ]

    def holds_words(self, column: int) -> bool:
        return column < self.words or column >= len(self.header) - self.notes


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["plain", "verdict", "quiet", "warning", "listing", "bullet", "quotable"] = "plain"
    code: str = ""
    """A command or a setting to type, which follows the text."""


@dataclass(frozen=True)
class Charts:
    """Plots side by side. Only HTML shows them, so they are drawn on demand."""

    title: str
    draw: Callable[[], Iterable[Drawing]]
    caption: str = ""
    legend: Sequence[str] = ()
    """What each series number stands for."""
    as_table: ReportTable | None = None
    """What the other formats show in their place."""


@dataclass(frozen=True)
class Tabs:
    """The same blocks for each model. A format with no tabs shows the first."""

    titles: Sequence[str]
    blocks: Callable[[int], Iterable["Block"]]


Block = ReportTable | Paragraph | Charts | Tabs


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    setting: str
    """A sentence or two on the data and how it was split."""
    sections: Sequence[Section]


def as_cells(row: Row) -> list[Cell]:
    return [cell if isinstance(cell, Cell) else Cell(cell) for cell in row]


def number(value: int) -> Cell:
    return Cell(f"{value:,}", value=value)


def tables_and_text(blocks: Iterable[Block]) -> Iterator[ReportTable | Paragraph]:
    """What a format without plots or tabs can show."""
    for block in blocks:
        if isinstance(block, Tabs):
            yield from tables_and_text(block.blocks(0))
        elif not isinstance(block, Charts):
            yield block
        elif block.as_table:
            yield block.as_table


def plain(text: str) -> str:
    r"""Users' text with whatever could move, hide or reorder its neighbours spelled out.

    >>> plain("a\u202eb\n")
    'a\\u202eb\\n'
    """
    return text if text.isprintable() else _UNRULY.sub(lambda match: ascii(match[0])[1:-1], printable(text))


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"

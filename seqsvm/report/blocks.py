"""What a report is made of. Every string here is plain text, which each format escapes in its own way."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from seqsvm.core.wording import printable

# Line separators, direction overrides, and the lone surrogates that undecodable file names leave.
_UNRULY = re.compile("[\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Drawing(Protocol):
    """A picture that gives its own markup, as `svg.Plot` does."""

    def __html__(self) -> str: ...


@dataclass(frozen=True)
class Cell:
    text: str
    aside: str = ""
    """A second figure, in quieter type."""
    value: float | None = None
    """What it sorts by."""
    strong: bool = False
    shade: float = 0.0
    """From 0 to 1, for a heat map. A negative one is drawn in the colour of mistakes."""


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
    style: Literal["plain", "sortable", "heat", "matrix"] = "plain"
    second: str = ""
    """The name of the figure in the cells' asides. If it is given, a terminal shows the asides where it
    has room. It always shows those of a column whose heading has an aside."""
    beside: Callable[[], Drawing] | None = None
    """A plot to stand next to it, in HTML."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["plain", "verdict", "quiet", "warning", "listing"] = "plain"


@dataclass(frozen=True)
class Charts:
    """Plots side by side. Only HTML shows them, so they are drawn on demand."""

    title: str
    draw: Callable[[], Iterable[Drawing]]
    caption: str = ""
    legend: Sequence[str] = ()
    """What each series number stands for."""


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


def plain(text: str) -> str:
    r"""Users' text with whatever could move, hide or reorder its neighbours spelled out.

    >>> plain("a\u202eb\n")
    'a\\u202eb\\n'
    """
    return text if text.isprintable() else _UNRULY.sub(lambda match: ascii(match[0])[1:-1], printable(text))


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"

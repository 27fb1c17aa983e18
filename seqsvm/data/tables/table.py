"""Rows of cells, from whatever format, as a table with a fixed width."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice

from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source
from seqsvm.data.records import SparseRow
from seqsvm.data.settings import Column

Cell = str | tuple[str, ...] | Array | SparseRow
"""Text, a list from JSON or Python, or a vector from Python."""
Row = tuple[int, Sequence[Cell]]
"""A line number and its cells."""
TextRow = tuple[int, list[str]]

SAMPLE_ROWS = 500
TITLE_ROWS = 30
"""How far down the header may be."""
_SAMPLE_CELLS = 200_000


@lru_cache(4096)
def name_key(name: Column) -> str:
    """What is left of a column's name when case, spacing and a comment mark do not count."""
    return re.sub(r"[\s_]+", " ", str(name).casefold()).strip().removeprefix("#").strip()


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell.strip()
    return " ".join(cell) if isinstance(cell, tuple) else str(cell)


@dataclass
class InputTable:
    """A table that is being read. Its columns are numbered from 0."""

    source: Source
    names: list[str] | None
    """None if there is no header."""
    width: int
    sample: Sequence[Sequence[Cell]]
    """The cells of the first rows, which `rows` gives again."""
    rows: Iterator[Row]
    """Each has `width` cells."""

    @cached_property
    def keys(self) -> list[str]:
        """Each column's `name_key`. Empty for a column with no name."""
        return [name_key(name) for name in self.names or [""] * self.width]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """The columns that have each key."""
        positions: dict[str, list[int]] = {}
        for index, key in enumerate(self.keys):
            positions.setdefault(key, []).append(index)
        return positions

    def column(self, index: int) -> list[Cell]:
        """Its cells in the sample."""
        return [cells[index] for cells in self.sample]

    def reference(self, index: int) -> Column:
        """How settings name a column: by its name if no other has it, or else by its position from 1."""
        if self.names and self.names[index] and self.names.count(self.names[index]) == 1:
            return self.names[index]
        return index + 1

    def find(self, column: Column, setting: str) -> int:
        """A column by its name or, failing that, by its position from 1. Errors name the `setting`."""
        matches: list[int] = []
        if isinstance(column, str) and self.names:
            alike = self.positions.get(name_key(column), [])
            matches = [index for index in alike if self.names[index] == column] or alike
        if len(matches) > 1:
            places = " and ".join(str(index + 1) for index in matches)
            raise Error(
                f"{self.source.name}: columns {places} are both named {column}; give {setting} by position"
            )
        if matches:
            return matches[0]
        if re.fullmatch(r"\d{1,9}", str(column)) and 1 <= int(column) <= self.width:
            return int(column) - 1
        raise Error(f"{self.source.name} has no column {column} for {setting}{self._hint(str(column))}")

    def _hint(self, missing: str) -> str:
        parts = missing.split(",")
        if len(parts) > 1 and all(name_key(part) in self.positions for part in parts):
            return "; for several columns, repeat the option, or write a list in [brackets] in a pipeline"
        if self.width > 8 and (suggestion := did_you_mean(missing, self.names or [])):
            return suggestion
        return f"; its columns are {self.listing()}" + ("" if self.names else ", with no header")

    def listing(self, indices: Collection[int] | None = None) -> str:
        """Some columns, or all, for a message."""
        return first_few(
            [self._shown(index) for index in (range(self.width) if indices is None else indices)], 20
        )

    def _shown(self, index: int) -> str:
        if self.names:
            return self.names[index] or str(index + 1)
        example = self.sample[0][index] if self.sample else ""
        return f"{index + 1} ({example!s:.20})"


class Grid:
    """The rows of a delimited file or a sheet that are not empty, before it is known which is the header."""

    def __init__(self, source: Source, rows: Iterator[TextRow]) -> None:
        self.source = source
        # In a table of one column, an empty cell is an item.
        self.rest = (row for row in rows if len(row[1]) == 1 or _is_filled(row[1]))
        self.top: list[TextRow] = []
        """The first rows. `rest` gives those after them."""
        cells = 0
        for row in islice(self.rest, SAMPLE_ROWS):
            self.top.append(row)
            cells += len(row[1])
            if cells > _SAMPLE_CELLS and len(self.top) > TITLE_ROWS:
                break


@dataclass(frozen=True)
class TableShape:
    """Where the table is in a grid."""

    header: list[str] | None
    first_row: int
    """How many of the grid's rows come before the items, the header among them."""
    width: int


def grid_table(grid: Grid, shape: TableShape) -> InputTable:
    top, header, width = grid.top[shape.first_row :], shape.header, shape.width
    names = None if header is None else [name.strip() for name in header[:width]]
    sample = [
        _padded(cells, width) for _, cells in top if cells != header and (width == 1 or _is_filled(cells))
    ]
    return InputTable(grid.source, names, width, sample, _squared(grid.source, chain(top, grid.rest), shape))


def filled_width(cells: list[str]) -> int:
    """The number of cells, less the empty ones at the end."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def _is_filled(cells: list[str]) -> bool:
    return bool(cells and (cells[0].strip() or "".join(cells).strip()))


def _padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * width)[:width]


def _squared(source: Source, rows: Iterator[TextRow], shape: TableShape) -> Iterator[Row]:
    """The rows, each with the table's width."""
    header, width = shape.header, shape.width
    short_rows, first_short = 0, 0
    for line, cells in rows:
        if cells == header:
            warn(f"{source.at(line)} repeats the header, and was passed over")
        elif len(cells) == width:
            yield line, cells
        elif filled_width(cells) > width:
            raise Error(
                f"{source.at(line)}: this row has {filled_width(cells)} cells, but the table has "
                f"{count(width, 'column')}; put quotes around a cell that holds the delimiter"
            )
        elif _is_filled(cells):
            if len(cells) < width and not source.unit:  # a sheet's rows end at their last value
                short_rows += 1
                first_short = first_short or line
            yield line, _padded(cells, width)
    if short_rows:
        warn(
            f"{source.at(first_short)}: fewer than {width} cells, in {count(short_rows, 'row')} from here "
            "on; the rest were read as empty"
        )

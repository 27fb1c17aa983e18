"""Rows of cells, from whatever format, and where among them the header is."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from seqsvm.core.errors import Error
from seqsvm.core.progress import note, warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source
from seqsvm.data.kinds import infer_kind
from seqsvm.data.records import Request
from seqsvm.data.tables.numbers import is_number

Row = tuple[int, list[Any]]
"""A line number and its cells. A cell is a string, a tuple of strings or, from Python, a vector."""

SAMPLE_ROWS = 500
SAMPLE_CELLS = 200_000
_TITLE_ROWS = 30

USUAL_NAMES = {
    "id": (
        "id", "identifier", "accession", "entry", "acc", "uid", "uuid", "seq id", "sequence id", "protein id",
        "doc id", "document id", "item id", "ticket id", "sample id", "name", "index", "unnamed: 0",
    ),
    "content": (
        "content", "text", "body", "message", "document", "sequence", "seq", "protein", "peptide", "sentence",
        "review", "comment", "abstract", "article", "tweet", "title", "subject", "headline", "summary",
        "description", "question", "vector", "embedding", "features",
    ),
    "label": (
        "label", "labels", "class", "classes", "category", "categories", "target", "y", "topic", "topics",
        "tag", "tags", "sentiment", "intent",
    ),
    "group": ("group", "groups", "cluster"),
    "fold": ("fold", "partition"),
    "split": ("split", "set", "subset"),
}  # fmt: skip
_ALL_USUAL = frozenset(chain.from_iterable(USUAL_NAMES.values()))


@lru_cache(4096)
def name_key(name: str | int) -> str:
    """What is left of a column's name when case, spacing and a comment mark do not count."""
    return re.sub(r"[\s_]+", " ", str(name).casefold()).strip().removeprefix("#").strip()


@dataclass
class Table:
    source: Source
    names: list[str] | None
    """None if there is no header."""
    width: int
    sample: list[list[Any]]
    """The cells of the first rows, which `rows` gives again."""
    rows: Iterator[Row]
    """Each has `width` cells."""

    def column(self, index: int) -> list[Any]:
        return [cells[index] for cells in self.sample]

    def reference(self, index: int) -> str | int:
        """How settings name a column."""
        name = self.names[index] if self.names else ""
        return name if name and self.names and self.names.count(name) == 1 else index + 1

    def listing(self, indices: Collection[int] | None = None) -> str:
        shown = [
            self.names[index] or str(index + 1)
            if self.names
            else f"{index + 1} ({self.sample[0][index] if self.sample else ''!s:.20})"
            for index in (range(self.width) if indices is None else indices)
        ]
        return first_few(shown, 20)


def take_sample(rows: Iterator[Row]) -> list[Row]:
    sample, cells = [], 0
    for row in islice(rows, SAMPLE_ROWS):
        sample.append(row)
        cells += len(row[1])
        if cells > SAMPLE_CELLS and len(sample) > _TITLE_ROWS:
            break
    return sample


def wanted_names(request: Request) -> set[str]:
    """The keys of the columns that the settings or the model know by name."""

    def names(value: Any) -> Iterator[str]:
        if isinstance(value, dict | list | tuple):
            for each in value.values() if isinstance(value, dict) else value:
                yield from names(each)
        elif isinstance(value, str) and not value.isdecimal():
            yield name_key(value)

    return set(names([dict(request.settings.columns), request.remembered.get("columns"), list(request.keep)]))


def names_a_column(cells: Sequence[str], request: Request) -> bool:
    return not {name_key(cell) for cell in cells}.isdisjoint(_ALL_USUAL | wanted_names(request))


def as_table(source: Source, all_rows: Iterator[Row], request: Request) -> Table:
    """Find the header, if any, under whatever title there is, and square the rows below it."""
    rows = (row for row in all_rows if len(row[1]) == 1 or _filled(row[1]))
    sample = take_sample(rows)
    filled = [_filled_width(cells) for _, cells in sample]
    usual_width = Counter(reversed(filled)).most_common(1)[0][0] if sample else 0
    position = _header_position([cells for _, cells in sample], usual_width, request)
    request.found(header=position is not None)
    header = None
    if position is None:
        sample = sample[next((n for n, row in enumerate(sample) if not _is_comment(row[1])), 0) :]
        lengths = Counter(len(cells) for _, cells in sample)
        width = min(lengths.most_common(1)[0][0], max(filled)) if sample else 0
    else:
        if position:
            note(f"{source.at(sample[position][0])} is the header; what is above it was passed over")
        header = sample[position][1]
        width = max(filled[position], min(usual_width, len(header)))
        sample = sample[position + 1 :]
    width = max(width, 1)
    names = None if header is None else [name.strip() for name in header[:width]]
    shown = (cells for _, cells in sample if cells != header and (width == 1 or _filled(cells)))
    cells = [(cells + [""] * width)[:width] for cells in shown]
    return Table(source, names, width, cells, _squared(source, chain(sample, rows), width, header))


def _filled(cells: list[str]) -> bool:
    return bool(cells and (cells[0].strip() or "".join(cells).strip()))


def _filled_width(cells: list[str]) -> int:
    return next((len(cells) - n for n, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ")


def _squared(source: Source, rows: Iterator[Row], width: int, header: list[str] | None) -> Iterator[Row]:
    short, first_short = 0, 0
    for line, cells in rows:
        if cells == header:
            warn(f"{source.at(line)} repeats the header, and was passed over")
            continue
        if len(cells) != width:
            if _filled_width(cells) > width:
                raise Error(
                    f"{source.at(line)}: this row has {_filled_width(cells)} cells, but the table has "
                    f"{count(width, 'column')}; put quotes around a cell that holds the delimiter"
                )
            if not _filled(cells):
                continue
            if len(cells) < width and not source.unit:
                short, first_short = short + 1, first_short or line
            cells = (cells + [""] * width)[:width]
        yield line, cells
    if short:
        warn(
            f"{source.at(first_short)}: fewer than {width} cells, in {count(short, 'row')} from here on; "
            "the rest were read as empty"
        )


def _header_position(sample: list[list[str]], width: int, request: Request) -> int | None:
    if not sample or request.settings.header is False:
        return None
    top = sample[:_TITLE_ROWS]
    wanted = wanted_names(request)
    # A title fills one cell or, like `Exported: | 3 May`, few.
    full = [
        n
        for n, cells in enumerate(top)
        if sum(bool(cell.strip()) for cell in cells) >= min(width, max(2, width // 2 + 1))
    ]
    first = next((n for n in full if not _is_comment(top[n])), 0)
    for names, candidates in ((wanted, len(top)), (_ALL_USUAL, first + 4)):
        matches = [_name_matches(n, sample, names) for n in range(min(candidates, len(top)))]
        best = max(range(len(matches)), key=lambda n: (matches[n], n in full, -n))
        # Further down, one word that happens to name a column does not make the rows above it a title.
        if matches[best] >= (1 if best <= first else 2) and (best in full or best == 0 or names is wanted):
            return best
    if request.settings.header or _reads_as_header(sample[first], sample[first + 1 :], request):
        return first
    return None


def _name_matches(position: int, sample: list[list[str]], names: Collection[str]) -> int:
    """How many of a row's cells are column names. A label called `text` would recur below."""
    cells = sample[position]
    below = [row for row in sample[position + 1 : position + 100] if row != cells]
    return sum(
        name_key(cell) in names and not any(row[index : index + 1] == [cell] for row in below)
        for index, cell in enumerate(cells)
        if len(cell) < 200
    )


def _reads_as_header(cells: list[str], below: list[list[str]], request: Request) -> bool:
    """Each column votes on whether its first cell is like the others."""
    if len(cells) > 2 and [cell for cell in cells if cell] == [str(n) for n in range(sum(map(bool, cells)))]:
        return True  # as pandas names unnamed columns
    votes = 0.0
    for index, cell in enumerate(cell.strip() for cell in cells):
        others = [value for row in below if index < len(row) and (value := row[index].strip())]
        if not cell or not others:
            continue
        if sum(map(is_number, others)) >= 0.9 * len(others):
            votes += -1 if is_number(cell) else 2
        elif cell in others or len(cell) > 60:
            votes -= 2
        elif infer_kind(others) != "text":
            votes += 2 if infer_kind([cell]) == "text" or 3 * len(cell) < min(map(len, others)) else -1
        elif 2 * len(set(others)) <= len(others):
            votes += 0.75
        elif sum(len(value.split()) > 2 for value in others) > len(others) / 2:
            plain_name = len(cell.split()) <= 2 and cell[-1] not in ".!?"
            votes += 0.5 if plain_name else -1
    if len(cells) == 1:  # a lone short line is more often an item than a name
        return votes > 1
    if abs(votes) < 1 and "header" in request.remembered:
        return bool(request.remembered["header"])
    return votes > 0

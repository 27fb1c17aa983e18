"""Where a table is: on which sheet, below what title, and whether it has a header."""

from collections import Counter
from collections.abc import Collection
from itertools import islice

from seqsvm.core.errors import Error
from seqsvm.core.progress import note, unheard
from seqsvm.core.wording import count, first_few
from seqsvm.data.formats.base import Sheet
from seqsvm.data.guess.clues import ALL_USUAL_NAMES, Clues
from seqsvm.data.guess.subheaders import looks_like_subheader, subheaders
from seqsvm.data.kinds import infer_kind
from seqsvm.data.tables.numbers import is_number
from seqsvm.data.tables.review_sheet import is_review_sheet
from seqsvm.data.tables.table import TITLE_ROWS, Grid, TableShape, filled_width, name_key


def guess_sheet(sheets: list[Sheet], name: str, clues: Clues) -> Sheet:
    """The sheet that `data.sheet` names, or else the first that looks most like a table of items."""
    by_title = {sheet.title: sheet for sheet in sheets}
    if (wanted := clues.settings.sheet) is not None:
        if wanted not in by_title:
            raise Error(f"{name} has no sheet named {wanted}; it has {first_few(list(by_title), 20)}")
        return by_title[wanted]
    if not sheets:
        raise Error(f"{name} has no sheets")
    if len(sheets) == 1:
        return sheets[0]

    def merits(sheet: Sheet) -> tuple[bool, ...]:
        """The signs of a table of items, the most telling first."""
        rows = [[cell for cell in cells if cell] for _, cells in islice(sheet.rows(), TITLE_ROWS)]
        return (
            any(rows),
            sheet.visible,
            sheet.title == clues.earlier.sheet,
            sum(len(cells) > 1 for cells in rows) > 1,
            any(map(clues.names_a_column, rows)),
        )

    with unheard():  # the sheet that is chosen gives its warnings again as it is read
        sheet = max(sheets, key=merits)
    note(f"{name} has {len(sheets)} sheets; reading {sheet.title} (data.sheet picks another)")
    return sheet


def guess_shape(grid: Grid, clues: Clues) -> TableShape:
    """Find the header, if there is one, the first row of items and the number of columns."""
    rows = [cells for _, cells in grid.top]
    if not rows:
        return TableShape(None, 0, 1)
    if clues.matrix:
        no_corner = len(rows) > 1 and len(rows[1]) > len(rows[0])  # as R writes it
        header = ["", *rows[0]] if no_corner else rows[0]
        return TableShape(header, 1, len(header))
    widths = [filled_width(cells) for cells in rows]
    usual_width = _commonest(widths[::-1])  # a tie goes to the later rows, which are no title
    position = None if clues.settings.header is False else _header_position(rows, usual_width, clues)
    if position is None:
        first = next((number for number, cells in enumerate(rows) if not _is_comment(cells)), 0)
        width = min(_commonest([len(cells) for cells in rows[first:]]), max(widths))
        if first:
            clues.remarks.once(
                "comments",
                f"{grid.source.at(grid.top[0][0])}: passed over {count(first, 'row')} from here on, for "
                "starting with '# ' as comments do; if they are items, put a header above them",
            )
        if clues.settings.header is None and _may_name_a_lone_column(rows[first:]):
            clues.remarks.once(
                "lone header",
                f"{grid.source.at(grid.top[first][0])}: {rows[first][0].strip()!r} may be a header, but is "
                "read as an item; set data.header to true or false",
            )
        return TableShape(None, first, max(width, 1))
    if position:
        note(f"{grid.source.at(grid.top[position][0])} is the header; what is above it was passed over")
    width = max(widths[position], min(usual_width, len(rows[position])), 1)
    return TableShape(rows[position], _first_item(grid, position, clues), width)


def _first_item(grid: Grid, header: int, clues: Clues) -> int:
    """The position of the first row below the header and any further rows of it."""
    rows = [cells for _, cells in grid.top]
    if is_review_sheet(rows[header]):
        return header + 1
    first = header + 1 + subheaders(rows[header], rows[header + 1 :])
    if first > header + 1:
        where = grid.source.at(grid.top[first - 1][0])
        note(f"{where} ends a header of {first - header} rows; the first names the columns")
    elif rows[first : first + 1] != [rows[header]] and looks_like_subheader(rows[first:]):
        clues.remarks.once(
            "subheader",
            f"{grid.source.at(grid.top[first][0])} looks like a second row of the header, but is read as an "
            "item; if it is none, delete it, or make it the header with data.skip",
        )
    return first


def _commonest(values: list[int]) -> int:
    return Counter(values).most_common(1)[0][0]


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ")


def _header_position(rows: list[list[str]], width: int, clues: Clues) -> int | None:
    """The row that names the columns we want, or has usual names, or else is unlike the rows below it."""
    top = rows[:TITLE_ROWS]
    cells_needed = min(width, max(2, width // 2 + 1))  # a title fills few, as in `Exported: | 3 May`
    full = [n for n, cells in enumerate(top) if sum(bool(cell.strip()) for cell in cells) >= cells_needed]
    first_full = next((n for n in full if not _is_comment(top[n])), 0)

    def row_naming(names: Collection[str], depth: int) -> int | None:
        """Among the first `depth` rows, the one that has most of the names."""
        matches = [_name_matches(n, rows, names) for n in range(min(depth, len(top)))]
        best = max(range(len(matches)), key=lambda n: (matches[n], n in full, -n))
        # Further down, one word that happens to name a column does not make the rows above it a title.
        return best if matches[best] >= (1 if best <= first_full else 2) else None

    if (position := row_naming(clues.wanted_names, len(top))) is not None:
        return position
    if (position := row_naming(ALL_USUAL_NAMES, first_full + 4)) in (0, *full):
        return position
    if clues.settings.header or _reads_as_header(rows[first_full], rows[first_full + 1 :], clues):
        return first_full
    return None


def _name_matches(position: int, rows: list[list[str]], names: Collection[str]) -> int:
    """How many of a row's cells are among the names. One that recurs below it is a label, and not a name."""
    cells = rows[position]
    below = [row for row in rows[position + 1 : position + 100] if row != cells]
    return sum(
        name_key(cell) in names and not any(row[index : index + 1] == [cell] for row in below)
        for index, cell in enumerate(cells)
        if len(cell) < 200
    )


def _reads_as_header(cells: list[str], below: list[list[str]], clues: Clues) -> bool:
    """For a row with no familiar name in it. Each column votes on whether its cell is unlike those below."""
    filled = [cell for cell in cells if cell]
    if len(cells) > 2 and filled == [str(number) for number in range(len(filled))]:
        return True  # as pandas names unnamed columns
    votes = _votes(cells, below)
    if len(cells) == 1:  # a lone short line is more often an item than a name
        return votes > 1
    if abs(votes) < 1 and clues.earlier.header is not None:
        return clues.earlier.header
    return votes > 0


def _may_name_a_lone_column(rows: list[list[str]]) -> bool:
    """Whether the first row is a single cell that looks at all like a name for those below it."""
    return len(rows[0]) == 1 and _votes(rows[0], rows[1:]) > 0


def _votes(cells: list[str], below: list[list[str]]) -> float:
    votes = 0.0
    for index, cell in enumerate(cells):
        others = [value for row in below if index < len(row) and (value := row[index].strip())]
        if cell.strip() and others:
            votes += _vote(cell.strip(), others)
    return votes


def _vote(cell: str, others: list[str]) -> float:
    """Positive if a column's first cell looks like a name for the others, negative if like one of them."""
    if sum(map(is_number, others)) >= 0.9 * len(others):
        return -1 if is_number(cell) else 2
    if cell in others or len(cell) > 60:
        return -2
    if infer_kind(others) != "text":
        return 2 if infer_kind([cell]) == "text" or 3 * len(cell) < min(map(len, others)) else -1
    if 2 * len(set(others)) <= len(others):
        return 0.75
    if sum(len(value.split()) > 2 for value in others) > len(others) / 2:
        like_a_name = len(cell.split()) <= 2 and cell[-1] not in ".!?"
        return 0.5 if like_a_name else -1
    return 0

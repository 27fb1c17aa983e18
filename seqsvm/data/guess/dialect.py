"""The delimiter and quotes of a text table, found by trying each on its first lines."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

from seqsvm.data.files.text import TextFile
from seqsvm.data.formats.delimited import Dialect, split_lines
from seqsvm.data.formats.detect import format_by_suffix
from seqsvm.data.formats.known import FORMATS
from seqsvm.data.guess.clues import Clues
from seqsvm.data.tables.numbers import is_number

_SAMPLE_LINES = 400
_DELIMITERS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)  # Excel's
_UNSPLIT = re.compile(r"[\t,;|]\S")  # in prose, a space follows these marks


@dataclass(frozen=True)
class DialectFit:
    """How well a dialect reads the top of a file."""

    dialect: Dialect
    rows: list[list[str]]
    share: float
    """Of the rows below any title, those that have the usual width. It is 0 if that is one cell."""
    broken: bool
    """Whether a quote was left open."""

    @property
    def clean_cells(self) -> float:
        """The share of cells that do not look as if another delimiter should have split them."""
        cells = [cell for row in self.rows[:30] for cell in row]
        return sum(is_number(cell) or not _UNSPLIT.search(cell) for cell in cells) / max(len(cells), 1)


def guess_dialect(text: TextFile, clues: Clues) -> DialectFit:
    """The dialect that best reads the top of the file, among those that the settings allow."""
    settings = clues.settings
    stated = _SEPARATOR_LINE.fullmatch(text.head[:40].partition("\n")[0])
    skip = settings.skip or (1 if stated else 0)
    lines = list(islice(io.StringIO(text.head, newline="\n"), skip, skip + _SAMPLE_LINES))
    sample = _Sample(lines, skip, complete=text.is_small and len(lines) < _SAMPLE_LINES)
    tabbed = settings.format == "tsv" or format_by_suffix(text.source.suffix) is FORMATS["tsv"]
    usual = "\t" if tabbed else ","
    if settings.delimiter:
        delimiters = [settings.delimiter]
    elif stated and stated[1] in _DELIMITERS:
        delimiters = [stated[1]]
    else:
        delimiters = sample.possible_delimiters(usual, clues.earlier.delimiter)
    return _best([sample.fit_quotes(delimiter, settings.quote) for delimiter in delimiters], usual, clues)


def _best(fits: list[DialectFit], usual: str, clues: Clues) -> DialectFit:
    """Choose among the delimiters. `usual` is the one that the file's name suggests, and its fit is first."""
    headed = [fit for fit in fits if fit.share == 1 and clues.names_a_column(fit.rows[0])]
    if len(headed) == 1:
        return headed[0]
    best = max(fits, key=lambda fit: fit.share)
    for fit in fits:
        if fit.dialect.delimiter == "\t" and fit.share >= 0.9 * best.share > 0:  # prose has few tabs
            return fit
    share_needed = 1 if usual == "\t" else 0.6
    if best.dialect.delimiter != usual and best.share < share_needed:
        return fits[0]
    rivals = [fit for fit in fits if fit.share == best.share > 0]
    return max(rivals, key=lambda fit: fit.clean_cells) if len(rivals) > 1 else best


class _Sample:
    """The first lines of a file, below `skip` others. `complete` says that no more follow."""

    def __init__(self, lines: list[str], skip: int, complete: bool) -> None:
        self._lines, self._skip, self._complete = lines, skip, complete
        self._text = "".join(lines)

    def possible_delimiters(self, usual: str, earlier: str | None) -> list[str]:
        marks = dict.fromkeys([usual, *_DELIMITERS, earlier or usual])
        found = [mark for mark in marks if mark == usual or (mark != " " and mark in self._text)]
        body = self._lines[1:20]
        words = " ".join(body).split()[:2000]
        spaced_numbers = len(words) > len(body) and sum(map(is_number, words)) >= 0.7 * len(words)
        if spaced_numbers or (earlier == " " and not any(mark in self._text for mark in found)):
            found.append(" ")
        return found

    def fit_quotes(self, delimiter: str, given: str | None) -> DialectFit:
        """This delimiter with the `given` quote, or else with the quote that reads the lines best."""
        if given:
            return self._fit_escapes(delimiter, given)
        double = self._fit_escapes(delimiter, '"')
        single_openings = self._openings(delimiter, "'")
        if single_openings > self._openings(delimiter, '"'):
            single = self._fit_escapes(delimiter, "'")
            habitual = 2 * single_openings >= len(single.rows) > 0 or re.search(r"\w''\w", self._text)
            better = single.share > double.share or (habitual and single.share == double.share)
            if better and not single.broken:
                return single
        if not double.broken:
            return double
        # Judge the delimiter without the quotes. In CSV, the error comes when the row at fault is read.
        bare = self._fit(delimiter, "none")
        if delimiter == "\t" and bare.share == 1:
            return bare
        best = max(double, bare, key=lambda fit: fit.share)
        return replace(best, dialect=replace(double.dialect, width=best.dialect.width))

    def _openings(self, delimiter: str, quote: str) -> int:
        """How many cells start with the quote."""
        if quote not in self._text:
            return 0
        return len(re.findall(rf"(?:^|{re.escape(delimiter)}) ?{quote}", self._text, re.MULTILINE))

    def _fit_escapes(self, delimiter: str, quote: str) -> DialectFit:
        """A quote within a cell is either doubled or has a backslash."""
        doubled = self._fit(delimiter, quote)
        if f"\\{quote}" not in self._text:
            return doubled
        return max(doubled, self._fit(delimiter, quote, "\\"), key=lambda fit: (not fit.broken, fit.share))

    def _fit(self, delimiter: str, quote: str, escape: str | None = None) -> DialectFit:
        dialect = Dialect(delimiter, quote, escape, self._skip)
        rows, broken = [], False
        try:
            for _, cells in split_lines(self._lines, dialect):
                if any(cell.strip() for cell in cells):
                    rows.append(cells)
        except csv.Error as error:  # a sample may end within a quoted cell
            broken = self._complete or "end of data" not in str(error)
        widths = [len(cells) for cells in rows]
        counts = Counter(widths)
        width = max(counts, key=lambda each: (counts[each], each), default=1)
        if width == 1:
            return DialectFit(dialect, rows, 0.0, broken)
        title_rows = min(widths.index(width), 5, (len(widths) - 1) // 2)
        # A title costs a little, so that the delimiter which also fits the first row wins.
        share = counts[width] / (len(widths) - 0.9 * title_rows)
        return DialectFit(replace(dialect, width=width), rows, share / 2 if broken else share, broken)

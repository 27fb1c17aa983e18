"""CSV and TSV in any ordinary dialect."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from seqsvm.core.errors import Error
from seqsvm.data.files import limits
from seqsvm.data.files.text import Text
from seqsvm.data.records import Request
from seqsvm.data.tables.numbers import is_number
from seqsvm.data.tables.table import Row, Table, as_table, names_a_column

_SAMPLE_LINES = 400
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)  # Excel's


class Dialect(NamedTuple):
    delimiter: str
    quote: str
    escape: str | None = None

    def reader(self, lines: Iterable[str]) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
        if self.delimiter == " ":
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=None if self.quote == "none" else self.quote,
            quoting=csv.QUOTE_NONE if self.quote == "none" else csv.QUOTE_MINIMAL,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=True,
        )


class Fit(NamedTuple):
    """How well a dialect reads the top of a file."""

    dialect: Dialect
    rows: list[list[str]]
    width: int
    share: float
    """Of the rows below any title, those that have the usual width; 0 if that is one cell."""
    broken: bool


def delimited_table(text: Text, request: Request) -> Table:
    fit = best_fit(text, request)
    request.found(delimiter=fit.dialect.delimiter, quote=fit.dialect.quote)
    skip = _skipped_lines(text, request)
    lines = islice(text.lines(), skip, None)
    if fit.dialect[:2] == ("\t", '"'):
        return as_table(text.source, _tabbed_rows(lines, fit, skip), request)
    return as_table(text.source, _rows(lines, fit.dialect, skip, text), request)


def _skipped_lines(text: Text, request: Request) -> int:
    return request.settings.skip or bool(_SEPARATOR_LINE.fullmatch(text.head[:40].partition("\n")[0]))


def _rows(lines: Iterator[str], dialect: Dialect, skip: int, text: Text) -> Iterator[Row]:
    reader, line = dialect.reader(lines), skip + 1
    try:
        for cells in reader:
            yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            limits.check_record(limits.RECORD_CHARACTERS + 1, text.source.at(line))
        raise Error(
            f"{text.source.at(line)}: a quote opens a cell in this row but does not close it ({error}); "
            "mend the row or, if quotes are ordinary text in this file, set data.quote to none"
        ) from error


def _tabbed_rows(lines: Iterator[str], fit: Fit, skip: int) -> Iterator[Row]:
    """Most TSV is written with no quoting, so a quote counts only where it makes one well-formed row."""
    waiting: deque[str] = deque()
    line = skip + 1

    def onward(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        while more := waiting.popleft() if waiting else next(lines, ""):
            taken.append(more)
            yield more

    while first := waiting.popleft() if waiting else next(lines, ""):
        taken, cells = [first], first[:-1].split("\t") if first != "\n" else []
        if '"' in first:
            try:
                quoted = next(fit.dialect.reader(onward(taken)))
            except csv.Error:
                quoted = None
            tabs = [row.count("\t") for row in taken if row.strip()]
            swallows = len(taken) > 1 and min(tabs) >= fit.width - 1 > 0
            if quoted is None or swallows:
                waiting.extendleft(reversed(taken[1:]))
                del taken[1:]
            else:
                cells = quoted
        yield line, cells
        line += len(taken)


def best_fit(text: Text, request: Request) -> Fit:
    settings = request.settings
    skip = _skipped_lines(text, request)
    lines = list(islice(io.StringIO(text.head, newline="\n"), skip, skip + _SAMPLE_LINES))
    sample = "".join(lines)
    complete = text.complete and len(lines) < _SAMPLE_LINES
    stated = _SEPARATOR_LINE.fullmatch(text.head[:40].partition("\n")[0])
    usual = "\t" if settings.format == "tsv" or text.source.suffix in (".tsv", ".tab") else ","
    if settings.delimiter or (stated and stated[1] in ",;\t|"):
        delimiters = [settings.delimiter or (stated[1] if stated else usual)]
    else:
        known = dict.fromkeys([usual, "\t", ",", ";", "|", request.remembered.get("delimiter", usual)])
        delimiters = [mark for mark in known if mark == usual or (mark in sample and mark != " ")]
        words = " ".join(lines[1:20]).split()
        numeric = len(words) > len(lines[1:20]) and sum(map(is_number, words)) >= 0.7 * len(words)
        if numeric or (" " in known and not any(mark in sample for mark in delimiters)):
            delimiters.append(" ")
    fits = [_fit_quotes(lines, complete, delimiter, settings.quote) for delimiter in delimiters]
    if len(headed := [fit for fit in fits if fit.share == 1 and names_a_column(fit.rows[0], request)]) == 1:
        return headed[0]
    best = max(fits, key=lambda fit: fit.share)
    tabbed = next((fit for fit in fits if fit.dialect.delimiter == "\t"), None)
    if tabbed and tabbed.share >= 0.9 * best.share > 0:
        return tabbed
    if best.dialect.delimiter != usual and (best.share < 0.6 or (usual == "\t" and best.share < 1)):
        return fits[0]
    rivals = {fit.dialect.delimiter: fit for fit in fits if fit.share == best.share > 0}
    if len(rivals) > 1:
        from clevercsv import Detector

        # It scores each dialect by how many of the cells read as numbers, dates, words and so on.
        top = "".join(lines[:30])[:20_000].replace("\0", " ")
        judged = Detector().detect(top, delimiters=list(rivals), method="consistency")
        return rivals.get(judged.delimiter, best) if judged else best
    return best


def _fit_quotes(lines: list[str], complete: bool, delimiter: str, quote: str | None) -> Fit:
    sample = "".join(lines)

    def fit(mark: str) -> Fit:
        plain = _fit(lines, complete, Dialect(delimiter, mark))
        if f"\\{mark}" not in sample:
            return plain
        escaped = _fit(lines, complete, Dialect(delimiter, mark, "\\"))
        return escaped if (not escaped.broken, escaped.share) > (not plain.broken, plain.share) else plain

    def openings(mark: str) -> int:
        return len(re.findall(rf"(?:^|{re.escape(delimiter)}) ?{mark}", sample, re.MULTILINE))

    if quote:
        return fit(quote)
    double = fit('"')
    if openings("'") > openings('"') and not (single := fit("'")).broken:
        habitual = 2 * openings("'") >= len(single.rows) > 0 or re.search(r"\w''\w", sample)
        if single.share > double.share or (habitual and single.share == double.share):
            return single
    if double.broken:  # judge the delimiter without the quotes; in CSV the error comes when its row is read
        bare = _fit(lines, complete, Dialect(delimiter, "none"))
        if delimiter == "\t" and bare.share == 1:
            return bare
        return max(double, bare, key=lambda fit: fit.share)._replace(dialect=double.dialect)
    return double


def _fit(lines: list[str], complete: bool, dialect: Dialect) -> Fit:
    rows, broken = [], False
    try:
        for cells in dialect.reader(lines):
            if any(cell.strip() for cell in cells):
                rows.append(cells)
    except csv.Error as error:
        broken = complete or "end of data" not in str(error)
    widths = [len(cells) for cells in rows]
    if not widths:
        return Fit(dialect, rows, 1, 0.0, broken)
    width = max(Counter(widths).items(), key=lambda pair: (pair[1], pair[0]))[0]
    title = min(widths.index(width), 5, (len(widths) - 1) // 2)
    # A title costs a little, so that the delimiter which also fits the first row wins.
    share = widths.count(width) / (len(widths) - 0.9 * title) if width > 1 else 0.0
    return Fit(dialect, rows, width, share / 2 if broken else share, broken)

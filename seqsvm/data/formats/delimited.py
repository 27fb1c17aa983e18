"""CSV and TSV in a given dialect."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from seqsvm.core.errors import Error
from seqsvm.data.files import limits
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import TextFile
from seqsvm.data.tables.table import TextRow


@dataclass(frozen=True)
class Dialect:
    """How a file's lines divide into cells."""

    delimiter: str
    quote: str
    """A character, or `none`."""
    escape: str | None = None
    skip: int = 0
    """Lines to pass over at the top."""
    width: int = 1
    """How many cells most rows have."""


def read_delimited(text: TextFile, dialect: Dialect) -> Iterator[TextRow]:
    lines = islice(text.lines(), dialect.skip, None)
    if dialect.delimiter == "\t" and dialect.quote == '"':
        return _tabbed_rows(lines, dialect)
    return _strict_rows(lines, dialect, text.source)


def split_lines(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """How many lines have been read so far, and each row's cells. A bad quote raises `csv.Error`."""
    if dialect.delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    quoted = dialect.quote != "none"
    reader = csv.reader(
        lines,
        delimiter=dialect.delimiter,
        quotechar=dialect.quote if quoted else None,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        escapechar=dialect.escape,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        # The limit on a cell's size belongs to the whole process, so it is put back after each row.
        usual_limit = csv.field_size_limit(limits.RECORD_CHARACTERS)
        try:
            cells = next(reader, None)
        finally:
            csv.field_size_limit(usual_limit)
        if cells is None:
            return
        yield reader.line_num, cells


def _strict_rows(lines: Iterator[str], dialect: Dialect, source: Source) -> Iterator[TextRow]:
    first = line = dialect.skip + 1
    try:
        for lines_read, cells in split_lines(lines, dialect):
            yield line, cells
            line = first + lines_read
    except csv.Error as error:
        if "limit" in str(error):
            limits.check_record(limits.RECORD_CHARACTERS + 1, source.at(line))
        raise Error(
            f"{source.at(line)}: a quote opens a cell in this row but does not close it ({error}); "
            "mend the row or, if quotes are ordinary text in this file, set data.quote to none"
        ) from error


def _tabbed_rows(lines: Iterator[str], dialect: Dialect) -> Iterator[TextRow]:
    """Most TSV is written with no quoting, so a quote counts only where it makes one well-formed row."""
    put_back: deque[str] = deque()
    line = dialect.skip + 1

    def continued(taken: list[str]) -> Iterator[str]:
        """The line in `taken`, and as many more as the parser asks for, which are added to it."""
        yield taken[0]
        while more := put_back.popleft() if put_back else next(lines, ""):
            taken.append(more)
            yield more

    while first := put_back.popleft() if put_back else next(lines, ""):
        taken = [first]
        cells = first[:-1].split("\t") if first != "\n" else []
        if '"' in first:
            try:
                _, quoted = next(split_lines(continued(taken), dialect))
            except csv.Error:
                quoted = None
            if quoted is None or _are_whole_rows(taken, dialect.width):
                put_back.extendleft(reversed(taken[1:]))
                del taken[1:]
            else:
                cells = quoted
        yield line, cells
        line += len(taken)


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether several lines, which quotes would join into one row, each have the tabs of a row."""
    return (
        len(lines) > 1 and width > 1 and all(line.count("\t") >= width - 1 for line in lines if line.strip())
    )

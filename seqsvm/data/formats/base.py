"""The sorts of file format, and the settings that their readers obey."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from seqsvm.data.files.find import Source
from seqsvm.data.files.text import TextFile
from seqsvm.data.records import Piece
from seqsvm.data.settings import Format
from seqsvm.data.tables.table import TextRow


@dataclass(frozen=True)
class RecordSettings:
    """How to read a file that is not a table."""

    every_record: bool = False
    """Also yield what would not be trained on: blank lines, and Reuters stories outside ModApte."""
    translate: bool = False
    """Read an annotated nucleotide entry as the proteins that it codes for."""
    in_parts: bool = False
    """Yield a long item as several records, all but the last of which are `unfinished`."""


@dataclass(frozen=True)
class Sheet:
    """One grid of cells in a workbook. Each call of `rows` starts from its top."""

    title: str
    visible: bool
    rows: Callable[[], Iterator[TextRow]]


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """How a format is recognised."""

    name: Format
    suffixes: tuple[str, ...] = ()
    signature: str | None = None
    """A regular expression for the start of its text, below any comments, that no other format matches."""
    sequences: bool = False
    """Whether its items are always sequences, which its reader gives as bare residues."""
    stray_bytes: bool = False
    """Whether its published files hold bytes that are not UTF-8, so that those deserve no warning."""

    keys: ClassVar[frozenset[str]]
    """Of the `data` keys that say how to read a file, those that apply to this sort of format."""


@dataclass(frozen=True, kw_only=True)
class RecordFormat(FileFormat):
    """Text whose own syntax says what the items, ids and labels are."""

    read: Callable[[TextFile, RecordSettings], Iterator[Piece]]

    keys = frozenset({"encoding"})


@dataclass(frozen=True, kw_only=True)
class DelimitedFormat(FileFormat):
    """Text with a row of cells on each line."""

    keys = frozenset({"encoding", "columns", "header", "skip", "delimiter", "quote", "where"})


@dataclass(frozen=True, kw_only=True)
class JsonFormat(FileFormat):
    """Text of nested values, among which the items have to be found."""

    read: Callable[[TextFile], Iterator[tuple[int, object]]]
    """It yields each value at the top level, with its line."""

    keys = frozenset({"encoding", "columns", "sheet", "where"})


@dataclass(frozen=True, kw_only=True)
class BinaryFormat(FileFormat):
    """A file that is not text."""

    recognises: Callable[[bytes], bool]
    """Whether a file that starts with these bytes is one."""


@dataclass(frozen=True, kw_only=True)
class ColumnarFormat(BinaryFormat):
    """A binary file of one table, whose columns have names and types."""

    read: Callable[[Source, bytes], Iterator[dict[str, object]]]

    keys = frozenset({"columns", "where"})


@dataclass(frozen=True, kw_only=True)
class WorkbookFormat(BinaryFormat):
    """A binary file of one or more grids of cells."""

    read: Callable[[Source, bytes], list[Sheet]]

    keys = frozenset({"columns", "header", "skip", "sheet", "where"})

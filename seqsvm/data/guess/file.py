"""Settling how one file is read, and opening it that way.

A pipe can be read only once. So each guess looks at the start of what the guess before it opened (bytes,
then text, then rows, then a table), and the reader carries on from there.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice

from seqsvm.core.errors import Error
from seqsvm.data.files.find import Source, find_sources
from seqsvm.data.files.text import TextFile
from seqsvm.data.files.unpacked import UnpackedFile, open_unpacked
from seqsvm.data.formats.base import (
    BinaryFormat,
    ColumnarFormat,
    FileFormat,
    JsonFormat,
    RecordFormat,
    RecordSettings,
    WorkbookFormat,
)
from seqsvm.data.formats.delimited import Dialect, read_delimited
from seqsvm.data.formats.detect import binary_format
from seqsvm.data.formats.known import FORMATS
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.columns import ColumnGuess, guess_columns
from seqsvm.data.guess.dialect import guess_dialect
from seqsvm.data.guess.encoding import open_text, remark_on_encoding
from seqsvm.data.guess.format import guess_format, guess_table_format
from seqsvm.data.guess.json_items import guess_json_table
from seqsvm.data.guess.rows import wanted_rows, warn_of_rejected_rows
from seqsvm.data.guess.shape import guess_shape, guess_sheet
from seqsvm.data.records import Piece
from seqsvm.data.tables.nested import nested_table
from seqsvm.data.tables.review_sheet import without_guards
from seqsvm.data.tables.rows import table_blocks
from seqsvm.data.tables.table import Grid, InputTable, grid_table


@dataclass(frozen=True, slots=True)
class FileSettings:
    """How one file is read. What does not apply to its format is None."""

    format: FileFormat
    encoding: str | None = None
    dialect: Dialect | None = None
    sheet: str | None = None
    """Only where there were several to choose from."""
    header: bool | None = None
    columns: ColumnGuess | None = None


@dataclass(frozen=True)
class OpenFile:
    """A file that is ready to be read. `pieces` can be read once."""

    settings: FileSettings
    pieces: Iterator[Piece]
    text: TextFile | None = None

    def as_read(self) -> FileSettings:
        """The settings, without the encoding if the file has turned out to mix two."""
        if self.text and self.text.first_stray_line and self.text.encoding == "utf-8":
            return replace(self.settings, encoding=None)
        return self.settings


@contextmanager
def open_file(source: Source, clues: Clues) -> Iterator[OpenFile]:
    """Open a file of items in any format."""
    with _opened(source, clues, guess_format) as (format, content):
        text = content if isinstance(content, TextFile) else None
        _warn_of_idle_settings(source, format, clues)
        if text and isinstance(format, RecordFormat):
            _check_record_format(source, format, clues)
            how = RecordSettings(
                every_record=not clues.labelled, translate=clues.kind == "protein", in_parts=clues.in_parts
            )
            yield OpenFile(FileSettings(format, text.encoding), format.read(text, how), text)
            return
        table, settings = _table(content, format, clues)
        table = wanted_rows(table, clues)
        if columns := guess_columns(table, clues):
            warn_of_rejected_rows(table, columns.spare, clues)
        pieces = table_blocks(table, columns.roles) if columns else iter(())
        yield OpenFile(replace(settings, columns=columns), pieces, text)


@contextmanager
def open_table(path: str, clues: Clues, hashes: dict[str, str] | None = None) -> Iterator[InputTable]:
    """Open a file that can only be a table, such as one of labels or of vectors."""
    sources = find_sources([path], hashes)
    if len(sources) > 1:
        raise Error(f"{path} should be one table, but holds {len(sources)} files")
    with _opened(sources[0], clues, guess_table_format) as (format, content):
        yield _table(content, format, clues)[0]


def numbered_lines(source: Source, clues: Clues) -> Iterator[tuple[int, str]]:
    """The lines of a text file that are not blank, trimmed, each with its number."""
    with _opened(source, clues, lambda text, clues: FORMATS["lines"]) as (_, content):
        if not isinstance(content, TextFile):
            raise Error(f"{source.name} should be plain text")
        for number, line in enumerate(content.lines(), 1):
            if line.strip():
                yield number, line.strip()


@contextmanager
def _opened(
    source: Source, clues: Clues, guess: Callable[[TextFile, Clues], FileFormat]
) -> Iterator[tuple[FileFormat, TextFile | UnpackedFile]]:
    """A file's format, with its text or, if the format is binary, its bytes."""
    given = FORMATS[clues.settings.format] if clues.settings.format else None
    with open_unpacked(source) as file:
        if binary := binary_format(file):
            yield binary, file
            return
        if isinstance(given, BinaryFormat):
            raise Error(f"{source.name} is no .{given.name} file; remove data.format, and it is detected")
        text = open_text(file, clues)
        format = given or guess(text, clues)
        yield format, text
        if not format.stray_bytes:
            remark_on_encoding(text, clues)


def _table(
    content: TextFile | UnpackedFile, format: FileFormat, clues: Clues
) -> tuple[InputTable, FileSettings]:
    source = content.source
    if isinstance(content, UnpackedFile) and isinstance(format, ColumnarFormat):
        rows = enumerate(format.read(source, content.whole()), 1)
        return nested_table(replace(source, unit="row"), rows, clues.wanted_names), FileSettings(format)
    if isinstance(content, UnpackedFile):
        assert isinstance(format, WorkbookFormat)
        sheets = format.read(source, content.whole())
        sheet = guess_sheet(sheets, source.name, clues)
        grid = Grid(replace(source, unit="row"), islice(sheet.rows(), clues.settings.skip, None))
        settings = FileSettings(format, sheet=sheet.title if len(sheets) > 1 else None)
    elif isinstance(format, JsonFormat):
        found, path = guess_json_table(source, format.read(content), clues)
        settings = FileSettings(format, content.encoding, sheet=path)
        if isinstance(found, InputTable):
            return found, settings
        grid = found
    else:
        dialect = guess_dialect(content, clues).dialect
        grid = Grid(source, read_delimited(content, dialect))
        settings = FileSettings(format, content.encoding, dialect)
    shape = guess_shape(grid, clues)
    table = without_guards(grid_table(grid, shape)) if settings.dialect else grid_table(grid, shape)
    return table, replace(settings, header=shape.header is not None)


def _warn_of_idle_settings(source: Source, format: FileFormat, clues: Clues) -> None:
    """Name each setting that does nothing for this file. It may still be meant for another."""
    settings = clues.settings
    idle = [key for key in clues.reading_keys if key not in format.keys]
    if settings.format not in (None, format.name):
        idle.append("format")
    for key in idle:
        if isinstance(format, RecordFormat):
            message = f"data.{key} is for tables, but {source.name} was read as {format.name}"
        else:
            message = f"data.{key} does not apply to {source.name}, which was read as {format.name}"
        clues.remarks.once(f"idle {key}", message)


def _check_record_format(source: Source, format: RecordFormat, clues: Clues) -> None:
    if clues.keep:
        raise Error(f"--keep takes a column of a table, but {source.name} was read as {format.name}")
    earlier = clues.earlier.format
    if clues.kind == "text" and format.sequences and earlier and not FORMATS[earlier].sequences:
        clues.remarks.once("kind", f"The model is for text, but {source.name} holds sequences")

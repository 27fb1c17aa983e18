"""The first half of loading a dataset: all its records, and how each file was read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.settings import as_tuple
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.columns import ColumnGuess, guess_columns
from seqsvm.data.guess.file import FileSettings
from seqsvm.data.guess.rows import wanted_rows
from seqsvm.data.in_memory import memory_table, table_digest
from seqsvm.data.inputs import following, open_inputs
from seqsvm.data.records import Record, flattened
from seqsvm.data.settings import Column, DataSettings, in_memory
from seqsvm.data.splits import choose_test_side, require_real_labels, sides_from_column
from seqsvm.data.tables.rows import table_blocks
from seqsvm.data.variants.expand import with_whole_sequences
from seqsvm.data.variants.load import with_reference

T = TypeVar("T")


@dataclass
class Gathered:
    """A dataset in the making."""

    clues: Clues
    records: list[Record] = field(default_factory=list)
    """The training items come first."""
    files: list[FileSettings] = field(default_factory=list)
    file_of: dict[Source, FileSettings] = field(default_factory=dict)
    """How the source of each record was read, unless it was given in Python."""
    tables: list[ColumnGuess] = field(default_factory=list)
    """The columns of each table, whether it was a file or was given in Python."""
    table_of: dict[Source, ColumnGuess] = field(default_factory=dict)
    """The same, by the source of each record that is a table's row."""
    left_out: list[Record] = field(default_factory=list)
    """What `leave_out` took from `records`."""
    hashes: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """Sentences for the report."""

    @property
    def settings(self) -> DataSettings:
        return self.clues.settings

    @property
    def training(self) -> list[Record]:
        return [record for record in self.records if record.split == "train"]

    @property
    def training_files(self) -> list[FileSettings]:
        """The files that hold training items. Only they may decide what a model stores."""
        sources = dict.fromkeys(record.source for record in self.training)
        return [self.file_of[source] for source in sources if source in self.file_of]

    @property
    def only_sequences(self) -> bool:
        """Whether the training items all came from formats that hold only sequences."""
        files = self.training_files
        return bool(files) and all(file.format.sequences for file in files)

    def spare_cells(self, record: Record) -> dict[Column, str]:
        """What a row holds in the columns that are not read. It needs `Clues.keep_spare`."""
        table = self.table_of.get(record.source)
        return dict(zip(table.spare, record.kept, strict=True)) if table else {}

    def leave_out(self, unwanted: Callable[[Record], bool], why: str, loud: bool = True) -> None:
        """Drop some records, with a warning or else a note. It is an error if that empties a side."""
        gone = [record for record in self.records if unwanted(record)]
        if not gone:
            return
        sides = {record.split for record in self.records}
        self.left_out += gone
        self.records = [record for record in self.records if not unwanted(record)]
        if emptied := sides - {record.split for record in self.records}:
            side = "training " if "train" in emptied else "test "
            raise Error(f"{gone[-1].source.name}: there are only {side if len(sides) > 1 else ''}items {why}")
        sentence = f"Left out {count(len(gone), 'item')} {why}"
        if loud:
            warn(f"{sentence}: {first_few([f'{record.id} ({record.where})' for record in gone], 3)}")
        else:
            self.notes.append(f"{sentence}.")


def agreed(values: Sequence[T]) -> T | None:
    """The value, if there is one and all are the same."""
    return values[0] if values and all(value == values[0] for value in values) else None


def gather(clues: Clues, hashed: bool = True, distinct_ids: bool = True) -> Gathered:
    """Read both sides of the data. Files are hashed unless that has just been done.

    A test item with no id gets its number in the test data. With `distinct_ids`, or if the settings join
    anything by id, those numbers run on from the training items'.
    """
    data = Gathered(clues)
    data.clues = with_reference(clues, data.hashes)
    data.records = _read_side(data, "train", hashed)
    settings = data.settings
    _number(data.records, 1)
    if settings.test is not None or settings.split or not clues.training:
        for record in data.records:
            record.split = "train"
    elif settings.columns.split is not None:
        data.records = sides_from_column(data.records, settings.columns.split, data.notes)
    else:
        data.records = choose_test_side(data.records, data.notes)
    if settings.test is not None and settings.part == "all":
        training_format = agreed([file.format.name for file in data.files])
        data.clues = replace(data.clues, earlier=data.clues.earlier.replace(format=training_format))
        test = _read_side(data, "test", hashed)
        require_real_labels(test, data.records)
        _number(test, len(data.records) + 1 if distinct_ids or settings.side_files else 1)
        for record in test:
            record.split = "test"
        data.records += test
    return data


def _number(records: Sequence[Record], first: int) -> None:
    for number, record in enumerate(records, first):
        record.id = record.id or str(number)


def _read_side(data: Gathered, side: str, hashed: bool) -> list[Record]:
    given = data.settings.train if side == "train" else data.settings.test
    if in_memory(given):
        name = f"data.{side}" if data.clues.training else "the input"
        records = _read_objects(data, given, name)
    else:
        paths = as_tuple(given)
        name = first_few(paths)
        records = _read_files(data, paths, hashed)
    if not records:
        raise Error(f"{name} holds no items")
    data.clues = following(data.clues, data.tables[0] if data.tables else None)
    return records


def _read_files(data: Gathered, paths: Sequence[str], hashed: bool) -> list[Record]:
    records: list[Record] = []
    for file in open_inputs(paths, data.clues, data.hashes if hashed else None):
        found = list(flattened(file.pieces))
        records += found
        data.files.append(file.as_read())
        if found:
            data.file_of[found[0].source] = data.files[-1]
        if file.settings.columns:
            data.tables.append(file.settings.columns)
            data.table_of |= {record.source: file.settings.columns for record in found[:1]}
    return records


def _read_objects(data: Gathered, objects: object, name: str) -> list[Record]:
    table, roles = memory_table(objects, name, data.clues)
    data.clues = replace(data.clues, settings=data.settings.replace(columns=roles))
    rows = list(table.rows)
    data.hashes[name] = table_digest(rows)
    table = wanted_rows(replace(table, rows=iter(rows)), data.clues)
    if (columns := guess_columns(table, data.clues)) is None:
        return []
    data.tables.append(columns)
    data.table_of[table.source] = columns
    return list(flattened(with_whole_sequences(table_blocks(table, columns.roles), data.clues)))

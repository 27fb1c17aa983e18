"""What readers yield: items as they were found in a file, singly or in blocks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat

from seqsvm.core.arrays import Array
from seqsvm.data.files.find import Source


@dataclass(frozen=True, slots=True, eq=False)
class SparseRow:
    """A vector, given by its values that are not zero."""

    indices: Array
    values: Array
    width: int | None
    """None for a LIBSVM file, which states neither its width nor whether it counts from 0 or 1."""

    def __len__(self) -> int:
        return len(self.indices)


FieldValue = str | Array | SparseRow
WrittenLabel = str | tuple[str, ...]
"""A label as the file has it. It is a tuple where the format lists an item's labels."""


@dataclass(slots=True)
class Record:
    """One item, and where it was found."""

    source: Source
    line: int
    id: str
    """Empty when the format has none. Such records are numbered."""
    fields: Mapping[str, FieldValue]
    description: str = ""
    label: WrittenLabel | None = None
    """None where the format holds no labels."""
    group: str = ""
    fold: str = ""
    split: str = ""
    time: str = ""
    kept: tuple[str, ...] = ()
    """The cells of the columns that are carried through to the predictions."""
    context: tuple[str, ...] = ()
    """The cells of the context columns."""
    categories: tuple[str, ...] = ()
    """The label, once it has been split and trimmed."""
    made: bool = False
    """Whether it is a shuffle of the record before it, and not from the source itself."""
    unfinished: bool = False
    """Whether it is only a part of a long item, which the next record carries on."""

    @property
    def where(self) -> str:
        return self.source.at(self.line)

    @property
    def header(self) -> str:
        """As a FASTA file would have it."""
        return f"{self.id} {self.description}".rstrip()


@dataclass(slots=True)
class Block:
    """Consecutive records of one source, held by column, so that bulk prediction makes no `Record`.

    A column is empty if the source does not have it.
    """

    source: Source
    lines: Sequence[int]
    fields: Mapping[str, Sequence[FieldValue]]
    ids: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    labels: Sequence[WrittenLabel] = ()
    groups: Sequence[str] = ()
    folds: Sequence[str] = ()
    splits: Sequence[str] = ()
    times: Sequence[str] = ()
    kept: Sequence[list[str]] = ()
    context: Sequence[list[str]] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def part(self, span: slice) -> "Block":
        return Block(
            self.source,
            self.lines[span],
            {name: column[span] for name, column in self.fields.items()},
            self.ids[span],
            self.descriptions[span],
            self.labels[span],
            self.groups[span],
            self.folds[span],
            self.splits[span],
            self.times[span],
            [column[span] for column in self.kept],
            [column[span] for column in self.context],
        )

    def records(self) -> list[Record]:
        fields: list[dict[str, FieldValue]] = [{} for _ in self.lines]
        for name, values in self.fields.items():
            for own, value in zip(fields, values, strict=True):
                own[name] = value
        records = map(
            Record,
            repeat(self.source),
            self.lines,
            self.ids or repeat(""),
            fields,
            self.descriptions or repeat(""),
            self.labels or repeat(None),
            self.groups or repeat(""),
            self.folds or repeat(""),
            self.splits or repeat(""),
            self.times or repeat(""),
            zip(*self.kept, strict=True) if self.kept else repeat(()),
            zip(*self.context, strict=True) if self.context else repeat(()),
        )
        return list(records)


Piece = Record | Block


def are_files(records: Sequence[Record] | Block) -> bool:
    """Whether each is a whole file, and so has a path for its id."""
    return not any(records.lines if isinstance(records, Block) else (record.line for record in records))


def flattened(pieces: Iterable[Piece]) -> Iterator[Record]:
    for piece in pieces:
        if isinstance(piece, Block):
            yield from piece.records()
        else:
            yield piece

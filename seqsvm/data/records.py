"""What readers are asked for, and what they yield."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, Literal, NamedTuple

from seqsvm.core.arrays import Array
from seqsvm.core.progress import warn
from seqsvm.data.files.find import Source
from seqsvm.data.settings import DataSettings
from seqsvm.data.tables.profiles import Profile


class SparseRow(NamedTuple):
    indices: Array
    values: Array
    width: int | None
    """None for a LIBSVM file, which states neither its width nor whether it counts from 0 or 1."""


@dataclass(slots=True)
class Record:
    source: Source
    line: int
    id: str
    """Empty when the format has none. Such records are numbered."""
    fields: dict[str, Any]
    """Each is a string, an array or a `SparseRow`."""
    description: str = ""
    label: str | tuple[str, ...] | None = None
    """A tuple where the format lists labels; None where it holds none."""
    group: str = ""
    fold: str = ""
    split: str = ""
    kept: tuple[str, ...] = ()

    @property
    def where(self) -> str:
        return self.source.at(self.line)


@dataclass(slots=True)
class Block:
    """A run of one source's records, held by column. Bulk prediction makes no object for each record."""

    source: Source
    lines: Sequence[int]
    fields: dict[str, list[Any]]
    about: dict[str, list[Any]]
    """Of a record's id, description, label, group, fold and split, those that the source has."""
    kept: Sequence[list[str]] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def part(self, span: slice) -> "Block":
        fields, about = (
            {k: column[span] for k, column in each.items()} for each in (self.fields, self.about)
        )
        return Block(self.source, self.lines[span], fields, about, [column[span] for column in self.kept])

    def records(self) -> list[Record]:
        def column(role: str, default: str | None = "") -> Iterable[Any]:
            return self.about.get(role) or repeat(default)

        fields: list[dict[str, Any]] = [{} for _ in self.lines]
        for name, values in self.fields.items():
            for each, value in zip(fields, values, strict=True):
                each[name] = value
        described = column("description"), column("label", None)
        placed = column("group"), column("fold"), column("split")
        kept = zip(*self.kept, strict=True) if self.kept else repeat(())
        return list(
            map(Record, repeat(self.source), self.lines, column("id"), fields, *described, *placed, kept)
        )


Piece = Record | Block
"""What a reader yields."""


def flattened(pieces: Iterable[Piece]) -> Iterator[Record]:
    for piece in pieces:
        if isinstance(piece, Block):
            yield from piece.records()
        else:
            yield piece


@dataclass
class Request:
    """One reading of some inputs: what is wanted, and what has been found so far."""

    settings: DataSettings
    purpose: Literal["train", "evaluate", "predict"] = "train"
    remembered: dict[str, Any] = field(default_factory=dict)
    """How the training data was read. It guides detection; unlike the settings, it may not apply."""
    keep: Sequence[str] = ()
    documents: bool = False
    """Whether a plain text file is one item, or holds one per line."""
    detected: dict[str, list[Any]] = field(default_factory=dict)
    """For each key, the distinct values that the files gave."""
    spare_columns: dict[str | int, Profile] = field(default_factory=dict)
    """The columns of the last table that were not read."""
    _told: set[str] = field(default_factory=set)

    @property
    def kind(self) -> str | None:
        return self.settings.kind or self.remembered.get("kind")

    def found(self, **values: Any) -> None:
        for key, value in values.items():
            seen = self.detected.setdefault(key, [])
            if value not in seen:
                seen.append(value)

    def agreed(self, key: str) -> Any:
        """What was detected, if every file gave the same."""
        seen = self.detected.get(key, [])
        return seen[0] if len(seen) == 1 else None

    def advice(self, key: str, flag: str) -> str:
        """How to give a key of `data`, in the command that is running."""
        if self.purpose == "train":
            return f"Set data.{key} ({flag} in seqsvm init)"
        return f"Choose with --set data.{key}=NAME"

    def once(self, topic: str, message: str, tell: Callable[[str], None] = warn) -> None:
        """Say something for the first file that it is true of."""
        if topic not in self._told:
            self._told.add(topic)
            tell(message)

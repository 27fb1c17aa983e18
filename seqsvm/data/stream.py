"""New items for a saved model: in batches for prediction, or whole and labelled for evaluation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from seqsvm.core.arrays import Mask
from seqsvm.core.errors import Error
from seqsvm.core.items import Items
from seqsvm.core.progress import warn
from seqsvm.core.threads import spans
from seqsvm.core.wording import first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.gather import Gathered, gather
from seqsvm.data.guess.clues import Clues
from seqsvm.data.inputs import open_inputs
from seqsvm.data.items import assemble
from seqsvm.data.kinds import WATCHED, KindWatch
from seqsvm.data.lengths import warn_of_long_items
from seqsvm.data.load import make_dataset
from seqsvm.data.reading import Reading
from seqsvm.data.records import Block, Piece, Record, flattened
from seqsvm.data.residues import ResidueFilter
from seqsvm.data.settings import DataSettings, data_settings
from seqsvm.data.variants.load import with_reference
from seqsvm.data.vectors import vectors_for_model

BATCH_ITEMS = 4096
BATCH_CHARACTERS = 4_000_000
_LARGE_BLOCK = 500

NOT_RESIDUES = "not_residues"
NO_MAIN_FIELD = "no_main_field"

_READING_KEYS = (
    "format",
    "encoding",
    "delimiter",
    "quote",
    "header",
    "skip",
    "sheet",
    "where",
    "columns",
    "vectors",
    "reference",
)


@dataclass(frozen=True, eq=False)
class Batch:
    items: Items
    kept: dict[str, list[str]]
    """The cells of the columns that were to be carried through."""
    notes: NDArray[np.object_]
    """For each item, `NOT_RESIDUES`, `NO_MAIN_FIELD` or an empty string."""
    unfinished: frozenset[int] = frozenset()
    """The rows that are only a part of a long item, which the next row carries on."""


def read_batches(
    sources: list[str],
    reading: Reading,
    overrides: Mapping[str, object],
    *,
    keep: Sequence[str] = (),
    in_parts: bool = False,
    most: int = BATCH_ITEMS,
) -> Iterator[Batch]:
    """Every record of the sources, in order and in constant memory. `overrides` holds keys of `data`.

    With `in_parts`, a long FASTA record or document is several rows. A batch has at `most` so many.
    """
    settings = _settings(overrides, reading)
    clues = Clues(settings, reading, labelled=False, training=False, keep=keep, in_parts=in_parts)
    clues = with_reference(clues)
    supplied = vectors_for_model(reading, clues.settings.vectors)
    watch, residues = KindWatch(reading.kind), ResidueFilter(reading)
    total = 0

    def pieces() -> Iterator[Piece]:
        for file in open_inputs(sources, clues):
            lists_ids = not reading.own_fields and file.settings.format.name == "lines"
            yield from _lines_as_ids(file.pieces) if lists_ids else file.pieces

    for batch in _batched(pieces(), min(most, BATCH_ITEMS)):
        _number(batch, total + 1)
        unfinished: frozenset[int] = frozenset()
        if isinstance(batch, Block):
            _look_at(batch.part(slice(None, None, len(batch) // WATCHED + 1)).records(), watch)
            kept = list(batch.kept)
        else:
            _look_at(batch, watch)
            kept = [[record.kept[column] for record in batch] for column in range(len(keep))]
            unfinished = frozenset(row for row, record in enumerate(batch) if record.unfinished)
        total += len(batch) - len(unfinished)
        items = assemble(batch, reading, supplied, remarks=clues.remarks)
        items, refused = residues.apply(items, partial(_where, batch))
        yield Batch(items, dict(zip(keep, kept, strict=True)), notes_on(items, reading, refused), unfinished)
    residues.report("has no prediction", "have no prediction")
    if not total:
        warn(f"{first_few(sources)} holds no items")


def read_labelled(sources: object, reading: Reading, overrides: Mapping[str, object]) -> Dataset:
    """Labelled items, read as the training data was. The categories are those that occur in them.

    `sources` is anything that `data.train` takes.
    """
    settings = _settings(overrides, reading, also=("negatives",)).replace(train=sources)
    if "level" in settings.labels.model_fields_set and settings.labels.level != reading.labels.level:
        raise Error("data.labels.level was settled in training")
    remembered = reading.labels.model_dump(include={"separator", "levels", "level"}, exclude_none=True)
    inherited = {
        key: value for key, value in remembered.items() if key not in settings.labels.model_fields_set
    }
    settings = settings.replace(labels=settings.labels.replace(**inherited))
    if reading.labels.none is not None:
        none = sorted(settings.labels.none_labels.union(reading.labels.none))
        settings = settings.replace(labels=settings.labels.replace(none=none))
    data = gather(Clues(settings, reading, training=False))
    dataset = make_dataset(data, reading)
    _look_at(data.records, KindWatch(reading.kind))
    warn_of_long_items(dataset.items, reading)
    return dataset


def read_unlabelled(sources: object, reading: Reading, overrides: Mapping[str, object]) -> Gathered:
    """The records of new items, whole and with all their columns. `sources` is as `data.train` is."""
    settings = _settings(overrides, reading).replace(train=sources)
    data = gather(Clues(settings, reading, labelled=False, training=False, keep_spare=True), hashed=False)
    _look_at(data.records, KindWatch(reading.kind))
    return data


def _settings(overrides: Mapping[str, object], reading: Reading, also: Sequence[str] = ()) -> DataSettings:
    settings = data_settings(overrides)
    for key in settings.model_fields_set - {*_READING_KEYS, "labels", *also}:
        if key not in ("kind", "task") or getattr(settings, key) != getattr(reading, key):
            raise Error(
                f"data.{key} was settled in training; new data takes {', '.join(_READING_KEYS)} and labels"
            )
    return settings


def notes_on(items: Items, reading: Reading, refused: Mask) -> NDArray[np.object_]:
    """A batch's `notes`. The `refused` items are those that are not sequences."""
    notes = np.full(len(items), "", object)
    if reading.main and isinstance(main := items.fields[reading.main], list):
        notes[[row for row, text in enumerate(main) if not text]] = NO_MAIN_FIELD
    notes[refused] = NOT_RESIDUES
    return notes


def _where(batch: Block | list[Record], row: int) -> str:
    return batch.source.at(batch.lines[row]) if isinstance(batch, Block) else batch[row].where


def _lines_as_ids(pieces: Iterator[Piece]) -> Iterator[Record]:
    """A model that needs only ids can be given a list of them."""
    for record in flattened(pieces):
        record.id = str(record.fields["content"])
        yield record


def _number(batch: Block | list[Record], first: int) -> None:
    """Give each item that has no id its number."""
    if not isinstance(batch, Block):
        number = first
        for record in batch:
            record.id = record.id or str(number)
            number += not record.unfinished
    elif not (batch.ids and all(batch.ids)):
        batch.ids = [name or str(number) for number, name in enumerate(batch.ids or [""] * len(batch), first)]


def _look_at(records: Sequence[Record], watch: KindWatch) -> None:
    spread = records[:: len(records) // WATCHED + 1]
    for source in dict.fromkeys(record.source for record in spread):
        values = (value for record in spread if record.source is source for value in record.fields.values())
        watch.look_at([value for value in values if isinstance(value, str)], source.name)


def _batched(pieces: Iterator[Piece], most: int) -> Iterator[Block | list[Record]]:
    """A large block is a batch as it is. Records, and the blocks of small files, are gathered."""
    batch: list[Record] = []
    size = 0
    for piece in pieces:
        if isinstance(piece, Block) and len(piece) >= _LARGE_BLOCK:
            if batch:
                yield batch
            batch, size = [], 0
            yield from map(piece.part, spans(len(piece), most))
            continue
        for record in piece.records() if isinstance(piece, Block) else [piece]:
            batch.append(record)
            size += sum(map(len, record.fields.values()))
            if len(batch) == most or size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch

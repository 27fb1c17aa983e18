"""New items for a saved model: in batches for prediction, or whole and labelled for evaluation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seqsvm.core.errors import Error
from seqsvm.core.items import Items
from seqsvm.core.progress import warn
from seqsvm.core.threads import spans
from seqsvm.core.wording import first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.formats.folders import read_inputs
from seqsvm.data.items import assemble, own_fields, supplied_vectors
from seqsvm.data.kinds import WATCHED, KindWatch
from seqsvm.data.load import Loader
from seqsvm.data.reading import Reading
from seqsvm.data.records import Block, Piece, Record, Request, SparseRow, flattened
from seqsvm.data.settings import DataSettings, data_settings, merged

BATCH_ITEMS = 4096
BATCH_CHARACTERS = 4_000_000
_LARGE_BLOCK = 500

_READING_KEYS = ("format", "encoding", "delimiter", "quote", "header", "skip", "sheet", "columns", "vectors")


@dataclass(frozen=True, eq=False)
class Batch:
    items: Items
    kept: dict[str, list[str]]
    """The cells of the columns that were to be carried through."""


def read_batches(
    sources: list[str], remembered: Reading, overrides: Mapping[str, Any], *, keep: Sequence[str] = ()
) -> Iterator[Batch]:
    """Every record of the sources, in order and in constant memory."""
    reading = remembered.written()
    settings = _settings(overrides, reading)
    request = Request(settings, "predict", dict(reading), keep)
    supplied = supplied_vectors(reading, settings.vectors)
    watch, only_ids, total = KindWatch(reading["kind"]), not own_fields(reading), 0
    for batch in _batched(read_inputs(sources, request)):
        by_line = only_ids and request.agreed("format") == "lines"
        if isinstance(batch, Block):
            ids = batch.about.get("id") or [""] * len(batch)
            batch.about["id"] = ids if all(ids) else [name or str(n) for n, name in enumerate(ids, total + 1)]
            _look_at(batch.part(slice(None, None, len(batch) // WATCHED + 1)).records(), watch)
            kept = list(batch.kept)
        else:
            for number, record in enumerate(batch, total + 1):
                record.id = (record.fields["content"] if by_line else record.id) or str(number)
            _look_at(batch, watch)
            kept = [[record.kept[n] for record in batch] for n in range(len(keep))]
        total += len(batch)
        yield Batch(assemble(batch, reading, request, supplied), dict(zip(keep, kept, strict=True)))
    if not total:
        warn(f"{first_few(sources)} holds no items")


def read_labelled(sources: list[str], remembered: Reading, overrides: Mapping[str, Any]) -> Dataset:
    """Labelled items, read as the training data was. The categories are those that occur in them."""
    reading = remembered.written()
    separator = reading.get("labels", {}).get("separator")
    defaults = {"labels": {"separator": separator}} if separator else {}
    settings = _settings(merged(defaults, overrides), reading).replace(train=sources)
    loader = Loader(Request(settings, "evaluate", dict(reading)))
    dataset = loader.load()
    _look_at(loader.records, KindWatch(reading["kind"]))
    return dataset


def _settings(overrides: Mapping[str, Any], reading: Mapping[str, Any]) -> DataSettings:
    settings = data_settings(overrides)
    for key in settings.model_fields_set - {*_READING_KEYS, "labels"}:
        if key not in ("kind", "task") or getattr(settings, key) != reading.get(key):
            raise Error(
                f"data.{key} was settled in training; new data takes {', '.join(_READING_KEYS)} and labels"
            )
    return settings


def _look_at(records: Sequence[Record], watch: KindWatch) -> None:
    spread = records[:: len(records) // WATCHED + 1]
    for source in dict.fromkeys(record.source for record in spread):
        values = (value for record in spread if record.source is source for value in record.fields.values())
        watch.look_at([value for value in values if isinstance(value, str)], source.name)


def _batched(pieces: Iterator[Piece]) -> Iterator[Block | list[Record]]:
    """A large block is a batch as it is. Records, and the blocks of small files, are gathered."""
    batch: list[Record] = []
    size = 0
    for piece in pieces:
        if isinstance(piece, Block) and len(piece) >= _LARGE_BLOCK:
            yield from [batch] if batch else []
            batch, size = [], 0
            yield from map(piece.part, spans(len(piece), BATCH_ITEMS))
            continue
        for record in flattened([piece]):
            batch.append(record)
            for value in record.fields.values():
                size += len(value.indices if isinstance(value, SparseRow) else value)
            if len(batch) == BATCH_ITEMS or size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch

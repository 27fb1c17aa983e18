"""What kind of items the training records are, and which fields they have."""

from collections.abc import Mapping, Sequence

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.stage import Kind
from seqsvm.data.kinds import infer_kind
from seqsvm.data.reading import Reading
from seqsvm.data.records import Record, SparseRow
from seqsvm.data.settings import DataSettings

_MOST_IDLE_COLUMNS = 100_000
"""A LIBSVM file keeps only its used columns if the unused ones outnumber both those and this."""
_KINDS_OF_STRINGS: tuple[Kind, ...] = ("text", "protein", "dna")
"""Where fields differ, the kind is the first of these that any has."""


def guess_fields(training: Sequence[Record], settings: DataSettings, known_sequences: bool) -> Reading:
    """The kind and fields of the training records. `known_sequences` says that they cannot be text."""
    first = training[0]
    names = () if settings.columns.content == () else tuple(first.fields)
    texts = {
        name: [value for record in training if isinstance(value := record.fields.get(name), str)]
        for name in names
        if isinstance(first.fields[name], str)
    }
    if settings.kind and names:
        holds_text, needs_text = bool(texts), settings.kind != "vectors"
        if holds_text != needs_text:
            found = "text" if holds_text else "numbers"
            raise Error(f"{first.where}: data.kind is {settings.kind}, but this holds {found}")
    if texts and len(texts) == len(names) and not any(any(strings) for strings in texts.values()):
        raise Error(f"{first.source.name}: every item's content is empty; check data.columns.content")
    kind = settings.kind or _kind_of(texts, known_sequences or settings.reference is not None)
    if settings.reference and not texts:
        raise Error(f"{first.where}: data.reference is set, but the content is not variants or sequences")
    main = max(texts, key=lambda name: sum(map(len, texts[name]))) if len(texts) > 1 else None
    reading = Reading(kind=kind, fields=names, widths={}, main=main, first_index=None)
    for name in names:
        if name not in texts:
            reading = _with_width(reading, training, name)
    return reading


def _kind_of(texts: Mapping[str, list[str]], known_sequences: bool) -> Kind:
    kinds = {infer_kind(strings, known_sequences) for strings in texts.values()}
    return next((kind for kind in _KINDS_OF_STRINGS if kind in kinds), "vectors")


def _with_width(reading: Reading, training: Sequence[Record], name: str) -> Reading:
    """The reading with the width of a field of vectors and, for LIBSVM files, what their indices mean."""
    row = training[0].fields[name]
    width = row.width if isinstance(row, SparseRow) else len(row)
    if width is None:
        rows = [each for record in training if isinstance(each := record.fields.get(name), SparseRow)]
        indices = np.concatenate([each.indices for each in rows])
        first_index = int(indices.min(initial=1))
        width = int(indices.max(initial=1)) + 1 - first_index
        reading = reading.replace(first_index=first_index)
        if width > _MOST_IDLE_COLUMNS:
            used = np.unique(indices) - first_index
            if width - len(used) > max(_MOST_IDLE_COLUMNS, len(used)):
                reading, width = reading.replace(indices=used.tolist()), len(used)
    if not width:
        raise Error(f"{training[0].where}: the vector for the field {name} is empty")
    return reading.replace(widths=reading.widths | {name: width})

"""From records to `Items` with the fields that a reading (see `resolving.Reading`) asks for."""

from collections.abc import Mapping, Sequence
from string import ascii_letters
from typing import Any

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Matrix
from seqsvm.core.errors import Error
from seqsvm.core.items import Items
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.formats.detect import SEQUENCE_FORMATS
from seqsvm.data.kinds import all_residues_of, infer_kind, residues_of
from seqsvm.data.records import Block, Record, Request, SparseRow
from seqsvm.data.tables.table import name_key
from seqsvm.data.vectors import Vectors

_RESIDUE_BYTES = f"{ascii_letters}*-.".encode()


def own_fields(reading: Mapping[str, Any]) -> list[str]:
    """The fields that records themselves must hold."""
    return [name for name in reading["fields"] if name not in reading.get("supplied", ())]


def is_vector(name: str, reading: Mapping[str, Any]) -> bool:
    return name in reading.get("widths", ()) or reading["kind"] == "vectors"


def describe(training: Sequence[Record], request: Request) -> dict[str, Any]:
    """The reading that the training records lay down."""
    first = training[0]
    kind: str | None = request.settings.kind
    names = [] if request.settings.columns.content == () else list(first.fields)
    texts = {
        name: [value for record in training if isinstance(value := record.fields.get(name), str)]
        for name in names
        if isinstance(first.fields[name], str)
    }
    if (kind == "vectors") == bool(texts) and kind and names:
        raise Error(f"{first.where}: data.kind is {kind}, but this holds {'text' if texts else 'numbers'}")
    if texts and len(texts) == len(names) and not any(any(strings) for strings in texts.values()):
        raise Error(f"{first.source.name}: every item's content is empty; check data.columns.content")
    if kind is None:
        kinds = {infer_kind(strings, _only_sequences(request)) for strings in texts.values()}
        kind = next((each for each in ("text", "protein", "dna") if each in kinds), "vectors")
    if kind != "text":
        _warn_of_non_residues(training, list(texts))
    reading: dict[str, Any] = {"kind": kind, "fields": names, "widths": {}}
    if len(texts) > 1:
        reading["main"] = max(texts, key=lambda name: sum(map(len, texts[name])))
    for name in (name for name in names if name not in texts):
        row = first.fields[name]
        width = row.width if isinstance(row, SparseRow) else len(row)
        if width is None:
            rows = [row for record in training if isinstance(row := record.fields.get(name), SparseRow)]
            indices = np.concatenate([row.indices for row in rows])
            reading["first_index"] = int(indices.min(initial=1))
            width = int(indices.max(initial=1)) + 1 - reading["first_index"]
        reading["widths"][name] = width
    return reading


def _warn_of_non_residues(records: Sequence[Record], names: list[str]) -> None:
    def is_odd(value: Any) -> bool:
        return isinstance(value, str) and bool(residues_of(value).encode().translate(None, _RESIDUE_BYTES))

    if odd := [record for record in records for name in names if is_odd(record.fields.get(name))]:
        places = first_few([f"{record.id} ({record.where})" for record in odd], 3)
        warn(f"Characters that are no residues break the windows of {count(len(odd), 'sequence')}: {places}")


def _only_sequences(request: Request) -> bool:
    return set(request.detected.get("format", [""])) <= SEQUENCE_FORMATS


def assemble(
    records: Sequence[Record] | Block,
    reading: Mapping[str, Any],
    request: Request,
    supplied: Mapping[str, Vectors],
) -> Items:
    wanted = own_fields(reading)
    if isinstance(records, Block) and _is_ready(records, reading):
        ids, descriptions = records.about["id"], records.about.get("description", [])
        fields: dict[str, Any] = {name: records.fields[name] for name in wanted}
    else:
        records = records.records() if isinstance(records, Block) else records
        ids, descriptions = [record.id for record in records], [record.description for record in records]
        keys = set(wanted)
        rows = [r.fields if r.fields.keys() == keys else _conformed(r, wanted, reading) for r in records]
        fields = {
            name: _column([row[name] for row in rows], name, records, reading, request) for name in wanted
        }
    if reading["kind"] != "text" and not _only_sequences(request):
        fields |= {name: all_residues_of(each) for name, each in fields.items() if isinstance(each, list)}
    fields |= {name: vectors.of(ids) for name, vectors in supplied.items()}
    return Items(ids, fields, descriptions if any(descriptions) else None)


def _is_ready(block: Block, reading: Mapping[str, Any]) -> bool:
    """Whether its columns are just the strings that are wanted."""
    wanted = own_fields(reading)
    return block.fields.keys() == set(wanted) and all(
        isinstance(block.fields[name][0], str) and not is_vector(name, reading) for name in wanted
    )


def _column(
    values: list[Any], name: str, records: Sequence[Record], reading: Mapping[str, Any], request: Request
) -> Any:
    if is_vector(name, reading):
        return _stacked(values, name, records, reading, request)
    if set(map(type, values)) - {str}:
        odd = next(r for r, value in zip(records, values, strict=True) if not isinstance(value, str))
        raise Error(f"{odd.where}: expected {reading['kind']} data, but this holds numbers")
    return values


def _conformed(record: Record, wanted: list[str], reading: Mapping[str, Any]) -> dict[str, Any]:
    """New input may be in another format than the training data, and so have other fields."""
    spellings = {name_key(name): name for name in wanted}
    fields = {spellings.get(name_key(name), name): value for name, value in record.fields.items()}
    if set(wanted) <= set(fields):
        return fields
    if len(fields) == len(wanted) and (len(fields) == 1 or set(fields).isdisjoint(wanted)):
        return dict(zip(wanted, fields.values(), strict=True))
    if fields and all(isinstance(value, str) for value in fields.values()):
        empty = dict.fromkeys(wanted, "")
        if set(fields) <= set(wanted) and set(fields) != {"content"}:
            return empty | fields
        if len(fields) == 1 or len(wanted) == 1:
            return empty | {reading.get("main", wanted[-1]): "\n".join(fields.values())}
    raise Error(
        f"{record.where}: expected the fields {', '.join(wanted)}, but found {', '.join(fields) or 'none'}; "
        "map fields to columns with data.columns.content"
    )


def _stacked(
    rows: list[Any], name: str, records: Sequence[Record], reading: Mapping[str, Any], request: Request
) -> Matrix:
    width = reading.get("widths", {}).get(name)
    for record, row in zip(records, rows, strict=True):
        if isinstance(row, str):
            raise Error(f"{record.where}: expected a vector of numbers for the field {name}, but found text")
        size = row.width if isinstance(row, SparseRow) else len(row)
        width = width or size
        if size is not None and size != width:
            raise Error(
                f"{record.where}: {count(size, 'number')}, but the training data has {width} per item"
            )
    if not any(isinstance(row, SparseRow) for row in rows):
        return np.stack(rows)
    rows = [r if isinstance(r, SparseRow) else SparseRow(np.flatnonzero(r), r[r != 0], width) for r in rows]
    first = reading.get("first_index", 1)
    indices = np.concatenate([row.indices - first if row.width is None else row.indices for row in rows])
    values = np.concatenate([row.values for row in rows])
    owners = np.repeat(np.arange(len(rows)), [len(row.indices) for row in rows])
    width = width or int(indices.max(initial=0)) + 1
    known = (indices >= 0) & (indices < width)
    if not known.all():
        request.once(
            "unknown indices",
            f"{records[owners[~known][0]].where}: features outside the training data's {first} to "
            f"{width - 1 + first} were left out",
        )
    kind = np.int32 if max(width, len(values)) < 2**31 else np.int64
    places = (owners[known].astype(kind), indices[known].astype(kind))
    return scipy.sparse.csr_array((values[known], places), shape=(len(rows), width))


def supplied_vectors(reading: Mapping[str, Any], paths: Mapping[str, str]) -> dict[str, Vectors]:
    """The vectors that a model needs beside new items."""
    supplied = {}
    for name in paths:
        if name not in reading.get("supplied", ()):
            raise Error(f"data.vectors.{name}: the model was trained with no such vectors")
    for name in (name for name in reading.get("supplied", ()) if name in reading["fields"]):
        if name not in paths:
            raise Error(
                f"the model was trained with your own vectors, {name}; give those of the new items with "
                f"--set data.vectors.{name}=FILE"
            )
        vectors = supplied[name] = Vectors(paths[name])
        if vectors.matrix.shape[1] != (width := reading["widths"][name]):
            raise Error(
                f"{paths[name]} has {vectors.matrix.shape[1]} numbers per id; the model needs {width}"
            )
    return supplied

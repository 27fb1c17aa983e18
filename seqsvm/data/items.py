"""From records to `Items` with the fields that a `Reading` asks for."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import cast

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Indices, Matrix, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.items import ContextTable, Items
from seqsvm.core.wording import count
from seqsvm.data.context.read import read_context
from seqsvm.data.guess.clues import Remarks
from seqsvm.data.guess.context import lacks_context
from seqsvm.data.reading import Reading
from seqsvm.data.records import Block, FieldValue, Record, SparseRow, are_files
from seqsvm.data.tables.table import name_key
from seqsvm.data.vectors import SuppliedVectors

FieldColumn = list[str] | Matrix


def assemble(
    records: Sequence[Record] | Block,
    reading: Reading,
    supplied: Mapping[str, SuppliedVectors],
    *,
    remarks: Remarks | None = None,
) -> Items:
    """The records as items, joined by id to any vectors that were `supplied`.

    Sequences are still as they were written. `remarks` are made of what the training data did not have.
    """
    remarks = remarks or Remarks()
    context = _context(records, reading, remarks)
    if isinstance(records, Block) and (ready := _ready_columns(records, reading)) is not None:
        ids, descriptions, fields = records.ids, records.descriptions, ready
    else:
        records = records.records() if isinstance(records, Block) else records
        ids, descriptions = [record.id for record in records], [record.description for record in records]
        fields = _columns(records, reading, partial(remarks.once, "unknown features"))
    fields |= {name: vectors.of(ids, are_files(records)) for name, vectors in supplied.items()}
    return Items(ids, fields, descriptions if any(descriptions) else None, context)


def _context(records: Sequence[Record] | Block, reading: Reading, remarks: Remarks) -> ContextTable | None:
    if not reading.context:
        return None
    rows = records.records() if isinstance(records, Block) else records
    if bare := next((record for record in rows if not record.context), None):  # it is not from a table
        remarks.once("no context", lacks_context(bare.source.name, list(reading.context)))
    unknown = ("",) * len(reading.context)
    cells = list(zip(*(record.context or unknown for record in rows), strict=True))
    return read_context(reading.context, cells, lambda row: rows[row].where, remarks)


def _ready_columns(block: Block, reading: Reading) -> dict[str, FieldColumn] | None:
    """The block's columns, if they are just the strings that are wanted."""
    wanted = reading.own_fields
    if block.fields.keys() != set(wanted) or any(map(reading.is_vector, wanted)):
        return None
    if not all(isinstance(block.fields[name][0], str) for name in wanted):
        return None
    return {name: cast("list[str]", block.fields[name]) for name in wanted}  # a column is all of one type


def _columns(
    records: Sequence[Record], reading: Reading, tell: Callable[[str], None]
) -> dict[str, FieldColumn]:
    wanted = reading.own_fields
    keys = set(wanted)
    rows = [
        record.fields if record.fields.keys() == keys else _conformed(record, reading) for record in records
    ]
    columns: dict[str, FieldColumn] = {}
    for name in wanted:
        values = [row[name] for row in rows]
        if reading.is_vector(name):
            columns[name] = _stacked(values, name, records, reading, tell)
            continue
        columns[name] = strings = [value for value in values if isinstance(value, str)]
        if len(strings) < len(values):
            odd = next(r for r, value in zip(records, values, strict=True) if not isinstance(value, str))
            raise Error(f"{odd.where}: expected {reading.kind} data, but this holds numbers")
    return columns


def _conformed(record: Record, reading: Reading) -> Mapping[str, FieldValue]:
    """A record's values under the model's names. New input may be in another format, with other fields."""
    wanted = reading.own_fields
    spellings = {name_key(name): name for name in wanted}
    fields = {spellings.get(name_key(name), name): value for name, value in record.fields.items()}
    if set(wanted) <= set(fields):
        return fields
    if len(fields) == len(wanted) and (len(fields) == 1 or set(fields).isdisjoint(wanted)):
        return dict(zip(wanted, fields.values(), strict=True))
    texts = [value for value in fields.values() if isinstance(value, str)]
    if fields and len(texts) == len(fields):
        empty: dict[str, FieldValue] = dict.fromkeys(wanted, "")
        if set(fields) <= set(wanted) and set(fields) != {"content"}:
            return empty | fields
        if len(fields) == 1 or len(wanted) == 1:
            return empty | {reading.main or wanted[-1]: "\n".join(texts)}
    raise Error(
        f"{record.where}: expected the fields {', '.join(wanted)}, but found {', '.join(fields) or 'none'}; "
        "map fields to columns with data.columns.content"
    )


def _stacked(
    values: list[FieldValue],
    name: str,
    records: Sequence[Record],
    reading: Reading,
    tell: Callable[[str], None],
) -> Matrix:
    """The vectors of one field as a matrix, which is sparse if any of them is."""
    width = reading.widths.get(name)
    vectors = []
    for record, value in zip(records, values, strict=True):
        if isinstance(value, str):
            raise Error(f"{record.where}: expected a vector of numbers for the field {name}, but found text")
        size = value.width if isinstance(value, SparseRow) else len(value)
        width = width or size
        if size is not None and size != width:
            raise Error(
                f"{record.where}: {count(size, 'number')}, but the training data has {width} per item"
            )
        vectors.append(value)
    dense = [vector for vector in vectors if not isinstance(vector, SparseRow)]
    if len(dense) == len(vectors):
        return np.stack(dense)
    rows = [
        v if isinstance(v, SparseRow) else SparseRow(np.flatnonzero(v), v[v != 0], width) for v in vectors
    ]
    return _sparse_matrix(rows, width, reading, records, tell)


def _positions_among(used: Indices, indices: Indices) -> Indices:
    """Where each index is among the rising `used` ones, or else -1."""
    positions = np.searchsorted(used, indices).clip(max=len(used) - 1)
    return np.where(used[positions] == indices, positions, -1)


def _sparse_matrix(
    rows: list[SparseRow],
    width: int | None,
    reading: Reading,
    records: Sequence[Record],
    tell: Callable[[str], None],
) -> Sparse:
    first = 1 if reading.first_index is None else reading.first_index
    indices = np.concatenate([row.indices - first if row.width is None else row.indices for row in rows])
    if reading.indices and rows[0].width is None:
        indices = _positions_among(np.array(reading.indices), indices)
    values = np.concatenate([row.values for row in rows])
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    width = width or int(indices.max(initial=0)) + 1
    known = (indices >= 0) & (indices < width)
    if not known.all():
        span = f"{width:,} indices" if reading.indices else f"{first} to {width - 1 + first}"
        tell(f"{records[owners[~known][0]].where}: features outside the training data's {span} were left out")
    index_type = np.int32 if max(width, len(values)) < 2**31 else np.int64
    places = (owners[known].astype(index_type), indices[known].astype(index_type))
    return scipy.sparse.csr_array((values[known], places), shape=(len(rows), width))

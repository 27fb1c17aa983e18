"""Python objects as items. pandas and Biopython objects are known by their attributes, not imported."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from seqsvm.core.arrays import Matrix
from seqsvm.core.errors import Error
from seqsvm.core.items import Items
from seqsvm.core.objects import as_list, as_matrix, as_string, as_strings, is_biopython
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import tidy
from seqsvm.data.items import assemble, is_vector, own_fields
from seqsvm.data.kinds import KindWatch, all_residues_of
from seqsvm.data.reading import Reading
from seqsvm.data.records import Record, Request, SparseRow, flattened
from seqsvm.data.settings import Columns, DataSettings
from seqsvm.data.tables.rows import table_blocks
from seqsvm.data.tables.table import SAMPLE_ROWS, Table, name_key

_WIDEST_ROW = 1000


def as_items(objects: Any, trained_on: Reading) -> Items:
    """New items, with the fields of the data that `trained_on` describes."""
    reading = trained_on.written()
    wanted, own = list(reading["fields"]), own_fields(reading)
    remembered = reading.get("columns", {})
    content = remembered.get("content")
    aliases = {"id": remembered.get("id")} | (content if isinstance(content, dict) else {"content": content})
    _refuse_a_row(objects, [aliases.get(name) or name for name in own])
    columns = _columns(objects, reading.get("main", own[-1]) if own else wanted[0] if wanted else "id")
    size = _size(columns, "the items")
    spellings = {name_key(name): name for name in columns}
    for name, column in ({name: name for name in own} | aliases).items():
        if name not in columns and isinstance(column, str) and name_key(column) in spellings:
            columns[name] = columns[column if column in columns else spellings[name_key(column)]]
    ids = list(map(as_string, columns["id"]) if "id" in columns else map(str, range(1, size + 1)))
    fields: dict[str, Any] = {}
    if own and size and columns.keys().isdisjoint(own):
        request = Request(DataSettings(), "predict", dict(reading))
        records = list(flattened(table_blocks(_table(columns, "the items"), request)))
        fields |= assemble(records, reading, request, {}).fields
    for name in (name for name in wanted if name not in fields):
        if is_vector(name, reading):
            fields[name] = _vectors(columns, name, reading.get("widths", {}).get(name), size)
            continue
        if name not in columns and size and len(columns.keys() - {"id", "description"}) > 1:
            warn(f"The items have no field {name}, which was read as empty")
        strings = as_strings(columns.get(name, [""] * size))
        KindWatch(reading["kind"]).look_at(strings, "the input")
        fields[name] = list(map(tidy, strings)) if reading["kind"] == "text" else all_residues_of(strings)
    described = "description" in columns and "description" not in wanted
    return Items(ids, fields, as_strings(columns["description"]) if described else None)


def _refuse_a_row(objects: Any, names: list[Any]) -> None:
    """A DataFrame's row is a Series, whose cells would each be taken for an item."""
    if getattr(objects, "ndim", 0) == 1 and hasattr(objects, "iloc") and len(objects) <= _WIDEST_ROW:
        wanted = {name_key(name) for name in names if isinstance(name, str)}
        if wanted and wanted <= {name_key(str(key)) for key in objects.index}:
            raise Error("expected several items, not one row of a table; select it as in table.iloc[[0]]")


def _vectors(columns: dict[str, Any], name: str, width: int | None, size: int) -> Matrix:
    if not size:
        return np.zeros((0, width or 1))
    if name not in columns:
        raise Error(f"the model needs each item's vector {name}; give items as mappings of field to value")
    matrix = as_matrix(columns[name])
    if width not in (None, matrix.shape[1]):
        raise Error(f"the items have {count(matrix.shape[1], 'number')} each, but the model needs {width}")
    return matrix


def memory_records(data: Any, name: str, request: Request, hashes: dict[str, str]) -> list[Record]:
    """The records of `train` or `test` given in Python. Keys such as `content` and `group` are roles."""
    columns, roles = _columns(data, "content"), {}
    if isinstance(data, Mapping) and "content" in columns:
        inner = _columns(columns.pop("content"), "content")
        fields = [key for key in inner if key not in ("id", "description")] or ["content"]
        roles["content"] = "content" if fields == ["content"] else tuple(fields)
        columns = {"content": []} | columns if not inner else inner | columns
    if "content" in columns or roles:
        roles.setdefault("content", "content")
        roles |= {role: role for role in ("label", "id", "group", "fold", "split") if role in columns}
    settings = request.settings
    roles = {
        role: column for role, column in roles.items() if not (role == "label" and settings.labels.origin)
    }
    given = {role: column for role, column in settings.columns if column is not None}
    request.settings = settings.replace(columns=Columns(**(roles | given)))
    content = request.settings.columns.content
    for key, column in columns.items():
        if key in (content if isinstance(content, tuple) else [content]) and _holds_vectors(column):
            columns[key] = as_matrix(column)
    table = _table(columns, name)
    digest = hashlib.sha256()
    rows = list(table.rows)
    for _, cells in rows:
        for cell in cells:
            parts = cell[:2] if isinstance(cell, SparseRow) else [cell]
            for part in parts:
                digest.update(part.tobytes() if isinstance(part, np.ndarray) else ascii(part).encode())
    hashes[name] = digest.hexdigest()
    return list(flattened(table_blocks(replace(table, rows=iter(rows)), request)))


def _is_matrix(column: Any) -> bool:
    return getattr(column, "ndim", 0) == 2 and not hasattr(column, "columns")


def _holds_vectors(column: Any) -> bool:
    first = column[0] if isinstance(column, list) and column else None
    listed = isinstance(first, list | tuple) or (isinstance(first, np.ndarray) and first.ndim == 1)
    return listed and first is not None and len(first) > 0 and all(isinstance(value, Real) for value in first)


def _columns(objects: Any, default: str) -> dict[str, Any]:
    """Any of the accepted forms as named columns, each a list or a matrix."""
    if hasattr(objects, "columns"):
        return {str(name): column.tolist() for name, column in objects.items()}
    if isinstance(objects, Mapping):
        nested = {n: c for n, c in objects.items() if isinstance(c, Mapping) or hasattr(c, "columns")}
        return {str(n): c if n in nested or _is_matrix(c) else as_list(c) for n, c in objects.items()}
    if _is_matrix(objects):
        return {default: objects}
    items = as_list(objects)
    if set(map(type, items)) == {str}:
        return {default: items}
    if mappings := [item for item in items if isinstance(item, Mapping)]:
        rows = [item if isinstance(item, Mapping) else {default: item} for item in items]
        keys = dict.fromkeys(
            [*(key for item in mappings for key in item), *(key for row in rows for key in row)]
        )
        return {str(key): [row.get(key) for row in rows] for key in keys}
    if items and all(is_biopython(item) and hasattr(item, "seq") for item in items):
        descriptions = [item.description.removeprefix(item.id or "").strip() for item in items]
        return {"id": [item.id for item in items], "description": descriptions, default: items}
    return {default: items}


def _size(columns: Mapping[str, Any], name: str) -> int:
    sizes = {
        key: column.shape[0] if hasattr(column, "shape") else len(column) for key, column in columns.items()
    }
    if len(set(sizes.values())) > 1:
        listing = first_few([f"{key} has {size:,}" for key, size in sizes.items()])
        raise Error(f"{name}: every column needs a value per item, but {listing}")
    return next(iter(sizes.values()), 0)


def _table(columns: Mapping[str, Any], name: str) -> Table:
    _size(columns, name)
    rows = [list(cells) for cells in zip(*map(_cells, columns.values()), strict=True)]
    return Table(
        Source(name, unit="item"), list(columns), len(columns), rows[:SAMPLE_ROWS], enumerate(rows, 1)
    )


def _cells(column: Any) -> list[Any]:
    if isinstance(column, Mapping):
        raise Error("only `content` can be a mapping of fields; the other columns hold a value per item")
    if not isinstance(column, list):
        matrix = as_matrix(column)
        if isinstance(matrix, np.ndarray):
            return list(matrix)
        spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
        return [SparseRow(matrix.indices[span], matrix.data[span], matrix.shape[1]) for span in spans]
    return [
        tuple(
            tidy(as_string(each))
            for each in (sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell)
        )
        if isinstance(cell, list | tuple | set | frozenset | np.ndarray)
        else tidy(as_string(cell))
        for cell in column
    ]

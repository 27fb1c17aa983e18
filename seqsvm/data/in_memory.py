"""Python objects as items."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from seqsvm.core.arrays import Mask, Matrix, dense
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.items import ContextTable, Items
from seqsvm.core.objects import (
    as_list,
    as_matrix,
    as_string,
    as_strings,
    frame_columns,
    is_biopython,
    is_frame,
)
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.context.read import read_context
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import tidy
from seqsvm.data.guess.clues import Clues, Remarks
from seqsvm.data.guess.columns import guess_columns
from seqsvm.data.guess.context import lacks_context
from seqsvm.data.items import FieldColumn, assemble
from seqsvm.data.kinds import KindWatch
from seqsvm.data.reading import Reading
from seqsvm.data.records import Block, SparseRow, flattened
from seqsvm.data.residues import ResidueFilter
from seqsvm.data.settings import ColumnSettings
from seqsvm.data.tables.numbers import check_sizes
from seqsvm.data.tables.rows import table_blocks
from seqsvm.data.tables.table import SAMPLE_ROWS, Cell, InputTable, Row, name_key
from seqsvm.data.variants.expand import with_whole_sequences
from seqsvm.tasks.base import Task

_WIDEST_ROW = 1000
_INPUT = Source("the input", unit="item")

_Columns = dict[str, Any]
"""The user's objects by column name. Each is a list, a matrix or, under `content`, more columns."""


def checked_items(objects: object, reading: Reading) -> tuple[Items, Mask]:
    """New items, with the fields that `reading` describes; and which get no prediction, being no sequences.

    >>> checked_items(["1 mkv", None], Reading(kind="protein", fields=("content",)))[0].content()
    ['mkv', '']
    """
    residues = ResidueFilter(reading)
    items, refused = residues.apply(_as_written(objects, reading))
    residues.report("has no prediction", "have no prediction")
    return items, refused


def as_columns(objects: object) -> Mapping[str, object]:
    """Items in any of the accepted forms, as the mapping of columns that `data.train` takes."""
    return _columns(objects, "content")


def column_names(objects: object) -> list[str]:
    """Of items in any form. Those that have no columns are one, named `content`."""
    return list(_columns(objects, "content"))


def named_columns(objects: object, names: Sequence[str]) -> dict[str, list[str]]:
    """Some of the items' columns, as text."""
    columns = _columns(objects, "content") if names else {}
    for name in names:
        if name not in columns:
            hint = did_you_mean(name, columns) or f"; they have {first_few(list(columns), 10)}"
            raise Error(f"the items have no column named {name}{hint}")
    return {name: as_strings(columns[name]) for name in names}


def _as_written(objects: object, reading: Reading) -> Items:
    own, trained_columns = reading.own_fields, _trained_columns(reading)
    _refuse_a_row(objects, [trained_columns[name] for name in own])
    main = (reading.main or own[-1]) if own else next(iter(reading.fields), "id")
    columns = _columns(objects, main)
    size = _size(columns, "the items")
    spellings = {name_key(name): name for name in columns}
    for name, column in trained_columns.items():
        if name not in columns and name_key(column) in spellings:
            columns[name] = columns[column if column in columns else spellings[name_key(column)]]
    fields: dict[str, FieldColumn] = {}
    context_keys = set(map(name_key, reading.context))
    others = {name: column for name, column in columns.items() if name_key(name) not in context_keys}
    only_context = bool(reading.context) and others.keys() <= {"id"}
    lacks_fields = columns.keys().isdisjoint(own) or not _made_of_columns(reading) <= columns.keys()
    if own and size and not only_context and lacks_fields:
        fields |= _guessed_fields(others, reading.without_context())
    for name in reading.fields:
        if name in fields:
            continue
        if reading.is_vector(name):
            fields[name] = _vectors(columns, name, reading, size)
        else:
            fields[name] = _strings(columns, name, reading, size)
    ids = list(map(as_string, columns["id"]) if "id" in columns else map(str, range(1, size + 1)))
    described = "description" in columns and "description" not in reading.fields
    descriptions = as_strings(columns["description"]) if described else None
    return Items(ids, fields, descriptions, _context(columns, reading, size))


def _context(columns: _Columns, reading: Reading, size: int) -> ContextTable | None:
    by_key = {name_key(name): column for name, column in columns.items()}
    if size and (lacking := [name for name in reading.context if name_key(name) not in by_key]):
        warn(lacks_context("The input", lacking))
    cells = []
    for name, column in reading.context.items():
        values = columns.get(name, by_key.get(name_key(name), [None] * size))
        cells.append([_context_cell(value, column.holds == "numbers") for value in values])
    return read_context(reading.context, cells, lambda row: _INPUT.at(row + 1), Remarks())


def _context_cell(value: object, among_numbers: bool) -> str:
    if among_numbers and isinstance(value, float | np.floating):
        return f"{value:.17e}"  # unlike 1.234, this means the same where training had decimal commas
    return tidy(as_string(value)).strip()


def _trained_columns(reading: Reading) -> dict[str, str]:
    """The column that each field, and the id, had in the training table. By default, the field's name."""
    names = {name: name for name in reading.own_fields}
    if reading.columns:
        content = reading.columns.content
        trained = {
            "id": reading.columns.id,
            **(content if isinstance(content, dict) else {"content": content}),
        }
        names |= {name: column for name, column in trained.items() if isinstance(column, str)}
    return names


def _made_of_columns(reading: Reading) -> set[str]:
    """The fields whose vectors were each read from several columns of the training table."""
    content = reading.columns.content if reading.columns else None
    fields = content if isinstance(content, dict) else {}
    return {name for name, columns in fields.items() if isinstance(columns, tuple)} & set(reading.own_fields)


def _refuse_a_row(objects: Any, names: list[str]) -> None:
    """A DataFrame's row is a Series, whose cells would each be taken for an item."""
    if getattr(objects, "ndim", 0) == 1 and hasattr(objects, "iloc") and len(objects) <= _WIDEST_ROW:
        wanted = set(map(name_key, names))
        if wanted and wanted <= {name_key(str(key)) for key in objects.index}:
            raise Error("expected several items, not one row of a table; select it as in table.iloc[[0]]")


def _guessed_fields(columns: _Columns, reading: Reading) -> Mapping[str, FieldColumn]:
    """The fields, from columns that have none of their names. They are found as they would be in a file."""
    table = _table(columns, "the items")
    guess = guess_columns(table, clues := _clues(reading))
    assert guess is not None  # there are items
    pieces = with_whole_sequences(table_blocks(table, guess.roles), clues)
    return assemble(list(flattened(pieces)), reading, {}).fields


def _clues(reading: Reading) -> Clues:
    return Clues(earlier=reading, labelled=False, training=False)


def _strings(columns: _Columns, name: str, reading: Reading, size: int) -> list[str]:
    has_other_columns = len(columns.keys() - {"id", "description"}) > 1 or reading.context
    if name not in columns and size and has_other_columns:
        warn(f"The items have no field {name}, which was read as empty")
    strings = as_strings(columns.get(name, [""] * size))
    block = Block(_INPUT, range(1, size + 1), {name: strings})
    pieces = list(with_whole_sequences([block], _clues(reading)))
    if reading.reference:
        strings = [str(record.fields[name]) for record in flattened(pieces)]
    KindWatch(reading.kind).look_at(strings, "the input")
    return list(map(tidy, strings)) if reading.kind == "text" else strings


def _vectors(columns: _Columns, name: str, reading: Reading, size: int) -> Matrix:
    width = reading.widths.get(name)
    if not size:
        return np.zeros((0, width or 1))
    if name not in columns:
        raise Error(f"the model needs each item's vector {name}; give items as mappings of field to value")
    matrix = as_matrix(columns[name])
    check_sizes(matrix if isinstance(matrix, np.ndarray) else matrix.data, "the items")
    if reading.indices and name not in reading.supplied and matrix.shape[1] > reading.indices[-1]:
        matrix = as_matrix(matrix[:, np.array(reading.indices)])  # it is as wide as the LIBSVM files were
    if width not in (None, matrix.shape[1]):
        raise Error(f"the items have {count(matrix.shape[1], 'number')} each, but the model needs {width}")
    return matrix


def memory_table(objects: object, name: str, clues: Clues) -> tuple[InputTable, ColumnSettings]:
    """`train` or `test` given in Python, as a table; and `data.columns` with the roles that its keys name."""
    columns, settings = _columns(objects, "content"), clues.settings
    roles: dict[str, object] = {}
    if "content" in columns:
        roles["content"] = "content"
        if isinstance(objects, Mapping):  # the content may have columns of its own
            inner = _columns(columns.pop("content"), "content") or {"content": []}
            fields = tuple(key for key in inner if key not in ("id", "description"))
            if fields not in ((), ("content",)):
                roles["content"] = fields
            columns = inner | columns
        roles |= {role: role for role in ("label", "id", "group", "fold", "split") if role in columns}
    if settings.labels.origin:
        roles.pop("label", None)
    chosen = ColumnSettings(**(roles | settings.columns.given()))
    content = chosen.content if isinstance(chosen.content, tuple) else (chosen.content,)
    for key, column in columns.items():
        if key in content and _holds_vectors(column):
            columns[key] = as_matrix(column)
        elif key == chosen.label and (is_frame(column) or _is_matrix(column)):
            columns[key] = _label_table(column, name, clues.task)
    return _table(columns, name), chosen


def _label_table(labels: Any, name: str, task: Task | None) -> object:
    """Several columns mark each item's categories. A single one holds the labels themselves.

    It too is taken for marks if it holds booleans or, in multilabel data, only 0 and 1.
    """
    if labels.shape[1] == 1:
        column = dense(labels)[:, 0]
        is_marks = column.dtype == bool or (task and task.overlapping and set(column.tolist()) <= {0, 1})
        if not is_marks:
            return column.tolist()
    if task and task.numeric:
        raise Error(f"{name}: {task.name} takes one number per item, but the labels are {labels.shape}")
    return labels


def table_digest(rows: Iterable[Row]) -> str:
    """The SHA-256 that stands for data that has no file."""
    digest = hashlib.sha256()
    for _, cells in rows:
        for cell in cells:
            if isinstance(cell, SparseRow):
                digest.update(cell.indices.tobytes() + cell.values.tobytes())
            else:
                digest.update(cell.tobytes() if isinstance(cell, np.ndarray) else ascii(cell).encode())
    return digest.hexdigest()


def _is_matrix(column: object) -> bool:
    return getattr(column, "ndim", 0) == 2 and not is_frame(column)


def _holds_vectors(column: object) -> bool:
    if not isinstance(column, list) or not column:
        return False
    first = column[0]
    listed = isinstance(first, list | tuple) or (isinstance(first, np.ndarray) and first.ndim == 1)
    return listed and len(first) > 0 and all(isinstance(value, Real) for value in first)


def _columns(objects: Any, default: str) -> _Columns:
    """Any of the accepted forms as named columns. What has no name goes under `default`."""
    if is_frame(objects):
        return frame_columns(objects)
    if isinstance(objects, Mapping):
        return {str(name): _as_column(column) for name, column in objects.items()}
    if _is_matrix(objects):
        return {default: objects}
    items = as_list(objects)
    if set(map(type, items)) == {str}:
        return {default: items}
    if mappings := [item for item in items if isinstance(item, Mapping)]:
        rows = [item if isinstance(item, Mapping) else {default: item} for item in items]
        keys = list(dict.fromkeys(key for row in [*mappings, *rows] for key in row)) or [default]
        return {str(key): [row.get(key) for row in rows] for key in keys}
    if items and all(is_biopython(item) and hasattr(item, "seq") for item in items):
        descriptions = [item.description.removeprefix(item.id or "").strip() for item in items]
        return {"id": [item.id for item in items], "description": descriptions, default: items}
    return {default: items}


def _as_column(column: object) -> object:
    has_columns = isinstance(column, Mapping) or is_frame(column)
    return column if has_columns or _is_matrix(column) else as_list(column)


def _size(columns: _Columns, name: str) -> int:
    sizes = {
        key: column.shape[0] if hasattr(column, "shape") else len(column) for key, column in columns.items()
    }
    if len(set(sizes.values())) > 1:
        listing = first_few([f"{key} has {size:,}" for key, size in sizes.items()])
        raise Error(f"{name}: every column needs a value per item, but {listing}")
    return next(iter(sizes.values()), 0)


def _table(columns: _Columns, name: str) -> InputTable:
    _size(columns, name)
    rows = list(zip(*map(_cells, columns.values()), strict=True))
    source = Source(name, unit="item")
    return InputTable(source, list(columns), len(columns), rows[:SAMPLE_ROWS], enumerate(rows, 1))


def _cells(column: object) -> Sequence[Cell]:
    if isinstance(column, Mapping):
        raise Error("only `content` can be a mapping of fields; the other columns hold a value per item")
    if isinstance(column, list):
        return list(map(_cell, column))
    matrix = as_matrix(column)
    if isinstance(matrix, np.ndarray):
        return list(matrix)
    spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
    return [SparseRow(matrix.indices[span], matrix.data[span], matrix.shape[1]) for span in spans]


def _cell(value: object) -> Cell:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple | np.ndarray):
        return tuple(tidy(as_string(each)) for each in value)
    return tidy(as_string(value))

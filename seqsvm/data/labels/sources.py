"""Labels, groups and folds that no column holds: from headers, names of files and folders, or a table."""

import re
from collections.abc import Sequence
from typing import Any

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import find_sources
from seqsvm.data.formats.detect import read_table
from seqsvm.data.ids import IdIndex, require_unique_ids
from seqsvm.data.records import Record, Request
from seqsvm.data.settings import Annotation, DataSettings
from seqsvm.data.tables.columns import ColumnChooser
from seqsvm.data.tables.rows import cell_text
from seqsvm.data.tables.table import USUAL_NAMES, Table, name_key

Value = str | tuple[str, ...]


def header_of(record: Record) -> str:
    return f"{record.id} {record.description}".rstrip()


def annotate(
    records: Sequence[Record], annotation: Annotation, role: str, request: Request, hashes: dict[str, str]
) -> Sequence[Value | None]:
    """Each record's `role`: label, group or fold. None where a table does not list the record."""
    if annotation.path is not None:
        require_unique_ids(records, f"{role}s")
        return _from_table(records, annotation.path, role, request, hashes)
    if annotation.origin == "header":
        names = list(map(header_of, records))
    else:
        sources = dict.fromkeys(record.source for record in records)
        by_source = {s: s.stem if annotation.origin == "filename" else s.folder for s in sources}
        names = [by_source[record.source] for record in records]
    if annotation.pattern is None:
        return names
    pattern = re.compile(annotation.pattern)
    values = []
    for record, name in zip(records, names, strict=True):
        if not (match := pattern.search(name)):
            raise Error(
                f"{record.where}: the {annotation.origin} {name!r:.100} does not match "
                f"data.{role}s.pattern, {pattern.pattern}"
            )
        values.append((match[min(pattern.groups, 1)] or "").strip())
    return values


def side_table(path: str, hashes: dict[str, str] | None, remembered: dict[str, Any] | None = None) -> Table:
    """A table that goes with the data. It has its own dialect."""
    sources = find_sources([path], hashes)
    if len(sources) > 1:
        raise Error(f"{path} should be one table, but holds {len(sources)} files")
    return read_table(sources[0], Request(DataSettings(), remembered=remembered or {}))


def _from_table(
    records: Sequence[Record], path: str, role: str, request: Request, hashes: dict[str, str]
) -> list[Value | None]:
    table = side_table(path, hashes, {"delimiter": " "})
    if table.width < 2:
        raise Error(f"{path} should have ids in its first column and {role}s in its second")
    key, column = _named(table, "id", 0), _named(table, role, None)
    if role == "label" and isinstance(given := request.settings.columns.label, str | int):
        column = ColumnChooser(table, request).find(given, "data.columns.label")
        if column == key:
            raise Error(f"{path}: {table.listing([key])} holds the ids, so it cannot hold the labels")
    elif column is None or column == key:
        column = 1 if key == 0 else 0
        if role == "label" and table.width > 2:
            others = table.listing([index for index in range(table.width) if index not in (key, column)])
            warn(
                f"Took the labels from column {table.listing([column])} of {path}, which also has {others}. "
                + request.advice("columns.label", "--label")
                + " to be sure"
            )
    entries = [(line, cell_text(cells[key]), cells[column]) for line, cells in table.rows]
    if table.names and IdIndex([record.id for record in records]).find(table.names[key]) is not None:
        entries.insert(0, (1, table.names[key], table.names[column]))  # it only looked like a header
    several = role == "label" and (request.settings.task or request.remembered.get("task")) == "multilabel"
    values: dict[str, Value] = {}
    lines: dict[str, int] = {}
    for line, name, cell in entries:
        value = cell if isinstance(cell, tuple) else cell.strip()
        if name in values and not several:
            advice = "; if it has several labels, set data.task to multilabel" if role == "label" else ""
            raise Error(
                f"{table.source.at(line)}: the id {name} is also at {table.source.at(lines[name])}{advice}"
            )
        values[name] = (*_listed(values[name]), *_listed(value)) if name in values else value
        lines[name] = line
    ids = list(values)
    index = IdIndex(ids)
    rows = [index.find(record.id) for record in records]
    used = set(rows) - {None}
    if not used:
        raise Error(
            f"none of the ids in {path} ({first_few(ids, 3)}) is an item's "
            f"({first_few([record.id for record in records], 3)})"
        )
    if unused := [name for row, name in enumerate(ids) if row not in used]:
        warn(f"{count(len(unused), 'id')} in {path} matched no item: {first_few(unused)}")
    return [None if row is None else values[ids[row]] for row in rows]


def _listed(value: Value) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _named(table: Table, role: str, default: Any) -> Any:
    keys = [name_key(name) for name in table.names or []]
    usual = [name for name in USUAL_NAMES[role] if name != "name"]
    return next((keys.index(name) for name in usual if name in keys), default)

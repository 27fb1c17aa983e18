"""Labels, groups, folds and sides that no column holds: from headers, file or folder names, or a table."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.settings import as_tuple
from seqsvm.core.wording import count, first_few
from seqsvm.data.gather import Gathered
from seqsvm.data.guess.clues import USUAL_NAMES, Clues, side_table_clues
from seqsvm.data.guess.file import open_table
from seqsvm.data.guess.label_columns import namesakes
from seqsvm.data.ids import IdIndex, require_unique_ids
from seqsvm.data.records import Record, WrittenLabel, are_files
from seqsvm.data.settings import Annotation
from seqsvm.data.tables.rows import NameColumns, written_label
from seqsvm.data.tables.table import InputTable, cell_text

Role = Literal["label", "group", "fold", "split"]
_Entry = tuple[int, str, WrittenLabel]
"""A line of a table, with its id and its value."""


def annotate(data: Gathered, annotation: Annotation, role: Role) -> Sequence[WrittenLabel | None]:
    """Each record's label, group, fold or side. None where a table does not list the record."""
    records, key = data.records, "split" if role == "split" else f"{role}s"
    if annotation.path is not None:
        require_unique_ids(records, f"{role}s")
        values = _joined(records, _table_values(data, annotation.path, role), annotation.path)
        if annotation.pattern is None or role == "label":  # labels get theirs as they are split
            return values
        pattern, setting = re.compile(annotation.pattern), f"data.{key}.pattern"
        return [
            value and matched(",".join(as_tuple(value)), pattern, record, role, setting)
            for record, value in zip(records, values, strict=True)
        ]
    if annotation.origin == "header":
        names = [record.header for record in records]
    else:
        sources = dict.fromkeys(record.source for record in records)
        by_source = {s: s.stem if annotation.origin == "filename" else s.folder for s in sources}
        names = [by_source[record.source] for record in records]
    if annotation.pattern is None:
        return names
    pattern = re.compile(annotation.pattern)
    what, setting = str(annotation.origin), f"data.{key}.pattern"
    if role == "label" and annotation.origin == "header" and data.tables:
        setting += " (for labels in a column, set data.columns.label too)"
    return [
        matched(name, pattern, record, what, setting) for record, name in zip(records, names, strict=True)
    ]


def matched(text: str, pattern: re.Pattern[str], record: Record, what: str, setting: str) -> str:
    """The pattern's first group in a record's text. `what` names the text in the error if none matches."""
    if not (match := pattern.search(text)):
        raise Error(f"{record.where}: the {what} {text!r:.100} does not match {setting}, {pattern.pattern}")
    return (match[1 if pattern.groups else 0] or "").strip()


def _table_values(data: Gathered, path: str, role: Role) -> dict[str, WrittenLabel]:
    """The values in a table, by id."""
    with open_table(path, side_table_clues(), data.hashes) as table:
        key, column = _key_and_value(table, role, data.clues)
        repeats = namesakes(table, table.names[column]) if table.names and role == "label" else []
        read = NameColumns(repeats).read if len(repeats) > 1 else lambda cells: written_label(cells[column])
        entries = [(line, cell_text(cells[key]), read(cells)) for line, cells in table.rows]
    if not entries:
        raise Error(f"{path} has no rows; it should list each item's id and {role}")
    items = IdIndex([record.id for record in data.records], are_files(data.records))
    if table.names and items.find(table.names[key]) is not None:
        entries.insert(0, (1, table.names[key], table.names[column]))  # it only looked like a header
    task = data.clues.task
    several = role == "label" and task is not None and task.overlapping
    if not several and _lists_clusters(entries, items):
        if role == "label":
            raise Error(
                f"{path} repeats the ids in its first column and has the items' ids in its second; if these "
                "are clusters, give the table as data.groups.path, and if they are labels, swap the columns"
            )
        entries = [(line, str(member), cluster) for line, cluster, member in entries]
    return _by_id(entries, table, role, several)


def _lists_clusters(entries: Sequence[_Entry], items: IdIndex) -> bool:
    """Whether each row is a cluster and then one of its members, as MMseqs2 and DIAMOND write them."""
    clusters, members = {entry[1] for entry in entries}, {entry[2] for entry in entries}
    if len(clusters) == len(entries) or len(members) < len(entries):
        return False
    return clusters <= members or all(items.find(str(member)) is not None for member in members)


def _key_and_value(table: InputTable, role: Role, clues: Clues) -> tuple[int, int]:
    """The columns that hold the ids and the values."""
    path = table.source.name
    if table.width < 2:
        raise Error(f"{path} should have ids in its first column and {role}s in its second")
    key, column = _usual_column(table, "id") or 0, _usual_column(table, role)
    if role == "label" and isinstance(given := clues.settings.columns.label, str | int):
        column = table.find(given, "data.columns.label")
        if column == key:
            raise Error(f"{path}: {table.listing([key])} holds the ids, so it cannot hold the labels")
    elif column is None or column == key:
        column = 1 if key == 0 else 0
        if role == "label" and table.width > 2:
            others = table.listing([index for index in range(table.width) if index not in (key, column)])
            warn(
                f"Took the labels from column {table.listing([column])} of {path}, which also has {others}. "
                f"{clues.advice('columns.label', '--label')} to be sure"
            )
    return key, column


def _usual_column(table: InputTable, role: str) -> int | None:
    names = (name for name in USUAL_NAMES[role] if name != "name" and name in table.positions)
    return next((table.positions[name][0] for name in names), None)


def _by_id(
    entries: Iterable[_Entry], table: InputTable, role: Role, several: bool
) -> dict[str, WrittenLabel]:
    """With `several`, an id may be on several lines, and gets all their values."""
    values: dict[str, WrittenLabel] = {}
    lines: dict[str, int] = {}
    for line, name, value in entries:
        if name in values and not several:
            advice = "; if it has several labels, set data.task to multilabel" if role == "label" else ""
            raise Error(
                f"{table.source.at(line)}: the id {name} is also at {table.source.at(lines[name])}{advice}"
            )
        values[name] = (*as_tuple(values[name]), *as_tuple(value)) if name in values else value
        lines[name] = line
    return values


def _joined(
    records: Sequence[Record], values: dict[str, WrittenLabel], path: str
) -> list[WrittenLabel | None]:
    ids = list(values)
    index = IdIndex(ids, are_files(records))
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

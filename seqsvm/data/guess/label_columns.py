"""Labels that are not in one plainly named column: in columns of one name, or deep within objects."""

import re
from collections.abc import Collection, Sequence

from seqsvm.data.guess.clues import USUAL_NAMES, Clues
from seqsvm.data.guess.profiles import ColumnProfile
from seqsvm.data.settings import Column
from seqsvm.data.tables.rows import NO, YES, NameColumns
from seqsvm.data.tables.table import InputTable, name_key

_LABEL_KEYS = frozenset((*USUAL_NAMES["label"], "choices", "cats")) - {"y"}
"""With the keys that annotation tools use."""
_UNREVIEWED = frozenset(("predictions", "drafts", "suggestions"))
"""Annotation tools keep a model's guesses under these, in the same form as people's labels."""


def namesakes(table: InputTable, name: Column) -> list[int]:
    """The columns of one name, as trackers export a column for each label. pandas adds `.1`, `.2` to them."""
    if not isinstance(name, str) or name_key(name) not in table.positions:
        return []
    # As in `InputTable.find`, the exact spelling comes first: `Label` may be another thing than `label`.
    wanted, headings = (name, table.names) if name in (table.names or ()) else (name_key(name), table.keys)
    pattern = re.compile(rf"{re.escape(wanted)}(\.\d+)?")
    return [index for index, heading in enumerate(headings or ()) if pattern.fullmatch(heading)]


def shared_name(table: InputTable, columns: Sequence[int]) -> str | None:
    """The name that stands for just these columns, if there is one."""
    name = table.names[columns[0]] if table.names and len(columns) > 1 else ""
    return name if name and namesakes(table, name) == list(columns) else None


def repeated_label_columns(table: InputTable, taken: Collection[int]) -> list[int] | None:
    named: list[str] = [key for key in ("label", "labels") if key in table.positions]
    named = named or [key for key in USUAL_NAMES["label"] if key in table.positions]
    columns = namesakes(table, named[0]) if len(named) == 1 else []
    return columns if len(columns) > 1 and set(columns).isdisjoint(taken) else None


def nested_label_columns(
    table: InputTable, profiles: Sequence[ColumnProfile], free: Sequence[int]
) -> int | list[int] | None:
    """The one path that ends like `….choices`, or else the flags in one mapping, like `cats.…`."""
    paths = {index: table.keys[index].split(".") for index in free if "." in table.keys[index]}
    paths = {index: path for index, path in paths.items() if _UNREVIEWED.isdisjoint(path)}
    if named := [index for index, path in paths.items() if path[-1] in _LABEL_KEYS]:
        return named[0] if len(named) == 1 else None
    flags = [index for index, path in paths.items() if path[-2] in _LABEL_KEYS]
    one_mapping = len({tuple(paths[index][:-1]) for index in flags}) == 1
    return flags if one_mapping and all(profiles[index].flags for index in flags) else None


def label_role(
    table: InputTable, columns: int | list[int] | None, clues: Clues
) -> int | list[int] | NameColumns | None:
    """Several columns either say yes or no to a category each, or hold the names of categories."""
    if isinstance(columns, int):
        _warn_of_pooling(table, columns, clues)
    if not isinstance(columns, list):
        return columns
    texts = [text.lower() for index in columns for text in ColumnProfile(table.column(index)).texts]
    says_yes_or_no = 2 * sum(text in YES or text in NO for text in texts) >= len(texts)
    return columns if says_yes_or_no and not shared_name(table, columns) else NameColumns(columns)


def _warn_of_pooling(table: InputTable, column: int, clues: Clues) -> None:
    """A path through a list of annotations gives an item the labels of them all."""
    parts = table.keys[column].split(".")
    for depth in range(1, len(parts) - 1):
        for parent in table.positions.get(".".join(parts[:depth]), []):
            for number, cells in enumerate(table.sample, 1):
                entries, labels = cells[parent], cells[column]
                several = isinstance(entries, tuple) and len(entries) > 1
                if several and isinstance(labels, tuple) and len(set(labels)) > 1:
                    clues.remarks.once(
                        "pooled",
                        f"{table.source.name}: item {number} has several {table.reference(parent)} that "
                        "differ, and gets the labels of all; if annotators disagree, settle that first",
                    )
                    return

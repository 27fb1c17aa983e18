"""Objects that name their own values, as in JSON and Parquet, as the rows of a table."""

import json
from collections.abc import Iterator
from itertools import chain, islice

from seqsvm.core.errors import Error
from seqsvm.core.objects import as_string
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import tidy
from seqsvm.data.tables.table import SAMPLE_ROWS, Cell, InputTable, name_key

_DEEPEST = 6
"""How many keys a column's name may join."""
_Cells = dict[str, str | tuple[str, ...]]


def nested_table(source: Source, values: Iterator[tuple[int, object]], wanted: frozenset[str]) -> InputTable:
    """Keys are columns, and those of nested objects are joined by dots.

    `values` gives each object with its line. `wanted` holds the keys of columns that the first may lack.
    """
    objects = ((line, _row(value, source, line)) for line, value in values)
    sample = list(islice(objects, SAMPLE_ROWS))
    missing = wanted - {name_key(key) for _, cells in sample for key in cells}
    while missing and len(sample) < 20 * SAMPLE_ROWS and (more := next(objects, None)):
        sample.append(more)
        missing -= {name_key(key) for key in more[1]}
    spellings: dict[str, str] = {}
    keys = dict.fromkeys(key for _, cells in sample for key in cells)
    for key in keys:
        spellings.setdefault(name_key(key), key)

    def is_a_column(key: str) -> bool:
        """`Text` is a spelling of an earlier `text`, unless some object has them both."""
        first = spellings[name_key(key)]
        return key == first or any(key in cells and first in cells for _, cells in sample)

    names = list(filter(is_a_column, keys))
    known = set(names)

    def in_order(cells: _Cells) -> list[Cell]:
        if not known.issuperset(cells):
            others = {key: cell for key, cell in cells.items() if key not in known}
            cells = {spellings.get(name_key(key), key): cell for key, cell in others.items()} | cells
        return [cells.get(name, "") for name in names]

    rows = ((line, in_order(cells)) for line, cells in chain(sample, objects))
    return InputTable(source, names, len(names), [in_order(cells) for _, cells in sample], rows)


def _row(value: object, source: Source, line: int) -> _Cells:
    if isinstance(value, dict):
        return flat_cells(value)
    if isinstance(value, str):
        return {"content": value_text(value)}
    raise Error(f'{source.at(line)}: expected an object like {{"text": ..., "label": ...}}')


def flat_cells(value: dict[str, object], prefix: str = "") -> _Cells:
    """An object's values by their paths. A path through a list has the values of all the objects in it.

    >>> cells = flat_cells({"meta": {"id": "7"}, "votes": [{"for": "a"}, {"for": ["b", "c"]}]})
    >>> cells["meta.id"], cells["votes.for"]
    ('7', ('a', 'b', 'c'))
    """
    cells: _Cells = {}
    for key, each in value.items():
        name = prefix + (key if key.isascii() else value_text(key))
        if isinstance(each, str):
            cells[name] = each if each.isascii() else value_text(each)
        elif each is None:
            cells[name] = ""
        elif isinstance(each, dict) and prefix.count(".") + 1 < _DEEPEST:
            cells |= flat_cells(each, f"{name}.")
        elif isinstance(each, list):
            cells[name] = tuple(map(value_text, each))
            if each and isinstance(each[0], dict) and prefix.count(".") + 1 < _DEEPEST:
                cells |= _pooled(each, f"{name}.")
        else:
            cells[name] = value_text(each)
    return cells


def _pooled(objects: list[object], prefix: str) -> _Cells:
    """The values under each path. A lone one that is no object is plain text, as in any other cell."""
    pools: dict[str, list[str]] = {}
    for each in objects:
        if isinstance(each, dict):
            for name, cell in flat_cells(each, prefix).items():
                pools.setdefault(name, []).extend([cell] if isinstance(cell, str) else cell)
    return {
        name: pool[0] if len(pool) == 1 and not pool[0].startswith('{"') else tuple(pool)
        for name, pool in pools.items()
    }


def value_text(value: object) -> str:
    """A value as a cell's text. Lists, objects and truth values are written as JSON writes them."""
    if isinstance(value, str):
        text = value
    elif isinstance(value, bool | list | tuple | dict):
        text = json.dumps(value, ensure_ascii=False, default=str)
    else:
        text = as_string(value)
    # Half of an escaped surrogate pair, as in a cut-off tweet, could not be written out again.
    return text if text.isascii() else tidy(text.encode("utf-8", "replace").decode())

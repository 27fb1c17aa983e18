"""JSON Lines, or one JSON array of objects."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from seqsvm.core.errors import Error
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import TextFile, tidy
from seqsvm.data.tables.table import SAMPLE_ROWS, Cell, InputTable, name_key

# Numbers stay as typed, so that the labels 1.1 and 1.10 differ.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_LINES_PER_OBJECT = 1000


def read_json(text: TextFile, wanted: frozenset[str]) -> InputTable:
    """Keys are columns, and those of nested objects are joined by dots."""
    source = text.source
    if text.head.lstrip().startswith("["):
        source = replace(source, unit="item")
        values: Iterator[tuple[int, object]] = enumerate(_array(text), 1)
    else:
        values = _values(text)
    objects = ((line, _flat(value, source, line)) for line, value in values)
    sample = list(islice(objects, SAMPLE_ROWS))
    # A key that is wanted may first occur further down.
    missing = wanted - {name_key(key) for _, cells in sample for key in cells}
    while missing and len(sample) < 20 * SAMPLE_ROWS and (more := next(objects, None)):
        sample.append(more)
        missing -= {name_key(key) for key in more[1]}
    spellings: dict[str, str] = {}
    for key in dict.fromkeys(key for _, cells in sample for key in cells):
        spellings.setdefault(name_key(key), key)
    names = list(spellings.values())
    known = set(names)

    def in_order(cells: dict[str, Cell]) -> list[Cell]:
        if not known.issuperset(cells):
            cells = {spellings.get(name_key(key), key): cell for key, cell in cells.items()} | cells
        return [cells.get(name, "") for name in names]

    rows = ((line, in_order(cells)) for line, cells in chain(sample, objects))
    return InputTable(source, names, len(names), [in_order(cells) for _, cells in sample], rows)


def _array(text: TextFile) -> list[object]:
    values = _parse(text.whole(), text.source, 1)
    assert isinstance(values, list)  # as the text starts with a bracket
    return values


def _values(text: TextFile) -> Iterator[tuple[int, object]]:
    lines = enumerate(text.lines(), 1)
    for number, line in lines:
        if line.strip() == "{":  # an object printed over several lines, as jq does
            for _, more in islice(lines, _LINES_PER_OBJECT):
                line += more
                if more.startswith("}"):
                    break
        if line.strip():
            yield number, _parse(line, text.source, number)


def _parse(text: str, source: Source, line: int) -> object:
    try:
        return _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        where = source.at(line + error.lineno - 1)
        raise Error(f"{where}: this is not valid JSON: {error.msg} (column {error.colno})") from None
    except RecursionError:
        raise Error(f"{source.at(line)}: this JSON is nested too deeply") from None


def _flat(value: object, source: Source, line: int, prefix: str = "") -> dict[str, Cell]:
    if isinstance(value, str) and not prefix:
        return {"content": _text(value)}
    if not isinstance(value, dict):
        raise Error(f'{source.at(line)}: expected an object like {{"text": ..., "label": ...}}')
    cells: dict[str, Cell] = {}
    for key, each in value.items():
        name = prefix + _text(key)
        if isinstance(each, dict) and prefix.count(".") < 5:
            cells |= _flat(each, source, line, f"{name}.")
        else:
            cells[name] = tuple(map(_text, each)) if isinstance(each, list) else _text(each)
    return cells


def _text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # Half of an escaped surrogate pair, as in a cut-off tweet, could not be written out again.
    return text if text.isascii() else tidy(text.encode("utf-8", "replace").decode())

"""Where the items are in a JSON file.

With several values in the file, each is an item. A single value may be a whole table, in one of the
layouts that pandas writes, or may hold its items in a list somewhere within, as web services reply.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source
from seqsvm.data.guess.clues import ALL_USUAL_NAMES, USUAL_NAMES, Clues
from seqsvm.data.tables.nested import flat_cells, nested_table, value_text
from seqsvm.data.tables.numbers import is_number
from seqsvm.data.tables.table import Grid, InputTable, name_key

_Object = dict[str, object]
_Items = Sequence[object]
_LINE_SUFFIXES = (".jsonl", ".ndjson")
_HEADER_KEYS = ("columns", "fields", "header", "headers")
_PAGING_KEYS = frozenset((
    "next", "next page", "next cursor", "next token", "nextpagetoken", "has more", "per page", "total pages",
    "startat", "@odata.nextlink",
))  # fmt: skip
_DEEPEST = 6
_SAMPLE = 20


def guess_json_table(
    source: Source, values: Iterator[tuple[int, object]], clues: Clues
) -> tuple[InputTable | Grid, str | None]:
    """The table, or a grid if its rows are lists; and its path, if there were several to choose from."""
    first = list(islice(values, 2))
    if (pages := _paged_items(first, values, source, clues)) is not None:
        return nested_table(replace(source, unit="item"), enumerate(pages, 1), clues.wanted_names), None
    document = first[0][1] if len(first) == 1 else None
    tables = dict(_tables(document, "", source, clues))
    if len(tables) < 2 and clues.settings.sheet not in (None, *tables):
        clues.remarks.once(
            "idle sheet", f"data.sheet does not apply to {source.name}, which was read as jsonl"
        )
    if not tables or _is_one_item(document, tables.values(), source, clues):
        return nested_table(source, chain(first, values), clues.wanted_names), None
    path = _choose(tables, source, clues)
    items, source = tables[path], replace(source, unit="item")
    if path:
        clues.remarks.once("json", f"{source.name}: reading the {count(len(items), 'item')} in {path}", note)
    chosen = path if len(tables) > 1 else None
    if items and len(rows := [item for item in items if isinstance(item, list)]) == len(items):
        return Grid(source, enumerate((list(map(value_text, row)) for row in rows), 1)), chosen
    return nested_table(source, enumerate(items, 1), clues.wanted_names), chosen


def _paged_items(
    first: list[tuple[int, object]], rest: Iterator[tuple[int, object]], source: Source, clues: Clues
) -> Iterator[object] | None:
    """The items of several replies that were saved one after another or in a list. None for other files."""
    pages = [value for _, value in first]
    if len(pages) == 1:
        pages = pages[0] if isinstance(pages[0], list) else []
    if not pages or not isinstance(page := pages[0], dict):
        return None
    lists = {key: each for key, each in page.items() if isinstance(each, list) and _holds_objects(each)}
    is_paged = not _PAGING_KEYS.isdisjoint(map(name_key, page)) or clues.settings.sheet in lists
    if not (lists and is_paged) or _is_one_item(page, lists.values(), source, clues):
        return None
    key = _choose(lists, source, clues)
    clues.remarks.once("json", f"{source.name}: reading the items in each page's {key}", note)

    def items() -> Iterator[object]:
        for number, each in enumerate(chain(pages, (value for _, value in rest)), 1):
            if not (isinstance(each, dict) and isinstance(found := each.get(key), list)):
                raise Error(f"{source.name}: page {number} has no list {key}; fetch it again, or remove it")
            yield from found

    return items()


def _holds_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _tables(value: object, path: str, source: Source, clues: Clues) -> Iterator[tuple[str, _Items]]:
    """Each part of a document that could be its items, with the keys that lead to it joined by dots."""
    if isinstance(value, list):
        if not path or all(isinstance(item, dict | list | str) and not is_number(item) for item in value):
            yield path, value
    elif isinstance(value, dict) and value:
        items = _headed_rows(value) or _listed_columns(value) or _keyed_texts(value, clues)
        if not items and _is_keyed_table(value, at_top=not path):
            items = _keyed_items(value, source, clues)
        if items:
            yield path, items
        elif path.count(".") < _DEEPEST:
            for key, each in value.items():
                if key != "schema":  # pandas' `table` lists its columns there
                    yield from _tables(each, f"{path}.{key}" if path else key, source, clues)


def _headed_rows(value: _Object) -> list[_Object] | None:
    """A list of names beside a list of rows, as in pandas' `split`."""
    lists = {key: each for key, each in value.items() if isinstance(each, list) and each}
    header = next((lists[key] for key in _HEADER_KEYS if key in lists), [])
    names = [value_text(each.get("name") if isinstance(each, dict) else each) for each in header]
    for key, rows in lists.items():
        fits = all(isinstance(row, list) and len(row) == len(names) for row in rows)
        if names and fits and key not in (*_HEADER_KEYS, "index"):
            names = _numbered_repeats(names)
            items = [dict(zip(names, row, strict=True)) for row in rows]
            index = lists.get("index", [])
            return _with_index(index, items) if len(index) == len(items) else items
    return None


def _numbered_repeats(names: list[str]) -> list[str]:
    """`Labels`, `Labels.1` and so on, as pandas tells apart the columns of one name."""
    earlier = [names[:position].count(name) for position, name in enumerate(names)]
    return [f"{name}.{times}" if times else name for name, times in zip(names, earlier, strict=True)]


def _listed_columns(value: _Object) -> list[_Object] | None:
    """A list of values under each column's name."""
    columns = {name: each for name, each in value.items() if isinstance(each, list)}
    if len(columns) < 2 or len(set(map(len, columns.values()))) > 1:
        return None
    if any(isinstance(each, dict) or _holds_objects(each) for each in value.values()):
        return None
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _keyed_texts(value: _Object, clues: Clues) -> list[_Object] | None:
    """A text under each id, as pandas writes a single column."""
    are_ids = len(value) > 1 and _are_codes(value) and not clues.names_a_column(list(value))
    are_texts = all(isinstance(each, str | None) for each in value.values())
    if are_ids and are_texts and not all(map(is_number, value.values())):
        return _with_index(value, [{"content": each} for each in value.values()])
    return None


def _is_keyed_table(value: _Object, at_top: bool) -> bool:
    """Whether an object of objects has ids for its outer or inner keys, and is not a reply's own parts."""
    inner = [each for each in value.values() if isinstance(each, dict) and each]
    if len(inner) < len(value):
        return False
    if _are_codes(value) or all(map(_are_codes, inner)):
        return True
    holds_tables = any(_listed_columns(each) or any(map(_holds_objects, each.values())) for each in inner)
    return at_top and len(inner) > 1 and not holds_tables and bool(set.intersection(*map(set, inner)))


def _keyed_items(value: _Object, source: Source, clues: Clues) -> list[_Object]:
    """Items under their ids, as in pandas' `index`, or cells under their columns and ids, its `columns`."""
    inner = {key: each for key, each in value.items() if isinstance(each, dict)}
    inner_keys = dict.fromkeys(key for each in inner.values() for key in each)
    outer_merit, inner_merit = _merit_as_names(value, clues), _merit_as_names(inner_keys, clues)
    if outer_merit == inner_merit:
        raise Error(
            f"{source.name}: cannot tell whether {first_few(list(value), 3)} are items or columns; "
            'write the items as a list, as pandas does with orient="records"'
        )
    if inner_merit > outer_merit:
        return _with_index(inner, list(inner.values()))
    return _with_index(
        inner_keys, [{name: each.get(key) for name, each in inner.items()} for key in inner_keys]
    )


def _are_codes(keys: Iterable[str]) -> bool:
    return all(any(map(str.isdigit, key)) for key in keys)


def _merit_as_names(keys: Iterable[str], clues: Clues) -> tuple[int, ...]:
    """How much the keys look like the names of columns and not like ids. The weightiest sign is first."""
    names = set(map(name_key, keys))
    return (
        not all(map(str.isdecimal, names)),
        not clues.wanted_names.isdisjoint(names),
        2 * len(names & ALL_USUAL_NAMES) >= len(names),
        not _are_codes(names),
        -len(names),
    )


def _with_index(index: Iterable[object], items: Sequence[_Object]) -> list[_Object]:
    """The index comes last, so that columns which go by position keep theirs."""
    return [item | {"index": item.get("index", name)} for name, item in zip(index, items, strict=True)]


def _merit_as_items(items: _Items, clues: Clues) -> tuple[int, bool]:
    """How many of the wanted columns the items have, and whether any has a usual name for content."""
    objects = [flat_cells(item) for item in items[:_SAMPLE] if isinstance(item, dict)]
    keys = {name_key(key) for cells in objects for key in cells}
    last_parts = {key.rpartition(".")[2] for key in keys}
    return len(keys & clues.wanted_names), not last_parts.isdisjoint(USUAL_NAMES["content"])


def _is_one_item(document: object, tables: Iterable[_Items], source: Source, clues: Clues) -> bool:
    """Whether a document is itself an item, whose lists are only its tokens, annotations or the like."""
    if not isinstance(document, dict) or clues.settings.sheet is not None:
        return False
    wanted_in_all, _ = _merit_as_items([document], clues)
    if source.suffix in _LINE_SUFFIXES and wanted_in_all == len(clues.wanted_names) > 0:
        return True
    own = {key: value for key, value in document.items() if not isinstance(value, list | dict)}
    nested = {key: value for key, value in document.items() if isinstance(value, dict)}
    for key, value in nested.items():
        own |= {f"{key}.{name}": each for name, each in value.items() if isinstance(each, str)}
    wanted, has_content = _merit_as_items([own], clues)
    best_wanted, best_has_content = max(_merit_as_items(items, clues) for items in tables)
    if wanted or best_wanted:
        return wanted >= best_wanted
    if source.suffix in _LINE_SUFFIXES:
        return has_content or not best_has_content
    # A reply's own `message` or `title` is short beside its items.
    longest = max((len(value) for value in own.values() if isinstance(value, str)), default=0)
    return has_content and not best_has_content and longest > max(map(_longest_text, tables))


def _longest_text(items: _Items) -> int:
    cells = (flat_cells(item).values() if isinstance(item, dict) else [item] for item in items[:_SAMPLE])
    return max((len(value_text(cell)) for row in cells for cell in row), default=0)


def _choose(tables: Mapping[str, _Items], source: Source, clues: Clues) -> str:
    """The path that `data.sheet` gives, or else that of the only table that looks like the items."""
    if (given := clues.settings.sheet) is not None and given in tables:
        return given
    if given is not None and len(tables) > 1:
        raise Error(f"{source.name} has no list named {given}; it has {first_few(list(tables), 20)}")

    def merit(path: str) -> tuple[object, ...]:
        items = tables[path]
        structured = bool(items) and not isinstance(items[0], str)
        return bool(items), path == clues.earlier.sheet, _merit_as_items(items, clues), structured

    highest = max(map(merit, tables))
    best = [path for path in tables if merit(path) == highest]
    if len(best) > 1 and tables[best[0]]:
        listing = first_few([f"{path} ({len(tables[path]):,})" for path in best], 20)
        raise Error(
            f"{source.name} holds several lists that could be the items: {listing}. Name one in data.sheet, "
            "or save each in a file of its own"
        )
    return best[0]

"""Lists and mappings of labels that a program has written into one cell."""

import json
import re
from collections.abc import Collection
from contextlib import suppress

import yaml

from seqsvm.core.errors import Error
from seqsvm.data.tables.nested import value_text
from seqsvm.data.tables.rows import NO, YES

_BRACKETED = re.compile(r"\[.*\]|\{.*\}", re.DOTALL)
_CALL = re.compile(r"""(?:c|list|set)?\((\s*["'].*)\)|(?:set|character)?\(0?\)""", re.DOTALL)
"""Python's tuples and empty set, and R's vectors."""
_NUMPY_SCALAR = re.compile(r"""np\.\w+\(('[^']*'|"[^"]*"|[^()]*)\)""")
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*\""""
_NUMPY_ARRAY = re.compile(rf"\[\s*(?:(?:{_QUOTED}|[-\d.]+|True|False)(?:\s+|(?=\])))++\]")
"""NumPy prints no commas."""
_ARRAY_ELEMENT = re.compile(rf"{_QUOTED}|[^\s\[\]]+")
_ALIAS = re.compile(r"[\[{,:]\s*[&*]")
_NAME_KEYS = ("choices", "labels", "label", "taxonomy", "name", "value", "title")
"""Where annotation tools and trackers put the label in an object that also holds ids, colours or scores."""
_NOTHING = frozenset(("None", "null", "nan"))


def written_structures(texts: Collection[str]) -> dict[str, object]:
    """Of the distinct labels, those that are lists or mappings, each with what it holds.

    A class may well be called `[other]` or `[0, 10]`. So brackets with no quotes in them count only if all
    the labels have them, and some hold a list.

    >>> written_structures({"['a', 'b']", "[other]", "c"})
    {"['a', 'b']": ['a', 'b']}
    """
    found = {text: value for text in texts if (value := _parse(text.strip())) is not None}
    all_parse = len(found) == sum(bool(text.strip()) for text in texts)
    if all_parse and any(len(value) != 1 or ":" in text for text, value in found.items()):
        return dict(found)
    quoted = {text for text in found if re.search(r"""[\[{(]\s*["']""", text)}
    return {text: value for text, value in found.items() if text in quoted or (quoted and not value)}


def _parse(text: str) -> list[object] | dict[str, object] | None:
    """YAML reads what Python prints, and its base loader leaves every scalar as text."""
    if call := _CALL.fullmatch(text):
        text = f"[{call[1] or ''}]"
    if not _BRACKETED.fullmatch(text) or _ALIAS.search(text):
        return None
    with suppress(ValueError, RecursionError):  # far quicker than YAML on long lists of 0 and 1
        parsed: list[object] | dict[str, object] = json.loads(text, parse_int=str, parse_float=str)
        return parsed
    text = _NUMPY_SCALAR.sub(r"\1", text)
    if _NUMPY_ARRAY.fullmatch(text):
        text = f"[{', '.join(_ARRAY_ELEMENT.findall(text))}]"
    try:
        value = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
    return value if isinstance(value, list | dict) else None


def labels_within(value: object, where: str) -> tuple[str, ...]:
    """The labels that a list or a mapping gives.

    >>> labels_within([{"name": "bug", "id": "7"}], ""), labels_within({"a": "1", "b": "0"}, "")
    (('bug',), ('a',))
    """
    if isinstance(value, list):
        return tuple(label for each in value for label in labels_within(each, where))
    if not isinstance(value, dict):
        return (value_text(value),)
    if all(each == "" for each in value.values()):  # a set
        return tuple(map(value_text, value))
    if key := next((key for key in _NAME_KEYS if key in value), None):
        return () if str(value[key]) in _NOTHING else labels_within(value[key], where)
    flags = {value_text(name): value_text(each).lower() for name, each in value.items()}
    if set(flags.values()) <= YES | NO:
        return tuple(name for name, flag in flags.items() if flag in YES)
    raise Error(
        f"{where}: cannot tell which part of {value!s:.100} is the label; pick it out with "
        "data.labels.pattern or, in JSON, give its path as data.columns.label"
    )

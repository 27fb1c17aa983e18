"""From each record's label, as it was written, to the names of its categories."""

import re
from collections.abc import Iterable, Mapping, Sequence

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.settings import as_tuple
from seqsvm.core.wording import first_few
from seqsvm.data.gather import Gathered
from seqsvm.data.labels.cells import labels_within, written_structures
from seqsvm.data.labels.sources import matched
from seqsvm.data.records import Record, WrittenLabel
from seqsvm.data.tables.numbers import PLAIN_NUMBER
from seqsvm.data.tables.review_sheet import TO_LABEL

_SPREADSHEET_ERRORS = frozenset(
    ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
)
_ON = frozenset(("1", "1.", "1.0", "true"))
_OFF = frozenset(("0", "0.", "0.0", "false"))

_Parts = dict[WrittenLabel | None, tuple[str, ...]]
"""Each distinct label, with its parts."""
_Examples = Mapping[WrittenLabel | None, Record]
"""Each distinct label, with the first record that has it."""


def set_categories(data: Gathered) -> None:
    """Give each record its distinct, trimmed categories. A label that lists none becomes `()`."""
    examples = {record.label: record for record in reversed(data.records)}
    if errors := _SPREADSHEET_ERRORS & examples.keys():
        data.leave_out(
            lambda record: record.label in errors, "whose label is a spreadsheet's error, as #N/A is"
        )
    if TO_LABEL in examples:
        data.leave_out(lambda record: record.label == TO_LABEL, f"whose label is still {TO_LABEL}")
    in_order = dict.fromkeys([record.label for record in data.records])
    examples = {label: examples[label] for label in in_order}
    pattern = _pattern(data)
    parts = _matches(examples, pattern) if pattern else _unpacked(examples)
    lists_none = {label for label, each in parts.items() if not each}
    separator = data.settings.labels.separator
    parts = {label: _split(each, separator) for label, each in parts.items()}
    if not (data.clues.task and data.clues.task.numeric):
        if _are_indicators(parts, examples):
            note("The labels are lists of 0 and 1, so each position is a category, counted from 0")
            lists_none |= {label for label, each in parts.items() if each and not _positions(each)}
            parts = {label: _positions(each) for label, each in parts.items()}
        elif has_numbered_classes(data) or data.clues.earlier.labels.classes:
            parts = _spelled_alike(parts, data.clues.earlier.labels.classes or ())
    distinct = {label: tuple(dict.fromkeys(each)) for label, each in parts.items()}
    for record in data.records:
        record.categories = distinct[record.label]
        if record.label in lists_none:
            record.label = ()


def has_numbered_classes(data: Gathered) -> bool:
    """Whether the labels are LIBSVM's, which are numbers and not text."""
    return not data.settings.labels.origin and any(file.format.name == "libsvm" for file in data.files)


def _pattern(data: Gathered) -> str | None:
    """The pattern for labels in a column or a table. The others had theirs applied as they were found."""
    labels, earlier = data.settings.labels, data.clues.earlier.labels
    if labels.origin not in (None, "table"):
        return None
    return labels.pattern or (earlier.pattern if earlier.origin in (None, "table") else None)


def _matches(examples: _Examples, pattern: str) -> _Parts:
    compiled = re.compile(pattern)
    return {
        label: tuple(
            matched(text, compiled, record, "label", "data.labels.pattern") if text else ""
            for text in as_tuple(label)
        )
        for label, record in examples.items()
    }


def _unpacked(examples: _Examples) -> _Parts:
    structures = written_structures({text for label in examples for text in as_tuple(label)})
    return {
        label: tuple(
            name
            for text in as_tuple(label)
            for name in (labels_within(structures[text], record.where) if text in structures else (text,))
        )
        for label, record in examples.items()
    }


def _split(texts: Sequence[str], separator: str | None) -> tuple[str, ...]:
    if separator:
        texts = [part for text in texts for part in text.split(separator)]
    return tuple(text.strip() for text in texts if text.strip())


def _are_indicators(parts: _Parts, examples: _Examples) -> bool:
    """Whether the labels are lists with a 0 or a 1 for every category. Lists that nearly are, are errors."""
    lists = {label: each for label, each in parts.items() if each}
    lengths = set(map(len, lists.values()))
    if max(lengths, default=0) < 2:
        return False
    values = {value.lower() for each in lists.values() for value in each}
    repeats = any(len(set(each)) < len(each) for each in lists.values())
    if values <= _ON | _OFF and len(lengths) == 1:
        return True
    first_label, first = next(iter(lists.items()))
    if values <= _ON | _OFF and repeats:
        odd = next(label for label, each in lists.items() if len(each) != len(first))
        raise Error(
            f"{examples[odd].where}: this list of 0 and 1 has a length of {len(lists[odd])}, but that at "
            f"{examples[first_label].where} has {len(first)}; each needs a place for every category"
        )
    if len(lengths) == 1 and all(map(PLAIN_NUMBER.fullmatch, values)):
        numbers = set(map(float, values))
        if (repeats and len(first) > 2) or all(0 <= number <= 1 for number in numbers):
            raise Error(
                f"{examples[first_label].where}: the labels are lists of scores or counts "
                f"({first_few(first)}); write 0 or 1 for each category, or list the categories' names"
            )
    return False


def _positions(flags: Sequence[str]) -> tuple[str, ...]:
    return tuple(str(position) for position, flag in enumerate(flags) if flag.lower() in _ON)


def _spelled_alike(parts: _Parts, known: Iterable[str]) -> _Parts:
    """`+1`, `1` and `1.0` are one class. It is spelled as the model knows it, or else as it first occurs."""
    spellings: dict[float | str, str] = {}

    def spelling(name: str) -> str:
        return spellings.setdefault(float(name) if PLAIN_NUMBER.fullmatch(name) else name, name)

    for name in known:
        spelling(name)
    return {label: tuple(map(spelling, each)) for label, each in parts.items()}

"""What a column seems to hold."""

from functools import cached_property
from typing import Any

from seqsvm.data.kinds import infer_kind
from seqsvm.data.tables.numbers import is_number

YES = frozenset(("1", "1.0", "1,0", "+1", "true", "yes", "y", "x"))
NO = frozenset(("0", "0.0", "0,0", "-1", "false", "no", "n", ""))


class Profile:
    """What the first rows say of one column."""

    def __init__(self, cells: list[Any]) -> None:
        self.texts = [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]
        self.lists = [cell for cell in cells if isinstance(cell, tuple) and cell]
        self.arrays = any(not isinstance(cell, str) and type(cell) is not tuple for cell in cells)
        self.distinct = len(set(self.texts))

    @cached_property
    def vector(self) -> bool:
        numbers = all(is_number(each) for cell in self.lists[:20] for each in cell)
        return self.arrays or (numbers and len({len(cell) for cell in self.lists}) == 1 < len(self.lists[0]))

    @cached_property
    def numeric(self) -> bool:
        return sum(map(is_number, self.texts[:100])) >= 0.7 * len(self.texts[:100]) > 0

    @cached_property
    def flags(self) -> bool:
        return bool(self.texts) and {text.lower() for text in self.texts} <= YES | NO

    @cached_property
    def codes(self) -> bool:
        """Such as `T-001` and `P12345`."""
        return not self.numeric and all(any(map(str.isdigit, t)) and " " not in t for t in self.texts)

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.texts)) / max(len(self.texts), 1)

    @cached_property
    def sequence(self) -> bool:
        return self.length >= 6 and not self.numeric and infer_kind(self.texts) != "text"

    @cached_property
    def prose(self) -> bool:
        wordy = sum(len(text.split(None, 2)) > 2 or not text.isascii() for text in self.texts)
        varied = self.distinct > 0.5 * len(self.texts) or self.length > 40
        return wordy >= 0.4 * len(self.texts) > 0 and varied and not self.numeric and self.length > 8

    @cached_property
    def categorical(self) -> bool:
        repeats = self.distinct <= max(2, 0.6 * len(self.texts))
        return (bool(self.lists) and not self.vector) or (bool(self.texts) and repeats and self.length <= 60)

"""What a column seems to hold."""

from functools import cached_property

from seqsvm.data.context.columns import what_it_holds
from seqsvm.data.kinds import infer_kind
from seqsvm.data.tables.numbers import is_number
from seqsvm.data.tables.rows import NO, YES
from seqsvm.data.tables.table import Cell
from seqsvm.data.variants.names import changes_in, mostly_mutation_names


class ColumnProfile:
    """What the first rows say of one column."""

    def __init__(self, cells: list[Cell]) -> None:
        self.texts = [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]
        self.lists = [cell for cell in cells if isinstance(cell, tuple) and cell]
        self.arrays = any(not isinstance(cell, str | tuple) for cell in cells)
        self.distinct = len(set(self.texts))

    @cached_property
    def vector(self) -> bool:
        """Whether each cell is a whole vector: an array, or a list of numbers as long as the others."""
        if self.arrays:
            return True
        lengths = {len(cell) for cell in self.lists}
        numbers = all(is_number(each) for cell in self.lists[:20] for each in cell)
        return numbers and len(lengths) == 1 and lengths != {1}

    @cached_property
    def numeric(self) -> bool:
        first = self.texts[:100]
        return bool(first) and sum(map(is_number, first)) >= 0.7 * len(first)

    @cached_property
    def flags(self) -> bool:
        """Whether every cell says yes or no."""
        return bool(self.texts) and {text.lower() for text in self.texts} <= YES | NO

    @cached_property
    def codes(self) -> bool:
        """Such as `T-001` and `P12345`."""
        return not self.numeric and all(any(map(str.isdigit, t)) and " " not in t for t in self.texts)

    @cached_property
    def measures(self) -> str | None:
        """`numbers` or `dates`, if it holds those."""
        holds = what_it_holds([text[:100] for text in self.texts[:100]])
        return None if holds == "categories" else holds

    @cached_property
    def mutations(self) -> bool:
        """Whether most cells name variants, as `V39I:D40W` does."""
        return not self.numeric and mostly_mutation_names(self.texts)

    @cached_property
    def variants(self) -> bool:
        """Whether some cells name variants, and nearly all the others are whole sequences."""
        others = [text for text in self.texts if changes_in(text) is None]
        return len(others) < len(self.texts) and sum(map(str.isalpha, others)) >= 0.9 * len(others)

    @cached_property
    def length(self) -> float:
        """The mean number of characters in a cell that has any."""
        return sum(map(len, self.texts)) / max(len(self.texts), 1)

    @cached_property
    def sequence(self) -> bool:
        return self.length >= 6 and not self.numeric and infer_kind(self.texts) != "text"

    @cached_property
    def prose(self) -> bool:
        wordy = sum(len(text.split(None, 2)) > 2 or not text.isascii() for text in self.texts)
        varied = self.distinct > 0.5 * len(self.texts) or self.length > 40
        return self.length > 8 and wordy >= 0.4 * len(self.texts) and varied and not self.numeric

    @cached_property
    def categorical(self) -> bool:
        repeats = self.distinct <= max(2, 0.6 * len(self.texts))
        return (bool(self.lists) and not self.vector) or (bool(self.texts) and repeats and self.length <= 60)

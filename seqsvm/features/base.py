"""What every feature stage provides."""

from typing import ClassVar

from seqsvm.core.arrays import Matrix
from seqsvm.core.stage import Input, Learnt, Section, Transform


class Features(Transform[Learnt, Input, Matrix]):
    """A stage whose `apply` gives a `Matrix`, one row per item. An item with no features has a zero row."""

    section: ClassVar[Section] = "features"

    def column_names(self, state: Learnt, input_names: list[str] | None) -> list[str] | None:
        """What each output column stands for, if people can read it. By default, as in the input."""
        return input_names

    def occurrences(self, state: Learnt, text: str) -> list[tuple[int, int, int]]:
        """For a stage that counts pieces of text: (column, start, end) of each, in `text`'s positions."""
        return []

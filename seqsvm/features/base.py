"""What every feature stage provides."""

from typing import ClassVar

from seqsvm.core.arrays import Mask, Matrix
from seqsvm.core.stage import Input, Learnt, Section, Transform

Occurrence = tuple[int, int, int]
"""A column, and the start and end of one piece of text that is counted in it."""


class Features(Transform[Learnt, Input, Matrix]):
    """A stage whose `apply` gives a `Matrix`, one row per item. An item with no features has a zero row.

    A subclass names its `type`, says what it `reads`, and defines `apply(state, *inputs)`. One that learns
    from the training items also defines `fit` and `learns_from_items`.

    >>> import numpy as np
    >>> class Length(Features):
    ...     def apply(self, state, *inputs):
    ...         return np.array([[len(item)] for item in inputs[0]], float)
    >>> Length().fit_apply(["MKV", "A"])[1].tolist()
    [[3.0], [1.0]]
    """

    section: ClassVar[Section] = "features"
    unit: ClassVar[str] = "columns"
    """What explanations call the things that it counts, such as "words"."""
    has_vocabulary: ClassVar[bool] = False
    """Whether it gives sparse counts of those pieces of a string that it met in training, and no others."""

    def column_names(self, state: Learnt, input_names: list[str] | None) -> list[str] | None:
        """What each output column stands for, if people can read it. By default, as in the input."""
        return input_names

    def telling_columns(self, state: Learnt) -> Mask | None:
        """The columns of which an item needs one to be given a label. By default any will do."""
        return None

    def occurrences(self, state: Learnt, text: str) -> list[Occurrence]:
        """For a stage that counts pieces of text: (column, start, end) of each, in `text`'s positions."""
        return []

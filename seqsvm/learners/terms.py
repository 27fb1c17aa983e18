"""The form in which a machine explains itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from seqsvm.core.arrays import Floats


class InputNames(Protocol):
    """What people call the columns of a machine's input. A machine knows only their numbers."""

    @property
    def feature_unit(self) -> str:
        """What the features are, in the plural: words, k-mers or columns."""

    def feature(self, column: int) -> str: ...

    def training_item(self, column: int) -> str: ...


@dataclass(frozen=True, eq=False)
class Terms:
    """A machine's weights for one output, or the contributions that make up one item's score."""

    unit: str
    """What the terms are, in the plural, such as "neighbours"."""
    values: Floats
    name: Callable[[int], str]
    """From a position in `values` to its name. Only the few that are shown are asked for."""
    bias: float = 0.0
    """For an item: the part of its score that no term accounts for."""
    by_feature: Floats | None = None
    """The same total divided between the features, from which an item's words or residues are coloured."""


def feature_terms(values: Floats, names: InputNames, bias: float = 0.0) -> Terms:
    """One term for each feature."""
    return Terms(names.feature_unit, values, names.feature, bias, by_feature=values)

"""Families of homologues in the sample, which would otherwise decide the search by themselves.

Left out by itself, an item with a close relative is easy for any kernel that finds relatives. That says
nothing of the sequences that have none, and those are often the ones that a model is wanted for.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.evaluation.union import join_groups

_RELATED_BITS = 40  # in a sample, chance gives one sequence in some thousands such a hit
# These three are shares of the sample.
_LEAST_RELATED = 0.1  # fewer cannot pay for a search of all the items
_MOST_HELD_OUT = 0.5
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Families:
    """Sets of items that are joined by hits, directly or through others.

    >>> from scipy.sparse import csr_array
    >>> Families.of(csr_array([[0, 90, 0, 0], [90, 0, 0, 0], [0, 0, 0, 35], [0, 0, 35, 0]])).sizes.tolist()
    [2, 2, 1, 1]
    """

    numbers: Indices
    sizes: Indices
    """For each item, its family's number and size."""

    @classmethod
    def of(cls, matches: Sparse) -> Self:
        """From the items' bit scores against one another."""
        numbers = join_groups(np.arange(matches.shape[0]), *(matches >= _RELATED_BITS).nonzero())
        return cls(numbers, np.bincount(numbers)[numbers])

    def why_not_to_search(self) -> str | None:
        """Why a kernel on these hits is not worth its cost, to follow the word "because"."""
        if np.mean(self.sizes > 1) < _LEAST_RELATED:
            return "few of the items have a homologue among the others"
        if self.sizes.max() > _NEARLY_ALL * len(self.sizes):
            return "nearly all the items are one family, which makes a search slow and its hits alike"
        return None

    def groups(self) -> Indices:
        """What to hold out together. A family that is most of the sample cannot be, so it is broken up."""
        items = len(self.numbers)
        return np.where(self.sizes > _MOST_HELD_OUT * items, items + np.arange(items), self.numbers)

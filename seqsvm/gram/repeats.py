"""One row and column of a Gram matrix for all the items that are the same.

Amplicons, reads and short messages often come many times over. With three in ten of the items left out as
repeats, the matrix takes half the memory and half the time.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.gram.points import Points
from seqsvm.gram.sources import GramSource, MatrixGram


@dataclass(frozen=True, eq=False)
class Repeats:
    """Which items are the same. The distinct ones keep their order, so those of the training set come first.

    >>> repeats = Repeats.of(["AC", "GT", "AC", "TT", "GT"], training=3)
    >>> repeats.firsts.tolist(), repeats.places.tolist(), repeats.training
    ([0, 1, 3], [0, 1, 0, 2, 1], 2)
    """

    firsts: Indices
    """The row at which each distinct item first occurs."""
    places: Indices
    """For every item, its position in `firsts`."""
    training: int
    """How many of the distinct items are training items."""

    @classmethod
    def of(cls, contents: Iterable[Hashable], training: int) -> Self:
        numbers: dict[Hashable, int] = {}
        places = np.array([numbers.setdefault(content, len(numbers)) for content in contents], np.int64)
        firsts = np.unique(places, return_index=True)[1]
        return cls(firsts, places, int(np.searchsorted(firsts, training)))


class GramWithRepeats(GramSource):
    """The values of all the items, read from the matrix of the distinct ones."""

    def __init__(self, distinct: MatrixGram, repeats: Repeats, points: Points, columns: int) -> None:
        self.shape, self.dtype = (len(points), columns), distinct.dtype
        self.points, self.diagonal = points, distinct.diagonal[repeats.places]
        self._distinct, self._places = distinct, repeats.places

    @property
    def stored(self) -> MatrixGram:
        return self._distinct

    def places(self, items: Indices) -> Indices:
        return self._places[items]

    def block(self, rows: Indices, columns: Indices) -> Floats:
        return self._distinct.block(self.places(rows), self.places(columns))

    def multiply(self, rows: Indices, columns: Indices, coefficients: Sparse) -> Floats:
        return self._distinct.multiply(self.places(rows), self.places(columns), coefficients)

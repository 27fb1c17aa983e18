"""Bootstrap resamples, held as weights.

A resample gives each item a weight: the number of times that it was drawn. A figure that is a function
of sums over items then needs one sparse product for all the resamples, and no scores are copied.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Array, Floats, Indices, Sparse
from seqsvm.metrics.entries import UnitKind
from seqsvm.metrics.marks import pairs_of
from seqsvm.metrics.tables import Rows

RESAMPLES = 1000
_MOST_BLOCKS = 2000


@dataclass(frozen=True, eq=False)
class Units:
    """What is taken to be independent, and so is drawn whole."""

    kind: UnitKind
    of_item: Indices
    """Each item's unit, numbered from 0. Where `categories` are drawn, they take the items' place."""
    categories: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return int(self.of_item.max(initial=-1)) + 1


@dataclass(frozen=True, eq=False)
class Resamples:
    """`RESAMPLES` draws of some units, with replacement."""

    units: Units
    block: Indices
    """Each item's row of `weights`."""
    weights: Floats
    """(blocks, resamples): how often each block was drawn."""

    @classmethod
    def draw(cls, units: Units, seed: int) -> "Resamples":
        # Sums of independent units are independent too. So many units can be dealt into blocks at random,
        # and the blocks drawn, which estimates the same spread at a cost that does not grow with the data.
        random = np.random.default_rng(seed)
        blocks = min(units.count, _MOST_BLOCKS)
        block = random.permutation(units.count)[units.of_item] % blocks
        cells = random.integers(blocks, size=(blocks, RESAMPLES)) * RESAMPLES + np.arange(RESAMPLES)
        weights = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape).astype(float)
        return cls(units, block, weights)

    def take(self, rows: Rows) -> "Resamples":
        """The same draws, for some of the items."""
        return replace(self, block=self.block[rows])

    def totals(self, bins: int, bin_of: Indices, item_of: Indices, amounts: Array | None = None) -> Floats:
        """(bins, resamples): the sums of some amounts, 1 by default, that each have a bin and an item."""
        values = np.ones(len(item_of)) if amounts is None else amounts.astype(float)
        table = sparse.csr_array((values, (bin_of, self.block[item_of])), shape=(bins, len(self.weights)))
        totals: Floats = table @ self.weights
        return totals

    def total(self, amounts: Array) -> Floats:
        """The sum of one amount per item, in each resample."""
        total: Floats = self.totals(1, np.zeros(len(amounts), np.intp), np.arange(len(amounts)), amounts)[0]
        return total

    def mean(self, amounts: Array) -> Floats:
        return self.total(amounts) / self.total(np.ones(len(amounts)))

    def column_totals(self, marks: Sparse) -> Floats:
        """(columns, resamples): how many marks each column has."""
        item, column = pairs_of(marks)
        return self.totals(marks.shape[1], column, item)

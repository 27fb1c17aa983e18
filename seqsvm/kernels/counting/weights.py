"""A window kernel's support vectors, folded into one weight for each word and output."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.state import remembered, require
from seqsvm.gram.points import Weights
from seqsvm.letters.windows import Shapes, WindowColumns

_MOST_TABULATED = 2**23  # up to this many possible words, an array beats a hash table


class WordLookup:
    """Finds each word's row in some weights."""

    def __init__(self, shapes: Shapes, keys: Indices) -> None:
        self.listed = WindowColumns(shapes, keys)
        self.table: Indices | None = None
        """If the possible words are few: the row of each, or -1."""
        if shapes.possible <= _MOST_TABULATED:
            require((keys[:, 1] < np.array(shapes.sizes)[keys[:, 0]]).all(), "a k-mer is out of range")
            self.table = np.full(shapes.possible, -1, np.int32)
            self.table[WindowColumns(shapes, complete=True).find(keys)] = np.arange(len(keys))


class WindowWeights(Weights, tag="window_weights"):
    keys: Indices
    """The words that the support items hold, as `Shapes` packs them."""
    matrix: Floats
    """(words, outputs): what one occurrence adds, before the item is normalised."""

    def lookup(self, shapes: Shapes) -> WordLookup:
        """The weights hold no settings, so it takes the kernel's shapes to read their keys."""
        layout = (shapes.radix, *shapes.each)
        if layout not in self._lookups:
            self._lookups[layout] = WordLookup(shapes, self.keys)
        return self._lookups[layout]

    def check(self) -> None:
        require(self.keys.ndim == self.matrix.ndim == 2, "k-mers and their weights should be matrices")
        require(len(self.keys) == len(self.matrix), "the k-mers and their weights differ in number")
        require(self.keys.dtype == np.int64 and self.matrix.dtype == np.float64, "k-mers have a wrong type")

    @remembered
    def _lookups(self) -> dict[object, WordLookup]:
        return {}


@compiled(fastmath={"contract"})
def add_to_weights(
    ends: Indices, rows: Indices, counts: Indices, coefficients: Floats, weights: Floats
) -> None:
    """`weights += countsᵀ @ coefficients`, where `ends`, `rows` and `counts` make up a CSR matrix."""
    for item in range(len(coefficients)):
        for entry in range(ends[item], ends[item + 1]):
            row, count = np.uint32(rows[entry]), float(counts[entry])
            for output in range(weights.shape[1]):
                weights[row, output] += count * coefficients[item, output]


@compiled(fastmath={"contract"})
def add_to_scores(
    ends: Indices, columns: Indices, counts: Indices, rows: Indices, weights: Floats, scores: Floats
) -> None:
    """`scores += counts @ weights[rows]`, leaving out the columns whose row is -1."""
    for item in range(len(scores)):
        for entry in range(np.uint64(ends[item]), np.uint64(ends[item + 1])):
            row, count = rows[np.uint32(columns[entry])], float(counts[entry])
            if row >= 0:
                for output in range(weights.shape[1]):
                    scores[item, output] += count * weights[np.uint32(row), output]

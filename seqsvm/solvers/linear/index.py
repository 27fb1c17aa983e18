"""Feature rows laid out to be scored by many sparse weight vectors, as rare categories have.

Such a vector has a weight for nearly every common column, and for few of the others. So the common columns
stay in rows, which several vectors read together, and the others are inverted, so that a vector visits
only the rows that hold one of its columns.
"""

from typing import NamedTuple

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.memory import reserve

MOST_COMMON = 4096  # columns; the weights of several vectors for so many stay in the processor's cache
_LEAST_SHARE = 0.001  # of the rows hold a common column


class Lists(NamedTuple):
    """The arrays of a CSR matrix, in the types that compiled code reads quickest."""

    starts: Indices
    places: Indices
    values: Floats

    @classmethod
    def of(cls, matrix: Sparse) -> "Lists":
        places = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
        return cls(matrix.indptr.astype(np.uint64), places, matrix.data.astype(np.float32, copy=False))


class ScoringIndex(NamedTuple):
    slots: Indices
    """Each column's place among the common ones, or -1."""
    common: Lists
    """For each row, its values in the common columns."""
    others: Lists
    """For each column that is not common, the rows that hold it."""

    @classmethod
    def of(cls, matrix: Sparse) -> "ScoringIndex":
        reserve(16 * matrix.nnz, "indexing the features", "use fewer items or features")
        frequencies = np.bincount(matrix.indices, minlength=matrix.shape[1])
        commonest = np.argsort(-frequencies, kind="stable")[:MOST_COMMON]
        common = commonest[frequencies[commonest] > _LEAST_SHARE * matrix.shape[0]]
        slots = np.full(matrix.shape[1], -1, np.int32)
        slots[common] = np.arange(len(common))
        by_column = matrix.T.tocsr()
        by_column.data[np.repeat(slots >= 0, frequencies)] = 0
        by_column.eliminate_zeros()
        others = Lists.of(by_column.copy())  # a copy lets go of the room that the common columns took
        del by_column
        return cls(slots, Lists.of(matrix[:, common]), others)

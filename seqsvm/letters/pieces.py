"""Counting in an item that is too long to read at once.

Neighbouring pieces overlap, so whatever is shorter than the overlap lies whole in one of them at least. What
lies in both is counted twice, and so is anything that a cut makes up, such as half a word. Taking away the
counts of each overlap by itself corrects for both.
"""

from collections.abc import Callable

import scipy.sparse

from seqsvm.core.arrays import Sparse
from seqsvm.core.threads import checkpoint


def count_in_pieces(count: Callable[[slice], Sparse], length: int, size: int, overlap: int) -> Sparse:
    """The one row of counts of a whole item, from those of its pieces. Later ones may have more columns.

    >>> from scipy.sparse import csr_array
    >>> text = "abab" * 10
    >>> count_in_pieces(lambda piece: csr_array([[text[piece].count("ba")]]), len(text), 7, 2).toarray()
    array([[19]])
    """
    total = count(slice(0, size + overlap))
    for start in range(size, length - overlap, size):
        checkpoint()
        piece, shared = count(slice(start, start + size + overlap)), count(slice(start, start + overlap))
        width = max(total.shape[1], piece.shape[1], shared.shape[1])
        total = _widened(total, width) + (_widened(piece, width) - _widened(shared, width))
    return total


def _widened(counts: Sparse, width: int) -> Sparse:
    wide = scipy.sparse.csr_array((counts.data, counts.indices, counts.indptr), shape=(1, width))
    wide.sort_indices()  # or SciPy would add rows through a dense one
    return wide

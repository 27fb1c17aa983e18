"""The arrays that pass between layers."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, sparray, spmatrix

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating]
Indices: TypeAlias = NDArray[np.integer]
Mask: TypeAlias = NDArray[np.bool_]

Sparse: TypeAlias = csr_array
"""A `scipy.sparse.csr_array` with sorted indices and no repeats."""

Matrix: TypeAlias = Sparse | Floats
"""One row per item: `Sparse`, or a C-ordered array of floats."""

Output = TypeVar("Output")


def dense(values: object) -> Array:
    """A sparse matrix, or anything that NumPy can read, as an array. An array is not copied.

    >>> dense(csr_array([[0, 2]])).tolist(), dense([[0, 2]]).tolist()
    ([[0, 2]], [[0, 2]])
    """
    return cast(Sparse, values).toarray() if isinstance(values, sparray | spmatrix) else np.asarray(values)


def canonical(rows: Output) -> Output | Sparse:
    """A sparse matrix as `Sparse` promises, with repeated entries summed. Anything else is left as it is.

    >>> canonical(csr_array(([1, 1], [0, 0], [0, 2]))).data.tolist()
    [2]
    """
    if not isinstance(rows, sparray | spmatrix):
        return rows
    matrix: Sparse = rows if isinstance(rows, csr_array) else csr_array(cast(Sparse, rows))
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def lengths_of(strings: Sequence[str]) -> Indices:
    """Each string's length.

    >>> lengths_of(["MKV", ""]).tolist()
    [3, 0]
    """
    return np.fromiter(map(len, strings), np.int64, len(strings))

"""Names for the arrays that pass between layers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

Sparse: TypeAlias = Any
"""A `scipy.sparse.csr_array` with sorted indices and no repeats. SciPy ships no types."""

Matrix: TypeAlias = Any
"""One row per item: `Sparse`, or a C-ordered array of floats."""

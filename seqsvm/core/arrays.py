"""Names for the arrays that pass between layers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating]
Indices: TypeAlias = NDArray[np.integer]
Mask: TypeAlias = NDArray[np.bool_]

Sparse: TypeAlias = csr_array
"""A `scipy.sparse.csr_array` with sorted indices and no repeats."""

Matrix: TypeAlias = Sparse | Floats
"""One row per item: `Sparse`, or a C-ordered array of floats."""

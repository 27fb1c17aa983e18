"""Python objects as items."""

from typing import Any

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Matrix
from seqsvm.core.errors import Error


def as_strings(objects: Any) -> list[str]:
    """The text or residues of each object."""
    if isinstance(objects, str):
        raise Error("expected several items, not one string; put it in a list")
    return [str(item) for item in objects]


def as_matrix(rows: Any) -> Matrix:
    """Rows of finite numbers, sparse or dense."""
    return scipy.sparse.csr_array(rows) if scipy.sparse.issparse(rows) else np.ascontiguousarray(rows, float)

"""Python objects as strings or matrices.

pandas, Polars and Biopython objects are known by their attributes, so that no such library is imported.
"""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Matrix, Sparse, canonical
from seqsvm.core.errors import Error


def is_frame(objects: object) -> bool:
    """Whether it is a DataFrame of pandas or Polars."""
    if hasattr(type(objects), "collect_schema") and not hasattr(type(objects), "__len__"):
        raise Error("a LazyFrame has no rows yet; call its collect() first")
    return hasattr(objects, "columns")


def frame_columns(frame: Any) -> dict[str, list[Any]]:
    """A DataFrame's cells by column."""
    named = frame.items() if hasattr(frame, "iloc") else ((name, frame[name]) for name in frame.columns)
    return {str(name): column.to_list() for name, column in named}


def as_strings(objects: Any) -> list[str]:
    """The text or residues of each object. The fields of a mapping or a DataFrame's row are joined."""
    if is_frame(objects):
        objects = [dict(enumerate(row)) for row in zip(*frame_columns(objects).values(), strict=True)]
    return [item if type(item) is str else as_string(item) for item in as_list(objects)]


def as_matrix(rows: object) -> Matrix:
    """Rows of finite numbers, sparse or dense. float32 stays so, and all else becomes float64."""
    matrix = _as_sparse(rows) if scipy.sparse.issparse(rows) else _as_dense(rows)
    values = matrix if isinstance(matrix, np.ndarray) else matrix.data
    if matrix.ndim != 2:
        raise Error(f"expected a row of numbers per item, but the shape is {matrix.shape}")
    if values.size and not (np.isfinite(values.min()) and np.isfinite(values.max())):
        raise Error("the vectors hold NaN or infinity; fill those in or remove their rows")
    return matrix


def _as_sparse(rows: Any) -> Sparse:
    matrix: Sparse = canonical(scipy.sparse.csr_array(rows))
    return matrix if matrix.dtype in (np.float32, np.float64) else matrix.astype(np.float64)


def _as_dense(rows: object) -> Floats:
    try:
        plain = np.asarray(rows if getattr(rows, "ndim", 0) == 2 or is_frame(rows) else as_list(rows))
        matrix: Floats = np.ascontiguousarray(plain, np.float32 if plain.dtype == np.float32 else float)
    except (ValueError, TypeError) as error:
        raise Error(f"expected rows of numbers, all of one length: {error!s:.100}") from None
    return matrix


def as_list(objects: object) -> list[Any]:
    """Several items as a list. A lone item is an error, as a string would be taken for its letters."""
    if isinstance(objects, str | bytes | os.PathLike) or is_biopython(objects):
        raise Error("expected several items, not one string; put it in a list")
    if isinstance(objects, Mapping) or not isinstance(objects, Iterable):
        raise Error(f"expected several items, not one {type(objects).__name__}; put it in a list")
    if is_frame(objects):
        raise Error("expected one column, not a whole table; select it as in table['name']")
    # The cells of a Polars column of lists would otherwise be Series themselves.
    return list(objects.to_list() if hasattr(objects, "to_list") else objects)


def is_biopython(item: object) -> bool:
    return not hasattr(item, "ndim") and hasattr(item, "reverse_complement")


def as_string(item: object) -> str:
    """A missing value is empty, never the text `nan`."""
    if isinstance(item, str):
        return str(item)
    if item is None or type(item).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(item, float | np.floating):
        return "" if np.isnan(item) else str(float(item)).removesuffix(".0")
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    if isinstance(item, Mapping):
        return "\n".join(map(as_string, item.values()))
    if is_biopython(item):
        residues = getattr(item, "seq", item)
        return str(residues) if getattr(residues, "defined", False) else ""
    if isinstance(item, Iterable) or scipy.sparse.issparse(item):
        raise Error(f"expected text or a sequence for each item, not a {type(item).__name__}")
    return str(item)

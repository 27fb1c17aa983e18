"""Compiled reads of a matrix in memory."""

import numpy as np
from scipy.sparse import csr_array

from seqsvm.core.arrays import Array, Floats, Indices, Sparse
from seqsvm.core.compiled import compiled
from seqsvm.core.threads import in_threads, spans, strips

_CELLS_PER_PIECE = 2**20
_LANES = 32
_TILE = 64


def gather(matrix: Floats, rows: Indices, columns: Indices) -> Floats:
    """`matrix[np.ix_(rows, columns)]`."""
    rows, columns = _checked(rows, matrix.shape[0]), _checked(columns, matrix.shape[1])
    out = np.empty((len(rows), len(columns)), matrix.dtype)
    pieces = strips(len(rows), len(columns), _CELLS_PER_PIECE)
    in_threads(lambda piece: _gather(matrix, rows[piece], columns, out[piece]), pieces)
    return out


def multiply(matrix: Floats, rows: Indices, columns: Indices, coefficients: Sparse) -> Floats:
    """`matrix[np.ix_(rows, columns)] @ coefficients.T`, summed in float64."""
    if coefficients.shape[1] != len(columns):
        raise ValueError(f"{coefficients.shape[1]} coefficients for {len(columns)} columns")
    rows, columns = _checked(rows, matrix.shape[0]), _checked(columns, matrix.shape[1])
    starts, places = coefficients.indptr.astype(np.uint64), coefficients.indices.astype(np.uint32)
    weights = coefficients.data.astype(np.float64, copy=False)
    out = np.empty((len(rows), coefficients.shape[0]))
    per_piece = _LANES * (_CELLS_PER_PIECE // (8 * len(columns) + len(weights) + 1) + 1)
    in_threads(
        lambda piece: _multiply(matrix, rows[piece], columns, starts, places, weights, out[piece]),
        spans(len(rows), per_piece),
    )
    return out


def sparse_product(left: Sparse, right: Sparse, out: Floats) -> None:
    """Fill the float64 `out` with `left @ right`. Unlike SciPy, it never builds a sparse result."""
    if left.shape[1] != right.shape[0] or out.shape != (left.shape[0], right.shape[1]):
        raise ValueError(f"{left.shape} times {right.shape} does not give {out.shape}")
    _sparse_product(*_arrays(left), *_arrays(right), out)


def _arrays(matrix: Sparse) -> tuple[Array, Array, Floats]:
    """One set of types means that a loop is compiled only once."""
    starts, places = (np.require(each, np.int32, ["C", "W"]) for each in (matrix.indptr, matrix.indices))
    return starts.view(np.uint32), places.view(np.uint32), np.require(matrix.data, np.float64, ["C", "W"])


def with_short_indices(matrix: Sparse) -> Sparse:
    """The same matrix in the types that `sparse_product` reads without making a copy."""
    starts, places, values = _arrays(matrix)
    return csr_array((values, places.view(np.int32), starts.view(np.int32)), matrix.shape)


def is_symmetric(matrix: Floats, tolerance: float) -> bool:
    """Whether every entry of a square matrix is finite and within `tolerance` of its mirror image."""
    limit = matrix.dtype.type(tolerance)
    return not any(
        in_threads(lambda start: _mismatches(matrix, start, limit), range(0, len(matrix), 4 * _TILE))
    )


def _checked(indices: Indices, size: int) -> Array:
    """The indices as unsigned numbers, which compiled code reads without a check of its own."""
    unsigned = np.ascontiguousarray(indices, np.int64).view(np.uint64)
    if len(unsigned) and unsigned.max() >= size:
        raise IndexError(f"an index is outside a matrix side of {size}")
    return unsigned


@compiled()
def _gather(matrix: Floats, rows: Array, columns: Array, out: Floats) -> None:
    for i in range(len(rows)):
        row = matrix[rows[i]]
        for j in range(len(columns)):
            out[i, j] = row[columns[j]]


@compiled(fastmath={"contract"})
def _multiply(
    matrix: Floats, rows: Array, columns: Array, starts: Array, places: Array, weights: Floats, out: Floats
) -> None:
    # A few rows at a time are transposed, so that each coefficient meets them all in vector registers.
    transposed, sums = np.empty((len(columns), _LANES), matrix.dtype), np.empty(_LANES)
    for first in range(0, len(rows), _LANES):
        lanes = min(_LANES, len(rows) - first)
        for left in range(0, len(columns), 2 * _TILE):
            for lane in range(lanes):
                row = matrix[rows[first + lane]]
                for j in range(np.uint64(left), np.uint64(min(left + 2 * _TILE, len(columns)))):
                    transposed[j, lane] = row[columns[j]]
        for output in range(out.shape[1]):
            for lane in range(lanes):
                sums[lane] = 0.0
            for k in range(starts[output], starts[output + 1]):
                weight, place = weights[k], places[k]
                for lane in range(lanes):
                    sums[lane] += weight * transposed[place, lane]
            for lane in range(lanes):
                out[first + lane, output] = sums[lane]


@compiled()
def _sparse_product(
    starts: Array, places: Array, values: Floats, right_starts: Array, right_places: Array,
    right_values: Floats, out: Floats,
) -> None:  # fmt: skip
    for i in range(len(out)):
        row = out[i]
        row.fill(0)
        for entry in range(starts[i], starts[i + 1]):
            value, place = values[entry], places[entry]
            for k in range(np.uint64(right_starts[place]), np.uint64(right_starts[place + 1])):
                row[right_places[k]] += value * right_values[k]


@compiled()
def _mismatches(matrix: Floats, top: int, tolerance: np.floating) -> int:
    """Compare a band of rows, from the diagonal on, with its mirror image. NaN and infinity never match."""
    size, count = len(matrix), 0
    bottom = min(top + 4 * _TILE, size)
    mirror = np.empty((4 * _TILE, 4 * _TILE + 16), matrix.dtype)
    for left in range(top, size, 4 * _TILE):
        right = min(left + 4 * _TILE, size)
        for j in range(right - left):
            below = matrix[left + j, top:bottom]
            for i in range(len(below)):
                mirror[j, i] = below[i]
        for i in range(bottom - top):
            above = matrix[top + i, left:right]
            for j in range(len(above)):
                count += not abs(above[j] - mirror[j, i]) <= tolerance
    return count

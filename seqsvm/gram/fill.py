"""Filling a whole Gram matrix, here or on a cluster."""

import math

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.executor import Cluster, current_cluster
from seqsvm.core.items import take
from seqsvm.core.threads import spans, strips
from seqsvm.gram.points import DerivedPoints, Points

_TILES_PER_SIDE = 8
_SHORTEST_SIDE, _LONGEST_SIDE = 256, 4096  # of a tile

Tile = tuple[slice, slice, type[np.floating]]
"""Rows, columns and precision."""


def gram_matrix(points: Points, columns: int, dtype: type[np.floating]) -> Floats:
    """All the points against the first `columns` of them."""
    out = np.empty((len(points), columns), dtype)
    if cluster := current_cluster():
        _fill_on(cluster, points, out)
        return out
    rows = np.arange(len(points))
    basis = take(points, rows[:columns])
    if _needs_several_blocks(points):
        for strip in strips(len(points), columns):
            points.take(rows[strip]).cross(basis, out[strip])
        _mirror(out[:columns])
        return out
    basis.gram(out[:columns])
    if columns < len(points):
        points.take(rows[columns:]).cross(basis, out[columns:])
    return out


def _needs_several_blocks(points: Points) -> bool:
    """Whether `cross` holds a block for each of several parts, and so is best given strips."""
    return isinstance(points, DerivedPoints) and len(points.parts) > 1


def _mirror(square: Floats) -> None:
    """Copy the lower triangle to the upper, which makes the matrix exactly symmetric."""
    for strip in spans(len(square), _SHORTEST_SIDE):
        corner = square[strip, strip]
        corner[:] = np.tril(corner) + np.tril(corner, -1).T
        square[strip, strip.stop :] = square[strip.stop :, strip].T


def _fill_on(cluster: Cluster, points: Points, out: Floats) -> None:
    """Each task is a tile on or below the diagonal."""
    total, columns = out.shape
    side = min(max(math.ceil(columns / _TILES_PER_SIDE), _SHORTEST_SIDE), _LONGEST_SIDE)
    across = spans(columns, side)
    below = [slice(columns + span.start, columns + span.stop) for span in spans(total - columns, side)]
    tiles = [(a, b, out.dtype.type) for a in across + below for b in across if b.start <= a.start]
    for (a, b, _), block in zip(tiles, cluster.map(_tile, points, tiles), strict=True):
        out[a, b] = block
    _mirror(out[:columns])


def _tile(points: Points, tile: Tile) -> Floats:
    a, b, dtype = tile
    rows = points.take(np.arange(a.start, a.stop))
    out = np.empty((len(rows), b.stop - b.start), dtype)
    if a == b:
        rows.gram(out)
    else:
        rows.cross(points.take(np.arange(b.start, b.stop)), out)
    return out

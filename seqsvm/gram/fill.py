"""Filling a whole Gram matrix, here or on a cluster."""

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.executor import Cluster, current_cluster
from seqsvm.core.items import take
from seqsvm.core.threads import spans
from seqsvm.gram.points import Derived, Points

_TILES_PER_SIDE = 8
_TILE_SIDES = (256, 4096)
_STRIP_CELLS = 2**23

Tile = tuple[slice, slice, type[np.floating]]


def gram_matrix(points: Points, columns: int, dtype: type[np.floating]) -> Floats:
    """All the points against the first `columns` of them."""
    out = np.empty((len(points), columns), dtype)
    if cluster := current_cluster():
        _fill_on(cluster, points, out)
        return out
    rows = np.arange(len(points))
    basis = take(points, rows[:columns])
    if isinstance(points, Derived) and len(points.parts) > 1:  # in strips, as each part needs a block
        for strip in spans(len(points), _STRIP_CELLS // columns + 1):
            points.take(rows[strip]).cross(basis, out[strip])
        _mirror(out[:columns])
        return out
    basis.gram(out[:columns])
    if columns < len(points):
        points.take(rows[columns:]).cross(basis, out[columns:])
    return out


def _mirror(square: Floats) -> None:
    for strip in spans(len(square), _TILE_SIDES[0]):
        corner = square[strip, strip]
        corner[:] = np.tril(corner) + np.tril(corner, -1).T
        square[strip, strip.stop :] = square[strip.stop :, strip].T


def _fill_on(cluster: Cluster, points: Points, out: Floats) -> None:
    total, columns = out.shape
    side = int(np.clip(-(-columns // _TILES_PER_SIDE), *_TILE_SIDES))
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

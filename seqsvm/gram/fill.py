"""Filling a whole Gram matrix, here or on a cluster."""

import math

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.executor import Cluster, current_cluster
from seqsvm.core.items import take
from seqsvm.core.threads import spans
from seqsvm.gram.points import DerivedPoints, Points
from seqsvm.gram.terms import fill_by_terms, mirror, terms_to_fill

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
    has_parts = isinstance(points, DerivedPoints) and len(points.parts) > 1  # each needs a block of its own
    if has_parts or len(terms_to_fill(points, out)) > 1:
        fill_by_terms(points, out)
        return out
    rows = np.arange(len(points))
    basis = take(points, rows[:columns])
    basis.gram(out[:columns])
    if columns < len(points):
        points.take(rows[columns:]).cross(basis, out[columns:])
    return out


def cross_in_pieces(points: Points, other: Points, out: Floats, pieces: int) -> None:
    """`points.cross(other, out)`, with only one piece of `other` indexed at a time. That is slower."""
    if pieces == 1:
        points.cross(other, out)
        return
    for span in spans(len(other), math.ceil(len(other) / pieces)):
        block = np.empty((len(points), span.stop - span.start), out.dtype)
        points.cross(other.take(np.arange(span.start, span.stop)), block)
        out[:, span] = block


def _fill_on(cluster: Cluster, points: Points, out: Floats) -> None:
    """Each task is a tile on or below the diagonal."""
    total, columns = out.shape
    side = min(max(math.ceil(columns / _TILES_PER_SIDE), _SHORTEST_SIDE), _LONGEST_SIDE)
    across = spans(columns, side)
    below = [slice(columns + span.start, columns + span.stop) for span in spans(total - columns, side)]
    tiles = [(a, b, out.dtype.type) for a in across + below for b in across if b.start <= a.start]
    for (a, b, _), block in zip(tiles, cluster.map(_tile, points, tiles), strict=True):
        out[a, b] = block
    mirror(out[:columns])


def _tile(points: Points, tile: Tile) -> Floats:
    a, b, dtype = tile
    rows = points.take(np.arange(a.start, a.stop))
    out = np.empty((len(rows), b.stop - b.start), dtype)
    if a == b:
        rows.gram(out)
    else:
        rows.cross(points.take(np.arange(b.start, b.stop)), out)
    return out

"""Centroids that are not training items: given vectors, or a grid."""

from dataclasses import replace

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.memory import reserve
from seqsvm.core.state import require
from seqsvm.core.threads import checkpoint, spans
from seqsvm.gram.points import Derived, Points
from seqsvm.gram.sources import GramSource
from seqsvm.kernels.derived.maps import Mapped
from seqsvm.kernels.linear import Vectors
from seqsvm.learners.machine import Machine, Summary

_CELLS_PER_STRIP = 2**22
_MOST_GRID_POINTS = 100_000
_ONLY_VECTORS = "given centroids and grids need a kernel over vectors; give centroids as a number instead"


class Network(Machine, tag="network"):
    """`f(x) = Σ_j weights[j] k(x, centroids[j]) + bias`. It rests on no training item."""

    centroids: Points
    weights: Floats
    bias: Floats
    summary: Summary

    def outputs(self, inputs: GramSource, rows: Indices) -> Floats:
        out = np.empty((len(rows), len(self.bias)))
        for strip in spans(len(rows), _CELLS_PER_STRIP // len(self.weights) + 1):
            checkpoint()
            out[strip] = against(points_of(inputs, rows[strip]), self.centroids) @ self.weights + self.bias
        return out

    def columns(self) -> Indices:
        return np.zeros(0, np.intp)

    def training_summary(self) -> Summary:
        return self.summary

    def check(self) -> None:
        shape = (len(self.centroids), *self.bias.shape)
        require(self.weights.shape == shape and len(shape) == 2 and all(shape), "mismatched centroids")


def points_of(inputs: GramSource, rows: Indices) -> Points:
    if inputs.points is None:
        raise Error(_ONLY_VECTORS)
    points: Points = take(inputs.points, rows)
    return points


def against(points: Points, centroids: Points) -> Floats:
    reserve(8 * len(points) * len(centroids), "the kernel values at the centroids", "use fewer centroids")
    out = np.empty((len(points), len(centroids)))
    points.cross(centroids, out)
    return out


def placed(like: Points, vectors: Floats) -> Points:
    """`vectors`, in the coordinates that the kernel's input has, under the same kernel as `like`."""
    if isinstance(like, Vectors):
        if (width := like.matrix.shape[1]) != vectors.shape[1]:
            raise Error(f"the centroids have {vectors.shape[1]} values each, but the items have {width}")
        return replace(like, matrix=vectors)
    if isinstance(like, Mapped) and isinstance(like.parts[0], Vectors):
        placed(like.parts[0], vectors)
        return replace(like, parts=(like.stage.part(vectors),))  # an RBF may rescale its input
    return replace(like, parts=tuple(placed(part, vectors) for part in _parts(like)))  # type: ignore[call-arg]


def on_grid(like: Points, side: int) -> Points:
    """`side` evenly spaced values in each dimension, over the range of `like`."""
    if isinstance(like, Vectors):
        return replace(like, matrix=_grid(like.matrix, side))
    parts = tuple(on_grid(part, side) for part in _parts(like))
    if len({len(part) for part in parts}) > 1:
        raise Error("a grid needs every part of the kernel to read the same vectors")
    return replace(like, parts=parts)  # type: ignore[call-arg]


def _parts(points: Points) -> tuple[Points, ...]:
    if not isinstance(points, Derived):
        raise Error(_ONLY_VECTORS)
    return points.parts


def _grid(rows: Matrix, side: int) -> Floats:
    width = rows.shape[1]
    if width * np.log(side) > np.log(_MOST_GRID_POINTS + 0.5):
        raise Error(
            f"a grid of {side} in {width:,} dimensions has over {_MOST_GRID_POINTS:,} points; "
            "lower grid, or give centroids as a number"
        )
    rows = rows.toarray() if scipy.sparse.issparse(rows) else rows
    axes = np.linspace(rows.min(axis=0), rows.max(axis=0), side, dtype=np.float64).T
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, width)

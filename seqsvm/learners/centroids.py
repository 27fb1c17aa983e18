"""Centroids that are not training items: given vectors, or a grid."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Matrix, dense
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.memory import reserve
from seqsvm.core.state import require
from seqsvm.core.threads import checkpoint, strips
from seqsvm.gram.points import DerivedPoints, Points
from seqsvm.gram.sources import GramSource
from seqsvm.kernels.derived.maps import MappedPoints
from seqsvm.kernels.linear import VectorPoints
from seqsvm.learners.machine import Machine, Summary
from seqsvm.learners.terms import InputNames, Terms

_MOST_GRID_POINTS = 100_000
_ONLY_VECTORS = "given centroids and grids need a kernel over vectors; give centroids as a number instead"


class CentroidNetwork(Machine[GramSource], tag="network"):
    """`f(x) = Σ_j weights[j] k(x, centroids[j]) + bias`. It rests on no training item."""

    centroids: Points
    weights: Floats
    bias: Floats
    summary: Summary

    about_weights: ClassVar[str] = "A centroid's weight multiplies an item's similarity to it."

    def outputs(self, inputs: GramSource, rows: Indices) -> Floats:
        out = np.empty((len(rows), len(self.bias)))
        for strip in strips(len(rows), len(self.weights), cells=2**22):
            checkpoint()
            similarities = kernel_at_centroids(points_of(inputs, rows[strip]), self.centroids)
            out[strip] = similarities @ self.weights + self.bias
        return out

    def output_terms(self, output: int, names: InputNames) -> Terms:
        return Terms("centroids", self.weights[:, output], _centroid_name)

    def item_terms(self, item: GramSource, output: int, names: InputNames) -> Terms:
        similarities = kernel_at_centroids(points_of(item, np.arange(1)), self.centroids)[0]
        return Terms("centroids", similarities * self.weights[:, output], _centroid_name, self.bias[output])

    def items_held(self) -> int:
        return 0  # the centroids are points, but not training items

    def columns(self) -> Indices:
        return np.zeros(0, np.intp)

    def training_summary(self) -> Summary:
        return self.summary

    def check(self) -> None:
        shape = (len(self.centroids), *self.bias.shape)
        require(self.weights.shape == shape and len(shape) == 2 and all(shape), "mismatched centroids")


def _centroid_name(index: int) -> str:
    return f"centroid {index + 1}"


def points_of(inputs: GramSource, rows: Indices) -> Points:
    """The items themselves, which a matrix that was supplied as numbers does not have."""
    if inputs.points is None:
        raise Error(_ONLY_VECTORS)
    points: Points = take(inputs.points, rows)
    return points


def kernel_at_centroids(points: Points, centroids: Points) -> Floats:
    reserve(8 * len(points) * len(centroids), "the kernel values at the centroids", "use fewer centroids")
    out = np.empty((len(points), len(centroids)))
    points.cross(centroids, out)
    return out


def given_centroids(items: Points, vectors: Floats) -> Points:
    """`vectors`, which are in the coordinates of the kernel's input, under the same kernel as `items`."""
    if isinstance(items, VectorPoints):
        _check_width(items, vectors)
        return replace(items, matrix=vectors)
    if isinstance(items, MappedPoints) and isinstance(items.parts[0], VectorPoints):
        _check_width(items.parts[0], vectors)
        return replace(items, parts=(items.stage.part(vectors),))  # an RBF may rescale its input
    if not isinstance(items, DerivedPoints):
        raise Error(_ONLY_VECTORS)
    return replace(items, parts=tuple(given_centroids(part, vectors) for part in items.parts))


def grid_centroids(items: Points, side: int) -> Points:
    """A grid with `side` evenly spaced values in each dimension, over the range of `items`."""
    if isinstance(items, VectorPoints):
        return replace(items, matrix=_grid(items.matrix, side))
    if not isinstance(items, DerivedPoints):
        raise Error(_ONLY_VECTORS)
    parts = tuple(grid_centroids(part, side) for part in items.parts)
    if len({len(part) for part in parts}) > 1:
        raise Error("a grid needs every part of the kernel to read the same vectors")
    return replace(items, parts=parts)


def _check_width(items: VectorPoints, vectors: Floats) -> None:
    width = items.matrix.shape[1]
    if width != vectors.shape[1]:
        raise Error(f"the centroids have {vectors.shape[1]} values each, but the items have {width}")


def _grid(rows: Matrix, side: int) -> Floats:
    width = rows.shape[1]
    if width * np.log(side) > np.log(_MOST_GRID_POINTS + 0.5):
        raise Error(
            f"a grid of {side} in {width:,} dimensions has over {_MOST_GRID_POINTS:,} points; "
            "lower grid, or give centroids as a number"
        )
    rows = dense(rows)
    axes = np.linspace(rows.min(axis=0), rows.max(axis=0), side, dtype=np.float64).T
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, width)

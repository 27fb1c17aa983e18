"""Feature rows whose dot products approximate a kernel (Williams and Seeger 2001).

With `K_mm = U Λ Uᵀ` the kernel among m landmarks, an item's Nyström features are `z(x) = Λ^-½ Uᵀ k_m(x)`,
where `k_m(x)` holds its kernel values against them. `z(x)·z(y)` is the kernel after both items are projected
on the span of the landmarks, so `k(x, x) − |z(x)|²` is what the projection loses of an item.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np
import scipy.linalg
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.items import take
from seqsvm.core.threads import in_threads, interruptibly, one_blas_thread, spans
from seqsvm.gram.points import DerivedPoints, Points
from seqsvm.gram.sources import LazyGram
from seqsvm.solvers.linear.solver import FeatureRows

LANDMARKS = (1000, 500, 250)
"""How many to take if the user does not say: the first of these that fits in memory."""
WHOLE_PER_LANDMARK = 5
"""An exact finish holds a Gram matrix if it has no more than so many items for each landmark."""

_MOST_LOST = 0.05  # of the items' variance in feature space, for a sketch that can stand in for the kernel
_LEAST_EIGENVALUE = 1e-7  # as a share of the largest; below it float32 kernel values hold only rounding
# Of the directions of a sketch that is not close, these shares are kept. Sparse features do most of the work.
_KEPT_ALONE, _KEPT_BESIDE_SPARSE = 1 / 4, 1 / 32
_ROWS_PER_PIECE = 512


@dataclass(frozen=True, eq=False)
class Sketch:
    """The training items as rows for the linear solver.

    If it is `close`, they are the Nyström features. Otherwise, as for an RBF kernel on sparse words, they
    are only the leading ones, beside any sparse features that the kernel is computed from.
    """

    source: LazyGram
    rows: Indices
    """The source's rows that it holds."""
    matrix: Sparse
    features: FeatureRows
    """The `matrix`, as the solver reads it."""
    close: bool
    """Whether the landmarks span nearly all of the items' variance."""
    landmarks: Indices
    """As rows of the source."""
    projection: Floats
    """`U Λ^-½`, as (landmarks, directions)."""
    centre: Floats
    """The mean of `z` over the landmarks. It is taken off, since the solver is slow on alike rows."""

    @classmethod
    def of(cls, source: LazyGram, rows: Indices, landmarks: int) -> Self:
        shuffled = np.random.default_rng(0).permutation(rows)
        chosen, probes = np.sort(shuffled[:landmarks]), np.sort(shuffled[-landmarks:])
        with one_blas_thread():  # so that the model does not depend on the number of threads
            among = source.block(chosen, chosen).astype(np.float64)
            projection = _projection(among)
            # A landmark loses nothing, so the loss is measured on other items.
            probed = source.block(probes, chosen) @ projection
            diagonal = float(source.diagonal[probes].mean())
            close = diagonal - _mean_square(probed) <= _MOST_LOST * (diagonal - among.mean())
            beneath = [] if close else list(_sparse_features(take(source.points, rows)))
            if not close:
                kept = _KEPT_BESIDE_SPARSE if beneath else _KEPT_ALONE
                projection = projection[:, : ceil(kept * len(chosen))]
            centre = among.mean(axis=0) @ projection
        features = _projected(source, rows, chosen, projection, centre)
        if beneath:
            lost = diagonal - _mean_square(probed[:, : len(centre)])
            features = _side_by_side(features, beneath, lost)
        return cls(source, rows, features, FeatureRows.of(features), close, chosen, projection, centre)

    def weights(self, positions: Indices, coefficients: Floats) -> Floats:
        """`w = Σ β_i z_i`, over some of its rows."""
        weights = np.zeros(self.matrix.shape[1])
        for piece in spans(len(positions), 8 * _ROWS_PER_PIECE):
            weights += coefficients[piece] @ self.matrix[positions[piece]]
        return weights


def _projection(among_landmarks: Floats) -> Floats:
    """`U Λ^-½`, largest eigenvalue first. An indefinite kernel's negative directions are left out."""
    values, vectors = interruptibly(lambda: scipy.linalg.eigh(among_landmarks, driver="evd"))
    kept = np.flatnonzero(values > _LEAST_EIGENVALUE * np.abs(values).max())[::-1]
    if not len(kept):  # the kernel is 0 on every landmark
        return np.zeros((len(values), 1))
    projection: Floats = vectors[:, kept] / np.sqrt(values[kept])
    return projection


def _mean_square(rows: Floats) -> float:
    return float(np.square(rows).sum(axis=1).mean())


def _projected(
    source: LazyGram, rows: Indices, landmarks: Indices, projection: Floats, centre: Floats
) -> Sparse:
    """The centred Nyström features, with every value stored, in the layout that the solver reads."""
    width = len(centre)
    values = np.empty((len(rows), width), np.float32)

    def project(block: Floats, out: Floats) -> None:
        def fill(piece: slice) -> None:
            out[piece] = block[piece] @ projection - centre

        with one_blas_thread():
            in_threads(fill, spans(len(block), _ROWS_PER_PIECE))

    for strip, block in source.strips(rows, landmarks):
        project(block, values[strip])
    columns = np.tile(np.arange(width, dtype=np.int32), len(rows))
    starts = np.arange(len(rows) + 1, dtype=np.int32 if values.size < 2**31 else np.int64) * width
    return scipy.sparse.csr_array((values.ravel(), columns, starts), values.shape)


def _sparse_features(points: Points) -> Iterator[Sparse]:
    """Copies of the sparse features that a kernel is computed from, each with a mean square length of 1."""
    if points.explicit:
        rows, mean_square = points.features(), float(points.diagonal().mean())
        if mean_square and not isinstance(rows, np.ndarray):  # the landmarks cover dense ones already
            values = rows.data.astype(np.float32) / np.float32(np.sqrt(mean_square))
            yield scipy.sparse.csr_array((values, rows.indices, rows.indptr), rows.shape)
    elif isinstance(points, DerivedPoints):
        for part in points.parts:
            yield from _sparse_features(part)


def _side_by_side(features: Sparse, beneath: list[Sparse], lost: float) -> Sparse:
    """The Nyström features and the sparse ones, which are scaled to make up the diagonal that is `lost`."""
    for rows in beneath:
        rows.data *= np.float32(np.sqrt(max(lost, 0) / len(beneath)))
    return scipy.sparse.hstack([features, *beneath], format="csr")

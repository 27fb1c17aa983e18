"""Feature rows whose dot products approximate a kernel (Williams and Seeger 2001).

With `K_mm = U Λ Uᵀ` the kernel among m landmarks, an item's Nyström features are `z(x) = Λ^-½ Uᵀ k_m(x)`,
where `k_m(x)` holds its kernel values against them. `z(x)·z(y)` is the kernel after both items are projected
on the span of the landmarks, so `k(x, x) − |z(x)|²` is what the projection loses of an item.
"""

from collections.abc import Iterator
from dataclasses import dataclass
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

_MOST_LOST = 0.05  # of the items' variance in feature space, for a sketch that can stand in for the kernel
_LEAST_EIGENVALUE = 1e-7  # as a share of the largest; below it float32 kernel values hold only rounding
_LANDMARKS_PER_ROUGH_DIRECTION = 8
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
            if not close:
                projection = projection[:, : len(chosen) // _LANDMARKS_PER_ROUGH_DIRECTION + 1]
            centre = among.mean(axis=0) @ projection
        features = _projected(source, rows, chosen, projection, centre)
        if not close:
            lost = diagonal - _mean_square(probed[:, : len(centre)])
            features = _beside_sparse_features(features, take(source.points, rows), lost)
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


def _beside_sparse_features(features: Sparse, points: Points, lost: float) -> Sparse:
    """Add the sparse features beneath the kernel, scaled to make up the `lost` part of its diagonal."""
    beneath = [rows for part in _explicit_parts(points) if (rows := _unit_sparse_rows(part)) is not None]
    if not beneath:
        return features
    factor = np.float32(np.sqrt(max(lost, 0) / len(beneath)))
    for rows in beneath:
        rows.data *= factor
    return scipy.sparse.hstack([features, *beneath], format="csr")


def _explicit_parts(points: Points) -> Iterator[Points]:
    if points.explicit:
        yield points
    elif isinstance(points, DerivedPoints):
        for part in points.parts:
            yield from _explicit_parts(part)


def _unit_sparse_rows(points: Points) -> Sparse | None:
    """A copy of the features with a mean square length of 1. The landmarks cover dense ones already."""
    rows, mean_square = points.features(), float(points.diagonal().mean())
    if isinstance(rows, np.ndarray) or not mean_square:
        return None
    values = rows.data.astype(np.float32) / np.float32(np.sqrt(mean_square))
    return scipy.sparse.csr_array((values, rows.indices, rows.indptr), rows.shape)

"""The dot product of feature rows."""

from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Mask, Matrix, Sparse, dense
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.memory import pieces_needed
from seqsvm.core.stage import Flow
from seqsvm.core.state import remembered, require
from seqsvm.core.threads import in_threads, spans, strips
from seqsvm.gram.blocks import sparse_product, with_short_indices
from seqsvm.gram.engine import Index
from seqsvm.gram.points import MOST_WEIGHTS, ExplicitPoints, FoldablePoints, Points, Weights
from seqsvm.kernels.base import Kernel
from seqsvm.kernels.explaining import ByColumn, ScoreTerm, TermExplainer

_FEW_DIMENSIONS = 100
_FAR, _ROWS_TO_JUDGE = 1000, 256  # the centre's squared length, over the variance of so many rows
_ROWS_PER_PIECE = 2048  # bounds the float64 copies
_SCORES_PER_PIECE = 2**20
_MOST_SPARSE_WEIGHTS = MOST_WEIGHTS * 2 // 3  # as many bytes, with their indices
_WEIGHTS_PER_PIECE = 2**21
_FEATURES_PER_PIECE = 2**12
_MANY_OUTPUTS = 128


class Linear(Kernel[None, Matrix]):
    """The dot product of two rows of features. On TF-IDF rows, which have unit length, it is the cosine.

    `k(x, y) = Σ_j x_j y_j`.

    >>> Linear().gram([[1, 2]], [[3, 4], [0, 1]]).tolist()
    [[11.0, 2.0]]
    """

    type: ClassVar[str] = "linear"
    phrase: ClassVar[str] = "a linear kernel"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.MATRIX,)

    def apply(self, state: None, *inputs: Matrix) -> "VectorPoints":
        return VectorPoints(inputs[0])

    def explainer(self, state: None, term: ScoreTerm) -> TermExplainer:
        return FeatureExplainer(term)


class LinearWeights(Weights, tag="linear_weights"):
    matrix: Matrix
    """(features, outputs). It is sparse where a dense one would be too large."""

    def check(self) -> None:
        require(self.matrix.ndim == 2, "a linear kernel's weights should be a matrix")


@dataclass(eq=False)
class _Scratch:
    """What has been worked out so far about some vectors. It saves time, and never changes a value."""

    squares: Floats | None = None
    indexes: dict[str, Index] = field(default_factory=dict)


class VectorPoints(ExplicitPoints, FoldablePoints, tag="vectors"):
    """Rows of features under the dot product."""

    matrix: Matrix

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def take(self, rows: Indices) -> Self:
        taken = type(self)(take(self.matrix, rows))
        if self._scratch.squares is not None:
            taken._scratch.squares = self._scratch.squares[rows]
        return taken

    def diagonal(self) -> Floats:
        if self._scratch.squares is None:
            self._scratch.squares = _squared_lengths(self.matrix)
        return self._scratch.squares

    def cross(self, other: Self, out: Floats) -> None:
        self._expect_width(other.matrix.shape[1])
        other._index(out).cross(self.matrix, out)

    def cross_leading(self, other: Self, out: Floats) -> None:
        self.cross(other, out)  # the index fills as many columns as `out` has

    def gram(self, out: Floats) -> None:
        self._index(out).gram(self.matrix, out, self.diagonal())

    @property
    def precise(self) -> bool:
        return self._coordinates or self._is_far_from_the_origin

    def blank(self) -> Mask:
        return np.zeros(len(self), bool) if self._coordinates else super().blank()

    def content(self) -> Matrix:
        return self.matrix

    def features(self) -> Matrix:
        return self.matrix

    def collapse(self, coefficients: Sparse) -> LinearWeights | None:
        outputs, width = coefficients.shape[0], self.matrix.shape[1]
        if outputs * width > MOST_WEIGHTS or pieces_needed(8 * outputs * width) > 1:
            return self._sparse_weights(coefficients)
        if outputs >= _MANY_OUTPUTS and (weights := self._sparse_weights(coefficients, outputs * width // 8)):
            return weights
        matrix = np.empty((width, outputs))
        for some in strips(outputs, width, _WEIGHTS_PER_PIECE):
            matrix[:, some] = dense(coefficients[some].astype(np.float64) @ self.matrix).T
        return LinearWeights(matrix)

    def _sparse_weights(
        self, coefficients: Sparse, limit: int = _MOST_SPARSE_WEIGHTS
    ) -> LinearWeights | None:
        """Among thousands of outputs, each has only the features of its own few support vectors.

        None if there could be more weights than `limit`.
        """
        if isinstance(self.matrix, np.ndarray):
            return None
        most = int(np.diff(self.matrix.indptr)[coefficients.indices].sum())
        if most > limit or pieces_needed(12 * most) > 1:
            return None
        by_feature, by_item = (with_short_indices(each.T.tocsr()) for each in (self.matrix, coefficients))
        pieces = spans(by_feature.shape[0], _FEATURES_PER_PIECE)
        weights = in_threads(lambda piece: by_feature[piece] @ by_item, pieces)
        return LinearWeights(scipy.sparse.vstack(weights, format="csr"))

    def score(self, weights: Weights) -> Floats:
        by_feature = LinearWeights.expect(weights).matrix
        self._expect_width(by_feature.shape[0])
        out = np.empty((len(self), by_feature.shape[1]))

        def fill(piece: slice) -> None:
            if isinstance(by_feature, np.ndarray):
                out[piece] = self.matrix[piece] @ by_feature
            else:
                sparse_product(scipy.sparse.csr_array(self.matrix[piece]), by_feature, out[piece])

        sparse_pieces = strips(len(self), out.shape[1], _SCORES_PER_PIECE)
        in_threads(
            fill, spans(len(self), _ROWS_PER_PIECE) if isinstance(by_feature, np.ndarray) else sparse_pieces
        )
        return out

    def check(self) -> None:
        require(self.matrix.ndim == 2 and self.matrix.dtype.kind in "fiub", "vectors should form a matrix")
        if not isinstance(self.matrix, np.ndarray):
            require(self.matrix.has_canonical_format, "a vector lists a feature twice")

    @property
    def _coordinates(self) -> bool:
        """Whether these are points in a small space: they lie close together, and the origin is one."""
        return isinstance(self.matrix, np.ndarray) and self.matrix.shape[1] <= _FEW_DIMENSIONS

    @remembered
    def _is_far_from_the_origin(self) -> bool:
        """Whether dense rows are so long beside their distances that float32 would lose those."""
        if not isinstance(self.matrix, np.ndarray) or len(self) < 2:
            return False
        rows = self.matrix[:_ROWS_TO_JUDGE].astype(np.float64)
        return bool(np.square(rows.mean(axis=0)).sum() > _FAR * rows.var(axis=0).sum() > 0)

    @remembered
    def _scratch(self) -> _Scratch:
        return _Scratch()

    def _index(self, out: Floats) -> Index:
        indexes = self._scratch.indexes
        if out.dtype.name not in indexes:
            indexes[out.dtype.name] = Index(self.matrix, out.dtype)
        return indexes[out.dtype.name]

    def _expect_width(self, width: int) -> None:
        if self.matrix.shape[1] != width:
            raise Error(f"these vectors have {self.matrix.shape[1]} values each, but should have {width}")


class FeatureExplainer(TermExplainer):
    """For a dot product of features: column `j` contributes `w_j x_j`, with `w = Σ_i c_i x_i`."""

    about = "A feature's weight is what one unit of it adds to the score."
    needs_column_names = True

    def __init__(self, term: ScoreTerm) -> None:
        self._term = term

    def heaviest(self, output: int, top: int) -> ByColumn:
        return ByColumn(self._weights(output))

    def contributions(self, batch: Points, row: int, output: int) -> ByColumn:
        features = dense(batch.take(np.array([row])).features())[0]
        return ByColumn(self._weights(output) * features)

    def _weights(self, output: int) -> Floats:
        term = self._term
        weights, column = term.weights, output
        if term.support is not None:  # one output at a time, since one-vs-one has thousands
            weights, column = term.support.collapse(term.coefficients[[output]]), 0
        if weights is None:
            raise Error(f"explain takes up to {MOST_WEIGHTS:,} features")
        return dense(LinearWeights.expect(weights).matrix[:, [column]])[:, 0]


def _squared_lengths(matrix: Matrix) -> Floats:
    squares = np.empty(matrix.shape[0])
    for piece in spans(len(squares), 8 * _ROWS_PER_PIECE):
        rows = matrix[piece]
        if isinstance(rows, np.ndarray):
            squares[piece] = np.einsum("ij,ij->i", rows, rows, dtype=np.float64)
        else:
            parts = rows.data.astype(np.float64) ** 2, rows.indices, rows.indptr
            squared: Sparse = scipy.sparse.csr_array(parts, rows.shape)
            squares[piece] = squared @ np.ones(rows.shape[1])
    return squares

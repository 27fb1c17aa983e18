"""The spectrum of a Gram matrix: whether it is a Mercer kernel's, and the features that it implies."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint, in_threads, interruptibly, spans
from seqsvm.gram.blocks import is_symmetric

_ROUNDING = 1e-6  # as a share of the largest eigenvalue: what float32, or six printed digits, can move
_ASYMMETRY = 1e-5
_EXACT_UP_TO = 1000
_BLOCK, _STEPS = 16, 16
_ROWS_PER_PIECE = 512


@dataclass(frozen=True)
class MercerCheck:
    symmetric: bool
    smallest: float
    """The least eigenvalue. Above 1,000 items it is an estimate from above, so a negative one is real."""
    largest: float

    @property
    def definite(self) -> bool:
        """Whether the matrix is symmetric and positive semi-definite, up to rounding."""
        return self.symmetric and self.smallest >= -_ROUNDING * abs(self.largest)


def check_mercer(matrix: Floats) -> MercerCheck:
    """Whether a square `matrix` is symmetric and positive semi-definite, as a kernel's must be.

    The eigenvalues of an asymmetric one are those of its symmetric part.

    >>> check_mercer(np.array([[1.0, 2.0], [2.0, 1.0]]))
    MercerCheck(symmetric=True, smallest=-1.0, largest=3.0)
    """
    matrix, size = _square(matrix)
    symmetric = is_symmetric(matrix, _ASYMMETRY * size)
    if len(matrix) <= _EXACT_UP_TO:
        values = np.linalg.eigvalsh((matrix.astype(np.float64) + matrix.T) / 2)
    elif symmetric:
        values = _ritz_pairs(lambda vectors: _times(matrix, vectors), len(matrix), _BLOCK)[0]
    else:
        values = _ritz_pairs(lambda v: (_times(matrix, v) + _times(matrix.T, v)) / 2, len(matrix), _BLOCK)[0]
    return MercerCheck(symmetric, float(values[0]), float(values[-1]))


def eigenpairs(matrix: Floats) -> tuple[Floats, Floats]:
    """The non-zero eigenvalues of a symmetric matrix, largest first, and their eigenvectors as columns."""
    matrix = _square(matrix)[0]
    reserve(4 * 8 * matrix.size, f"the eigenvectors of {len(matrix):,} items")
    values, vectors = interruptibly(lambda: np.linalg.eigh(matrix.astype(np.float64, copy=False)))
    floor = max(np.finfo(matrix.dtype).eps, 1e-10) * np.abs(values).max()
    kept = np.flatnonzero(np.abs(values) > floor)[::-1]
    return values[kept], _signed(vectors[:, kept])


def eigen_features(matrix: Floats) -> Floats:
    """Mercer's map of a symmetric `matrix`: with `matrix = UΛUᵀ`, the rows of `U Λ^½`.

    Their dot products give the matrix, less any negative part that it has.

    >>> eigen_features(np.array([[1.0, 2.0], [2.0, 4.0]])).round(6).tolist()
    [[1.0], [2.0]]
    """
    values, vectors = eigenpairs(matrix)
    features: Floats = vectors[:, values > 0] * np.sqrt(values[values > 0])
    return features


def leading_axes(matrix: Floats, count: int = 2) -> Floats:
    """(items, count) coordinates on the centred items' axes of greatest spread. Missing axes are 0."""
    matrix = _square(matrix)[0]

    def centred(vectors: Floats) -> Floats:
        product = _times(matrix, vectors - vectors.mean(axis=0))
        product -= product.mean(axis=0)
        return product

    values, vectors = _ritz_pairs(centred, len(matrix), max(_BLOCK, 2 * count))
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    out = np.zeros((len(matrix), count))
    out[:, : len(values)] = _signed(vectors) * np.sqrt(
        np.where(values > _ROUNDING * abs(values[0]), values, 0)
    )
    return out


def _square(matrix: Floats) -> tuple[Floats, float]:
    """The matrix as floats, and the size of its largest entry."""
    matrix = np.asarray(matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise Error(
            f"a Gram matrix should be square and not empty, but this one has the shape {matrix.shape}"
        )
    matrix = np.ascontiguousarray(matrix, np.float32 if matrix.dtype == np.float32 else np.float64)
    size = float(np.max(in_threads(lambda rows: np.abs(matrix[rows]).max(), spans(len(matrix), 32))))
    if not np.isfinite(size):
        raise Error("the Gram matrix holds NaN or infinity")
    return matrix, size


def _times(matrix: Floats, vectors: Floats) -> Floats:
    vectors = vectors.astype(matrix.dtype)
    pieces = in_threads(lambda rows: matrix[rows] @ vectors, spans(len(matrix), _ROWS_PER_PIECE))
    return np.concatenate(pieces, dtype=np.float64)


def _ritz_pairs(multiply: Callable[[Floats], Floats], size: int, block: int) -> tuple[Floats, Floats]:
    """Block Lanczos: rising estimates of eigenpairs, which are best at both ends of the spectrum.

    Its cost is that of reading the matrix `_STEPS` times, whatever the spectrum. SciPy's `eigsh` runs until
    it converges, which is slow where eigenvalues crowd together, as a sound kernel's do near 0: for an RBF
    matrix of 2,000 items it takes four times as long, at a tolerance of 1%.
    """
    if size <= block * _STEPS:
        return np.linalg.eigh(multiply(np.eye(size)))
    random = np.random.default_rng(0)
    basis, images = np.empty((2, block * _STEPS, size))
    vectors: Floats = random.standard_normal((size, block))
    with threadpool_limits(1):  # waking BLAS's threads costs more than these thin products
        for step in spans(len(basis), block):
            checkpoint()
            known = basis[: step.start]
            # When the rank runs out, a little noise keeps the new directions independent of the old.
            vectors += 1e-9 * (np.abs(vectors).max() or 1) * random.standard_normal(vectors.shape)
            for _ in range(2):
                vectors -= known.T @ (known @ vectors)
                vectors = np.linalg.qr(vectors)[0]
            basis[step] = vectors.T
            vectors = multiply(vectors)
            images[step] = vectors.T
        projected = basis @ images.T
        values, mixtures = np.linalg.eigh((projected + projected.T) / 2)
        return values, basis.T @ mixtures


def _signed(vectors: Floats) -> Floats:
    """An eigenvector's sign is arbitrary: make its largest entry positive, so that results repeat."""
    signed: Floats = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])
    return signed

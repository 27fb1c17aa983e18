"""What every kernel promises, as a test that any kernel's author can run."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Floats, Indices, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.objects import as_list, as_matrix
from seqsvm.gram.points import Points
from seqsvm.kernels.base import FittedKernel, Kernel, fit_kernel
from seqsvm.kernels.explaining import ScoreTerm
from seqsvm.storage import codec

Saved = TypeVar("Saved")

_FEWEST_ITEMS = 4
_MOST_IN_PAIRS = 8
_DOUBLE, _SINGLE = 1e-9, 2e-5  # the relative error allowed in float64 and in float32


def check_kernel(kernel: Kernel, items: Sequence[str] | Matrix, *, indefinite: bool = False) -> None:
    """Raise `AssertionError`, naming the promise that is broken, unless a kernel keeps them all.

    Its matrix must be finite, symmetric and positive semi-definite. A value must not depend on the other
    items in its batch, nor change when the kernel is saved and loaded. Explicit features, folded weights
    and explanations, where it has them, must give the same values.

    Args:
        kernel: The kernel, with its settings.
        items: About a dozen strings, or the rows of a matrix. Include odd ones: empty, short and repeated.
        indefinite: Whether the matrix of these items is meant to have a negative eigenvalue. It must then
            have one, and the kernel must not call itself `definite`.

    >>> from seqsvm.kernels import Spectrum
    >>> check_kernel(Spectrum(k=2), ["MKVLAAGIV", "MKVLSAGIV", "GSHMTEYKL", "M", "", "MKVLAAGIV"])
    """
    is_matrix = getattr(items, "ndim", None) == 2
    case = _Case(kernel, as_matrix(items) if is_matrix else as_list(items))
    if len(case.rows) < _FEWEST_ITEMS:
        raise Error(f"check_kernel needs at least {_FEWEST_ITEMS} items, not {len(case.rows)}")
    with case.promise("its matrix is finite and exactly symmetric, in float64 and in float32"):
        _check_matrix(case)
    with case.promise("`diagonal` is the diagonal of its matrix"):
        _check_diagonal(case)
    with case.promise("each pair has the same value by itself, in either order"):
        _check_pairs(case)
    with case.promise("a value does not depend on the other items in its batch"):
        _check_batches(case)
    with case.promise("its matrix is indefinite" if indefinite else "its matrix is positive semi-definite"):
        _check_eigenvalues(case, indefinite)
    with case.promise("saving and loading change nothing"):
        _check_saving(case)
    with case.promise("its features and weights give the same values"):
        _check_features_and_weights(case)
    with case.promise("its explanation adds up to the score"):
        _check_explanation(case)


class _Case:
    """A kernel that is fitted to some items."""

    def __init__(self, kernel: Kernel, items: list[str] | Matrix) -> None:
        self.kernel, self.items = kernel, items
        self.rows = np.arange(len(items) if isinstance(items, list) else items.shape[0])

    @cached_property
    def fitted(self) -> FittedKernel:
        return fit_kernel(self.kernel, self.items)[0]

    @cached_property
    def matrix(self) -> Floats:
        return _block(self.points(self.rows))

    def points(self, rows: Indices) -> Points:
        """Made afresh, so that they share no index or count with any others."""
        return self.fitted.points(take(self.items, rows))

    @contextmanager
    def promise(self, text: str) -> Iterator[None]:
        """Any failure within, an exception in the kernel's own code included, is reported under this."""
        try:
            yield
        except Exception as error:
            why = error if isinstance(error, AssertionError | Error) else repr(error)
            raise AssertionError(f"{self.kernel!r} breaks the promise that {text}: {why}") from error

    def compare(self, what: str, found: Floats, expected: Floats, tolerance: float = _DOUBLE) -> None:
        _expect(found.shape == expected.shape, f"{what} has the shape {found.shape}, not {expected.shape}")
        scale = min(np.abs(self.matrix).max(), 100)
        wrong = np.argwhere(~np.isclose(found, expected, rtol=tolerance, atol=tolerance * scale))
        if len(wrong):
            at = tuple(wrong[0].tolist())
            raise AssertionError(f"{what} has {found[at]:.10g} at {list(at)}, not {expected[at]:.10g}")

    def expansion(self) -> tuple[Indices, Floats, Floats]:
        """Made-up support rows, their (outputs, support) coefficients, and every item's scores."""
        support = self.rows[: 2 * len(self.rows) // 3]
        coefficients = np.random.default_rng(0).normal(size=(2, len(support)))
        return support, coefficients, self.matrix[:, support] @ coefficients.T


def _check_matrix(case: _Case) -> None:
    for dtype, tolerance in (np.float64, _DOUBLE), (np.float32, _SINGLE):
        matrix = _block(fit_kernel(case.kernel, case.items)[1], dtype=dtype)
        _expect(np.isfinite(matrix).all(), "some values are NaN or infinite, or were never filled in")
        _expect(np.array_equal(matrix, matrix.T), "the matrix differs from its transpose")
        case.compare(f"fitted again, its {matrix.dtype} matrix", matrix, case.matrix, tolerance)


def _check_diagonal(case: _Case) -> None:
    diagonal = case.points(case.rows).diagonal()
    _expect(diagonal.dtype == np.float64, f"it should be float64, not {diagonal.dtype}")
    case.compare("the diagonal", diagonal, case.matrix.diagonal())


def _check_pairs(case: _Case) -> None:
    rows = case.rows[:_MOST_IN_PAIRS]
    columns = [case.points(np.array([row])) for row in rows]
    found = [[_block(case.points(np.array([row])), column).item() for column in columns] for row in rows]
    case.compare("a loop over pairs", np.array(found), case.matrix[np.ix_(rows, rows)])


def _check_batches(case: _Case) -> None:
    """Points that were made afresh, or taken from a set before or after its use, must all agree."""
    last, columns = case.rows[-1], case.rows[::-2]
    used, unused = case.points(case.rows), case.points(case.rows)
    _block(used)
    for rows in case.rows[:0], case.rows[1:2], np.array([last, 0, 0, 2]), case.rows[::-1]:
        what = f"the block of items {rows.tolist()}"
        expected = case.matrix[np.ix_(rows, columns)]
        for left in case.points(rows), used.take(rows), unused.take(rows):
            for right in case.points(columns), used.take(columns):
                case.compare(f"{what} against {columns.tolist()}", _block(left, right), expected)
                case.compare(f"{what} under {columns.tolist()}", _block(right, left), expected.T)
            case.compare(what, _block(left), case.matrix[np.ix_(rows, rows)])
            _expect(np.array_equal(left.blank(), used.blank()[rows]), f"`blank` differs for {rows.tolist()}")


def _check_eigenvalues(case: _Case, indefinite: bool) -> None:
    smallest, *_, largest = np.linalg.eigvalsh(case.matrix)
    negative = smallest < -1e-10 * abs(largest)
    found = f"its eigenvalues run from {smallest:.3g} to {largest:.3g}"
    if indefinite:
        _expect(negative, f"{found}; give items that show it, or leave out indefinite=True")
        _expect(not case.points(case.rows).definite, f"{found}, yet it calls itself `definite`")
    else:
        _expect(not negative, f"{found}; if that is meant, pass indefinite=True")


def _check_saving(case: _Case) -> None:
    loaded, points = _reloaded_kernel(case.fitted), case.points(case.rows)
    case.compare("the loaded kernel", _block(loaded.points(case.items), _reloaded(points)), case.matrix)


def _check_features_and_weights(case: _Case) -> None:
    points, (support, coefficients, scores) = case.points(case.rows), case.expansion()
    if points.explicit:
        features = scipy.sparse.csr_array(points.features())
        _expect(features.has_canonical_format, "sparse features should have sorted indices and no repeats")
        case.compare("the product of its features", (features @ features.T).toarray(), case.matrix, _SINGLE)
    weights = case.points(support).collapse(scipy.sparse.csr_array(coefficients))
    if weights is not None:
        case.compare("`score`", points.score(_reloaded(weights)), scores)


def _check_explanation(case: _Case) -> None:
    """In both forms that a model file may have: with its support vectors, or with just their weights."""
    rows, dense, scores = case.expansion()
    support, coefficients = case.points(rows), scipy.sparse.csr_array(dense)
    terms: list[ScoreTerm] = [ScoreTerm(coefficients, support)]
    if (weights := support.collapse(coefficients)) is not None:
        terms.append(ScoreTerm(coefficients, None, weights))
    for term in terms:
        totals = _explained_totals(case.fitted, term, case.items, output=1)
        case.compare("the total of each item's contributions", totals, scores[:, 1], _SINGLE)


def _explained_totals(fitted: FittedKernel, term: ScoreTerm, items: object, output: int) -> Floats:
    points = fitted.points(items)
    if fitted.operands and (split := fitted.kernel.split(fitted.state, term)):
        totals = np.zeros(len(points))
        for operand, inner in zip(fitted.operands, split.terms, strict=True):
            if inner:
                totals += _explained_totals(operand, inner, items, output)
        return totals * split.scale(points) if split.scale else totals
    explainer = fitted.kernel.explainer(fitted.state, term)
    _expect(np.isfinite(explainer.heaviest(output, 3).values).all(), "its heaviest terms are not finite")
    return np.array([explainer.contributions(points, row, output).values.sum() for row in range(len(points))])


def _block(rows: Points, columns: Points | None = None, dtype: type[np.floating] = np.float64) -> Floats:
    """It starts as NaN, so that a value which the kernel leaves out is noticed."""
    out = np.full((len(rows), len(rows if columns is None else columns)), np.nan, dtype)
    if columns is None:
        rows.gram(out)
    else:
        rows.cross(columns, out)
    return out


def _reloaded_kernel(fitted: FittedKernel) -> FittedKernel:
    operands = tuple(map(_reloaded_kernel, fitted.operands))
    return FittedKernel(_reloaded(fitted.kernel), _reloaded(fitted.state), operands)


def _reloaded(value: Saved) -> Saved:
    arrays: list[Array] = []
    loaded: Saved = codec.decode(json.loads(json.dumps(codec.encode(value, arrays))), arrays)
    return loaded


def _expect(condition: object, problem: str) -> None:
    """`assert`, but also under `python -O`."""
    if not condition:
        raise AssertionError(problem)

"""Learners used directly from Python, on plain arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Floats, Indices, Mask, Matrix, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.objects import as_matrix
from seqsvm.core.progress import warn
from seqsvm.core.stage import Flow
from seqsvm.gram.blocks import is_symmetric
from seqsvm.gram.sources import GramSource, MatrixGram
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Machine, Summary
from seqsvm.learners.targets import as_target
from seqsvm.tasks.base import Target, TaskName

_ASYMMETRY = 1e-4  # of the largest entry; enough for a matrix that was saved with few digits


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    """What `Learner.fit` gives."""

    categories: list[Any]
    """What each column of scores stands for: the labels as given but sorted as text, the column numbers
    of a boolean `y`, or cluster numbers. Regression has none."""
    _learner: Learner
    _machine: Machine
    _task: TaskName
    _width: int
    _learned: Mask
    """The columns of scores that had members to learn from."""
    _own_value: float | None = None
    """`k(x, x)`, if it is the same for every training item."""
    _support_rows: Matrix | None = None

    @property
    def summary(self) -> Summary | None:
        """Support vectors, iterations, margins and objectives, if the learner has them."""
        return self._machine.training_summary()

    @property
    def converged(self) -> bool:
        return self.summary is None or bool(self.summary.converged.all())

    def decision_function(self, gram: Any, diagonal: Any = None) -> Floats:
        """(items, categories) scores, from the (items, training items) kernel values or from feature rows.

        `diagonal` is `k(x, x)` for each new item. Only `KMedoids`, whose scores are distances, reads it, and
        only when the kernel is not normalised.
        """
        machine, inputs = self._machine, self._inputs(gram, diagonal)
        if self._support_rows is not None:
            machine = machine.compacted()
        scores = machine.scores(machine.outputs(inputs, np.arange(inputs.shape[0])))
        if self._learned.all():
            return scores
        padded = np.full((len(scores), len(self._learned)), -1.0)
        padded[:, self._learned] = scores
        return padded

    def predict(self, gram: Any, diagonal: Any = None) -> Array:
        """What `y` would hold for these items: labels, a boolean array or numbers; or cluster numbers."""
        scores = self.decision_function(gram, diagonal)
        if self._task == "regression":
            return scores[:, 0]
        if self._task == "multilabel":
            return scores > 0
        mixed = len({type(category) for category in self.categories}) > 1
        labels: Array = np.array(self.categories, object if mixed else None)[scores.argmax(axis=1)]
        return labels

    def _inputs(self, gram: Any, diagonal: Any) -> Any:
        matrix = as_matrix(gram) if self._learner.takes_rows else _kernel_values(gram)
        if matrix.shape[1] != self._width:
            columns = "feature" if self._learner.takes_rows else "training item"
            raise Error(f"expected {self._width:,} columns, one per {columns}, not {matrix.shape[1]:,}")
        if self._learner.takes_rows:
            return matrix if self._support_rows is None else _DotProducts(matrix, self._support_rows)
        _require_finite(matrix)
        if diagonal is None and self._own_value is None:
            return _WithoutDiagonal(matrix)
        diagonal = np.full(len(matrix), self._own_value) if diagonal is None else np.asarray(diagonal, float)
        if diagonal.shape != (len(matrix),) or not np.isfinite(diagonal).all():
            raise Error(f"diagonal should hold one finite number for each of the {len(matrix):,} items")
        return MatrixGram(matrix, diagonal)

    def __repr__(self) -> str:
        return f"<fitted {self._learner!r}>"


def fit(learner: Learner, gram: Any, y: Any) -> Fitted:
    """`Learner.fit`."""
    inputs: Any = as_matrix(gram) if learner.takes_rows else checked_gram(gram)
    count, width = inputs.shape
    if not count:
        raise Error("there are no items to train on")
    target, categories = as_target(learner, y, count)
    learner.check_target(target)
    learned: Mask = target.values.sum(axis=0) > 0 if target.task == "multilabel" else np.ones(0, np.bool_)
    if not learned.all():
        target = target.only(np.flatnonzero(learned))

    if learner.takes_rows and Flow.MATRIX not in learner.reads:
        machine = _train(learner, _DotProducts(inputs, inputs), target)
        support_rows = inputs[machine.columns()]
        return Fitted(categories, learner, machine, target.task, width, learned, None, support_rows)
    machine = _train(learner, inputs, target)
    if learner.takes_rows:
        return Fitted(categories, learner, machine, target.task, width, learned)
    if target.task == "clustering":
        categories = list(range(machine.scores(machine.outputs(inputs, np.arange(1))).shape[1]))
    own = inputs.diagonal[inputs.diagonal != 0]
    own_value = float(own[0]) if len(own) and np.allclose(own, own[0], atol=0) else None
    return Fitted(categories, learner, machine, target.task, width, learned, own_value)


def _train(learner: Learner, inputs: Any, target: Target) -> Machine:
    machine = learner.train(inputs, np.arange(len(target)), target)
    if (summary := machine.training_summary()) and summary.advice:
        warn(summary.advice)
    return machine


def _kernel_values(gram: Any) -> Floats:
    try:
        matrix = np.asarray(gram.toarray() if scipy.sparse.issparse(gram) else gram)
        if matrix.dtype not in (np.float32, np.float64):
            matrix = matrix.astype(np.float64, casting="unsafe" if matrix.dtype == object else "same_kind")
    except (TypeError, ValueError):
        raise Error("expected a matrix of kernel values, such as a kernel's `gram` gives") from None
    if matrix.ndim != 2:
        raise Error(f"expected a matrix of kernel values, with a row per item, not the shape {matrix.shape}")
    return matrix


def checked_gram(gram: Any) -> MatrixGram:
    """A user's training matrix as a source, once it is known to be square, finite and symmetric."""
    matrix = _kernel_values(gram)
    if matrix.shape[0] != matrix.shape[1]:
        raise Error(
            f"the training Gram matrix should be square, not {matrix.shape[0]:,} by {matrix.shape[1]:,}"
        )
    source = MatrixGram(matrix.T if matrix.flags.f_contiguous else matrix, matrix.diagonal().astype(float))
    # The largest entry of a definite matrix is on its diagonal, which saves reading the rest twice.
    _require_finite(source.diagonal[:, None])
    if not is_symmetric(source.matrix, _ASYMMETRY * np.abs(source.diagonal).max(initial=0)):
        _require_finite(matrix)
        if not is_symmetric(source.matrix, _ASYMMETRY * max(matrix.max(), -matrix.min())):
            raise Error(
                "the training Gram matrix is not symmetric; its rows and columns should be the same items "
                "in the same order"
            )
    return source


def _require_finite(matrix: Floats) -> None:
    if matrix.size and not np.isfinite([matrix.min(), matrix.max()]).all():
        row = next(row for row, values in enumerate(matrix) if not np.isfinite(values).all())
        raise Error(f"the kernel values hold NaN or infinity, first in row {row} (counting from 0)")


class _WithoutDiagonal(MatrixGram):
    def __init__(self, matrix: Floats) -> None:
        super().__init__(matrix, np.empty(0))
        del self.diagonal

    def __getattr__(self, name: str) -> Any:
        if name == "diagonal":
            raise Error(
                "this learner needs each new item's own kernel value k(x, x); give them as `diagonal`"
            )
        raise AttributeError(name)


class _DotProducts(GramSource):
    """The linear kernel between two sets of feature rows."""

    def __init__(self, rows: Matrix, columns: Matrix) -> None:
        self._rows, self._columns, self.points = rows, columns, None
        self.shape, self.dtype = (rows.shape[0], columns.shape[0]), np.dtype(np.float64)

    def block(self, rows: Indices, columns: Indices) -> Floats:
        return self.multiply(rows, columns, scipy.sparse.eye_array(len(columns), format="csr"))

    def multiply(self, rows: Indices, columns: Indices, coefficients: Sparse) -> Floats:
        product = take(self._rows, rows) @ (coefficients @ take(self._columns, columns)).T
        return np.ascontiguousarray(product.toarray() if scipy.sparse.issparse(product) else product, float)

    def features(self, rows: Indices) -> Matrix:
        return take(self._rows, rows)

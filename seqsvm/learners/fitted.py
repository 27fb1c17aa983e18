"""Learners used directly from Python, on plain arrays."""

from dataclasses import dataclass, replace
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike

from seqsvm.core.arrays import Array, Floats, Indices, Mask, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.objects import as_matrix, as_strings
from seqsvm.core.progress import warn
from seqsvm.core.stage import Flow
from seqsvm.gram.sources import GramSource, MatrixGram
from seqsvm.learners.given_matrices import (
    DotProducts,
    WithoutDiagonal,
    checked_gram,
    kernel_values,
    require_finite,
)
from seqsvm.learners.learned import Learned
from seqsvm.learners.machine import LearnerInput, Machine, Summary
from seqsvm.learners.prediction import Prediction
from seqsvm.learners.targets import as_target
from seqsvm.tasks import TASKS
from seqsvm.tasks.base import Target, TaskName


class Trainable(Protocol):
    """What `fit` needs of a `Learner`."""

    reads: ClassVar[tuple[Flow, ...]]
    tasks: ClassVar[tuple[TaskName, ...]]

    @property
    def takes_rows(self) -> bool: ...

    def check_target(self, target: Target) -> None: ...

    def train(self, inputs: LearnerInput, rows: Indices, target: Target) -> Machine: ...


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    """What `Learner.fit` gives: a trained learner that scores plain arrays.

    >>> from seqsvm.learners import SVM
    >>> fitted = SVM().fit([[1, 0], [0, 1]], ["a", "b"])
    >>> fitted.categories, fitted.predict([[0.9, 0.2]]).tolist()
    (['a', 'b'], ['a'])
    """

    categories: list[object]
    """What each column of scores stands for: the labels as given but sorted as text, the column numbers
    of a boolean `y`, or cluster numbers. Regression has none."""
    _learner: Trainable
    _learned: Learned
    _width: int
    """How many columns its input has."""
    _has_members: Mask | None
    """For a boolean `y`, the columns that had members to learn from. The machine scores only those."""
    _own_value: float | None = None
    """`k(x, x)`, if it is the same for every training item."""
    _support_rows: Matrix | None = None
    """The support vectors of a kernel machine that was given feature rows."""

    @property
    def summary(self) -> Summary | None:
        """Support vectors, iterations, margins and objectives, if the learner has them."""
        return self._learned.machine.training_summary()

    @property
    def converged(self) -> bool:
        """Whether every problem was solved to its tolerance."""
        return self.summary is None or bool(self.summary.converged.all())

    def decision_function(self, gram: ArrayLike | Matrix, diagonal: ArrayLike | None = None) -> Floats:
        """(items, categories) scores.

        Args:
            gram: The (items, training items) kernel values, or whatever else it was fitted on.
            diagonal: `k(x, x)` for each new item. Only `KMedoids`, whose scores are distances, reads it,
                and only when the kernel is not normalised.
        """
        return self._in_all_columns(self._predict(gram, diagonal).scores, -1.0)

    def predict(self, gram: ArrayLike | Matrix, diagonal: ArrayLike | None = None) -> Array:
        """What `y` would hold for these items: labels, a boolean array or numbers; or cluster numbers.

        An item for which it has nothing to go on gets None. The arguments are those of `decision_function`.
        """
        prediction = self._predict(gram, diagonal)
        if prediction.chosen is None:
            return prediction.scores[:, 0]
        if TASKS[self._learned.task].overlapping:
            return self._in_all_columns(prediction.chosen, False)
        mixed = len({type(category) for category in self.categories}) > 1  # NumPy would make them all text
        labels: Array = np.array(self.categories, object if mixed else None)[prediction.chosen.argmax(axis=1)]
        if prediction.blank.any():
            labels = labels.astype(object)
            labels[prediction.blank] = None
        return labels

    def _predict(self, gram: ArrayLike | Matrix, diagonal: ArrayLike | None) -> Prediction:
        if Flow.STRINGS in self._learner.reads:
            strings = as_strings(gram)
            return self._learned.predict_rows(strings, np.arange(len(strings)))
        inputs = self._feature_rows(gram) if self._learner.takes_rows else self._kernel_values(gram, diagonal)
        return self._learned.predict_rows(inputs, np.arange(inputs.shape[0]))

    def _in_all_columns(self, values: Array, fill: float) -> Array:
        if self._has_members is None or self._has_members.all():
            return values
        padded = np.full((len(values), len(self._has_members)), fill)
        padded[:, self._has_members] = values
        return padded

    def _feature_rows(self, rows: ArrayLike | Matrix) -> GramSource | Matrix:
        matrix = as_matrix(rows)
        self._expect_width(matrix, "feature")
        return matrix if self._support_rows is None else DotProducts(matrix, self._support_rows)

    def _kernel_values(self, gram: ArrayLike | Matrix, diagonal: ArrayLike | None) -> GramSource:
        matrix = kernel_values(gram)
        self._expect_width(matrix, "training item")
        require_finite(matrix)
        if diagonal is None and self._own_value is None:
            return WithoutDiagonal(matrix)
        own = np.full(len(matrix), self._own_value) if diagonal is None else np.asarray(diagonal, float)
        if own.shape != (len(matrix),) or not np.isfinite(own).all():
            raise Error(f"diagonal should hold one finite number for each of the {len(matrix):,} items")
        return MatrixGram(matrix, own)

    def _expect_width(self, matrix: Matrix, column: str) -> None:
        if matrix.shape[1] != self._width:
            raise Error(f"expected {self._width:,} columns, one per {column}, not {matrix.shape[1]:,}")

    def __repr__(self) -> str:
        return f"<fitted {self._learner!r}>"


def fit(learner: Trainable, gram: ArrayLike | Matrix, y: ArrayLike | Matrix | None) -> Fitted:
    """`Learner.fit`."""
    inputs = _training_input(learner, gram)
    count, width = (len(inputs), 0) if isinstance(inputs, list) else inputs.shape
    if not count:
        raise Error("there are no items to train on")
    target, categories = as_target(type(learner).__name__, learner.tasks, y, count)
    learner.check_target(target)
    has_members = target.sizes > 0 if target.task.overlapping else None
    target = target.task.training_target(target)

    if isinstance(inputs, MatrixGram):
        learned = _train(learner, inputs, target)
        categories = categories or list(range(len(learned.categories)))
        return Fitted(categories, learner, learned, width, has_members, _own_value=_constant(inputs.diagonal))
    if isinstance(inputs, list) or Flow.MATRIX in learner.reads:
        return Fitted(categories, learner, _train(learner, inputs, target), width, has_members)
    # A kernel machine that was given feature rows uses their dot products, and keeps its support vectors.
    learned = _train(learner, DotProducts(inputs, inputs), target)
    support = learned.machine.columns()
    assert support is not None
    learned = replace(learned, machine=learned.machine.compacted())
    return Fitted(categories, learner, learned, width, has_members, _support_rows=inputs[support])


def _training_input(learner: Trainable, given: ArrayLike | Matrix) -> MatrixGram | Matrix | list[str]:
    if Flow.STRINGS in learner.reads:
        return as_strings(given)
    return as_matrix(given) if learner.takes_rows else checked_gram(given)


def _train(learner: Trainable, inputs: LearnerInput, target: Target) -> Learned:
    machine = learner.train(inputs, np.arange(len(target)), target)
    if (summary := machine.training_summary()) and summary.advice:
        warn(summary.advice)
    return Learned.of(target, machine)


def _constant(diagonal: Floats) -> float | None:
    """The one value of a normalised kernel's diagonal, leaving aside the zeros of empty items."""
    values = diagonal[diagonal != 0]
    return float(values[0]) if len(values) and np.allclose(values, values[0], atol=0) else None

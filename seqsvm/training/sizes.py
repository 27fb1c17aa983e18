"""The bytes that each way of training holds at once, beside the features."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from typing import Self

import numpy as np

from seqsvm.core.intrinsics import LANES
from seqsvm.core.items import Split
from seqsvm.core.memory import LEAST_PIECE
from seqsvm.core.state import size_in_bytes
from seqsvm.core.threads import thread_count
from seqsvm.data.dataset import Dataset
from seqsvm.gram.points import DerivedPoints, Points
from seqsvm.gram.repeats import Repeats
from seqsvm.learners.base import Learner
from seqsvm.solvers.low_rank.sketch import WHOLE_PER_LANDMARK
from seqsvm.training.footprint import scoring_bytes
from seqsvm.training.route import FloatType
from seqsvm.training.spec import ModelSpec
from seqsvm.training.splits import has_test_set

_STRIP_BYTES = 50 * 10**6  # a strip of kernel values, and what is derived from it
_THREAD_BYTES = 20 * 10**6  # a solver's working set, and a batch of counts
_ARRAYS_PER_PROBLEM = 5  # of one float64 for each item, in the linear solver
_COPIES_OF_FEATURES = 4  # as a tree sorts them, or naive Bayes selects from them
_COPIES_OF_DENSE_FEATURES = 8  # while they are laid out as sparse rows


def working_bytes(matrix_bytes: int) -> int:
    """Strips and each thread's own arrays. On few items they are no larger than the Gram matrix."""
    return min(matrix_bytes, _STRIP_BYTES + thread_count() * _THREAD_BYTES)


def own_bytes(learner: Learner, training: int) -> int:
    """The square matrices that a learner makes for itself."""
    return learner.needs().own_matrices * training**2 * 8


def bytes_on_features(feature_bytes: int, at_once: int) -> int:
    """For a learner that reads features and no kernel, with so many folds training side by side."""
    return (_COPIES_OF_FEATURES + 2 * (at_once - 1)) * feature_bytes


def bytes_from_parts(points: DerivedPoints, size: int) -> int:
    """What a matrix of `size` bytes takes to derive from its parts' matrices, which are made in turn."""
    return (len(points.parts) + 1) * size + max(map(_bytes_to_index, points.parts))


def bytes_directly(points: Points, size: int) -> int:
    """What a matrix of `size` bytes takes to compute with no other beside it."""
    return size + _bytes_to_index(points)


def undivided_scratch_bytes(points: Points) -> int:
    """What a kernel's counts take while it fills a matrix, given room to do that in the fewest passes."""
    return max(term.points.least_cross_bytes() for term in points.terms())


def _bytes_to_index(points: Points) -> int:
    """Counts and their index; or for feature rows, an index and the copies that are made on the way."""
    return points.scratch_bytes() + 2 * size_in_bytes(points)


@dataclass(frozen=True, eq=False)
class KernelSizes:
    """For a kernel machine that trains on the first `training` of some points."""

    points: Points
    training: int
    dtype: FloatType
    repeats: Repeats | None = None
    """If the whole matrix is to have only the distinct items."""

    @property
    def shape(self) -> tuple[int, int]:
        """Of the whole matrix: all the items against the training items."""
        if self.repeats:
            return len(self.repeats.firsts), self.repeats.training
        return len(self.points), self.training

    @property
    def matrix(self) -> int:
        return prod(self.shape) * np.dtype(self.dtype).itemsize

    @property
    def training_matrix(self) -> int:
        return self.shape[1] ** 2 * np.dtype(self.dtype).itemsize

    @property
    def working(self) -> int:
        return working_bytes(self.matrix)

    def on_whole_matrix(self, learner: Learner) -> int:
        to_fill = bytes_directly(self.points, self.matrix)
        if self.repeats:
            to_fill += self.stored  # a copy of the distinct points
        elif isinstance(self.points, DerivedPoints):
            to_fill = min(to_fill, bytes_from_parts(self.points, self.matrix))
        return self.working + max(to_fill, self.matrix + own_bytes(learner, self.training))

    def on_kernel_rows(self, learner: Learner) -> int:
        return self.working + own_bytes(learner, self.training) + self.indexes_for_rows

    @property
    def indexes_for_rows(self) -> int:
        """The items are indexed once for whole rows, in float64, and some again for blocks and scoring."""
        return self._counts + 4 * self.stored

    def on_feature_rows(self) -> int:
        """Rows are copied as a sum's parts are joined, and again to be read by column for rare classes."""
        copies = 3
        if isinstance(self.points.content(), np.ndarray):
            copies += _COPIES_OF_DENSE_FEATURES
        # A kernel of many terms lets its counts go once it has its rows.
        counts = self._counts + max(
            self._counts // 2, min(undivided_scratch_bytes(self.points), self._counts)
        )
        return self.working + self._linear_solver + counts + copies * self.stored

    def at_low_rank(self, landmarks: int) -> int:
        """A close sketch has a value and a column for each item and landmark.

        Any other has a quarter of those at most, and a Gram matrix for each thread's exact finish.
        """
        landmarks = min(landmarks, self.training)
        close = 8 * landmarks * (self.training + 3 * landmarks)
        finished = min(WHOLE_PER_LANDMARK * landmarks, self.training)
        sketch = max(close, close // 4 + thread_count() * finished**2 * np.dtype(self.dtype).itemsize)
        return self.working + self._linear_solver + sketch + 3 * self._counts + 3 * self.stored

    @property
    def _linear_solver(self) -> int:
        return thread_count() * LANES * _ARRAYS_PER_PROBLEM * 8 * self.training

    @property
    def stored(self) -> int:
        """The points themselves, of which a trained model keeps a copy, or at most that."""
        return size_in_bytes(self.points)

    @property
    def _counts(self) -> int:
        """Those of the training items. Test items are scored in strips."""
        return self.points.total_scratch_bytes() * self.training // len(self.points)


@dataclass(frozen=True)
class ScoreSizes:
    """What the scores of all a run's models take."""

    tested: int
    """Test items, counted once for each model."""
    kept: int
    """Their scores."""
    held: int
    """The bytes of those, from training to the end of the run."""
    while_training: tuple[int, ...]
    """For each model, the bytes of its out-of-fold scores and of the test scores that are held by then."""
    batch: int
    """What more scoring takes if the budget allows."""
    reporting: int
    """The bytes that the figures and the files need beside `held`."""

    @classmethod
    def of(cls, specs: Sequence[ModelSpec], dataset: Dataset, splits: Sequence[Split]) -> Self:
        each = [scoring_bytes(spec, dataset.target, splits) for spec in specs]
        so_far = list(accumulate(size.held for size in each))
        if not has_test_set(splits):  # the models may take each fold together
            so_far = [so_far[-1]] * len(each)
        at_once = sorted(size.reporting for size in each)[-thread_count() :]
        return cls(
            tested=sum(size.tested for size in each),
            kept=sum(size.kept for size in each),
            held=so_far[-1],
            while_training=tuple(
                held + size.tuning + min(size.batch, LEAST_PIECE)
                for held, size in zip(so_far, each, strict=True)
            ),
            batch=max(size.batch for size in each),
            reporting=sum(at_once),
        )

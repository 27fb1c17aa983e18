"""The Gram matrices that a run holds."""

from collections import OrderedDict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from seqsvm.core import memory
from seqsvm.core.arrays import Floats
from seqsvm.core.progress import step, warn
from seqsvm.core.stage import Flow
from seqsvm.gram.fill import gram_matrix
from seqsvm.gram.mercer import check_mercer
from seqsvm.gram.points import DerivedPoints, Points
from seqsvm.gram.repeats import GramWithRepeats
from seqsvm.gram.sources import GramSource, MatrixGram
from seqsvm.model.graph import Node
from seqsvm.training import plan
from seqsvm.training.route import FloatType
from seqsvm.training.stage_results import StageResults


class _Key(NamedTuple):
    results: StageResults
    kernel: str
    dtype: FloatType
    skips_repeats: bool = False


class GramStore:
    """Computes whole Gram matrices and keeps them, dropping those used longest ago when memory is short."""

    def __init__(self) -> None:
        self._held: OrderedDict[_Key, MatrixGram] = OrderedDict()
        self._checked: set[str] = set()

    def get(
        self, results: StageResults, kernel: Node, dtype: FloatType, expendable: Collection[str] = ()
    ) -> MatrixGram:
        """All the items against the training items. `expendable` kernels' matrices may be overwritten."""
        key = _Key(results, kernel.key, dtype)
        if key not in self._held:
            points = results.points(kernel)
            matrix = self._compute(results, kernel, dtype, expendable)
            self._held[key] = MatrixGram(matrix, points.diagonal(), points)
            points.drop_scratch()
        self._held.move_to_end(key)
        return self._held[key]

    def get_without_repeats(self, results: StageResults, kernel: Node, dtype: FloatType) -> GramWithRepeats:
        """As `get`, from a matrix of only the distinct items. It is never cut or derived from another."""
        key, points, repeats = (
            _Key(results, kernel.key, dtype, True),
            results.points(kernel),
            results.repeats(kernel),
        )
        assert repeats is not None
        if key not in self._held:
            distinct = points.take(repeats.firsts)
            matrix = self._fill(results, kernel, distinct, repeats.training, dtype)
            self._held[key] = MatrixGram(matrix, distinct.diagonal())
        self._held.move_to_end(key)
        return GramWithRepeats(self._held[key], repeats, points, results.training)

    def keep(self, results: StageResults, kernel: Node, matrix: Floats) -> None:
        """Hold a matrix that was computed elsewhere."""
        points = results.points(kernel)
        self._held[_Key(results, kernel.key, matrix.dtype.type)] = MatrixGram(
            matrix, points.diagonal(), points
        )

    def warn_if_indefinite(self, kernel: Node, source: GramSource) -> None:
        """Look at a kernel's eigenvalues, once, unless they are sure to be positive."""
        stored = source.stored
        if stored is None or kernel.key in self._checked or (source.points and source.points.definite):
            return
        self._checked.add(kernel.key)
        found = check_mercer(stored.matrix[: stored.shape[1]])
        if not found.definite:
            warn(
                f"{kernel.name} is not positive semi-definite: its eigenvalues run from {found.smallest:.3g} "
                f"to {found.largest:.3g}. Training still ends, though perhaps not at the best solution. To "
                f"mend it, train on a kernel {{type: repair, input: {kernel.name}}}"
            )

    def make_room(self, size: int) -> None:
        while self._held and plan.should_drop_a_matrix(size, self._size()):
            self._held.popitem(last=False)

    def leave_free(self, size: int) -> None:
        """As `make_room`, for work that reads no matrix. Those that later work wants stay if they can."""
        while self._held and size > memory.headroom():
            self._held.popitem(last=False)

    def keep_only(self, results: StageResults, kernels: Collection[str]) -> None:
        """Of the matrices for these results, drop all but those of the kernels with these keys."""
        for key in list(self._held):
            if key.results is results and key.kernel not in kernels:
                del self._held[key]

    def _size(self) -> int:
        return sum(source.matrix.nbytes for source in self._held.values())

    def _compute(
        self, results: StageResults, kernel: Node, dtype: FloatType, expendable: Collection[str]
    ) -> Floats:
        """Cut the matrix from a larger one, derive it from other kernels', or else compute it afresh."""
        points, size, whole = results.points(kernel), _matrix_bytes(results, dtype), results.whole
        is_the_same_in_whole = whole and not kernel.learns_from_items
        if (
            whole
            and is_the_same_in_whole
            and plan.should_slice(size, _matrix_bytes(whole, dtype), self._size())
        ):
            larger = self.get(whole, kernel, dtype)
            self.make_room(size)
            return larger.block(results.rows, results.rows[: results.training])
        if isinstance(points, DerivedPoints) and kernel.inputs and kernel.inputs[0].flow is Flow.KERNEL:
            parts_are_held = all(_Key(results, part.key, dtype) in self._held for part in kernel.inputs)
            parts_are_wanted = parts_are_held or any(part.key not in expendable for part in kernel.inputs)
            if not parts_are_wanted and dtype is np.float32 and (joined := points.joined()):
                return self._fill(results, kernel, joined, results.training, dtype)
            if plan.should_derive(points, size, self._size(), parts_are_held):
                return self._derive(results, kernel, points, dtype, expendable)
        return self._fill(results, kernel, points, results.training, dtype)

    def _fill(
        self, results: StageResults, kernel: Node, points: Points, columns: int, dtype: FloatType
    ) -> Floats:
        """Some points against the first `columns` of them, from the cache on disk if they are there."""
        size = len(points) * columns * np.dtype(dtype).itemsize
        self.make_room(plan.room_to_fill(points, size, self._size()))
        memory.reserve(size, f"the Gram matrix of {kernel.name}")
        title = f"{kernel.name}: Gram matrix, {len(points):,} × {columns:,}"
        variant = np.dtype(dtype).name + ("" if len(points) == len(results.items) else " distinct")
        return results.cached(kernel, variant, title, lambda: gram_matrix(points, columns, dtype))

    def _derive(
        self,
        results: StageResults,
        kernel: Node,
        points: DerivedPoints,
        dtype: FloatType,
        expendable: Collection[str],
    ) -> Floats:
        parts = [self.get(results, part, dtype, expendable) for part in kernel.inputs]
        first, *others = (part.key for part in kernel.inputs)
        if first in expendable and first not in others:
            # Overwrite the input matrix, because page faults on a new one take longer than the arithmetic.
            out = parts[0].matrix
        else:
            self.make_room(_matrix_bytes(results, dtype))
            out = np.empty(parts[0].shape, dtype)
        row_diagonals = [part.diagonal for part in parts]
        column_diagonals = [diagonal[: results.training] for diagonal in row_diagonals]
        with step(f"{kernel.name}: Gram matrix, from {', '.join(part.name for part in kernel.inputs)}"):
            points.derive([part.matrix for part in parts], row_diagonals, column_diagonals, out)
        for part in kernel.inputs:
            if part.key in expendable:
                self._held.pop(_Key(results, part.key, dtype), None)
        results.from_cache.setdefault(kernel.name, False)
        return out


def _matrix_bytes(results: StageResults, dtype: FloatType) -> int:
    return len(results.items) * results.training * np.dtype(dtype).itemsize

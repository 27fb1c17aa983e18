"""String kernels that count windows of fixed shapes. They have explicit features, and fold into weights."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from math import ceil, inf

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Sparse
from seqsvm.core.memory import reserve
from seqsvm.core.state import State, require
from seqsvm.core.threads import checkpoint, in_threads, spans, thread_count
from seqsvm.gram.points import MOST_WEIGHTS, ExplicitPoints, FoldablePoints, Term, Weights
from seqsvm.kernels.counting.base import BYTES_PER_COUNT, FEW_BYTES, CountingKernel, CountingPoints, Counts
from seqsvm.kernels.counting.explainer import WindowExplainer
from seqsvm.kernels.counting.weights import WindowWeights, add_to_scores, add_to_weights
from seqsvm.kernels.explaining import ScoreTerm, TermExplainer
from seqsvm.letters.alphabets import Encoded
from seqsvm.letters.windows import Shape, Shapes, WindowColumns, stack

_MOST_TERMS = 8  # each takes another pass over the Gram matrix


class AlphabetSize(State, tag="alphabet_size"):
    letters: int


class WindowKernel(CountingKernel[AlphabetSize | None]):
    """The base of a kernel that counts the words which two strings share: write `shapes`, and set `type`.

    A word is what a `Shape` reads in one window. With `φ_s(x)` the count of the word `s` in `x`, and `w_s`
    its shape's weight, `k(x, y) = Σ_s w_s φ_s(x) φ_s(y)`. It runs in compiled code, folds into weights,
    and is explained by word and by letter.

    >>> class EveryOther(WindowKernel):
    ...     def shapes(self, letters):
    ...         return [Shape(span=3, offsets=(0, 2))]
    >>> EveryOther(normalize=False).gram(["MKV"], ["MAVMLV"]).item()
    2.0
    """

    @abstractmethod
    def shapes(self, letters: int) -> list[Shape]:
        """What to count, in an alphabet of this many letters."""

    @property
    def shortest_input(self) -> int:
        return min(shape.span for shape in self.shapes(self.radix))

    def alphabet_size(self, strings: list[str]) -> AlphabetSize | None:
        """What the shapes need to know of the training items, if anything."""
        return None

    def fit(self, *inputs: list[str]) -> AlphabetSize | None:
        state = self.alphabet_size(inputs[0])
        points = self.apply(state, *inputs)
        points.reserve_counts(points.scratch_bytes())  # now, since even measuring too many takes minutes
        return state

    def apply(self, state: AlphabetSize | None, *inputs: list[str]) -> "WindowPoints":
        return WindowPoints(self, inputs[0], state.letters if state else self.radix)

    def explainer(self, state: AlphabetSize | None, term: ScoreTerm) -> TermExplainer:
        return WindowExplainer(self, _lay_out(self, state.letters if state else self.radix), term)


@lru_cache(maxsize=32)
def _lay_out(stage: WindowKernel, letters: int) -> Shapes:
    return Shapes(stage.shapes(letters), stage.radix)


class WindowPoints(CountingPoints[WindowColumns], ExplicitPoints, FoldablePoints, tag="windows"):
    stage: WindowKernel
    letters: int
    """The size of the alphabet."""

    def check(self) -> None:
        require(2 <= self.letters <= self.stage.radix, "the size of the alphabet is out of range")

    @property
    def precise(self) -> bool:
        # Large weights of both signs cancel, and float32 would lose what is left.
        return super().precise or bool(np.abs(self._shapes.weights).max() > 2**24)

    @property
    def explicit(self) -> bool:
        return bool((self._shapes.weights >= 0).all())

    def features(self) -> Sparse:
        counted = self._counts()
        counts, roots, scales = counted.matrix, np.sqrt(counted.columns.column_weights()), self.scales()
        values = np.empty(counts.nnz, np.float32)
        rows = scipy.sparse.csr_array((values, counts.indices.copy(), counts.indptr.copy()), counts.shape)
        for piece in spans(len(self), 1024):
            checkpoint()
            ends = counts.indptr[piece.start : piece.stop + 1]
            entries = slice(ends[0], ends[-1])
            by_row = np.repeat(scales[piece], np.diff(ends))
            rows.data[entries] = counts.data[entries] * roots[counts.indices[entries]] * by_row
        rows.sort_indices()
        return rows

    def collapse(self, coefficients: Sparse) -> WindowWeights | None:
        """One pass over the counts finds the words that occur, and another adds up their weights.

        Counts that are not at hand are not kept, and if they are many each pass makes them afresh.
        """
        counts = self.scratch.counts
        if counts is None and self.total_scratch_bytes() <= FEW_BYTES:
            counts, self.scratch.squares = self._count()
        columns = counts.columns if counts else self._new_columns()

        def blocks() -> Iterator[tuple[slice, Sparse]]:
            if counts is None:
                return self._count_in_batches(columns)
            return ((rows, counts.matrix[rows]) for rows in self._shapes.batches(self.sequences))

        most_words = MOST_WEIGHTS // (coefficients.shape[0] + self._shapes.key_size)
        held = np.zeros(0, bool)
        for _, block in blocks():
            if columns.size > len(held):
                held = np.pad(held, (0, columns.size))
            held[block.indices] = True
            if np.count_nonzero(held) > most_words:
                return None
        keys = columns.keys(np.flatnonzero(held))
        row_of_column = np.cumsum(held, dtype=np.int32) - 1
        by_item = scipy.sparse.csr_array(coefficients.T * self.scales()[:, None])
        values = np.zeros((len(keys), coefficients.shape[0]))
        for rows, block in blocks():
            checkpoint()
            add_to_weights(
                block.indptr, row_of_column[block.indices], block.data, by_item[rows].toarray(), values
            )
        values *= self._shapes.weights[keys[:, :1]]
        return WindowWeights(keys, values)

    def score(self, weights: Weights) -> Floats:
        weights = WindowWeights.expect(weights)
        lookup, values = weights.lookup(self._shapes), np.require(weights.matrix, requirements=["C", "W"])
        out, squares = np.zeros((len(self), values.shape[1])), np.empty(len(self))

        def fill(batch: slice) -> None:
            own = WindowColumns(self._shapes, complete=lookup.table is not None)
            counts, squares[batch] = own.count(self._encode(batch), learn=True)
            rows = lookup.listed.find(own.keys()) if lookup.table is None else lookup.table
            add_to_scores(counts.indptr, counts.indices, counts.data, rows, values, out[batch])

        in_threads(fill, self._shapes.batches(self.sequences))
        self.scratch.squares = squares
        return out * self.scales()[:, None]

    @property
    def _shapes(self) -> Shapes:
        return _lay_out(self.stage, self.letters)

    def _encode(self, batch: slice) -> Encoded:
        return self.stage.encode(self.sequences[batch])

    def terms(self, room: float = inf) -> list[Term]:
        """If the counts do not fit, those of a few shapes at a time."""
        size, shapes = self.total_scratch_bytes(), self._shapes
        if size <= max(room, self.scratch_bytes()):
            return [Term(self)]
        per_term = max(int(len(shapes.each) * room / size), self._fewest_shapes_per_term)
        stage, terms = self.stage.replace(normalize=False), []
        for few in spans(len(shapes.each), per_term):
            some = SomeShapes(stage, self.sequences, self.letters, Shapes(shapes.each[few], shapes.radix))
            terms.append(Term(some, scales=self.scales()))
        return terms

    @property
    def _fewest_shapes_per_term(self) -> int:
        return ceil(len(self._shapes.each) / _MOST_TERMS)

    def scratch_bytes(self) -> int:
        size = self.total_scratch_bytes()
        return max(size * self._fewest_shapes_per_term // len(self._shapes.each), min(size, FEW_BYTES))

    def least_cross_bytes(self) -> int:
        return self.total_scratch_bytes()

    def total_scratch_bytes(self) -> int:
        lengths = self.stage.letters_read(self.sequences)
        return BYTES_PER_COUNT * self._shapes.most_entries(lengths, self.stage.distinct_codes)

    def reserve_counts(self, size: int) -> None:
        """Refuse counts of so many bytes if they would not fit."""
        if size > FEW_BYTES:
            reserve(size, f"counting for the {self.stage.type} kernel", "use a smaller k, m or distance")

    def _new_columns(self) -> WindowColumns:
        # An index has a few numbers for every column, which pays only if enough of them occur.
        most_columns = min(max(2**16, self.total_scratch_bytes() // BYTES_PER_COUNT), 2**28)
        return WindowColumns(self._shapes, complete=self._shapes.possible <= most_columns)

    def _count(self) -> tuple[Counts[WindowColumns], Floats]:
        self.reserve_counts(self.total_scratch_bytes())
        columns = self._new_columns()
        blocks = [block for _, block in self._count_in_batches(columns)]
        return Counts(stack(blocks, columns.size), columns), self._squares()

    def _count_in_batches(self, columns: WindowColumns) -> Iterator[tuple[slice, Sparse]]:
        """Some items at a time, with their counts. New words are added to `columns`."""
        batches, squares = self._shapes.batches(self.sequences), np.empty(len(self))

        def count(batch: slice) -> tuple[slice, Sparse]:
            block, squares[batch] = columns.count(self._encode(batch), learn=not columns.complete)
            return batch, block if columns.complete else block.copy()

        # Only one thread at a time may add words.
        for some in spans(len(batches), 2 * thread_count() if columns.complete else 1):
            checkpoint()
            yield from in_threads(count, batches[some])
        self.scratch.squares = squares

    def _measure(self) -> Floats:
        shapes = self._shapes

        def measure(batch: slice) -> Floats:
            own = WindowColumns(shapes, complete=shapes.possible < 2**31)
            return own.count(self._encode(batch), learn=True)[1]

        return np.concatenate(in_threads(measure, shapes.batches(self.sequences)))

    def _rows_for(self, columns: WindowColumns) -> Sparse:
        if (known := self._counted_in(columns)) is not None:
            return known
        counted = in_threads(lambda b: columns.count(self._encode(b)), self._shapes.batches(self.sequences))
        if columns.complete:  # otherwise the words that the other set lacks were left out
            self.scratch.squares = np.concatenate([squares for _, squares in counted])
        return stack([block for block, _ in counted], columns.size)

    def _column_weights(self, columns: WindowColumns) -> Floats | None:
        return columns.column_weights()


class SomeShapes(WindowPoints):
    """The same strings under a few of a kernel's shapes. It is one term of that kernel."""

    shapes: Shapes

    @property
    def _shapes(self) -> Shapes:
        return self.shapes

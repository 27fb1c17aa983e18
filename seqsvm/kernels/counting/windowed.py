"""String kernels that count windows of fixed shapes. They have explicit features, and fold into weights."""

from functools import lru_cache

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.compiled import compiled
from seqsvm.core.memory import reserve
from seqsvm.core.state import State, require
from seqsvm.core.threads import checkpoint, in_threads, spans
from seqsvm.gram.points import MOST_WEIGHTS, Weights
from seqsvm.kernels.counting.base import Counted, CountingKernel, Counts
from seqsvm.letters.alphabets import BREAK, Encoded
from seqsvm.letters.windows import Shape, Shapes, Vocabulary, stack

_MOST_TABULATED = 2**23  # up to this many possible words, an array beats a hash table
_BYTES_PER_COUNT = 16  # a column and a value, held twice: while batches are joined, and then in an index


class AlphabetSize(State, tag="alphabet_size"):
    letters: int


class WindowKernel(CountingKernel):
    def shapes(self, letters: int) -> list[Shape]:
        """What to count, in an alphabet of this many letters."""
        raise NotImplementedError

    def alphabet_size(self, strings: list[str]) -> AlphabetSize | None:
        """What the shapes need to know of the training items, if anything."""
        return None

    def fit(self, *inputs: list[str]) -> AlphabetSize | None:
        state = self.alphabet_size(inputs[0])
        self.apply(state, *inputs).reserve_counts()  # now, since even measuring too many takes minutes
        return state

    def apply(self, state: AlphabetSize | None, *inputs: list[str]) -> "Windows":
        return Windows(self, inputs[0], state.letters if state else self.radix)


@lru_cache(maxsize=32)
def _lay_out(stage: WindowKernel, letters: int) -> Shapes:
    return Shapes(stage.shapes(letters), stage.radix)


class WindowWeights(Weights, tag="window_weights"):
    keys: Indices
    """The words that the support items hold, as `Shapes` packs them."""
    matrix: Floats
    """(words, outputs): what one occurrence adds, before the item is normalised."""

    def check(self) -> None:
        require(self.keys.ndim == self.matrix.ndim == 2, "k-mers and their weights should be matrices")
        require(len(self.keys) == len(self.matrix), "the k-mers and their weights differ in number")
        require(self.keys.dtype == np.int64 and self.matrix.dtype == np.float64, "k-mers have a wrong type")


class _Lookup:
    """Finds the rows of some weights. They hold no settings, so it takes a set of points to make one."""

    def __init__(self, shapes: Shapes, keys: Indices) -> None:
        self.listed = Vocabulary(shapes, keys)
        self.table: Indices | None = None
        self.kmers: tuple[Indices, Sparse] | None = None
        if shapes.possible <= _MOST_TABULATED:
            require((keys[:, 1] < np.array(shapes.sizes)[keys[:, 0]]).all(), "a k-mer is out of range")
            self.table = np.full(shapes.possible, -1, np.int32)
            self.table[Vocabulary(shapes, complete=True).find(keys)] = np.arange(len(keys))


class Windows(Counted, tag="windows"):
    stage: WindowKernel
    letters: int
    """The size of the alphabet."""

    def check(self) -> None:
        require(2 <= self.letters <= self.stage.radix, "the size of the alphabet is out of range")

    @property
    def precise(self) -> bool:
        # Large weights of both signs cancel.
        return super().precise or bool(np.abs(self._shapes.weights).max() > 2**24)

    @property
    def explicit(self) -> bool:
        return bool((self._shapes.weights >= 0).all())

    def features(self) -> Sparse:
        counts = self._counts.matrix
        roots, scales = np.sqrt(self._column_weights()), self._scales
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
        borrowed = "_counts" in vars(self)
        counts, vocabulary = self._counts.matrix, self._counts.columns
        if not borrowed:  # so that a sum's parts do not hold theirs all at once
            self.drop_scratch()
        held = np.zeros(vocabulary.size, bool)
        held[counts.indices] = True
        words = np.flatnonzero(held)
        if len(words) * (coefficients.shape[0] + self._shapes.key_size) > MOST_WEIGHTS:
            return None
        keys = vocabulary.keys(words)
        by_item = scipy.sparse.csr_array(coefficients.T * self._scales[:, None])
        rows, values = np.cumsum(held, dtype=np.int32) - 1, np.zeros((len(words), coefficients.shape[0]))
        for piece in spans(len(self), 256):
            checkpoint()
            block = counts[piece]
            _fold(block.indptr, rows[block.indices], block.data, by_item[piece].toarray(), values)
        values *= self._shapes.weights[keys[:, :1]]
        return WindowWeights(keys, values)

    def score(self, weights: WindowWeights) -> Floats:
        lookup, values = self._lookup(weights), np.require(weights.matrix, requirements=["C", "W"])
        out, squares = np.zeros((len(self), values.shape[1])), np.empty(len(self))

        def fill(batch: slice) -> None:
            own = Vocabulary(self._shapes, complete=lookup.table is not None)
            counts, squares[batch] = own.count(self._encode(batch), learn=True)
            rows = lookup.listed.find(own.keys()) if lookup.table is None else lookup.table
            _weigh(counts.indptr, counts.indices, counts.data, rows, values, out[batch])

        in_threads(fill, self._shapes.batches(self.sequences))
        vars(self).setdefault("_squares", squares)
        return out * self._scales[:, None]

    def heaviest(self, weights: WindowWeights, output: int, count: int) -> list[tuple[str, float]]:
        shapes, keys, values = self._shapes, weights.keys, weights.matrix[:, output]
        if len(shapes.each) > 1 and len({shape.span for shape in shapes.each}) == 1:
            # Masked copies of one window: a k-mer weighs what all its copies do together.
            keys, copies = self._whole_kmers(weights)
            values = copies @ values
        found: list[tuple[str, float]] = []
        for word in np.argsort(-values, kind="stable"):
            if len(found) == count:
                break
            number = int(keys[word, 0])
            codes = shapes.letters(keys[word : word + 1], number)
            if self.stage.is_leading_strand(codes)[0]:
                found.append((_spell(self.stage.decode(codes[0]), shapes.each[number]), float(values[word])))
        return found

    def by_position(self, weights: WindowWeights, item: int, output: int) -> Floats:
        text, listed = self._encode(slice(item, item + 1)), self._lookup(weights).listed
        shares = np.zeros(len(text.codes))
        for number, shape in enumerate(self._shapes.each):
            rows = listed.locate(text.codes, number)
            starts, offsets = np.flatnonzero(rows >= 0), shape.offsets or range(shape.span)
            share = weights.matrix[rows[starts], output] / len(offsets)
            for offset in offsets:
                shares[starts + offset] += share
        scale, letters = self.take(np.array([item]))._scales[0], text.codes != BREAK
        return np.bincount(text.positions[letters], shares[letters], len(self.sequences[item])) * float(scale)

    @property
    def _shapes(self) -> Shapes:
        return _lay_out(self.stage, self.letters)

    def _encode(self, batch: slice) -> Encoded:
        return self.stage.encode(self.sequences[batch])

    def scratch_bytes(self) -> int:
        stage = self.stage
        lengths = np.fromiter(map(len, self.sequences), np.int64, len(self))
        lengths = np.minimum(lengths, (stage.first or 0) + (stage.last or 0) or lengths)
        return _BYTES_PER_COUNT * self._shapes.most_entries(lengths * (1 + stage.reverse_complement))

    def reserve_counts(self) -> int:
        """Refuse counts that would not fit, and give a bound on how many there are."""
        size = self.scratch_bytes()
        if size > 2**26:
            reserve(size, f"counting for the {self.stage.type} kernel", "use a smaller k, m or distance")
        return size // _BYTES_PER_COUNT

    def _count(self) -> tuple[Counts, Floats]:
        shapes, entries = self._shapes, self.reserve_counts()
        # An index has a few numbers for every column, which pays only if enough of them occur.
        vocabulary = Vocabulary(shapes, complete=shapes.possible <= min(max(2**16, entries), 2**28))
        blocks, squares = [], []
        if vocabulary.complete:
            counted = in_threads(lambda b: vocabulary.count(self._encode(b)), shapes.batches(self.sequences))
            blocks, squares = [block for block, _ in counted], [square for _, square in counted]
        else:
            for batch in shapes.batches(self.sequences):
                checkpoint()
                block, square = vocabulary.count(self._encode(batch), learn=True)
                blocks.append(block.copy())
                squares.append(square)
        return Counts(stack(blocks, vocabulary.size), vocabulary), np.concatenate(squares)

    def _measure(self) -> Floats:
        shapes = self._shapes

        def measure(batch: slice) -> Floats:
            own = Vocabulary(shapes, complete=shapes.possible < 2**31)
            return own.count(self._encode(batch), learn=True)[1]

        return np.concatenate(in_threads(measure, shapes.batches(self.sequences)))

    def _rows_for(self, columns: Vocabulary) -> Sparse:
        if "_counts" in vars(self) and self._counts.columns is columns:
            return self._counts.matrix
        counted = in_threads(lambda b: columns.count(self._encode(b)), self._shapes.batches(self.sequences))
        if columns.complete:
            vars(self).setdefault("_squares", np.concatenate([squares for _, squares in counted]))
        return stack([block for block, _ in counted], columns.size)

    def _column_weights(self) -> Floats:
        weights: Floats = self._counts.columns.column_weights()
        return weights

    def _lookup(self, weights: WindowWeights) -> _Lookup:
        lookups: dict[tuple[WindowKernel, int], _Lookup] = vars(weights).setdefault("_lookups", {})
        if (self.stage, self.letters) not in lookups:
            lookups[self.stage, self.letters] = _Lookup(self._shapes, weights.keys)
        return lookups[self.stage, self.letters]

    def _whole_kmers(self, weights: WindowWeights) -> tuple[Indices, Sparse]:
        """The keys of the first, unmasked shape, and the rows of `weights` that each one's window reaches."""
        lookup = self._lookup(weights)
        if lookup.kmers is None:
            keys = weights.keys[weights.keys[:, 0] == 0]
            words = np.pad(self._shapes.letters(keys, 0), [(0, 0), (0, 1)], constant_values=BREAK)

            def count(piece: slice) -> Sparse:
                codes = words[piece].ravel()
                starts = np.arange(0, len(codes) + 1, words.shape[1])
                return lookup.listed.count(Encoded(codes, starts, codes))[0].copy()

            pieces = spans(len(words), 2**18 // len(self._shapes.each)) or [slice(0, 0)]
            lookup.kmers = keys, stack(in_threads(count, pieces), len(weights.keys))
        return lookup.kmers


def _spell(letters: str, shape: Shape) -> str:
    """A word for people: `LQE`, or `C..C` and `C.{12}C` for a pair with other letters between."""
    gap = shape.span - len(letters)
    return letters[:1] + ("." * gap if gap <= 5 else f".{{{gap}}}") + letters[1:]


@compiled(fastmath={"contract"})
def _fold(ends: Indices, rows: Indices, counts: Indices, coefficients: Floats, values: Floats) -> None:
    for item in range(len(coefficients)):
        for entry in range(ends[item], ends[item + 1]):
            row, count = np.uint32(rows[entry]), float(counts[entry])
            for output in range(values.shape[1]):
                values[row, output] += count * coefficients[item, output]


@compiled(fastmath={"contract"})
def _weigh(
    ends: Indices, columns: Indices, counts: Indices, rows: Indices, values: Floats, out: Floats
) -> None:
    for item in range(len(out)):
        for entry in range(np.uint64(ends[item]), np.uint64(ends[item + 1])):
            row, count = rows[np.uint32(columns[entry])], float(counts[entry])
            if row >= 0:
                for output in range(values.shape[1]):
                    out[item, output] += count * values[np.uint32(row), output]

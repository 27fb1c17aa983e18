"""Counting the windows of strings: k-mers, k-mers with masked positions, and pairs at a distance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.compiled import compiled
from seqsvm.core.memory import reserve
from seqsvm.core.state import require
from seqsvm.letters.alphabets import Encoded, batches
from seqsvm.letters.pieces import count_in_pieces

LONGEST_WINDOW = 1000

_LETTERS_PER_BATCH, _WINDOWS_PER_BATCH = 2**17, 2**20
_LETTERS_PER_PIECE = 2**18
MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio: its multiples spread evenly


@dataclass(frozen=True)
class Shape:
    """A window of `span` letters, of which those at `offsets` are read."""

    span: int
    offsets: tuple[int, ...]
    weight: float = 1.0

    def __post_init__(self) -> None:
        if self.span < 1 or not all(0 <= offset < self.span for offset in self.offsets):
            raise ValueError(f"offsets count from 0 and lie within the span, unlike those of {self}")

    @classmethod
    def solid(cls, length: int) -> "Shape":
        return cls(length, tuple(range(length)))


class Shapes:
    """Some shapes over one alphabet, laid out for compiled code.

    What a shape reads in a window is a word. Its key is a row of int64: the shape's number, then the letters
    as digits in base `radix`, over as many columns as they need. So no length overflows, and none collide.
    """

    def __init__(self, shapes: Sequence[Shape], radix: int) -> None:
        self.each, self.radix = shapes, radix
        self.weights = np.array([shape.weight for shape in shapes], np.float64)
        longest = max(len(shape.offsets) for shape in shapes)
        self.digits = int(62 * log(2) / log(radix))  # the letters that one int64 holds
        self.key_size = 1 + max(-(-longest // self.digits), 1)
        self.layout = np.zeros((len(shapes), 2 + longest), np.int64)  # span, letters, offsets...
        for row, shape in zip(self.layout, shapes, strict=True):
            row[: 2 + len(shape.offsets)] = shape.span, len(shape.offsets), *shape.offsets
        self.sizes = [radix ** len(shape.offsets) for shape in shapes]
        self.possible = sum(self.sizes)

    def batches(self, strings: Sequence[str]) -> list[slice]:
        """Runs of items whose windows take little memory to count."""
        return batches(strings, min(_LETTERS_PER_BATCH, _WINDOWS_PER_BATCH // len(self.each)))

    def most_entries(self, lengths: Indices, letters: int) -> int:
        """A bound on the distinct words, added up over items of these lengths in so many letters."""
        sizes = [min(letters ** len(shape.offsets), 2**40) for shape in self.each]
        kinds, repeats = np.unique(sizes, return_counts=True)
        return sum(int(np.minimum(lengths, size).sum() * n) for size, n in zip(kinds, repeats, strict=True))

    def letters(self, keys: Indices, shape: int) -> Indices:
        """The (words, letters) codes in keys of one shape."""
        codes = np.empty((len(keys), len(self.each[shape].offsets)), np.int32)
        rest = keys[:, 1:].copy()
        for place in reversed(range(codes.shape[1])):
            column = place // self.digits
            rest[:, column], codes[:, place] = np.divmod(rest[:, column], self.radix)
        return codes


class WindowColumns:
    """Gives words their columns.

    If `complete`, it numbers every possible word by arithmetic, and stores nothing. Otherwise it lists the
    keys that it was given or has learned, in a hash table.
    """

    def __init__(self, shapes: Shapes, keys: Indices | None = None, *, complete: bool = False) -> None:
        self.shapes, self.complete = shapes, complete
        self._bases = np.cumsum([0, *shapes.sizes] if complete else [], dtype=np.int64)
        self._keys = np.empty((0, shapes.key_size), np.int64) if keys is None else np.array(keys, order="C")
        fits = self._keys.shape[1] == shapes.key_size and (self._keys[:, 0] < len(shapes.each)).all()
        require(fits and (self._keys >= 0).all(), "the k-mers do not fit their stage's settings")
        self.size = shapes.possible if complete else len(self._keys)
        self._index(len(self._keys))

    def keys(self, columns: Indices | None = None) -> Indices:
        """The key of each of these columns, or of all."""
        if not self.complete:
            return self._keys[: self.size] if columns is None else self._keys[columns]
        columns = np.arange(self.size) if columns is None else columns
        shape = np.searchsorted(self._bases, columns, side="right") - 1
        return np.stack([shape, columns - self._bases[shape]], axis=1)

    def find(self, keys: Indices) -> Indices:
        """Each key's column, or -1."""
        if self.complete:
            return self._bases[keys[:, 0]] + keys[:, 1]
        columns = np.empty(len(keys), np.int32)
        _look_up(np.ascontiguousarray(keys.T), self._keys, self._table, self.size, False, columns)
        return columns

    def learn(self, keys: Indices) -> Indices:
        """Each key's column. New ones are listed in their order. Only one thread at a time may learn."""
        self._make_room(len(keys))
        columns = np.empty(len(keys), np.int32)
        self.size = _look_up(np.ascontiguousarray(keys.T), self._keys, self._table, self.size, True, columns)
        return columns

    def column_weights(self) -> Floats:
        """The weight of each column's shape."""
        if self.complete:
            return np.repeat(self.shapes.weights, self.shapes.sizes)
        return self.shapes.weights[self.keys()[:, 0]]

    def count(self, text: Encoded, *, learn: bool = False) -> tuple[Sparse, Floats]:
        """Each item's int32 counts, with columns in no order, and their weighted sum of squares.

        Unknown words are left out, unless we `learn` them. Only one thread at a time may learn.
        """
        if np.diff(text.starts).max(initial=0) <= 2 * _LETTERS_PER_PIECE:
            return self._count_at_once(text.codes, text.starts, learn)
        rows = [self._count_long(text.codes[start:end], learn) for start, end in pairwise(text.starts)]
        weights = (self.shapes.weights[self.keys(row.indices)[:, 0]] for row in rows)
        squares = [(own * row.data * row.data).sum() for own, row in zip(weights, rows, strict=True)]
        return stack(rows, max(self.size, 1)), np.array(squares)

    def _count_long(self, codes: Indices, learn: bool) -> Sparse:
        def count(piece: slice) -> Sparse:
            return self._count_at_once(codes[piece], np.array([0, len(codes[piece])]), learn)[0]

        return count_in_pieces(count, len(codes), _LETTERS_PER_PIECE, int(self.shapes.layout[:, 0].max()))

    def _count_at_once(self, codes: Indices, starts: Indices, learn: bool) -> tuple[Sparse, Floats]:
        shapes, lengths = self.shapes, np.diff(starts)
        most = shapes.most_entries(lengths, shapes.radix)
        if most > 2**25:
            reserve(most * 8, "counting the windows of a long item", "use a smaller k, m or distance")
        if learn and not self.complete:
            self._make_room(most)
        columns, counts = np.empty((2, most), np.int32)
        ends, squares = np.zeros(len(lengths) + 1, np.int32), np.zeros(len(lengths))
        longest = int(lengths.max(initial=0))
        key_space, space = np.empty(shapes.key_size * longest, np.int64), np.empty((2, longest), np.int32)
        most_distinct = min(longest, max(shapes.sizes))  # for one item and one shape
        seen = np.full(1 << max(4 * most_distinct, 2**13).bit_length(), -1, np.int32)
        self.size = _count(
            codes, starts, shapes.layout, shapes.weights, shapes.radix, shapes.digits,
            self._bases, self._keys, self._table, self.size, learn, key_space, space, seen,
            columns, counts, ends, squares,
        )  # fmt: skip
        parts = counts[: ends[-1]], columns[: ends[-1]], ends
        return scipy.sparse.csr_array(parts, shape=(len(lengths), max(self.size, 1))), squares

    def locate(self, codes: Indices, shape: int) -> Indices:
        """The column of the word that starts at each position, or -1."""
        shapes = self.shapes
        room = np.empty(len(codes), np.int32)
        keys = np.empty((shapes.key_size, len(codes)), np.int64)
        _measure_room(codes, room)
        _read(codes, room, shapes.layout[shape], shape, shapes.radix, shapes.digits, keys)
        return np.where(keys[0] < 0, -1, self.find(keys.T))

    def _make_room(self, new: int) -> None:
        if self.size + new <= len(self._keys):
            return
        capacity = max(self.size + new, 2 * len(self._keys))
        if capacity > 2**22:
            size = capacity * (8 * self.shapes.key_size + 12)
            reserve(size, "listing the distinct k-mers", "use a smaller k or m")
        known, self._keys = self.keys(), np.empty((capacity, self.shapes.key_size), np.int64)
        self._keys[: self.size] = known
        self._index(self.size)

    def _index(self, known: int) -> None:
        self._table = np.full(1 << (3 * len(self._keys) // 2 + 1).bit_length(), -1, np.int32)
        if known:
            _enter(self._keys, known, self._table)


def stack(blocks: list[Sparse], width: int) -> Sparse:
    """Batches of counts as one matrix. A vocabulary that grew has left the early ones narrower."""
    ends = np.cumsum(np.concatenate([[0], *(np.diff(block.indptr) for block in blocks)]))
    ends = ends.astype(np.int32) if ends[-1] < 2**31 else ends
    parts = np.concatenate([b.data for b in blocks]), np.concatenate([b.indices for b in blocks]), ends
    return scipy.sparse.csr_array(parts, shape=(len(ends) - 1, width))


@compiled()
def _measure_room(codes: Indices, room: Indices) -> None:
    """How many letters run from each position to the next break."""
    run = 0
    for place in range(len(codes) - 1, -1, -1):
        run = run + 1 if codes[np.uint64(place)] >= 0 else 0
        room[np.uint64(place)] = run


@compiled()
def _read(
    codes: Indices, room: Indices, layout: Indices, shape: int, radix: int, digits: int, keys: Indices
) -> None:
    """Fill `keys`, one window to a column. Where the window meets a break, its shape is -1."""
    for place in range(len(codes)):
        keys[0, place] = shape if room[place] >= layout[0] else -1
    for part in range(1, len(keys)):
        for place in range(len(codes)):
            keys[part, place] = 0
    for letter in range(layout[1]):
        packed, shifted = keys[1 + letter // digits], codes[layout[2 + letter] :]
        for place in range(len(shifted)):
            packed[place] = packed[place] * radix + shifted[place]


@compiled(inline="always")
def _mix(state: np.uint64, part: int) -> np.uint64:
    state = (state ^ np.uint64(part)) * MIXER
    return (state ^ (state >> np.uint64(32))) * MIXER


@compiled()
def _enter(known: Indices, size: int, table: Indices) -> None:
    """Put the first `size` keys into an empty hash table, whose slots hold a column or -1."""
    mask = np.uint64(len(table) - 1)
    for column in range(size):
        state = np.uint64(0)
        for part in range(known.shape[1]):
            state = _mix(state, known[column, part])
        slot = (state >> np.uint64(32)) & mask
        while table[slot] >= 0:
            slot = (slot + np.uint64(1)) & mask
        table[slot] = column


@compiled()
def _look_up(keys: Indices, known: Indices, table: Indices, size: int, learn: bool, columns: Indices) -> int:
    """Fill `columns` for the keys that `_read` gave, and return the new number of known keys."""
    mask = np.uint64(len(table) - 1)
    for place in range(keys.shape[1]):
        columns[place] = -1
        if keys[0, place] < 0:
            continue
        state = np.uint64(0)
        for part in range(len(keys)):
            state = _mix(state, keys[part, place])
        slot = (state >> np.uint64(32)) & mask
        while table[slot] >= 0:
            difference = 0
            for part in range(len(keys)):
                difference |= known[table[slot], part] ^ keys[part, place]
            if not difference:
                break
            slot = (slot + np.uint64(1)) & mask
        if learn and table[slot] < 0:
            for part in range(len(keys)):
                known[size, part] = keys[part, place]
            table[slot] = size
            size += 1
        columns[place] = table[slot]
    return size


@compiled()
def _count(
    codes: Indices, starts: Indices, layout: Indices, weights: Floats, radix: int, digits: int,
    bases: Indices, known: Indices, table: Indices, size: int, learn: bool,
    key_space: Indices, space: Indices, seen: Indices,
    columns: Indices, counts: Indices, ends: Indices, squares: Floats,
) -> int:  # fmt: skip
    """Fill the CSR arrays `columns`, `counts` and `ends`, and `squares`. Return the number of known keys.

    `key_space` and `space` are scratch for one item. `seen` is a hash table from a column to its entry.
    Entries before `begin` are another item's or shape's, so it never needs clearing.
    """
    mask, end = np.uint64(len(seen) - 1), 0
    for item in range(len(starts) - 1):
        letters = codes[starts[item] : starts[item + 1]]
        room, found = space[0, : len(letters)], space[1, : len(letters)]
        keys = key_space[: known.shape[1] * len(letters)].reshape(known.shape[1], len(letters))
        _measure_room(letters, room)
        for shape in range(len(layout)):
            _read(letters, room, layout[shape], shape, radix, digits, keys)
            if len(bases):
                base = bases[shape]
                for place in range(len(letters)):
                    found[place] = base + keys[1, place] if keys[0, place] >= 0 else -1
            else:
                size = _look_up(keys, known, table, size, learn, found)
            begin, square = end, 0
            for column in found:
                if column < 0:
                    continue
                slot = ((np.uint64(column) * MIXER) >> np.uint64(32)) & mask
                while seen[slot] >= begin and columns[np.uint32(seen[slot])] != column:
                    slot = (slot + np.uint64(1)) & mask
                if seen[slot] < begin:
                    seen[slot], columns[np.uint64(end)], counts[np.uint64(end)] = end, column, 1
                    end += 1
                    square += 1
                else:
                    entry = np.uint32(seen[slot])
                    square += 2 * counts[entry] + 1  # (n + 1)² − n²
                    counts[entry] += 1
            squares[item] += weights[shape] * square
        ends[item + 1] = end
    return size

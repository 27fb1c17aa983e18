"""The Gram engine's columns of bits, for counts that are nearly all 0 or 1.

A column that one row in ten or a hundred holds is too sparse for BLAS, and slow to scatter. As one bit for
each row of Y, it is added to 256 sums by a few instructions. What a count has beyond 1 is left to the rest
of the engine.
"""

import math

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Floats, Indices, Sparse
from seqsvm.core.compiled import compiled
from seqsvm.core.intrinsics import prefetch
from seqsvm.core.threads import checkpoint, spans
from seqsvm.gram.engine_loops import WORK_PER_CALL

BIT_COST = 1 / 128
"""Of adding one bit, in scattered additions. So bits pay for a column that this share of the rows hold."""

_FEWEST_HOLDERS = 8  # adding a column of bits takes this many scattered additions, however short it is
_WORDS_PREFETCHED = 128
_ENTRIES_PER_CALL = 2**22
_COLUMNS_PER_SUM = 2048  # bounds the carries that are held


class BitColumns:
    """Y as `bits + rest`, where `bits` is 1 wherever a common column of Y is not 0."""

    def __init__(self, size: int, slots: Indices) -> None:
        self.slots = slots
        """Each column's row of `bits`. Row 0 is all zeros, and stands for the other columns."""
        self.bits = np.zeros((int(slots.max(initial=0)) + 1, _words_for(size)), np.uint32)
        self.entries_per_row = 0.0

    @classmethod
    def split(cls, counts: Sparse, dense_above: int) -> tuple["BitColumns", Sparse]:
        """The bits and the rest. A column with over `dense_above` repeats is left whole, for BLAS."""
        size, width = counts.shape
        holders, repeaters = np.zeros((2, width), np.int32)
        for piece in spans(counts.nnz, _ENTRIES_PER_CALL):
            checkpoint()
            _tally(counts.indices[piece], counts.data[piece], holders, repeaters)
        chosen = (holders > size * BIT_COST + _FEWEST_HOLDERS) & (repeaters <= dense_above)
        columns = cls(size, np.cumsum(chosen, dtype=np.int32) * chosen)
        columns.entries_per_row = int(holders[chosen].sum()) / max(size, 1)
        if not chosen.any():
            return columns, counts
        indices, values = np.empty((2, int(np.where(chosen, repeaters, holders).sum())), np.int32)
        ends = np.zeros(size + 1, counts.indptr.dtype)
        for rows in spans(size, _ENTRIES_PER_CALL * size // (counts.nnz + 1) + 1):
            checkpoint()
            _set_bits(
                counts.indptr, counts.indices, counts.data, rows.start, rows.stop,
                columns.slots, columns.bits, ends, indices, values,
            )  # fmt: skip
        return columns, scipy.sparse.csr_array((values, indices, ends), counts.shape)

    def add(self, rows: tuple[Indices, Indices, Floats], reach: int, block: Floats) -> None:
        """Add the products of some rows of whole counts with the first `reach` rows of Y."""
        done = 0 if len(self.bits) > 1 else len(block)
        while done < len(block):
            checkpoint()
            done = _add_rows(*rows, self.slots, self.bits, reach, _words_for(reach), done, block)


def _words_for(rows: int) -> int:
    """Enough 32-bit words for a bit each, in whole vector registers."""
    return 8 * math.ceil(rows / 256)


@compiled()
def _tally(columns: Indices, counts: Indices, holders: Indices, repeaters: Indices) -> None:
    for entry in range(len(columns)):
        holders[np.uint32(columns[entry])] += 1
        repeaters[np.uint32(columns[entry])] += counts[entry] > 1


@compiled()
def _set_bits(
    ends: Indices, columns: Indices, counts: Indices, start: int, stop: int,
    slots: Indices, bits: Array, rest_ends: Indices, rest_columns: Indices, rest_counts: Indices,
) -> None:  # fmt: skip
    for row in range(start, stop):
        end = rest_ends[row]
        for entry in range(np.uint64(ends[row]), np.uint64(ends[row + 1])):
            slot, count = np.uint32(slots[np.uint32(columns[entry])]), counts[entry]
            if slot:
                bits[slot, row // 32] |= 1 << (row % 32)
                count -= 1
            if count:
                rest_columns[end], rest_counts[end] = columns[entry], count
                end += 1
        rest_ends[row + 1] = end


@compiled()
def _add_rows(
    ends: Indices, columns: Indices, counts: Floats, slots: Indices, bits: Array,
    reach: int, words: int, row: int, block: Floats,
) -> int:  # fmt: skip
    """Go on from `row`, and give the row reached when the work is used up."""
    work = 0.0
    chosen = np.empty(_COLUMNS_PER_SUM + 16, np.uint32)
    carries = np.zeros((_COLUMNS_PER_SUM // 4, words), np.uint32)
    digits, sums = np.empty((3, words), np.uint32), np.empty(32 * words, np.uint32)
    while row < len(block) and work < WORK_PER_CALL:
        sums[:] = 0
        waiting = 0
        for entry in range(ends[row], ends[row + 1]):
            slot = slots[columns[entry]]
            for _ in range(int(counts[entry]) if slot else 0):
                chosen[waiting] = slot
                waiting += 1
                if waiting == _COLUMNS_PER_SUM:
                    _add_columns(bits, chosen, waiting, carries, digits, sums)
                    waiting = 0
        _add_columns(bits, chosen, waiting, carries, digits, sums)
        target = block[row]
        for place in range(reach):
            target[place] += np.int32(sums[place])
        work += (ends[row + 1] - ends[row]) * reach * BIT_COST + reach
        row += 1
    return row


@compiled()
def _add_columns(
    bits: Array, chosen: Indices, count: int, carries: Array, digits: Array, sums: Array
) -> None:
    """Add the first `count` chosen rows of `bits` to `sums`, bit by bit.

    The rows are added to three binary digits. Every eight give a row of carries, and those rows are added in
    the same way for the next three digits. Row 0 of `carries` stays all zeros.
    """
    source, power, free = bits, 0, 1
    while count:
        chosen[count : count + 16] = 0
        groups = (count + 7) // 8
        _add_in_eights(source, chosen, digits, carries[free : free + groups])
        for group in range(groups):
            chosen[group] = free + group
        for word in range(digits.shape[1]):
            ones, twos, fours = digits[0, word], digits[1, word], digits[2, word]
            for bit in range(32):
                value = _bit(ones, bit) | _bit(twos, bit) << 1 | _bit(fours, bit) << 2
                sums[np.uint64(32 * word + bit)] += np.uint32(value << power)
        source, power, free = carries, power + 3, free + groups
        count = groups if count >= 8 else 0  # fewer than eight rows carry nothing


@compiled(inline="always")
def _bit(word: np.uint32, place: int) -> np.uint32:
    return np.uint32((word & np.uint32(1 << place)) != 0)


@compiled()
def _add_in_eights(source: Array, rows: Indices, digits: Array, eights: Array) -> None:
    """Set `digits` and `eights` to the sum of some rows of `source`, by carry-save addition."""
    ones, twos, fours, words = digits[0], digits[1], digits[2], digits.shape[1]
    digits[:] = 0
    for group in range(len(eights)):
        at = 8 * group
        for coming in range(at + 8, at + 16):  # the rows are far apart, and too short to be seen coming
            for line in range(0, min(words, _WORDS_PREFETCHED), 16):
                prefetch(source, rows[coming] * source.shape[1] + line)
        a, b, c, d = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        e, f, g, h = rows[at + 4], rows[at + 5], rows[at + 6], rows[at + 7]
        for word in range(words):
            first_two, one = _full_adder(ones[word], source[a, word], source[b, word])
            second_two, one = _full_adder(one, source[c, word], source[d, word])
            first_four, two = _full_adder(twos[word], first_two, second_two)
            first_two, one = _full_adder(one, source[e, word], source[f, word])
            second_two, ones[word] = _full_adder(one, source[g, word], source[h, word])
            second_four, twos[word] = _full_adder(two, first_two, second_two)
            eights[group, word], fours[word] = _full_adder(fours[word], first_four, second_four)


@compiled(inline="always")
def _full_adder(a: np.uint32, b: np.uint32, c: np.uint32) -> tuple[np.uint32, np.uint32]:
    """The carry and the sum of three bits, in each of the words' places."""
    odd = np.uint32(a ^ b)
    return np.uint32((a & b) | (odd & c)), np.uint32(odd ^ c)

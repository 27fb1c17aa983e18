"""The Gram engine's compiled loops.

Rows arrive as `ends`, `columns` and `data`, as in a CSR matrix. Column c's list is the entries from
`starts[c]` to `starts[c + 1]` of `rows` and `values`. Subscripts are unsigned wherever speed matters, since
numba checks signed ones for counting from the end.
"""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.intrinsics import prefetch

WORK_PER_CALL = 10**8

_LOOK_AHEAD = 8
_ONE, _TWO, _THREE, _FOUR = map(np.uint64, range(1, 5))
_SIDE = 8


@compiled()
def tally(columns: Indices, frequencies: Indices) -> None:
    for column in columns:
        frequencies[np.uint32(column)] += 1


@compiled()
def open_lists(frequencies: Indices, starts: Indices) -> float:
    """Point `starts[c + 1]` at the start of c's list, as its cursor. Gives the sum of squared lengths."""
    starts[0], total, squares = 0, 0, 0.0
    for column in range(len(frequencies)):
        starts[column + 1] = total
        total += frequencies[column]
        squares += float(frequencies[column]) ** 2
    return squares


@compiled()
def fill_lists(
    ends: Indices, columns: Indices, data: Floats, first: int, low: int, high: int,
    slots: Indices, dense: Floats, cursors: Indices, rows: Indices, values: Floats,
) -> None:  # fmt: skip
    """Enter Y's rows from `first` on, for the columns from `low` up to `high`."""
    last = len(columns) - 1
    for row in range(len(ends) - 1):
        for entry in range(ends[row], ends[row + 1]):
            column = columns[np.uint64(entry)]
            if not low <= column < high:
                continue
            far, near = columns[min(entry + 2 * _LOOK_AHEAD, last)], columns[min(entry + _LOOK_AHEAD, last)]
            prefetch(cursors, far)
            prefetch(slots, far)
            prefetch(rows, cursors[near])
            prefetch(values, cursors[near])
            if slots[column] >= 0:
                dense[slots[column], first + row] = data[entry]
            else:
                cursor = np.uint64(cursors[column])
                rows[cursor], values[cursor] = first + row, data[entry]
                cursors[column] += 1


@compiled()
def weigh_lists(starts: Indices, weights: Floats, values: Floats) -> None:
    for column in range(len(weights)):
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            values[entry] *= weights[column]


@compiled()
def gather_dense(ends: Indices, columns: Indices, data: Floats, slots: Indices, left: Floats) -> None:
    for row in range(len(left)):
        for entry in range(ends[row], ends[row + 1]):
            if slots[columns[entry]] >= 0:
                left[row, slots[columns[entry]]] = data[entry]


@compiled(fastmath={"contract"})
def scatter(
    ends: Indices, columns: Indices, data: Floats, starts: Indices, rows: Indices, values: Floats,
    first: int, reach: int, row: int, block: Floats,
) -> int:  # fmt: skip
    """Add the listed columns' products from `row` on, and give the row reached when the work is used up.

    Each row is filled below its diagonal, which for the block's first row is at column `first`, and
    no further than column `reach`.
    """
    work, last = 0, len(columns) - 1
    while row < len(block) and work < WORK_PER_CALL:
        target, own = block[row], np.uint32(min(first + row, reach))
        for entry in range(ends[row], ends[row + 1]):
            # Lists are short and far apart, so without this most of the time goes in waiting for them.
            prefetch(starts, columns[min(entry + 2 * _LOOK_AHEAD, last)])
            coming = columns[min(entry + _LOOK_AHEAD // 2, last)]
            for line in range(starts[coming], min(starts[coming + 1], starts[coming] + 64), 16):
                prefetch(rows, line)
                prefetch(values, line)
            value = data[entry]
            place, end = np.uint64(starts[columns[entry]]), np.uint64(starts[columns[entry] + 1])
            work += int(np.int64(end - place)) + 20
            while place + _THREE < end and rows[place + _THREE] < own:
                a, b, c, d = rows[place], rows[place + _ONE], rows[place + _TWO], rows[place + _THREE]
                target[a] += value * values[place]
                target[b] += value * values[place + _ONE]
                target[c] += value * values[place + _TWO]
                target[d] += value * values[place + _THREE]
                place += _FOUR
            while place < end and rows[place] < own:
                target[rows[place]] += value * values[place]
                place += _ONE
        row += 1
    return row


@compiled()
def scale(block: Floats, row_scales: Floats, column_scales: Floats) -> None:
    for row in range(len(block)):
        target, factor = block[row], row_scales[row]
        for column in range(len(column_scales)):
            target[column] *= factor * column_scales[column]


@compiled()
def mirror(out: Floats, start: int, stop: int) -> None:
    """Copy what rows `start:stop` hold below the diagonal to the same columns above it."""
    width = out.shape[1]
    whole = start - start % _SIDE
    for column in range(0, whole, _SIDE):
        for ahead in range(column + _SIDE, column + 2 * _SIDE):
            for row in range(start, stop + 15, 16):
                prefetch(out, ahead * width + row)
        for row in range(np.uint64(start), np.uint64(stop)):
            for step in range(_SIDE):
                out[np.uint64(column + step), row] = out[row, np.uint64(column + step)]
    for column in range(whole, stop):
        for row in range(max(start, column + 1), stop):
            out[column, row] = out[row, column]

"""Finding the highest-scoring few of many negatives."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled

SLACK = 0.05
"""Negatives this close outside the margin are admitted too, since the next solution may move it past them."""

_BLOCK = 32
_GROUPS_PER_WANTED = 4
_BISECTIONS = 10


@compiled()
def find_highest(values: Floats, floor: float, scores: Floats, positions: Indices) -> float:
    """Fill `scores` and `positions` with the highest `values` above `floor`, and give the highest of all.

    They are in no order. If too few are above the floor, the other places hold it, at position -1.
    """
    floor = _raised_floor(values, floor, len(scores))
    for place in range(len(scores)):
        scores[place], positions[place] = floor, -1
    highest = floor
    for first in range(0, len(values), _BLOCK):
        block, above = values[first : first + _BLOCK], False
        for place in range(len(block)):  # this loop vectorises, and mostly finds none
            above |= block[place] > floor
        if not above:
            continue
        for offset in range(len(block)):
            value = block[offset]
            if value <= floor:
                continue
            # `scores` is a binary heap with its lowest first, which the new value replaces.
            place, child = 0, 1
            while child < len(scores):
                child += scores[min(child + 1, len(scores) - 1)] < scores[child]
                if scores[child] >= value:
                    break
                scores[place], positions[place] = scores[child], positions[child]
                place, child = child, 2 * child + 1
            scores[place], positions[place] = value, first + offset
            floor, highest = scores[0], max(highest, value)
    return highest


@compiled()
def _raised_floor(values: Floats, floor: float, wanted: int) -> float:
    """A level that a few more than `wanted` of the values exceed, or `floor` if that is higher.

    From a low floor, most of the heap's work goes on values that it later drops. So the values are dealt
    into groups, and bisection finds a level that `wanted` of the groups' maxima exceed.
    """
    groups = _GROUPS_PER_WANTED * wanted
    if len(values) < groups:
        return floor
    maxima = values[:groups].copy()
    for first in range(groups, len(values), groups):
        dealt = values[first : first + groups]
        for group in range(len(dealt)):
            maxima[group] = max(maxima[group], dealt[group])
    low, high = np.inf, -np.inf
    for value in maxima:
        low, high = min(low, value), max(high, value)
    low = max(low, floor)
    for _ in range(_BISECTIONS):
        level, above = (low + high) / 2, 0
        for group in range(groups):
            above += maxima[group] > level
        if above >= wanted:
            floor = low = max(level, floor)
        else:
            high = level
    return floor


@compiled()
def admit(positions: Indices, working_set: Indices, size: int) -> int:
    """Append the positions that were found to the first `size` of a working set, and give its new size."""
    for position in positions:
        if position >= 0:
            working_set[size] = position
            size += 1
    return size

"""Finding the highest-scoring few of many negatives, in one pass over them."""

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled

SLACK = 0.05
"""Negatives this close outside the margin are admitted too, since the next solution may move it past them."""

_BLOCK = 32


@compiled()
def find_highest(values: Floats, floor: float, scores: Floats, positions: Indices) -> float:
    """Fill `scores` and `positions` with the highest `values` above `floor`, and give the highest of all.

    They are in no order. If too few are above the floor, the other places hold it, at position -1.
    """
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
def admit(positions: Indices, working_set: Indices, size: int) -> int:
    """Append the positions that were found to the first `size` of a working set, and give its new size."""
    for position in positions:
        if position >= 0:
            working_set[size] = position
            size += 1
    return size

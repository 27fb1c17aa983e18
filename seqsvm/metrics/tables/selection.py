"""The best few scores of each row, in one pass."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.threads import checkpoint, strips


def best_columns(scores: Floats, count: int) -> Indices:
    """(rows, count): the columns of each row's highest scores, best first. Of equals, the first leads.

    >>> best_columns(np.array([[1.0, 3.0, 2.0, 3.0]]), 3).tolist()
    [[1, 3, 2]]
    """
    rows, width = scores.shape
    if count == 1 and width:
        first: Indices = scores.argmax(axis=1, keepdims=True)
        return first
    best = np.empty((rows, min(count, width)), np.intp)
    for strip in strips(rows, width):
        checkpoint()
        _select(np.ascontiguousarray(scores[strip], np.float64), best[strip])
    return best


@compiled()
def _select(scores: Floats, best: Indices) -> None:
    """An insertion sort of the best so far. Most scores fall short of these, and cost one comparison."""
    count = best.shape[1]
    highest = np.empty(count)
    for row in range(len(scores) if count else 0):
        values, columns = scores[row], best[row]
        least = -np.inf
        for column in range(len(values)):
            value = values[column]
            if column < count or value > least:
                place = min(column, count - 1)
                while place > 0 and value > highest[place - 1]:
                    highest[place], columns[place] = highest[place - 1], columns[place - 1]
                    place -= 1
                highest[place], columns[place] = value, column
                least = highest[min(column, count - 1)]

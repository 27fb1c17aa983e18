"""k-medoids under the kernel distance `r² = k(x, x) + k(y, y) − 2 k(x, y)`.

Items go to their nearest medoid, and each medoid becomes the member with the least summed `r²` to the
rest, until nothing changes. Starts are drawn in proportion to `r²`, as in k-means++.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.executor import spread
from seqsvm.core.threads import checkpoint
from seqsvm.gram.sources import GramSource

_MOST_ROUNDS = 100


@dataclass(frozen=True, eq=False)
class MedoidsSolution:
    medoids: Indices
    """Sorted rows of the source. There are fewer than were asked for if fewer items differ."""
    cost: float
    """The summed `r²` from each item to its medoid."""
    iterations: int
    converged: bool


def find_medoids(source: GramSource, rows: Indices, count: int, starts: int, seed: int) -> MedoidsSolution:
    """The best of several random starts."""
    solutions = spread(_from_one_start, source, [(rows, count, (seed, start)) for start in range(starts)])
    return min(solutions, key=lambda solution: solution.cost)


def _from_one_start(source: GramSource, job: tuple[Indices, int, tuple[int, int]]) -> MedoidsSolution:
    rows, count, seed = job
    medoids = _draw_starts(source, rows, count, np.random.default_rng(seed))
    for iteration in range(1, _MOST_ROUNDS + 1):
        nearest, distances = _assign(source, rows, medoids)
        nearest[np.searchsorted(rows, medoids)] = np.arange(len(medoids))  # so that no cluster is empty
        moved = [_most_central(source, rows[nearest == c], medoid) for c, medoid in enumerate(medoids)]
        settled = np.array_equal(moved, medoids)
        if settled or iteration == _MOST_ROUNDS:
            break
        medoids = np.array(moved)
    return MedoidsSolution(np.sort(medoids), float(distances.sum()), iteration, settled)


def _draw_starts(source: GramSource, rows: Indices, count: int, random: np.random.Generator) -> Indices:
    """Up to `count` distinct items, each drawn in proportion to its `r²` from the nearest one before it."""
    rounding = 16 * np.finfo(source.dtype).eps * np.abs(source.diagonal[rows])
    chosen, distances = [int(random.integers(len(rows)))], np.full(len(rows), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, _assign(source, rows, rows[chosen[-1:]])[1])
        distances[distances <= rounding] = 0  # copies of a chosen item
        distances[chosen[-1]] = 0
        if not distances.any():
            break
        chosen.append(random.choice(len(rows), p=distances / distances.sum()))
    return rows[chosen]


def _assign(source: GramSource, rows: Indices, medoids: Indices) -> tuple[Indices, Floats]:
    """Each row's nearest medoid, as a position in `medoids`, and its `r²` from it."""
    nearest, distances = np.empty(len(rows), np.intp), np.empty(len(rows))
    for strip, block in source.strips(rows, medoids):
        checkpoint()
        partial = source.diagonal[medoids] - 2 * block  # r², less the row's own k(x, x)
        nearest[strip], distances[strip] = partial.argmin(axis=1), partial.min(axis=1)
    return nearest, np.maximum(distances + source.diagonal[rows], 0)


def _most_central(source: GramSource, members: Indices, medoid: int) -> int:
    """The member with the least summed `r²` to the others."""
    checkpoint()
    sums = source.multiply(members, members, scipy.sparse.csr_array(np.ones((1, len(members)))))[:, 0]
    costs = len(members) * source.diagonal[members] - 2 * sums  # less a term that all members share
    # The medoid stays on a tie, or two equal members could swap for ever.
    return int(members[costs.argmin()]) if costs.min() < costs[members == medoid][0] else int(medoid)

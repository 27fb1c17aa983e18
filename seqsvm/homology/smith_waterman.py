"""Smith-Waterman scores of a query with sixteen subjects at once, one in each SIMD lane (Rognes 2011).

With `o` the cost of a gap's first letter and `g` that of each further one, the score is the largest `H`:

    H[i,j] = max(H[i-1,j-1] + S(x_i, y_j), E[i,j], F[i,j])
    E[i,j+1] = max(H[i,j] - o, E[i,j] - g, 0)        F[i+1,j] = max(H[i,j] - o, F[i,j] - g, 0)
"""

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.lanes import (
    ALIGNMENT_LANES,
    Lanes,
    aligned,
    load,
    maximum,
    saturating_add,
    store,
    subtract_to_zero,
    zeros_like,
)
from seqsvm.core.threads import checkpoint
from seqsvm.homology.packed import Packed
from seqsvm.homology.scoring import scoring_system

SATURATED = np.iinfo(np.int16).max
"""The score of a pair whose true one is too large for the lanes."""

_ROWS = 4  # of the table, filled in one pass, so that their chains of arithmetic overlap
_STEPS_PER_CALL = 2**26


def lane_scores(queries: Packed, subjects: Packed, query_rows: Indices, subject_rows: Indices) -> Indices:
    """The score of each pair of rows, up to `SATURATED`."""
    system, scores = scoring_system(queries.molecule), np.zeros(len(query_rows), np.int64)
    if not len(scores):
        return scores
    # The lanes all run to the end of the longest, so subjects of like length go together.
    order = np.lexsort((-subjects.lengths[subject_rows], query_rows))
    query_rows, subject_rows = query_rows[order], subject_rows[order]
    pairs = np.column_stack([
        queries.starts[query_rows], queries.lengths[query_rows],
        subjects.starts[subject_rows], subjects.lengths[subject_rows],
    ])  # fmt: skip
    costs = np.repeat([system.gap_open + system.gap_extend, system.gap_extend], ALIGNMENT_LANES).astype(
        np.int16
    )
    profile = aligned(_ROWS * len(system.matrix) * ALIGNMENT_LANES, "int16").reshape(
        _ROWS, -1, ALIGNMENT_LANES
    )
    edge, done = aligned(2 * int(pairs[:, 1].max()) * ALIGNMENT_LANES, "int16"), 0
    while done < len(pairs):
        checkpoint()
        done = _score_some(
            done, pairs, queries.codes, subjects.codes, system.matrix, costs, profile, edge, scores
        )
    return scores[np.argsort(order)]


@compiled()
def _score_some(
    first: int, pairs: Indices, queries: Indices, subjects: Indices, matrix: Indices, costs: Indices,
    profile: Indices, edge: Indices, scores: Indices,
) -> int:  # fmt: skip
    """Score the pairs from `first` for a while, and give the next. A pair is two starts and lengths."""
    steps, best = 0, np.empty(ALIGNMENT_LANES, np.int16)
    while first < len(pairs) and steps < _STEPS_PER_CALL:
        last = first + 1
        while last < min(first + ALIGNMENT_LANES, len(pairs)) and pairs[last, 0] == pairs[first, 0]:
            last += 1
        query, longest = queries[pairs[first, 0] : pairs[first, 0] + pairs[first, 1]], pairs[first, 3]
        edge[: 2 * len(query) * ALIGNMENT_LANES] = 0
        best[:] = 0
        for row in range(0, longest, _ROWS):
            _fill_profile(pairs[first:last], row, subjects, matrix, profile)
            _sweep(query, profile, costs, edge, best)
        for pair in range(first, last):
            scores[pair] = best[pair - first]
        first, steps = last, steps + len(query) * longest
    return first


@compiled(forceinline=True)
def _fill_profile(pairs: Indices, row: int, subjects: Indices, matrix: Indices, profile: Indices) -> None:
    """For the next rows of the table, each lane's score against each letter. A short lane reads padding."""
    for offset in range(_ROWS):
        for lane in range(len(pairs)):
            code = subjects[np.uint64(pairs[lane, 2] + min(row + offset, pairs[lane, 3]))]
            for letter in range(len(matrix)):
                profile[offset, letter, lane] = matrix[code, letter]


@compiled(forceinline=True)
def _cell(score: Lanes, corner: Lanes, e: Lanes, f: Lanes, o: Lanes, g: Lanes) -> tuple[Lanes, ...]:
    """This cell's `H`, the `E` to its right and the `F` below it."""
    h = maximum(maximum(saturating_add(corner, score), e), f)
    opened = subtract_to_zero(h, o)
    return h, maximum(opened, subtract_to_zero(e, g)), maximum(opened, subtract_to_zero(f, g))


@compiled()
def _sweep(query: Indices, profile: Indices, costs: Indices, edge: Indices, best: Indices) -> None:
    """Fill the next rows of the table. `edge` holds the last row's `H` and `F` by turns."""
    o, g, top, letters = load(costs, 0), load(costs, 1), load(best, 0), profile.shape[1]
    c0 = c1 = c2 = c3 = e0 = e1 = e2 = e3 = zeros_like(o)
    for j in range(len(query)):
        letter, above, f = np.int64(query[j]), load(edge, 2 * j), load(edge, 2 * j + 1)
        h0, e0, f = _cell(load(profile, letter), c0, e0, f, o, g)
        h1, e1, f = _cell(load(profile, letter + letters), c1, e1, f, o, g)
        h2, e2, f = _cell(load(profile, letter + 2 * letters), c2, e2, f, o, g)
        h3, e3, f = _cell(load(profile, letter + 3 * letters), c3, e3, f, o, g)
        c0, c1, c2, c3 = above, h0, h1, h2
        top = maximum(top, maximum(maximum(h0, h1), maximum(h2, h3)))
        store(edge, 2 * j, h3)
        store(edge, 2 * j + 1, f)
    store(best, 0, top)

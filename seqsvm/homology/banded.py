"""The best local alignment of one pair within a band of diagonals: its score, ends and identical letters.

The recurrence is that of `smith_waterman.py`. Each cell also carries where its alignment began and what it
holds, so there is no traceback, and memory grows only with the width of the band.
"""

from typing import NamedTuple

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.threads import checkpoint, spans
from seqsvm.homology.scoring import ScoringSystem

_CELLS_PER_CALL = 2**24
_X_DROP = 20
_HIGH = 2**32  # two counts share one integer, as `first × _HIGH + second`

Path = tuple[int, int, int]
"""An alignment so far: its score; its identical letters and columns; its start in the query and subject."""


class Alignment(NamedTuple):
    """It aligns `query[query_start:query_end]` with `subject[subject_start:subject_end]`."""

    score: int
    identical: int
    columns: int
    query_start: int
    query_end: int
    subject_start: int
    subject_end: int


class Pair(NamedTuple):
    """Two sequences' codes. The masked ones are scored, and the others say which letters are identical."""

    query: Indices
    subject: Indices
    unmasked_query: Indices
    unmasked_subject: Indices


def align_in_band(pair: Pair, system: ScoringSystem, diagonal: int, reach: int) -> Alignment:
    """The best alignment that keeps within `reach` of a diagonal."""
    low, high = max(diagonal - reach, 1 - len(pair.query)), min(diagonal + reach, len(pair.subject) - 1)
    first, last = max(0, -high), min(len(pair.query), len(pair.subject) - low)
    band, best = np.zeros((high - low + 2, 6), np.int64), np.zeros(5, np.int64)
    costs = system.gap_open + system.gap_extend, system.gap_extend
    for rows in spans(last - first, _CELLS_PER_CALL // len(band) + 1):
        checkpoint()
        _fill(*pair, system.matrix, costs, first + rows.start, first + rows.stop, low, band, best)
    score, counts, start, query_end, subject_end = best.tolist()
    query_start, subject_start = divmod(start, _HIGH)
    return Alignment(score, *divmod(counts, _HIGH), query_start, query_end, subject_start, subject_end)


def through_masks(alignment: Alignment, pair: Pair, system: ScoringSystem) -> Alignment:
    """Carry each end on, without gaps, as far as the letters under a mask would raise the score.

    Without this, two copies of a protein that ends in poly-Q would not cover each other. The score stays.
    """
    score, identical, columns, query_start, query_end, subject_start, subject_end = alignment
    query, subject = pair.unmasked_query, pair.unmasked_subject
    before, same_before = _best_run(query, query_start - 1, subject, subject_start - 1, -1, system.matrix)
    after, same_after = _best_run(query, query_end, subject, subject_end, 1, system.matrix)
    return Alignment(
        score, identical + same_before + same_after, columns + before + after,
        query_start - before, query_end + after, subject_start - before, subject_end + after,
    )  # fmt: skip


@compiled()
def _best_run(
    query: Indices, i: int, subject: Indices, j: int, step: int, matrix: Indices
) -> tuple[int, int]:
    """The length and identical letters of the best gapless alignment that starts with `i` and `j`."""
    score = best = length = identical = 0
    found = 0, 0
    while 0 <= i < len(query) and 0 <= j < len(subject) and score > best - _X_DROP:
        score += matrix[query[i], subject[j]]
        length += 1
        identical += query[i] == subject[j] and matrix[query[i], query[i]] > 0  # two X are not identical
        if score > best:
            best, found = score, (length, identical)
        i, j = i + step, j + step
    return found


@compiled(forceinline=True)
def _better(a: Path, b: Path) -> Path:
    """The first, if they tie. It has no branch, since the processor could not predict one."""
    second = -int(b[0] > a[0])  # all ones, or none
    return max(a[0], b[0]), a[1] ^ (a[1] ^ b[1]) & second, a[2] ^ (a[2] ^ b[2]) & second


@compiled(forceinline=True)
def _gap(opened: Path, extended: Path, costs: tuple[int, int]) -> Path:
    score, counts, start = _better(
        (opened[0] - costs[0], opened[1], opened[2]), (extended[0] - costs[1], extended[1], extended[2])
    )
    return score, counts + 1, start


@compiled()
def _fill(
    query: Indices, subject: Indices, unmasked_query: Indices, unmasked_subject: Indices, matrix: Indices,
    costs: tuple[int, int], first: int, last: int, low: int, band: Indices, best: Indices,
) -> None:  # fmt: skip
    """Fill the rows from `first` to `last`. For each diagonal from `low`, `band` holds the last row's `H`,
    and the `F` that comes down to it in the next row. `best` is the best path, and where it ends.
    """
    top = best[0]
    for i in range(first, last):
        letter, unmasked = np.uint64(query[i]), np.uint64(unmasked_query[i])
        known = matrix[unmasked, unmasked] > 0  # two X are not identical
        e: Path = (0, 0, 0)
        for column in range(max(0, i + low), min(len(subject), i + low + len(band) - 1)):
            j, at, left = np.uint64(column), np.uint64(column - i - low + 1), np.uint64(column - i - low)
            corner = _better((0, 0, i * _HIGH + column), (band[at, 0], band[at, 1], band[at, 2]))
            counts = corner[1] + _HIGH * (known & (unmasked == unmasked_subject[j])) + 1
            f = band[at, 3], band[at, 4], band[at, 5]
            h = _better(_better((corner[0] + matrix[letter, subject[j]], counts, corner[2]), f), e)
            e = _gap(h, e, costs)
            band[at, 0], band[at, 1], band[at, 2] = h
            band[left, 3], band[left, 4], band[left, 5] = _gap(h, f, costs)
            if h[0] > top:
                top = h[0]
                best[0], best[1], best[2], best[3], best[4] = h[0], h[1], h[2], i + 1, column + 1

"""The cheap part of a search: which subjects are worth aligning with a query.

1. Each seed that the two share is checked by comparing the fingerprints around it. One that passes adds
   to the subject's *support*, and the best is its *anchor*.
2. The anchor is extended both ways without gaps. That score, with the support, is the pair's *cheap score*.
3. The pair is a candidate if few unrelated sequences of those lengths would have such a score.

Neither step depends on the order of the seeds, so the outcome is a function of the pair alone. The exception
is a *crowded* query, for which too many seeds pass, as when every subject is a 16S gene. Seeds are taken
rarest first, so such a query can stop early and still have met its closest subjects.
"""

import math
from typing import NamedTuple

import numpy as np

from seqsvm.core.arrays import Indices, Mask
from seqsvm.core.compiled import compiled
from seqsvm.core.intrinsics import BYTES_COMPARED, count_equal, prefetch
from seqsvm.core.threads import checkpoint
from seqsvm.homology.packed import BLOCK, Packed
from seqsvm.homology.scoring import scoring_system
from seqsvm.homology.seeds import GROUP_BITS, SeedIndex, query_seeds

_SEEDS_PER_LETTER = 128  # a query is crowded if more than this pass
_KEPT_IF_CROWDED = 256
_ROWS_PER_CALL = 2**16
_SEED_MIDDLE = 6
_LEVELS = 33  # a count of places has from 0 to 32 bits


class _Filter(NamedTuple):
    window: int
    """How many fingerprints around a seed are compared."""
    least_agreement: int
    """Within the window, an identical letter counts 2 and another of the same group 1."""
    x_drop: int
    """An extension stops when its score has fallen so far."""
    lambda_: float
    """Karlin and Altschul's, without gaps."""
    least_surprise: float
    """A candidate's `λ S − ln(m n)` is at least this."""


_FILTERS = {
    "protein": _Filter(window=64, least_agreement=31, x_drop=20, lambda_=0.3176, least_surprise=1.0),
    "dna": _Filter(window=32, least_agreement=38, x_drop=16, lambda_=0.634, least_surprise=5.0),
}


class _Side(NamedTuple):
    """The queries or the subjects."""

    codes: Indices
    fingerprints: Indices
    starts: Indices
    lengths: Indices


class _Tally(NamedTuple):
    """What one query's seeds have found, by subject."""

    support: Indices
    anchor: Indices
    """Its agreement in the high half, and its place among the subjects' codes in the low half."""
    anchor_in_query: Indices
    touched: Indices
    """The subjects that have any support, in the order in which they were met."""


def find_candidates(queries: Packed, subjects: Packed, index: SeedIndex) -> tuple[Indices, Mask]:
    """A row of query, subject, diagonal and cheap score for each candidate; and the crowded queries.

    A diagonal is a place in the subject less the matching place in the query.
    """
    words, fingerprints = query_seeds(queries)
    query_side = _Side(queries.codes, fingerprints, queries.starts, queries.lengths)
    subject_side = _Side(subjects.codes, index.fingerprints, subjects.starts, subjects.lengths)
    owners = np.repeat(np.arange(-1, len(subjects), dtype=np.int32), np.diff([0, *subjects.starts]) // BLOCK)
    tally = _Tally(*np.zeros((4, len(subjects) + 1), np.int64))
    matrix, settings = scoring_system(queries.molecule).matrix, _FILTERS[queries.molecule]
    crowded, found, done = np.zeros(len(queries), np.bool_), [np.empty((0, 4), np.int64)], 0
    while done < len(queries):
        checkpoint()
        rows = np.empty((_ROWS_PER_CALL + len(subjects), 4), np.int64)
        done, filled = _scan(
            done, query_side, words, subject_side, index.bounds, index.places, owners, matrix, settings,
            tally, crowded, rows,
        )  # fmt: skip
        found.append(rows[:filled])
    return np.concatenate(found), crowded


@compiled()
def _scan(
    first: int, queries: _Side, words: Indices, subjects: _Side, bounds: Indices, places: Indices,
    owners: Indices, matrix: Indices, settings: _Filter, tally: _Tally, crowded: Mask, rows: Indices,
) -> tuple[int, int]:  # fmt: skip
    """Fill `rows` for the queries from `first`, until it is full. Gives the next query and the rows used."""
    filled = 0
    for query in range(first, len(crowded)):
        if filled > _ROWS_PER_CALL:
            return query, filled
        start, length = queries.starts[query], queries.lengths[query]
        met, crowded[query] = _tally_seeds(
            start, length, words, queries.fingerprints, subjects.fingerprints, bounds, places, owners,
            settings, tally,
        )  # fmt: skip
        touched = tally.touched[:met]
        least_support = _support_of_best(touched, tally.support) if crowded[query] else 0
        ties_left = _KEPT_IF_CROWDED
        for subject in touched:
            support, in_query = tally.support[subject], tally.anchor_in_query[subject]
            in_subject = tally.anchor[subject] & 0xFFFFFFFF
            tally.support[subject] = tally.anchor[subject] = 0
            ties_left -= support == least_support
            if support < least_support or (support == least_support and ties_left < 0):
                continue
            cheap = support // settings.window
            cheap += _extend(queries.codes, in_query, subjects.codes, in_subject, matrix, settings.x_drop)
            if (
                settings.lambda_ * cheap - math.log(length * subjects.lengths[subject])
                >= settings.least_surprise
            ):
                rows[filled, 0], rows[filled, 1], rows[filled, 3] = query, subject, cheap
                rows[filled, 2] = (in_subject - subjects.starts[subject]) - (in_query - start)
                filled += 1
    return len(crowded), filled


@compiled()
def _tally_seeds(
    start: int, length: int, words: Indices, ours: Indices, theirs: Indices, bounds: Indices,
    places: Indices, owners: Indices, settings: _Filter, tally: _Tally,
) -> tuple[int, bool]:  # fmt: skip
    """Check one query's seeds. Gives how many subjects were touched, and whether it is crowded."""
    support, anchor, anchor_in_query, touched = tally
    seeds, shift = _rarest_first(start, length, words, bounds), _SEED_MIDDLE - settings.window // 2
    met = passed = 0
    for seed in range(len(seeds)):
        # Nearly every read here would miss the processor's cache, so ask ahead for the later seeds' data.
        if seed + 4 < len(seeds):
            prefetch(places, seeds[seed + 4, 1])
            for entry in range(seeds[seed + 1, 1], seeds[seed + 1, 2]):
                prefetch(theirs, places[np.uint64(entry)] + shift)
                prefetch(theirs, places[np.uint64(entry)] + shift + settings.window - 1)
        in_query = seeds[seed, 0]
        for entry in range(seeds[seed, 1], seeds[seed, 2]):
            in_subject = np.int64(places[np.uint64(entry)])
            i, j = in_query + shift, in_subject + shift
            agreement = count_equal(ours, i, theirs, j, 0xFF) + count_equal(ours, i, theirs, j, GROUP_BITS)
            if settings.window > BYTES_COMPARED:
                i, j = i + BYTES_COMPARED, j + BYTES_COMPARED
                agreement += count_equal(ours, i, theirs, j, 0xFF)
                agreement += count_equal(ours, i, theirs, j, GROUP_BITS)
            if agreement < settings.least_agreement:
                continue
            passed += 1
            subject = np.uint64(owners[np.uint64(in_subject // BLOCK)])
            touched[met] = subject  # it counts only if this is the first that we see of it
            met += support[subject] == 0
            support[subject] += agreement
            rank = agreement << 32 | in_subject
            if rank > anchor[subject] or (rank == anchor[subject] and in_query > anchor_in_query[subject]):
                anchor[subject], anchor_in_query[subject] = rank, in_query
        if passed > _SEEDS_PER_LETTER * length:
            return met, True
    return met, False


@compiled()
def _rarest_first(start: int, length: int, words: Indices, bounds: Indices) -> Indices:
    """For each seed of a query that any subject has: its place, and its range in the index's `places`.

    It is a counting sort, by the logarithm of the range's size.
    """
    unsorted, count = np.empty((length * len(words), 4), np.int64), 0
    for shape in range(len(words)):
        for place in range(start, start + length):
            first, last = bounds[shape, words[shape, place]], bounds[shape, words[shape, place] + 1]
            unsorted[count, 0], unsorted[count, 1], unsorted[count, 2] = place, first, last
            count += last > first
    ends = np.zeros(_LEVELS + 1, np.int64)
    for seed in range(count):
        unsorted[seed, 3] = math.frexp(float(unsorted[seed, 2] - unsorted[seed, 1]))[1]
        ends[unsorted[seed, 3] + 1] += 1
    for level in range(1, len(ends)):
        ends[level] += ends[level - 1]
    seeds = np.empty((count, 3), np.int64)
    for seed in range(count):
        row = ends[unsorted[seed, 3]]
        ends[unsorted[seed, 3]] += 1
        seeds[row, 0], seeds[row, 1], seeds[row, 2] = unsorted[seed, 0], unsorted[seed, 1], unsorted[seed, 2]
    return seeds


@compiled()
def _support_of_best(touched: Indices, support: Indices) -> int:
    """The highest support that `_KEPT_IF_CROWDED` subjects reach, by bisection. With fewer it is 0."""
    values, low, high = np.empty(len(touched), np.int64), 0, 0
    for place, subject in enumerate(touched):
        values[place] = support[subject]
        high = max(high, support[subject])
    while low < high:
        middle, reaching = (low + high + 1) // 2, 0
        for value in values:
            reaching += value >= middle
        low, high = (middle, high) if reaching >= _KEPT_IF_CROWDED else (low, middle - 1)
    return low


@compiled(forceinline=True)
def _extend(
    query: Indices, in_query: int, subject: Indices, in_subject: int, matrix: Indices, x_drop: int
) -> int:
    """The score of the best gapless alignment through an anchor. Padding stops it at either end."""
    total = 0
    for step in (1, -1):
        i, j = (in_query, in_subject) if step == 1 else (in_query - 1, in_subject - 1)
        score = best = 0
        while score > best - x_drop:
            score += matrix[query[np.uint64(i)], subject[np.uint64(j)]]
            best = max(best, score)
            i, j = i + step, j + step
        total += best
    return total

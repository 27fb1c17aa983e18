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

_KEPT_IF_CROWDED = 192
_ROWS_PER_CALL = 2**16
_SEED_MIDDLE = 6
_GOLDEN_RATIO = 0.618
_LOW_HALF = 2**32 - 1
_LEVELS = 33  # a count of places has from 0 to 32 bits


class _Filter(NamedTuple):
    window: int
    """How many fingerprints around a seed are compared."""
    least_agreement: int
    """Within the window, an identical letter counts 2 and another of the same group 1."""
    allowance: float
    """Less is asked by this much for each place in the window where the query is masked or has ended."""
    most_seeds: int
    """A query is crowded if more seeds pass than this for each of its letters."""
    x_drop: int
    """An extension stops when its score has fallen so far."""
    least_surprise: float
    """A candidate's `λ S − ln(m n)` is at least this."""


_FILTERS = {
    "protein": _Filter(64, least_agreement=30, allowance=0.3, most_seeds=128, x_drop=16, least_surprise=1.0),
    "dna": _Filter(32, least_agreement=38, allowance=0.6, most_seeds=32, x_drop=16, least_surprise=7.5),
}


class _Side(NamedTuple):
    """The queries or the subjects."""

    codes: Indices
    starts: Indices
    lengths: Indices


class _QuerySeeds(NamedTuple):
    """By place among the queries' codes."""

    words: Indices
    fingerprints: Indices
    least_agreement: Indices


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
    system, settings = scoring_system(queries.molecule), _FILTERS[queries.molecule]
    seeds = _QuerySeeds(*query_seeds(queries), _least_agreements(queries.codes >= system.unknown, settings))
    ours, theirs = (_Side(side.codes, side.starts, side.lengths) for side in (queries, subjects))
    tally = _Tally(*np.zeros((4, len(subjects) + 1), np.int64))
    crowded, found, done = np.zeros(len(queries), np.bool_), [np.empty((0, 4), np.int64)], 0
    rows = np.empty((_ROWS_PER_CALL + len(subjects), 4), np.int64)
    while done < len(queries):
        checkpoint()
        done, filled = _scan(
            done, ours, seeds, theirs, index, system.matrix, system.ungapped_lambda, settings, tally,
            crowded, rows,
        )  # fmt: skip
        found.append(rows[:filled].copy())
    return np.concatenate(found), crowded


def _least_agreements(blank: Mask, settings: _Filter) -> Indices:
    """What a seed at each place must reach. Without the allowance, peptides would seldom pass."""
    before = settings.window // 2 - _SEED_MIDDLE
    totals = np.cumsum(np.pad(blank, (before + 1, settings.window - before - 1)), dtype=np.int32)
    blanks = totals[settings.window :] - totals[: -settings.window]
    return (settings.least_agreement - (settings.allowance * blanks).astype(np.uint8)).astype(np.uint8)


@compiled()
def _scan(
    first: int, queries: _Side, seeds: _QuerySeeds, subjects: _Side, index: SeedIndex, matrix: Indices,
    lambda_: float, settings: _Filter, tally: _Tally, crowded: Mask, rows: Indices,
) -> tuple[int, int]:  # fmt: skip
    """Fill `rows` for the queries from `first`, until it is full. Gives the next query and the rows used."""
    support, anchor, filled = tally.support, tally.anchor, 0
    for query in range(first, len(crowded)):
        if filled > _ROWS_PER_CALL:
            return query, filled
        start, length = queries.starts[query], queries.lengths[query]
        met, crowded[query] = _tally_seeds(start, length, seeds, index, settings, tally)
        touched = tally.touched[:met]
        chosen = _best_supported(touched, support) if crowded[query] else touched
        filled += _extend_anchors(
            query, chosen, queries, subjects, matrix, lambda_, settings, tally, rows[filled:]
        )
        for subject in touched:
            support[subject] = anchor[subject] = 0
    return len(crowded), filled


@compiled()
def _tally_seeds(
    start: int, length: int, query: _QuerySeeds, index: SeedIndex, settings: _Filter, tally: _Tally
) -> tuple[int, bool]:
    """Check one query's seeds. Gives how many subjects were touched, and whether it is crowded."""
    words, ours, least_agreement = query
    bounds, places, theirs, owners = index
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
        in_query, least = np.int64(seeds[seed, 0]), least_agreement[seeds[seed, 0]]
        for entry in range(seeds[seed, 1], seeds[seed, 2]):
            in_subject = np.int64(places[np.uint64(entry)])
            i, j = in_query + shift, in_subject + shift
            agreement = count_equal(ours, i, theirs, j, 0xFF) + count_equal(ours, i, theirs, j, GROUP_BITS)
            if settings.window > BYTES_COMPARED:
                i, j = i + BYTES_COMPARED, j + BYTES_COMPARED
                agreement += count_equal(ours, i, theirs, j, 0xFF)
                agreement += count_equal(ours, i, theirs, j, GROUP_BITS)
            if agreement < least:
                continue
            passed += 1
            subject = np.uint64(owners[np.uint64(in_subject // BLOCK)])
            touched[met] = subject  # it counts only if this is the first that we see of it
            met += support[subject] == 0
            support[subject] += agreement
            rank = agreement << 32 | in_subject
            if rank > anchor[subject] or (rank == anchor[subject] and in_query > anchor_in_query[subject]):
                anchor[subject], anchor_in_query[subject] = rank, in_query
        if passed > settings.most_seeds * length:
            return met, True
    return met, False


@compiled()
def _rarest_first(start: int, length: int, words: Indices, bounds: Indices) -> Indices:
    """For each seed of a query that any subject has: its place, and its range in the index's `places`.

    It is a counting sort, by the logarithm of the range's size. Seeds that tie are scattered along the query,
    so that one which stops early has still been compared from end to end.
    """
    stride = int(_GOLDEN_RATIO * length)
    while math.gcd(stride, length) > 1:
        stride += 1
    unsorted, count = np.empty((length * len(words), 4), np.uint32), 0
    for shape in range(len(words)):
        for turn in range(length):
            place = start + turn * stride % length
            first, last = bounds[shape, words[shape, place]], bounds[shape, words[shape, place] + 1]
            unsorted[count, 0], unsorted[count, 1], unsorted[count, 2] = place, first, last
            count += last > first
    ends = np.zeros(_LEVELS + 1, np.int64)
    for seed in range(count):
        unsorted[seed, 3] = math.frexp(float(unsorted[seed, 2] - unsorted[seed, 1]))[1]
        ends[unsorted[seed, 3] + 1] += 1
    for level in range(1, len(ends)):
        ends[level] += ends[level - 1]
    seeds = np.empty((count, 3), np.uint32)
    for seed in range(count):
        row = ends[unsorted[seed, 3]]
        ends[unsorted[seed, 3]] += 1
        seeds[row, 0], seeds[row, 1], seeds[row, 2] = unsorted[seed, 0], unsorted[seed, 1], unsorted[seed, 2]
    return seeds


@compiled()
def _best_supported(touched: Indices, support: Indices) -> Indices:
    """The `_KEPT_IF_CROWDED` subjects that have most support. Of those that tie, the first met are kept."""
    values, low, high = np.empty(len(touched), np.int64), 0, 0
    for place, subject in enumerate(touched):
        values[place] = support[subject]
        high = max(high, support[subject])
    above = 0  # how many have more than `high`
    while low < high:  # a bisection for the least support that is kept
        middle, reaching = (low + high + 1) // 2, 0
        for place in range(len(values)):
            reaching += values[place] >= middle
        if reaching >= _KEPT_IF_CROWDED:
            low = middle
        else:
            high, above = middle - 1, reaching
    chosen, count, ties_left = np.empty(_KEPT_IF_CROWDED, np.int64), 0, _KEPT_IF_CROWDED - above
    for place in range(len(values)):
        if values[place] > low or (values[place] == low and ties_left > 0):
            ties_left -= values[place] == low
            chosen[count] = touched[place]
            count += 1
    return chosen[:count]


@compiled()
def _extend_anchors(
    query: int, chosen: Indices, queries: _Side, subjects: _Side, matrix: Indices, lambda_: float,
    settings: _Filter, tally: _Tally, rows: Indices,
) -> int:  # fmt: skip
    """Write a row for each of the chosen subjects that is a candidate, and say how many there are."""
    ours, theirs, starts, lengths = queries.codes, subjects.codes, subjects.starts, subjects.lengths
    support, anchor, anchor_in_query, _ = tally
    start, length, filled = queries.starts[query], queries.lengths[query], 0
    for place, subject in enumerate(chosen):
        later = anchor[chosen[min(place + 2, len(chosen) - 1)]] & _LOW_HALF
        prefetch(theirs, later - BLOCK // 2)
        prefetch(theirs, later + BLOCK // 2)
        in_query, in_subject = anchor_in_query[subject], anchor[subject] & _LOW_HALF
        cheap = support[subject] // settings.window
        for step in (1, -1):  # padding stops the extension at the end of either sequence
            i, j = (in_query, in_subject) if step == 1 else (in_query - 1, in_subject - 1)
            score = best = 0
            while score > best - settings.x_drop:
                score += matrix[ours[np.uint64(i)], theirs[np.uint64(j)]]
                best = max(best, score)
                i, j = i + step, j + step
            cheap += best
        if lambda_ * cheap - math.log(length * lengths[subject]) >= settings.least_surprise:
            rows[filled, 0], rows[filled, 1], rows[filled, 3] = query, subject, cheap
            rows[filled, 2] = (in_subject - starts[subject]) - (in_query - start)
            filled += 1
    return filled

"""Aligning chosen pairs of sequences, each in the way that its size allows."""

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.homology.banded import Alignment, Pair, align_in_band, through_masks
from seqsvm.homology.packed import Packed
from seqsvm.homology.scoring import scoring_system
from seqsvm.homology.smith_waterman import SATURATED, lane_scores

MOST_CELLS = 2**26  # a larger pair is aligned only near its anchor's diagonal
_REACH_IF_LARGE = 128
_FIRST_REACH, _WIDENING = 8, 3


def score_pairs(queries: Packed, subjects: Packed, pairs: Indices) -> Indices:
    """The Smith-Waterman score for each row of query, subject and diagonal."""
    system, scores = scoring_system(queries.molecule), np.zeros(len(pairs), np.int64)
    large = queries.lengths[pairs[:, 0]] * subjects.lengths[pairs[:, 1]] > MOST_CELLS
    scores[~large] = lane_scores(queries, subjects, pairs[~large, 0], pairs[~large, 1])
    for row in np.flatnonzero(large | (scores == SATURATED)):
        query, subject, diagonal = pairs[row].tolist()
        pair = _pair(queries, query, subjects, subject)
        scores[row] = align_in_band(pair, system, diagonal, _full_reach(pair)).score
    return scores


def align_pair(
    queries: Packed, query: int, subjects: Packed, subject: int, diagonal: int, score: int
) -> Alignment:
    """An alignment that has the pair's known score. Most lie in a narrow band, so the band starts narrow."""
    system, pair = scoring_system(queries.molecule), _pair(queries, query, subjects, subject)
    reach, full_reach = _FIRST_REACH, _full_reach(pair)
    while True:
        alignment = align_in_band(pair, system, diagonal, min(reach, full_reach))
        if alignment.score >= score or reach >= full_reach:
            return through_masks(alignment, pair, system)
        reach *= _WIDENING


def _pair(queries: Packed, query: int, subjects: Packed, subject: int) -> Pair:
    ours, theirs = queries.span(query), subjects.span(subject)
    return Pair(
        queries.codes[ours], subjects.codes[theirs], queries.unmasked[ours], subjects.unmasked[theirs]
    )


def _full_reach(pair: Pair) -> int:
    m, n = len(pair.query), len(pair.subject)
    return _REACH_IF_LARGE if m * n > MOST_CELLS else m + n

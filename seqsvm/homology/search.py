"""The steps of a search, for batches of queries on threads or on a cluster."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from seqsvm.core import memory
from seqsvm.core.arrays import Indices, lengths_of
from seqsvm.core.executor import current_cluster, spread
from seqsvm.core.items import take
from seqsvm.core.state import remembered
from seqsvm.core.threads import spans
from seqsvm.homology.candidates import Candidates
from seqsvm.homology.composition import lambda_ratios
from seqsvm.homology.hits import Alignments, Hits
from seqsvm.homology.packed import STRANDS, Packed
from seqsvm.homology.pairs import MOST_CELLS, align_pair, score_pairs
from seqsvm.homology.prefilter import find_candidates
from seqsvm.homology.scoring import Molecule, scoring_system
from seqsvm.homology.seeds import SeedIndex
from seqsvm.letters.alphabets import batches

_LETTERS_PER_JOB = 2**15
_HITS_PER_JOB = 512
_MOST_IDLE_SHARE = 0.05  # of the budget, for an index between searches
_CHEAP_IF_IDENTICAL = np.iinfo(np.int32).max


@dataclass(frozen=True, eq=False)
class Subjects:
    """The sequences that are searched, with what is derived from them when it is first needed."""

    sequences: list[str]
    molecule: Molecule

    @remembered
    def packed(self) -> Packed:
        return Packed.of(self.sequences, self.molecule)

    @remembered
    def index(self) -> SeedIndex:
        return SeedIndex.of(self.packed)

    @remembered
    def rows(self) -> dict[str, list[int]]:
        """Where the copies of each sequence are."""
        rows: dict[str, list[int]] = {}
        for row, sequence in enumerate(self.sequences):
            rows.setdefault(sequence, []).append(row)
        return rows

    def drop_costly_index(self) -> None:
        """Let the index go if it takes much of the budget. Another search would build it again."""
        index = vars(self).get("index", ())
        if sum(array.nbytes for array in index) > _MOST_IDLE_SHARE * memory.budget():
            del vars(self)["index"]

    def __getstate__(self) -> dict[str, object]:
        # A cluster's workers build the index again, which is quicker than sending it.
        return {"sequences": self.sequences, "molecule": self.molecule}


class _Batch(NamedTuple):
    queries: list[str]
    most: int | None
    align_crowded: bool


def search(
    subjects: Subjects, queries: list[str], most: int | None, align_crowded: bool = True
) -> Candidates:
    """Each query's candidates, aligned. Without `align_crowded`, a crowded query is only marked."""
    if not queries or not subjects.sequences:
        return Candidates.none(len(queries))
    if not current_cluster():
        _ = subjects.index  # built here, or each thread would build its own
    parts = batches(queries, _LETTERS_PER_JOB)
    jobs = [_Batch(queries[part], most, align_crowded) for part in parts]
    found = Candidates.joined(spread(_filter_batch, subjects, jobs))

    same_as = _rows_with_the_same_score(found, subjects, queries)
    to_align = np.flatnonzero(same_as == np.arange(len(same_as)))
    distinct, alignments = found.take(to_align), []
    for part in parts:
        alignments.append((queries[part], distinct.of_queries(np.arange(part.start, part.stop))))
    scores = np.zeros(len(same_as), np.int32)
    scores[to_align] = np.concatenate(spread(_score_batch, subjects, alignments))
    return replace(found, score=scores[same_as])


def _rows_with_the_same_score(found: Candidates, subjects: Subjects, queries: list[str]) -> Indices:
    """For each candidate, the one to align in its place, which may be itself.

    Where the queries are subjects too, most pairs are found in both directions, and have one score. A pair
    that is aligned only in a band is the exception, since each direction has its own band.
    """
    own_rows = np.array([subjects.rows.get(query, [-1])[0] for query in queries])[found.query]
    cells = lengths_of(queries)[found.query] * subjects.packed.lengths[found.subject]
    shared = np.flatnonzero((own_rows >= 0) & (found.strand == 0) & (cells <= MOST_CELLS))
    low, high = np.sort([own_rows[shared], found.subject[shared]], axis=0)
    _, first, pair = np.unique(low * len(subjects.sequences) + high, return_index=True, return_inverse=True)
    same_as = np.arange(len(found.query))
    same_as[shared] = shared[first[pair]]
    return same_as


def _filter_batch(subjects: Subjects, batch: _Batch) -> Candidates:
    strands = STRANDS[subjects.molecule]
    queries = Packed.of_strands(batch.queries, subjects.molecule)
    rows, crowded_strands = find_candidates(queries, subjects.packed, subjects.index)
    crowded = np.logical_or.reduce(crowded_strands.reshape(-1, strands), axis=1)
    # A crowded query may have stopped before it met its own copy, which must be among its hits.
    copies = [
        (query * strands, subjects.rows[batch.queries[query]][0], 0, _CHEAP_IF_IDENTICAL)
        for query in np.flatnonzero(crowded)
        if batch.queries[query] in subjects.rows
    ]
    strand_row, subject, diagonal, cheap = np.vstack([rows, np.array(copies, np.int64).reshape(-1, 4)]).T
    query, strand = np.divmod(strand_row, strands)
    found = Candidates.unaligned(crowded, np.column_stack([query, subject, strand, diagonal, cheap]))
    found = found.within_limits(subjects.molecule, batch.most)
    if not batch.align_crowded:
        found = found.take(~found.crowded[found.query])
    return replace(found, lambda_ratio=lambda_ratios(queries, subjects.packed, _pairs(found, strands)))


def _score_batch(subjects: Subjects, job: tuple[list[str], Candidates]) -> Indices:
    queries = Packed.of_strands(job[0], subjects.molecule)
    return score_pairs(queries, subjects.packed, _pairs(job[1], STRANDS[subjects.molecule]))


def _pairs(found: Candidates, strands: int) -> Indices:
    """A row of the query's strand, the subject and the diagonal for each candidate."""
    return np.column_stack([found.query * strands + found.strand, found.subject, found.diagonal])


def as_hits(found: Candidates, subjects: Subjects, queries: list[str], least_bits: float) -> Hits:
    """The candidates that score well enough, each pair on its better strand."""
    system, strands = scoring_system(subjects.molecule), STRANDS[subjects.molecule]
    found = found.take((found.score > 0) & (system.bits(found.score) >= least_bits))
    found = found.take(np.lexsort((found.strand, found.subject, -found.score, found.query)))
    pairs = found.query.astype(np.int64) * len(subjects.sequences) + found.subject
    found = found.take(np.sort(np.unique(pairs, return_index=True)[1]))
    lengths = lengths_of(subjects.sequences)
    adjusted = found.score * found.lambda_ratio.astype(float)
    evalues = system.evalues(adjusted, lengths_of(queries)[found.query], lengths[found.subject])
    # As in BLAST, the whole database gives as many chance hits as if it were all like this subject.
    evalues *= strands * lengths.sum() / lengths[found.subject]
    return Hits(
        shape=(len(queries), len(subjects.sequences)),
        crowded=found.crowded,
        query=found.query.astype(np.int64),
        subject=found.subject.astype(np.int64),
        score=found.score.astype(np.int64),
        bits=system.bits(found.score),
        evalue=evalues,
        reverse=found.strand == 1,
        diagonal=found.diagonal,
    )


def align(subjects: Subjects, queries: list[str], hits: Hits) -> Alignments:
    """The alignment of each hit."""
    jobs = []
    for part in spans(len(hits), _HITS_PER_JOB):
        rows, numbers = np.unique(hits.query[part], return_inverse=True)
        strand_rows = numbers * STRANDS[subjects.molecule] + hits.reverse[part]
        columns = strand_rows, hits.subject[part], hits.diagonal[part], hits.score[part]
        jobs.append((take(queries, rows), np.column_stack(columns)))
    if jobs and not current_cluster():
        _ = subjects.packed  # built here, or each thread would build its own
    counts = np.concatenate([np.empty((0, 4), np.int64), *spread(_align_batch, subjects, jobs)])
    identical, length, in_query, in_subject = counts.T
    query_coverage = in_query / lengths_of(queries)[hits.query]
    return Alignments(
        identical, length, query_coverage, in_subject / lengths_of(subjects.sequences)[hits.subject]
    )


def _align_batch(subjects: Subjects, job: tuple[list[str], Indices]) -> Indices:
    """For each hit: its identical letters, its columns, and its letters of the query and of the subject."""
    queries, counts = Packed.of_strands(job[0], subjects.molecule), []
    for query, subject, diagonal, score in job[1].tolist():
        found = align_pair(queries, query, subjects.packed, subject, diagonal, score)
        in_query, in_subject = found.query_end - found.query_start, found.subject_end - found.subject_start
        counts.append((found.identical, found.columns, in_query, in_subject))
    return np.array(counts, np.int64)

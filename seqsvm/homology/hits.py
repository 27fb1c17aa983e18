"""What a search finds."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from seqsvm.core.arrays import Floats, Indices, Mask, Sparse

NO_HIT = "this sequence has no significant hit among the training sequences"

MAX_EVALUE = 0.001
"""By default, a hit is significant if chance would give no more than this many as good."""


@dataclass(frozen=True, eq=False)
class Hits:
    """A table with one row for each pair of a query and a subject that was found.

    The rows are in order of query, then from the highest score down, then in order of subject.
    """

    shape: tuple[int, int]
    """How many queries and subjects were searched."""
    crowded: Mask
    """For each query, whether a limit kept some of its candidates from being aligned."""
    query: Indices
    subject: Indices
    score: Indices
    """The Smith-Waterman score of the masked sequences."""
    bits: Floats
    evalue: Floats
    """How many hits as good the query would have by chance, in this database."""
    reverse: Mask
    """For DNA, whether it is the query's reverse complement that matches."""
    diagonal: Indices
    """Where the pair was first seen to match: a place in the subject less that in the query's strand."""

    def __len__(self) -> int:
        return len(self.query)

    def take(self, rows: Indices | Mask) -> Self:
        """Some of the hits. Queries and subjects keep their numbers."""
        columns = ("query", "subject", "score", "bits", "evalue", "reverse", "diagonal")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def significant(self, max_evalue: float = MAX_EVALUE) -> Self:
        """The hits that chance would seldom give."""
        return self.take(self.evalue <= max_evalue)

    def best(self, count: int = 1) -> Self:
        """The first `count` hits of each query, or as many as it has."""
        return self.take(ranks_within_queries(self.query) < count)

    def matrix(self, values: Floats) -> Sparse:
        """The (queries, subjects) matrix that holds a value for each hit, such as its `bits`."""
        matrix = csr_array((values, (self.query.astype(np.int32), self.subject.astype(np.int32))), self.shape)
        matrix.sort_indices()
        return matrix


@dataclass(frozen=True, eq=False)
class Alignments:
    """What the alignments of some hits hold, in the order of the hits."""

    identical: Indices
    columns: Indices
    """The length of the alignment, with its gaps."""
    query_coverage: Floats
    subject_coverage: Floats
    """The share of the sequence, from 0 to 1, that lies within the alignment."""

    @property
    def identity(self) -> Floats:
        """The share of the columns that hold identical letters, as BLAST counts it."""
        identity: Floats = self.identical / self.columns
        return identity


def ranks_within_queries(queries: Indices) -> Indices:
    """For the rows of a table that is sorted by query: each one's place, from 0, among those of its query.

    >>> ranks_within_queries(np.array([0, 0, 0, 4, 4])).tolist()
    [0, 1, 2, 0, 1]
    """
    return np.arange(len(queries)) - np.searchsorted(queries, queries)

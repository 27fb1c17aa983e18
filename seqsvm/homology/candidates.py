"""The pairs that pass the prefilter, and the limit on how many of them a query aligns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from seqsvm.core.arrays import Array, Floats, Indices, Mask
from seqsvm.core.state import State
from seqsvm.homology.hits import ranks_within_queries
from seqsvm.homology.scoring import Molecule, scoring_system

_BUDGET_BITS = {"protein": 2**15, "dna": 2**13}
_ALWAYS_ALLOWED = 64  # no candidate counts for more than this share of the budget
_COLUMNS = ("query", "subject", "strand", "diagonal", "cheap", "score", "lambda_ratio")


class Candidates(State, tag="search_candidates"):
    """A row for each subject and strand of a query that is worth aligning. The cache holds this table."""

    crowded: Mask
    """For each query, whether a limit left out some of its candidates."""
    query: Indices
    subject: Indices
    strand: Indices
    """1 for the query's reverse complement, and otherwise 0."""
    diagonal: Indices
    cheap: Indices
    score: Indices
    """Smith-Waterman's, or 0 before the pair is aligned."""
    lambda_ratio: Floats
    """What the score is multiplied by in the E-value, for the pair's composition."""

    @classmethod
    def unaligned(cls, crowded: Mask, rows: Indices) -> Self:
        """From rows of query, subject, strand, diagonal and cheap score."""
        query, subject, strand, diagonal, cheap = rows.astype(np.int32).T.copy()
        ratios = np.ones(len(rows), np.float32)
        return cls(crowded, query, subject, strand, diagonal, cheap, np.zeros_like(cheap), ratios)

    @classmethod
    def none(cls, queries: int) -> Self:
        return cls.unaligned(np.zeros(queries, np.bool_), np.empty((0, 5), np.int32))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """One table for the queries of all the parts, in their order. There is at least one part."""
        firsts = np.cumsum([0, *(len(part.crowded) for part in parts[:-1])]).tolist()
        parts = [replace(part, query=part.query + first) for part, first in zip(parts, firsts, strict=True)]
        return cls(*(_end_to_end(parts, name) for name in ("crowded", *_COLUMNS)))

    def take(self, rows: Indices | Mask) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    def of_queries(self, queries: Indices) -> Self:
        """The table for these queries, which may repeat, numbered afresh. The rows are in order of query."""
        firsts, ends = np.searchsorted(self.query, queries), np.searchsorted(self.query, queries, "right")
        counts = ends - firsts
        numbers = np.repeat(np.arange(len(queries), dtype=np.int32), counts)
        rows = np.arange(len(numbers)) + (ends - np.cumsum(counts))[numbers]
        return replace(self.take(rows), query=numbers, crowded=self.crowded[queries])

    def within_limits(self, molecule: Molecule, most: int | None) -> Self:
        """Each query's best by cheap score, until those scores add up to the budget or there are `most`.

        Near copies say much the same as one another, while weak hits are many and each says little. So the
        budget is in bits, and allows 64 of the first or many hundreds of the second.
        """
        ranked = self.take(np.lexsort((self.strand, self.subject, -self.cheap, self.query)))
        firsts = np.searchsorted(ranked.query, ranked.query)
        budget, bits = _BUDGET_BITS[molecule], scoring_system(molecule).bits(ranked.cheap)
        costs = np.minimum(bits, budget // _ALWAYS_ALLOWED).astype(np.int64)
        spent = np.cumsum(costs) - costs
        kept = spent - spent[firsts] < budget
        if most is not None:
            kept &= ranks_within_queries(ranked.query) < most
        crowded = self.crowded.copy()
        crowded[ranked.query[~kept]] = True
        return replace(ranked.take(kept), crowded=crowded)


def _end_to_end(parts: Sequence[Candidates], name: str) -> Array:
    return np.concatenate([getattr(part, name) for part in parts])

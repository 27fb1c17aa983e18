"""A set of sequences to search."""

from dataclasses import replace
from typing import Self

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.items import take
from seqsvm.core.state import State, remembered, require
from seqsvm.homology.hits import MAX_EVALUE, Alignments, Hits
from seqsvm.homology.scoring import Molecule, molecule_of
from seqsvm.homology.search import Subjects, align, as_hits
from seqsvm.homology.sharing import shared_search
from seqsvm.letters.residues import Alphabet, residues

LEAST_BITS = 30.0
"""By default, a search lists no weaker hit."""

_ALIGNED_FOR_BEST_HITS = 16  # they fill the SIMD lanes, and so cost no more than one


class Database(State, tag="sequence_database"):
    """Protein or DNA sequences to search. A file holds just the sequences: the index is built when needed.

    >>> database = Database.of(["GSHMTEYKLVVVGAGGVGKSALTIQ", "MKWVTFISLLFLFSSAYSRGVFRRD"], "protein")
    >>> queries = ["MKWVTFISLLLLFSSAYSRG"]
    >>> hits = database.search(queries)
    >>> hits.subject.tolist(), hits.score.tolist(), hits.bits.round(1).tolist()
    ([1], [96], [41.6])
    >>> alignments = database.align(queries, hits)
    >>> alignments.identity.tolist(), alignments.subject_coverage.tolist()
    ([0.95], [0.8])
    """

    sequences: list[str]
    alphabet: Molecule

    @classmethod
    def of(cls, strings: list[str], alphabet: Alphabet) -> Self:
        """From sequences as users give them."""
        return cls([residues(string, alphabet) for string in strings], molecule_of(alphabet))

    def __len__(self) -> int:
        return len(self.sequences)

    def take(self, rows: Indices) -> Self:
        return replace(self, sequences=take(self.sequences, rows))

    def search(self, queries: list[str], most: int | None = None, least_bits: float = LEAST_BITS) -> Hits:
        """The subjects whose local alignment with each query scores at least `least_bits`.

        A query's hits depend on it and the database alone. With `most`, only so many of its candidates are
        aligned, the best by a cheap score.
        """
        queries, numbers = self._residues(queries), dict[str, int]()
        rows = np.array([numbers.setdefault(query, len(numbers)) for query in queries], np.int64)
        found = shared_search(self._subjects, list(numbers), most).of_queries(rows)
        return as_hits(found, self._subjects, queries, least_bits)

    def best_hits(self, queries: list[str], max_evalue: float = MAX_EVALUE, least_bits: float = 0.0) -> Hits:
        """The significant hits among each query's few best candidates. It is quicker than a full search."""
        return self.search(queries, _ALIGNED_FOR_BEST_HITS, least_bits).significant(max_evalue)

    def align(self, queries: list[str], hits: Hits) -> Alignments:
        """The identity and coverage of some hits of these queries. Each costs more than finding it did."""
        return align(self._subjects, self._residues(queries), hits)

    def items_held(self) -> int:
        return len(self)

    def check(self) -> None:
        require(self._residues(self.sequences) == self.sequences, "the sequences hold more than residues")

    def _residues(self, strings: list[str]) -> list[str]:
        return [residues(string, self.alphabet) for string in strings]

    @remembered
    def _subjects(self) -> Subjects:
        return Subjects(self.sequences, self.alphabet)

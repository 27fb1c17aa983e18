"""Percent identity between sequences, from the homology search.

Identity means little by itself, since any two proteins agree over a few residues. So two sequences are
*relatives* only if their best local alignment is significant and covers half of the shorter one. Their
identity is then the share of that alignment's columns, gaps included, in which they agree. The search masks
low-complexity runs, so poly-Q makes no relatives.
"""

from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.items import take
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.similarity import DECIMALS
from seqsvm.evaluation.union import join_groups
from seqsvm.homology.database import LEAST_BITS, Database
from seqsvm.homology.hits import Hits, ranks_within_queries
from seqsvm.homology.scoring import Molecule
from seqsvm.letters.variants import is_variant_library

IDENTITY = "identity"
LEAST_COVERAGE = 0.5
COVERAGE_IN_WORDS = "over at least half of the shorter sequence"
NEAR_DUPLICATE_IDENTITY = {"protein": 0.7, "dna": 0.9}
SHORTEST_SEARCHED = {"protein": 20, "dna": 30}
"""Below these lengths, even a near copy may score no better than chance."""

_HITS_COMPARED = 3  # for each query, since the hit with the best score may not be the most identical


@dataclass(frozen=True, eq=False)
class Sequences:
    """The content of protein or DNA items."""

    strings: list[str]
    molecule: Molecule

    @staticmethod
    def of(dataset: Dataset) -> "Sequences | None":
        """None for other kinds of data."""
        if not dataset.items.fields or dataset.kind not in ("protein", "dna"):
            return None
        return Sequences(dataset.items.strings(), "protein" if dataset.kind == "protein" else "dna")

    def take(self, rows: Indices) -> "Sequences":
        return Sequences(take(self.strings, rows), self.molecule)

    def database(self) -> Database:
        return Database.of(self.strings, self.molecule)

    @property
    def are_short(self) -> bool:
        """Whether most are too short for a search to find their relatives."""
        return bool(np.median([len(string) for string in self.strings]) < SHORTEST_SEARCHED[self.molecule])

    @property
    def are_variants(self) -> bool:
        """Whether they are a library of one sequence's variants, which are meant to be near-duplicates."""
        return is_variant_library(self.strings)


def nearest_identity(queries: list[str], training: Sequences) -> Floats:
    """Each query's greatest identity to a relative among its few best hits, or 0 if it has none."""
    database = training.database()
    # Clustering sees no hit under `LEAST_BITS`, and the two must agree on which pairs are relatives.
    hits = database.best_hits(queries, least_bits=LEAST_BITS).best(_HITS_COMPARED)
    nearest = np.zeros(len(queries))
    np.maximum.at(nearest, hits.query, _identities(database, queries, hits))
    return nearest


class IdentityClusters:
    """Single-linkage clusters of some sequences. One search serves for any threshold."""

    def __init__(self, sequences: Sequences) -> None:
        self._sequences = sequences
        everything = np.arange(len(sequences.strings))
        self._all_against_all = _Search(sequences, everything, everything)

    def at(self, identity: float, groups: Indices) -> Indices:
        """The `groups`, joined wherever two of their members are relatives of this identity or more.

        The search lists only so many hits for a query, so a large clump of near copies sees only itself.
        Its members are therefore searched for again, among the sequences outside their group.
        """
        groups = self._all_against_all.join(groups, identity)
        waiting = self._all_against_all.cut_short(groups)
        while len(waiting) and (groups != groups[0]).any():
            inside = groups == groups[waiting[0]]
            again = _Search(self._sequences, waiting[inside[waiting]], np.flatnonzero(~inside))
            groups = again.join(groups, identity)
            waiting = np.concatenate([waiting[~inside[waiting]], again.cut_short(groups)])
        return groups


class _Search:
    """The significant hits of some rows against others, each aligned only once its identity matters."""

    def __init__(self, sequences: Sequences, queries: Indices, subjects: Indices) -> None:
        self._queries, self._database = take(sequences.strings, queries), sequences.take(subjects).database()
        self._hits = self._database.search(self._queries).significant()
        self._query_rows, self._subject_rows = queries[self._hits.query], subjects[self._hits.subject]
        self._identity = np.full(len(self._hits), np.nan)
        # A pair that was found in both directions needs only one alignment.
        ends = np.sort([self._query_rows, self._subject_rows], axis=0).astype(np.int64)
        self._distinct = np.sort(np.unique(ends[0] * len(sequences.strings) + ends[1], return_index=True)[1])

    def join(self, groups: Indices, identity: float) -> Indices:
        """The best hits are aligned first. Most weaker ones then lie within a group, and need not be."""
        one, other, per_query = self._query_rows, self._subject_rows, 1
        while True:
            close = self._identity >= identity
            groups = join_groups(groups, one[close], other[close])
            undecided = np.isnan(self._identity) & (groups[one] != groups[other])
            waiting = self._distinct[undecided[self._distinct]]
            if not len(waiting):
                return groups
            batch = waiting[ranks_within_queries(one[waiting]) < per_query]
            self._identity[batch] = _identities(self._database, self._queries, self._hits.take(batch))
            per_query *= 4

    def cut_short(self, groups: Indices) -> Indices:
        """The queries whose lists were cut off while still within their own group."""
        hits = self._hits
        last = np.flatnonzero(np.diff(hits.query, append=-1))
        within = groups[self._query_rows[last]] == groups[self._subject_rows[last]]
        queries: Indices = self._query_rows[last[within & hits.crowded[hits.query[last]]]]
        return queries


def _identities(database: Database, queries: list[str], hits: Hits) -> Floats:
    """0 where the alignment covers too little."""
    aligned = database.align(queries, hits)
    coverage = np.maximum(aligned.query_coverage, aligned.subject_coverage)
    return np.where(coverage >= LEAST_COVERAGE, aligned.identity.astype(np.float64).round(DECIMALS), 0.0)

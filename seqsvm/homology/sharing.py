"""One search for a whole run.

A run searches much the same sequences many times: for each fold, for the kernel, the baseline and the check
on leakage. Within `sharing_searches`, each query is searched once against all the run's sequences, and each
of those searches is cut from the result.

The answer is exactly that of a fresh search, so test sequences never change what training sequences find.
That holds because, unless a query is crowded, whether a subject is a candidate depends on the pair alone;
and a query that is not crowded among all the sequences is not crowded among some. The crowded queries are
searched again.
"""

import hashlib
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.items import take
from seqsvm.core.progress import step
from seqsvm.core.state import remembered
from seqsvm.homology.candidates import Candidates
from seqsvm.homology.scoring import Molecule
from seqsvm.homology.search import Subjects, search
from seqsvm.letters.residues import residues
from seqsvm.storage.cache import cached

_VERSION = 4  # of the cache's entries. Raise it with any change to what a search finds
_LEAST_SHARE = 1 / 3  # of the run's sequences. Fewer subjects are quicker to search by themselves


class _SharedSearch:
    def __init__(self, strings: list[str], molecule: Molecule) -> None:
        self._strings, self._molecule = strings, molecule
        self._lock = threading.Lock()
        self._found = Candidates.none(0)
        self._numbers: dict[str, int] = {}  # of the queries in `_found`

    @remembered
    def _everything(self) -> Subjects:
        return Subjects([residues(string, self._molecule) for string in self._strings], self._molecule)

    def search(self, subjects: Subjects, queries: list[str], most: int | None) -> Candidates:
        places = self._places_among(subjects)
        if places is None:
            return _cached_search(subjects, queries, most)
        found = self._against_everything(queries)
        crowded, others = np.flatnonzero(found.crowded), np.flatnonzero(~found.crowded)
        found = replace(found, subject=places[found.subject])
        found = found.take(found.subject >= 0).within_limits(subjects.molecule, most)
        again = _cached_search(subjects, take(queries, crowded), most)
        both = Candidates.joined([found.of_queries(others), again])
        return both.of_queries(np.argsort(np.concatenate([others, crowded])))

    def _places_among(self, subjects: Subjects) -> Indices | None:
        """For each of the run's sequences, its row in `subjects` or -1. None if sharing does not apply."""
        if subjects.molecule != self._molecule or len(subjects.sequences) < _LEAST_SHARE * len(self._strings):
            return None
        places, seen = np.full(len(self._strings), -1, np.int32), Counter[str]()
        for row, sequence in enumerate(subjects.sequences):
            copies = self._everything.rows.get(sequence, [])
            if seen[sequence] == len(copies):
                return None
            places[copies[seen[sequence]]] = row
            seen[sequence] += 1
        return places

    def _against_everything(self, queries: list[str]) -> Candidates:
        """The queries are distinct."""
        with self._lock:
            if new := [query for query in queries if query not in self._numbers]:
                found = _cached_search(self._everything, new, None, align_crowded=False)
                self._found = Candidates.joined([self._found, found])
                self._numbers |= {query: number for number, query in enumerate(new, len(self._numbers))}
            return self._found.of_queries(np.array([self._numbers[query] for query in queries], np.int64))


_shared: ContextVar[_SharedSearch | None] = ContextVar("shared_search", default=None)


@contextmanager
def sharing_searches(sequences: list[str], molecule: Molecule) -> Iterator[None]:
    """Within the block, searches among these sequences share their work, and are kept in the cache.

    It costs nothing until there is a search, and it changes no result.
    """
    token = _shared.set(_SharedSearch(sequences, molecule))
    try:
        yield
    finally:
        _shared.reset(token)


def shared_search(subjects: Subjects, queries: list[str], most: int | None) -> Candidates:
    """What `search` gives for these distinct queries, by way of the run's search if there is one."""
    if shared := _shared.get():
        return shared.search(subjects, queries, most)
    return search(subjects, queries, most)


def _cached_search(
    subjects: Subjects, queries: list[str], most: int | None, align_crowded: bool = True
) -> Candidates:
    if not queries:
        return Candidates.none(0)

    def key() -> str:
        settings = f"search {_VERSION} {subjects.molecule} {most} {align_crowded} {len(queries)}"
        text = "\n".join([settings, *queries, *subjects.sequences])
        return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]

    def compute() -> Candidates:
        with step(f"Searching {len(queries):,} sequences against {len(subjects.sequences):,}"):
            found = search(subjects, queries, most, align_crowded)
        subjects.drop_costly_index()  # a run seldom searches the same subjects again, and needs the room
        return found

    return cached(key, compute)[0]

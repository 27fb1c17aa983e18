"""The homology search: its speed and recall beside DIAMOND, its scores, and its E-values.

It needs `diamond` on the path, and the suite's enzymes under `$SEQSVM_DATA/suite`.
"""

import os
import time
from collections.abc import Iterator
from functools import cache

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices

from benchmarks.diamond import all_against_all
from benchmarks.harness import Ratio, verdict
from benchmarks.inputs import enzymes
from seqsvm.homology.database import Database
from seqsvm.homology.hits import Hits
from seqsvm.homology.packed import Packed

_SPEED_TARGETS = {"all": 1.0, "every-ec": 0.5}
_SIGNIFICANT, _LEAST_RECALL = 1e-5, 0.95
_PAIRS_CHECKED = 2000
_EVALUES, _MOST_FACTOR = (0.01, 0.1, 1.0), 3


def measure() -> Iterator[Ratio]:
    """Each side runs once, from sequences with no index. Neither is asked for identities."""
    Database.of(_sequences("all")[:2], "protein").search(_sequences("all")[:2])  # to compile
    for name, target in _SPEED_TARGETS.items():
        sequences = _sequences(name)
        start, start_cpu = time.perf_counter(), _cpu_seconds()
        hits = _search(name)
        middle, middle_cpu = time.perf_counter(), _cpu_seconds()
        theirs = all_against_all(sequences, "evalue")
        end, end_cpu = time.perf_counter(), _cpu_seconds()

        queries, subjects, evalues = theirs.T
        wanted = (queries * len(sequences) + subjects)[(evalues <= _SIGNIFICANT) & (queries != subjects)]
        recall = np.isin(wanted.astype(np.int64), hits.query * len(sequences) + hits.subject).mean()
        remark = f"CPU {middle_cpu - start_cpu:.0f} s against {end_cpu - middle_cpu:.0f} s; "
        remark += f"finds {recall:.1%} of its {len(wanted):,} pairs with E ≤ {_SIGNIFICANT:g}"
        if name == "all":
            remark += f"; {_LEAST_RECALL:.0%}: {verdict(recall >= _LEAST_RECALL)}"
        work = f"All against all, {len(sequences):,} enzymes"
        yield Ratio(work, "DIAMOND --very-sensitive", target, middle - start, end - middle, remark)


def describe() -> Iterator[str]:
    sequences, hits, random = _sequences("all"), _search("all"), np.random.default_rng(0)
    # A gap of k letters costs 11 + k. Biopython's opening cost includes the first letter.
    aligner = PairwiseAligner(mode="local", open_gap_score=-12, extend_gap_score=-1)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    packed, sample = (
        Packed.of(sequences, "protein"),
        hits.take(random.permutation(len(hits))[:_PAIRS_CHECKED]),
    )
    pairs = zip(sample.query, sample.subject, strict=True)
    equal = sample.score == [aligner.score(packed.masked(q), packed.masked(s)) for q, s in pairs]
    yield (
        f"Of {len(sample):,} hits drawn at random, {equal.sum():,} have the score of Biopython's local "
        f"alignment of the masked sequences. All: {verdict(equal.all())}."
    )

    shuffled = ["".join(random.permutation(list(sequence))) for sequence in sequences]
    evalues = Database.of(sequences, "protein").search(shuffled, least_bits=0).evalue
    for evalue in _EVALUES:
        found, promised = np.count_nonzero(evalues <= evalue), evalue * len(shuffled)
        close = promised / _MOST_FACTOR <= found <= promised * _MOST_FACTOR
        yield (
            f"The shuffled enzymes have {found:,} hits among the real ones with E ≤ {evalue:g}, where "
            f"{promised:,.0f} are promised. Within a factor of {_MOST_FACTOR}: {verdict(close)}."
        )


def _sequences(name: str) -> list[str]:
    return [row["sequence"] for row in enzymes(name)]


@cache
def _search(name: str) -> Hits:
    return Database.of(_sequences(name), "protein").search(_sequences(name))


def _cpu_seconds() -> float:
    """Of this process and of its children that have ended."""
    return sum(os.times()[:4])

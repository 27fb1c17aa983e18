"""The local alignment kernel, against Biopython's Smith-Waterman scores on the same table cells."""

from collections.abc import Iterator

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices
from joblib import Parallel, delayed

from benchmarks.harness import Ratio, seconds
from benchmarks.inputs import scop153_sequences
from seqsvm.core.threads import thread_count
from seqsvm.kernels.alignment.local import LocalAlignment


def measure() -> Iterator[Ratio]:
    # Distinct sequences on two disjoint sides, so that we gain nothing from symmetry or repeats.
    distinct = list(dict.fromkeys(sequence.upper() for sequence in scop153_sequences()))
    sample = [distinct[row] for row in np.random.default_rng(0).permutation(len(distinct))[:1000]]
    queries, targets = sample[:500], sample[500:]
    few = queries[:20]  # the peer's time is linear in the cells, so it is scaled up from these

    def peer(processes: int) -> list[list[float]]:
        """It holds the GIL, so more cores need more processes."""
        return list(Parallel(processes)(delayed(_scores)(query, targets) for query in few))

    # The kernel tends to the best alignment's score as beta grows.
    limit = LocalAlignment(beta=200, normalize=False).gram(few[:3], targets[:20])
    np.testing.assert_allclose(limit, np.array(peer(1))[:3, :20], atol=0.2)

    kernel = LocalAlignment()
    kernel.gram(few, dtype="float32")
    ours = seconds(lambda: kernel.gram(queries, targets, dtype="float32"))
    letters = sum(map(len, queries))
    scale = letters / sum(map(len, few))
    rate = letters * sum(map(len, targets)) / ours / 1e9
    work, remark = "Local alignment on SCOP 1.53", f"{rate:.1f} billion cells a second"
    yield Ratio(work, "Biopython's PairwiseAligner.score", 25, ours, scale * seconds(lambda: peer(1)), remark)
    yield Ratio(work, "that, on every core", None, ours, scale * seconds(lambda: peer(thread_count())))


def _scores(query: str, targets: list[str]) -> list[float]:
    aligner = PairwiseAligner(mode="local", open_gap_score=-11, extend_gap_score=-1)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    return [aligner.score(query, target) for target in targets]

"""The Gram engine and the string kernels, against NumPy and SciPy, and against this machine's limits."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
import scipy.sparse
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.harness import Ratio, seconds
from benchmarks.inputs import reuters_tfidf, scop153_sequences
from seqsvm.core.arrays import Floats, Sparse
from seqsvm.core.threads import in_threads, spans, thread_count
from seqsvm.kernels.counting.mismatch import Mismatch
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.linear import Linear
from seqsvm.letters.alphabets import LETTERS


def measure() -> Iterator[Ratio]:
    rows, sequences = reuters_tfidf()[0].astype(np.float32), scop153_sequences()
    yield _compare(
        "Reuters Gram matrix", "SciPy (X @ X.T).toarray()", 8,
        lambda: Linear().gram(rows, dtype="float32"), lambda: (rows @ rows.T).toarray(),
    )  # fmt: skip
    yield _compare(
        "Spectrum(3) on SCOP 1.53, from strings", "CountVectorizer and SciPy", 3,
        lambda: Spectrum(k=3).gram(sequences, dtype="float32"), lambda: _peer_spectrum(sequences),
    )  # fmt: skip
    yield _compare(
        "Mismatch(5,1) on SCOP 1.53, from strings", "masked counts with NumPy and SciPy", 5,
        lambda: Mismatch(k=5, m=1).gram(sequences, dtype="float32"), lambda: _peer_mismatch(sequences),
    )  # fmt: skip


def describe() -> list[str]:
    """How far the engine is from what this machine's memory and BLAS allow, in sentences."""
    rows = reuters_tfidf()[0].astype(np.float32)
    size = rows.shape[0]

    def write(out: Floats) -> None:
        in_threads(lambda strip: out[strip].fill(1), spans(size, 256))

    touched = Linear().gram(rows, dtype="float32")
    sparse = seconds(lambda: Linear().gram(rows, dtype="float32"), 5)
    fresh, again = seconds(lambda: write(np.empty_like(touched)), 5), seconds(lambda: write(touched), 5)

    # Two different matrices, so that NumPy calls the general routine, which is the fastest there is.
    left, right = np.random.default_rng(0).random((2, 6000, 1500), np.float32)
    operations = 2 * len(left) ** 2 * left.shape[1]
    peak = operations / seconds(lambda: np.matmul(left, right.T, out=touched[:6000, :6000]))
    reached = operations / 2 / seconds(lambda: Linear().gram(left, dtype="float32"))
    return [
        f"The Reuters Gram matrix ({touched.nbytes / 1e6:.0f} MB) takes {sparse * 1e3:.0f} ms on "
        f"{thread_count()} threads. That is {sparse / fresh:.1f} times the {fresh * 1e3:.0f} ms needed just "
        f"to fill as much new memory, and {sparse / again:.1f} times the {again * 1e3:.0f} ms for memory "
        f"that is already mapped ({touched.nbytes / again / 1e9:.0f} GB/s).",
        f"On 6,000 dense rows of 1,500 features, counting only the one triangle that it needs, the engine "
        f"does {reached / 1e9:.0f} GFLOP/s: {reached / peak:.0%} of the {peak / 1e9:.0f} that BLAS reaches.",
    ]


def _compare(
    work: str, peer: str, target: float, ours: Callable[[], Floats], theirs: Callable[[], Floats]
) -> Ratio:
    if np.abs(ours() - theirs()).max() > 1e-4:
        raise AssertionError(f"{work}: we disagree with {peer}")
    return Ratio(work, peer, target, seconds(ours, 5), seconds(theirs, 2))


def _peer_spectrum(sequences: list[str]) -> Floats:
    vectorizer = CountVectorizer(analyzer="char", ngram_range=(3, 3), dtype=np.float32)
    counts = vectorizer.fit_transform(sequences)
    clean = [set(word.upper()) <= set(LETTERS["protein"]) for word in vectorizer.get_feature_names_out()]
    return _cosines(counts[:, clean], counts[:, clean])


def _peer_mismatch(sequences: list[str]) -> Floats:
    table = np.full(256, -1)
    table[list(LETTERS["protein"].encode())] = np.arange(20)
    codes = table[np.frombuffer(" ".join(sequences).upper().encode(), np.uint8)]
    items = np.repeat(
        np.arange(len(sequences), dtype=np.int32), [len(sequence) + 1 for sequence in sequences]
    )
    windows = np.lib.stride_tricks.sliding_window_view(codes, 5)
    starts = np.flatnonzero(windows.min(axis=1) >= 0)
    windows, items, ones = windows[starts], items[starts], np.ones(len(starts), np.float32)
    plain, weighted = [], []
    for kept, weight in (5, 16), (4, 12), (3, 2):
        for places in combinations(range(5), kept):
            words = (windows[:, places] @ 20 ** np.arange(kept)).astype(np.int32)
            plain.append(scipy.sparse.csr_array((ones, (items, words)), (len(sequences), 20**kept)))
            weighted.append(plain[-1] * weight)
    # One product over all the masks is quicker than sixteen, each with its own dense result.
    return _cosines(scipy.sparse.hstack(weighted, "csr"), scipy.sparse.hstack(plain, "csr"))


def _cosines(left: Sparse, right: Sparse) -> Floats:
    gram = (left @ right.T).toarray()
    scales = 1 / np.sqrt(np.maximum(np.diag(gram), 1))
    gram *= scales
    gram *= scales[:, None]
    return gram

"""An item that is counted in pieces gets just what it would get whole."""

import numpy as np
import pytest

from seqsvm.features import Kmers, Words
from seqsvm.kernels import GappedKmer, Mismatch, Positional, Spectrum


@pytest.fixture
def in_small_pieces(monkeypatch):
    def shrink():
        monkeypatch.setattr("seqsvm.letters.windows._LETTERS_PER_PIECE", 97)
        monkeypatch.setattr("seqsvm.kernels.counting.positional.placing._LETTERS_PER_STRETCH", 200)
        for name, size in ("CHARACTERS_PER_BATCH", 500), ("_CHARACTERS_PER_PIECE", 301), ("_OVERLAP", 120):
            monkeypatch.setattr(f"seqsvm.features.counts.{name}", size)

    return shrink


def strings(units, sizes):
    random = np.random.default_rng(0)
    return ["".join(random.choice(units, size)) for size in sizes]


@pytest.mark.parametrize(
    "kernel",
    [
        Spectrum(k=3, alphabet="dna", normalize=False),
        Spectrum(k=14, alphabet="dna", reverse_complement=True),
        Mismatch(k=5, m=1, alphabet="dna"),
        GappedKmer(l=8, k=4, masks=6, alphabet="dna", reverse_complement=True),
        Positional(k=3, alphabet="dna", anchor="end"),
        Positional(k=2, alphabet="dna", anchor="center", shift=7, reverse_complement=True),
        Positional(k=2, alphabet="dna", shift=4, span=300, normalize=False),
    ],
)
def test_a_long_sequence_has_the_same_kernel_values(kernel, in_small_pieces):
    sequences = strings(list("ACGT" * 20 + "N-"), [3000, 40, 0, 1164, 195])
    whole = kernel.gram(sequences), kernel.gram(sequences[:2], sequences[2:])
    in_small_pieces()
    np.testing.assert_allclose(kernel.gram(sequences), whole[0], rtol=1e-12)
    np.testing.assert_allclose(kernel.gram(sequences[:2], sequences[2:]), whole[1], rtol=1e-12)


@pytest.mark.parametrize(
    "stage",
    [
        Words(ngrams=3, stop_words="english", symbols=True),
        Kmers(min_k=2, k=5, within_words=True, alphabet="text"),
    ],
)
def test_a_long_text_has_the_same_counts_and_teaches_the_same_terms(stage, in_small_pieces):
    words = ["wheat ", "the ", "harvested ", "prices, ", "café ", "小麦价格", "a\n", "Bank "]
    texts = strings(words, [900, 5, 400, 300, 0, 7])
    state, whole = stage.fit_apply(texts)
    in_small_pieces()
    learned, in_pieces = stage.fit_apply(texts)
    assert stage.column_names(learned, None) == stage.column_names(state, None)
    np.testing.assert_array_equal(in_pieces.toarray(), whole.toarray())
    np.testing.assert_array_equal(stage.apply(state, texts).toarray(), whole.toarray())

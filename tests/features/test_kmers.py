from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer

from seqsvm.core.errors import Error
from seqsvm.features.kmers import Kmers
from tests.kernels import slow


@pytest.mark.parametrize("alphabet", ["protein", "dna", "text"])
@given(data=st.data(), k=st.integers(1, 5))
def test_counts_the_windows_seen_in_training(alphabet, data, k):
    train, items = ["ACACA", *data.draw(slow.strings_in(alphabet))], data.draw(slow.strings_in(alphabet))
    stage = Kmers(k=k, alphabet=alphabet, fold_text=False)
    state = stage.fit(train)
    names = stage.column_names(state, None)
    assert names == sorted({word for x in train for word in slow.windows(x, k, alphabet)})
    expected = [[slow.windows(x, k, alphabet).count(name) for name in names] for x in items]
    counts = stage.apply(state, items)
    assert counts.has_canonical_format and counts.toarray().tolist() == expected


def test_character_ngrams_agree_with_scikit_learn():
    texts = slow.random_strings(0, 1500, "abcdeABéЖ中   ", 0, 200)  # enough for several batches
    stage = Kmers(k=5, min_k=2, min_df=3, alphabet="text")
    state, counts = stage.fit_apply(texts)
    peer = CountVectorizer(analyzer="char", ngram_range=(2, 5), min_df=3)
    expected = peer.fit_transform(texts)
    columns = [peer.vocabulary_[name] for name in stage.column_names(state, None)]
    assert counts.shape == expected.shape and (counts != expected[:, columns]).nnz == 0


@pytest.mark.parametrize(
    ("stage", "text", "pieces"),
    [
        (Kmers(), "mk-vlXMKV*", ["mk-v", "k-vl", "MKV"]),
        (Kmers(k=2, min_k=1, alphabet="text"), "İ  b", ["İ", " ", "b", "İ ", "  b"]),
        (Kmers(alphabet="dna", reverse_complement=True), "AACNGTT", ["AAC", "GTT"]),
    ],
)
def test_occurrences_are_the_counts_in_the_inputs_own_positions(stage, text, pieces):
    state, counts = stage.fit_apply([text])
    found = stage.occurrences(state, text)
    assert [text[start:end] for _, start, end in found] == pieces
    assert Counter(column for column, _, _ in found) == dict(zip(counts.indices, counts.data, strict=True))


def test_a_kmer_and_its_reverse_complement_share_a_column():
    stage = Kmers(alphabet="dna", reverse_complement=True)
    state, counts = stage.fit_apply(["AAC", "GTT"])
    assert stage.column_names(state, None) == ["AAC"]
    assert_array_equal(counts.toarray(), [[1], [1]])


def test_says_which_setting_left_nothing():
    with pytest.raises(Error, match="lower k"):
        Kmers(k=5).fit(["MKV", ""])
    with pytest.raises(Error, match="2 k-mers, but 0 are left after min_df"):
        Kmers(min_df=2).fit(["MKV", "LLA"])

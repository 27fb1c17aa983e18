from collections import Counter

import numpy as np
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


def test_the_shortest_input_is_the_shortest_kmer():
    stages = Kmers(k=5), Kmers(k=5, min_k=2), Kmers(k=5, alphabet="text", within_words=True)
    assert [stage.shortest_input for stage in stages] == [5, 2, 1]
    for stage in stages:
        assert stage.fit_apply(["A" * stage.shortest_input])[1].sum() == 1


TEXTS = st.lists(st.text("abAB!é中😀Σ\ud800  \n\t\xa0\x1f", max_size=25), max_size=6)


def assert_equals_char_wb(stage, train, test):
    peer = CountVectorizer(analyzer="char_wb", ngram_range=(stage.min_k, stage.k), min_df=stage.min_df)
    state, counts = stage.fit_apply(train)
    expected = peer.fit_transform(train)
    names = stage.column_names(state, None)
    assert names == sorted(peer.vocabulary_, key=lambda name: (len(name), name))
    columns = [peer.vocabulary_[name] for name in names]
    for ours, theirs in (counts, expected), (stage.apply(state, test), peer.transform(test)):
        assert (ours != theirs[:, columns]).nnz == 0
        assert ours.has_canonical_format and (ours.dtype, ours.indices.dtype) == (np.float32, np.int32)
    return state


@given(TEXTS, TEXTS, st.integers(1, 6), st.integers(0, 3), st.integers(1, 2), st.sampled_from([8, 2**19]))
def test_ngrams_within_words_equal_scikit_learns(monkeypatch, train, test, min_k, more, min_df, batch):
    monkeypatch.setattr("seqsvm.features.counts.CHARACTERS_PER_BATCH", batch)
    stage = Kmers(k=min_k + more, min_k=min_k, min_df=min_df, alphabet="text", within_words=True)
    state = assert_equals_char_wb(stage, ["", "ab", *train, "ab"], ["", *test])
    for text in ["", *test]:
        counts, found = stage.apply(state, [text]), stage.occurrences(state, text)
        assert Counter(column for column, _, _ in found) == dict(
            zip(counts.indices, counts.data, strict=True)
        )


def test_ngrams_within_many_words_equal_scikit_learns():
    texts = slow.random_strings(0, 1200, "abcdeABéЖ中 ", 0, 500)  # enough distinct words for several batches
    stage = Kmers(k=5, min_k=2, min_df=2, alphabet="text", within_words=True)
    assert_equals_char_wb(stage, texts[:1100], texts[1100:])


def test_ngrams_within_words_are_found_in_the_texts_own_positions():
    stage, text = Kmers(k=3, alphabet="text", within_words=True), "İs\n\n  Go!"
    state = stage.fit([text])
    names = stage.column_names(state, None)
    found = [(names[column], text[start:end]) for column, start, end in stage.occurrences(state, text)]
    assert found == [(" is", "İs"), ("is ", "İs"), (" go", "Go"), ("go!", "Go!"), ("o! ", "o!")]
    assert stage.apply(state, []).shape == (0, 5)


def test_within_words_refuses_what_it_cannot_do():
    with pytest.raises(Error, match="needs the text alphabet, not dna"):
        Kmers(within_words=True).in_pipeline("dna", 0)
    with pytest.raises(Error, match="needs the text alphabet, not protein"):
        Kmers(within_words=True).fit(["MKV"])
    with pytest.raises(Error, match="first or last"):
        Kmers(within_words=True, first=10)
    with pytest.raises(Error, match="no k-mers"):
        Kmers(within_words=True, alphabet="text").fit([" ", ""])

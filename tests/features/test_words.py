import subprocess
import sys
import unicodedata
from collections import Counter
from itertools import product
from typing import get_args

import nltk
import numpy as np
import pytest
import regex
from hypothesis import assume, given
from hypothesis import strategies as st

from seqsvm.core.errors import Error
from seqsvm.features import counts as counts_module
from seqsvm.features.words.porter import porter_stem
from seqsvm.features.words.stage import Vocabulary, Words
from seqsvm.features.words.stemmers import Stemmer, stemmer

PIECES = [*"abAB  \n.!£19éßΣжहि中文の", "e\u0301", "\u0301", "the ", "ing ", "\ud800", "😀", "\x00", "ﬁ"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), min_size=1, max_size=6)
SETTINGS = st.builds(
    Words,
    ngrams=st.integers(1, 3),
    lowercase=st.booleans(),
    min_length=st.integers(1, 3),
    digits=st.sampled_from(["drop", "keep", "mask"]),
    symbols=st.booleans(),
    stop_words=st.sampled_from([None, ("the", "ab")]),
    min_df=st.integers(1, 2),
)


def slow_terms(stage, text):
    unspaced = r"[\p{Han}\p{Hiragana}]"
    letter = rf"(?!{unspaced})" + (r"\p{L}" if stage.digits == "drop" else r"[\p{L}\p{Nd}]")
    pattern = rf"((?:{letter}\p{{M}}*)+)|((?:{unspaced}\p{{M}}*)+)|([\p{{P}}\p{{S}}]\p{{M}}*)"
    terms, run = [], []
    for word, characters, symbol in regex.findall(pattern, text):
        if characters:
            parts, run = regex.findall(r"\X", characters), []
            for n in range(1, max(stage.ngrams, 2) + 1):
                terms += ["".join(parts[i : i + n]) for i in range(len(parts) - n + 1)]
            continue
        token = unicodedata.normalize("NFKC", word or symbol)
        token = token.lower() if stage.lowercase else token
        token = regex.sub(r"\d", "0", token) if stage.digits == "mask" else token
        if token not in (stage.stop_words or ()) and (
            len(token) >= stage.min_length if word else stage.symbols
        ):
            run.append(token)
            terms += [" ".join(run[-n:]) for n in range(1, min(stage.ngrams, len(run)) + 1)]
    return Counter(terms)


def counted(stage, text):
    state, counts = stage.fit_apply([text])
    return dict(zip(state.terms, counts.toarray()[0], strict=True))


@given(SETTINGS, TEXTS, TEXTS, st.sampled_from([8, 2**19]))
def test_counts_equal_the_slow_version(monkeypatch, stage, train, test, batch):
    monkeypatch.setattr(counts_module, "CHARACTERS_PER_BATCH", batch)
    frequencies = Counter(term for text in train for term in slow_terms(stage, text))
    terms = sorted(term for term, df in frequencies.items() if df >= stage.min_df)
    assume(terms)
    state, fitted = stage.fit_apply(train)
    assert state.terms == terms
    for texts, counts in (train, fitted), (test + train, stage.apply(state, test + train)):
        assert counts.toarray().tolist() == [[slow_terms(stage, text)[t] for t in terms] for text in texts]
        assert (counts.format, counts.dtype, counts.indices.dtype) == ("csr", np.float32, np.int32)
        assert counts.has_canonical_format
    for text in test + train:
        found = Counter(terms[column] for column, _, _ in stage.occurrences(state, text))
        assert found == {term: n for term, n in slow_terms(stage, text).items() if term in terms}


@given(st.text(max_size=60))
def test_composed_and_decomposed_text_count_alike(text):
    stage = Words(min_length=1, ngrams=2)
    forms = (unicodedata.normalize(form, "word " + text) for form in ("NFC", "NFD"))
    assert counted(stage, next(forms)) == counted(stage, next(forms))


def test_counts_equal_scikit_learn_on_many_words():
    from sklearn.feature_extraction.text import CountVectorizer

    generator = np.random.default_rng(0)
    words = ["".join(generator.choice(list("abcdeXY12"), generator.integers(1, 8))) for _ in range(20_000)]
    texts = [" ".join(words[i % len(words)] for i in generator.zipf(1.2, 80)) for _ in range(3000)]
    peer = CountVectorizer(ngram_range=(1, 2), min_df=2, max_df=0.3)
    stage = Words(digits="keep", ngrams=2, min_df=2, max_df=0.3)
    state, counts = stage.fit_apply(texts[:2500])
    assert (counts != peer.fit_transform(texts[:2500])).nnz == 0
    assert state.terms == list(peer.get_feature_names_out())
    assert (stage.apply(state, texts[2500:]) != peer.transform(texts[2500:])).nnz == 0


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Пшеница, ПШЕНИЦА и рожь", {"пшеница": 2, "рожь": 1}),
        ("ΛΌΓΟΣ λόγος", {"λόγος": 2}),
        ("हिन्दी भाषा।", {"हिन्दी": 1, "भाषा": 1}),
        ("小麦价。GDP涨", {"小": 1, "麦": 1, "价": 1, "小麦": 1, "麦价": 1, "gdp": 1, "涨": 1}),
        ("ที่ดี", {"ที่": 1, "ดี": 1, "ที่ดี": 1}),
        ("café cafe\u0301 ca\u00adfé ＣＡＦÉ", {"café": 4}),
        ("B2B sales_2020", {"sales": 1}),
    ],
)
def test_every_script_gives_usable_tokens(text, terms):
    assert counted(Words(), text) == terms


def test_the_english_stop_list_keeps_content_words_and_is_stored():
    stage = Words(stop_words="english", stem="porter")
    state, _ = stage.fit_apply(["The interest rates weren't rising, was it?"])
    assert state.terms == ["interest", "rate", "rise"]
    assert stage.apply(state, ["rates rated"]).sum() == 2
    assert stage.apply(Vocabulary(state.terms, ["rates"]), ["rates rated"]).sum() == 1


def test_a_users_stop_list_is_spelled_like_the_text():
    with pytest.warns(UserWarning, match="never match: New York"):
        terms = counted(Words(stop_words=["ÜBER", "we'll", "New York"]), "We'll see u\u0308ber New York")
    assert list(terms) == ["new", "see", "york"]


def test_max_terms_keeps_the_most_widespread():
    assert Words(max_terms=2).fit(["zz bb cc cc cc", "zz dd"]).terms == ["bb", "zz"]


def test_occurrences_are_in_the_texts_own_positions():
    stage, text = Words(ngrams=2, stop_words="english", stem="porter"), "İİ Cafe\u0301s of wheat"
    state = stage.fit(["cafés wheat"])
    found = [(state.terms[column], text[start:end]) for column, start, end in stage.occurrences(state, text)]
    assert found == [("café", "Cafe\u0301s"), ("wheat", "wheat"), ("café wheat", "Cafe\u0301s of wheat")]


def test_empty_and_unknown_texts_keep_their_rows():
    stage = Words()
    state = stage.fit(["wheat rose"])
    assert stage.apply(state, ["", "barley", "wheat"]).sum(axis=1).tolist() == [0, 0, 1]
    assert stage.apply(state, []).shape == (0, 2)


@pytest.mark.parametrize(
    ("settings", "texts", "message"),
    [
        ({}, ["12", ""], "no words in the 2 training items.*digits: keep"),
        ({}, ["a b"], "2 distinct words.* 0 after min_length: 2; lower min_length"),
        ({"stop_words": "english"}, ["a the of"], "2 after min_length: 2, 0 after stop_words; shorten"),
        ({"min_df": 2}, ["aa", "bb"], "2 after stop_words, 0 after min_df: 2; lower min_df"),
        ({"max_df": 0.5}, ["aa", "aa"], "1 after min_df: 1, 0 after max_df: 0.5; raise max_df"),
    ],
)
def test_an_empty_vocabulary_names_the_filter(settings, texts, message):
    with pytest.raises(Error, match=message):
        Words(**settings).fit(texts)


def test_stemming_needs_lower_case():
    with pytest.raises(Error, match="lowercase"):
        Words(stem="porter", lowercase=False)


WORDS = [
    "generously",
    "dying",
    "häuser",
    "continuación",
    "книгами",
    "nationalité",
    "talojen",
    "husene",
    "casinhas",
]
# In NLTK's Arabic stemmer, a verb's suffix sets a flag that changes how later words are stemmed.
WORDS += ["يكتبون", "كتبه", "الكتاب", "كتبتما", "مدرستان", "سيكتبونها", "والمعلمات", "قالوا", "يدرسان"]


def new_nltk_stemmer(name):
    others = {"porter": nltk.stem.PorterStemmer, "lancaster": nltk.stem.LancasterStemmer}
    return others[name]() if name in others else nltk.stem.SnowballStemmer(name)


@pytest.mark.parametrize("name", get_args(Stemmer))
def test_a_stem_is_nltks_whatever_came_before(name):
    alone = {word: new_nltk_stemmer(name).stem(word) or word for word in WORDS}
    for words in WORDS, WORDS[::-1]:
        stemmer.cache_clear()
        assert {word: stemmer(name)(word) for word in words} == alone


def test_porter_gives_nltks_stem_for_every_pair_of_suffixes():
    roots = ["", "a", "b", "y", "ab", "by", "ay", "hop", "box", "fall", "fizz", "tyy", "geo", "relat", "é2"]
    suffixes = """s ss sses ies ied eed ed ing y e l at bl iz ational tional enci anci izer bli abli alli ally
        entli eli ousli fulli logi logy ization ation ator alism iveness fulness ousness aliti iviti biliti
        icate ative alize iciti ical ful ness al ance ence er ic able ible ant ement ment ent ion sion ou ism
        ate iti ous ive ize"""
    endings = ["", *suffixes.split()]
    words = {"".join(parts) for parts in product(roots, endings, endings)}
    words |= {"sky", "skies", "dying", "lying", "tying", "news", "howe", "proceed", "exceed", "succeed"}
    words |= {"inning", "innings", "outing", "outings", "canning", "cannings"}
    theirs = nltk.stem.PorterStemmer().stem
    assert [word for word in words if porter_stem(word) != theirs(word)] == []


def test_nltk_is_imported_only_for_its_own_stemmers():
    script = """
import sys
from seqsvm.features import Words
assert Words(stem="porter").fit(["rising prices"]).terms == ["price", "rise"]
assert "nltk" not in sys.modules
assert Words(stem="english").fit(["rising prices"]).terms == ["price", "rise"]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_pairs_keep_symbols_emoji_and_single_letters():
    terms = counted(Words(ngrams=2, min_length=1, digits="keep", symbols=True), "I paid £5😡")
    assert set(terms) == {"i", "paid", "£", "5", "😡", "i paid", "paid £", "£ 5", "5 😡"}

"""Word counts."""

import math
import re
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from seqsvm.core.arrays import Mask, Sparse
from seqsvm.core.errors import Error, NothingFound
from seqsvm.core.progress import warn
from seqsvm.core.stage import Flow, Kind
from seqsvm.core.state import State, require
from seqsvm.core.wording import count, first_few
from seqsvm.features.base import Features, Occurrence
from seqsvm.features.counts import (
    count_in_batches,
    document_frequencies,
    in_columns,
    keep_terms,
    stack_and_free,
)
from seqsvm.features.words.counter import Lexicon, PhraseCounter, WordRules
from seqsvm.features.words.phrases import SKIPPED
from seqsvm.features.words.stemmers import Stemmer
from seqsvm.features.words.stop_words import STOP_WORDS

_LONGEST_PHRASE = 8
_TITLE = "Counting words"
_MOST_LETTERS_FOR_PHRASES = 50_000_000  # their table then takes about a gigabyte
_PUNCTUATION = " .,;:!?'\"-"


class Vocabulary(State, tag="vocabulary"):
    terms: list[str]
    """Each column's word, or its words joined by spaces."""
    stop_words: list[str]
    discounts_punctuation: bool = False
    """Whether a text counts as featureless if punctuation is all that is known of it."""

    @cached_property
    def counters(self) -> dict[WordRules, PhraseCounter]:
        """The hash tables that find these terms, built on first use and kept for later batches."""
        return {}

    @cached_property
    def beyond_punctuation(self) -> Mask:
        return np.array([bool(term.strip(_PUNCTUATION)) for term in self.terms])

    def check(self) -> None:
        require(self.terms, "the vocabulary is empty")
        require(all(term.count(" ") < _LONGEST_PHRASE for term in self.terms), "a term has too many words")


class Words(Features[Vocabulary, list[str]]):
    """How often each word, or run of words, occurs in each text.

    A word is a run of letters in any script, with their accents and vowel signs. Scripts without spaces,
    such as Chinese and Thai, give single characters and pairs instead. The vocabulary comes from the
    training items.

    >>> stage = Words(ngrams=2, stop_words="english")
    >>> vocabulary, counts = stage.fit_apply(["The wheat rose, and wheat fell"])
    >>> vocabulary.terms
    ['fell', 'rose', 'rose wheat', 'wheat', 'wheat fell', 'wheat rose']
    >>> counts.toarray().tolist()
    [[1.0, 1.0, 1.0, 2.0, 1.0, 1.0]]
    """

    type: ClassVar[str] = "words"
    phrase: ClassVar[str] = "word counts"
    unit: ClassVar[str] = "words"
    has_vocabulary: ClassVar[bool] = True
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    ngrams: int = Field(1, ge=1, le=_LONGEST_PHRASE)
    """The longest run of words to count: 2 gives words and pairs of neighbouring words."""
    lowercase: bool = True
    """Whether to ignore letter case."""
    min_length: int = Field(2, ge=1)
    """Shorter words are left out."""
    digits: Literal["drop", "keep", "mask"] = "drop"
    """`drop` treats digits as spaces, and `keep` as letters. `mask` also writes each as 0, so that all
    numbers of one length are one word."""
    symbols: bool = False
    """Whether each punctuation mark, currency sign or emoji counts as a word."""
    stop_words: Literal["english"] | tuple[str, ...] | None = None
    """Words to leave out: `english` for our list of function words, or a list of your own."""
    stem: Stemmer | None = None
    """One of NLTK's stemmers: `porter`, `lancaster`, or a language for its Snowball stemmer."""
    min_df: int = Field(1, ge=1)
    """Terms that occur in fewer training items than this are left out."""
    max_df: float = Field(1.0, gt=0, le=1)
    """Terms that occur in more than this fraction of the training items are left out."""
    max_terms: int | None = Field(None, ge=1)
    """Keep only this many terms: those that occur in the most training items."""

    @model_validator(mode="after")
    def _stems_are_lower_case(self) -> Self:
        if self.stem and not self.lowercase:
            raise ValueError("stemmers work in lower case, so `stem` cannot go with `lowercase: false`")
        return self

    @property
    def learns_from_items(self) -> bool:
        return True

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        if kind == "vectors":
            raise Error("words reads text, but the data holds vectors")
        return self

    @property
    def most_letters(self) -> float:
        return _MOST_LETTERS_FOR_PHRASES if self.ngrams > 1 else math.inf

    def telling_columns(self, state: Vocabulary) -> Mask | None:
        """A full stop must not earn a label for a text in which no word is known."""
        return state.beyond_punctuation if state.discounts_punctuation else None

    def fit(self, *inputs: list[str]) -> Vocabulary:
        return self.fit_apply(*inputs)[0]

    def fit_apply(self, *inputs: list[str]) -> tuple[Vocabulary, Sparse]:
        (texts,) = inputs
        counter = PhraseCounter(self._rules(), self._stop_list())
        blocks = count_in_batches(_TITLE, counter.count, texts)
        frequencies = document_frequencies(blocks, counter.phrases.size)
        common = frequencies >= self.min_df
        kept = np.flatnonzero(common & (frequencies / max(len(texts), 1) <= self.max_df))
        if not len(kept):
            raise NothingFound(self._why_nothing_is_left(counter.lexicon, int(common.sum()), len(texts)))

        names = counter.phrases.names(kept, list(counter.lexicon.stems))
        order = np.array(sorted(range(len(names)), key=names.__getitem__))
        if self.max_terms:
            most_frequent = np.argsort(-frequencies[kept[order]], kind="stable")[: self.max_terms]
            order = order[np.sort(most_frequent)]
        vocabulary = Vocabulary(
            [names[i] for i in order.tolist()], sorted(counter.lexicon.stop_words), self.symbols
        )
        return vocabulary, keep_terms(blocks, kept[order], len(frequencies))

    def apply(self, state: Vocabulary, *inputs: list[str]) -> Sparse:
        (texts,) = inputs
        counter, width = self._counter(state), len(state.terms)

        def count_terms(batch: list[str]) -> Sparse:
            return in_columns(counter.count(batch), counter.columns, width)

        return stack_and_free(count_in_batches(_TITLE, count_terms, texts), width)

    def column_names(self, state: Vocabulary, input_names: list[str] | None) -> list[str]:
        return state.terms

    def occurrences(self, state: Vocabulary, text: str) -> list[Occurrence]:
        counter = self._counter(state)
        tokens, words, phrases = counter.read([text])
        counted = words != SKIPPED
        starts, ends, phrases = tokens.starts[counted], tokens.ends[counted], phrases[counted]
        columns = np.where(phrases >= 0, counter.columns[phrases], -1)
        last_word, earlier_words = np.nonzero(columns >= 0)
        found = columns[last_word, earlier_words], starts[last_word - earlier_words], ends[last_word]
        return list(zip(*(part.tolist() for part in found), strict=True))

    def _rules(self) -> WordRules:
        return WordRules(self.ngrams, self.lowercase, self.min_length, self.digits, self.symbols, self.stem)

    def _counter(self, state: Vocabulary) -> PhraseCounter:
        rules = self._rules()
        if rules not in state.counters:
            state.counters[rules] = PhraseCounter(rules, state.stop_words, state.terms)
        return state.counters[rules]

    def _stop_list(self) -> set[str]:
        given = STOP_WORDS if self.stop_words == "english" else self.stop_words or ()
        if phrases := [entry for entry in given if re.search(r"\w[\s\-./]+\w", entry)]:
            warn(f"stop_words takes single words, so these never match: {first_few(phrases)}")
        # The text is split at apostrophes, so "don't" has to stop both halves.
        halves = (half for entry in given if entry not in phrases for half in re.split(r"\b['’]\b", entry))
        rules = self._rules()
        return {rules.spelled(half.strip()) for half in halves}

    def _why_nothing_is_left(self, lexicon: Lexicon, common: int, items: int) -> str:
        """Say how many terms each filter left, up to the one that left none. `common` passed `min_df`."""
        if not lexicon:
            hint = "; to count numbers, set digits: keep" if self.digits == "drop" else ""
            return f"found no words in the {count(items, 'training item')}; check data.columns.content{hint}"
        rules = self._rules()
        long_enough = {word for word in lexicon if not rules.too_short(word)}
        filters = [
            (len(long_enough), f"min_length: {self.min_length}", "lower min_length"),
            (len(long_enough - lexicon.stop_words), "stop_words", "shorten or remove stop_words"),
            (common, f"min_df: {self.min_df}", "lower min_df"),
            (0, f"max_df: {self.max_df:g}", "raise max_df"),
        ]
        last = [left for left, _, _ in filters].index(0)
        trail = ", ".join(f"{left:,} after {setting}" for left, setting, _ in filters[: last + 1])
        _, _, remedy = filters[last]
        return (
            f"no term survives the filters: of {count(len(lexicon), 'distinct word')} in "
            f"{count(items, 'training item')}, there are {trail}; {remedy}"
        )

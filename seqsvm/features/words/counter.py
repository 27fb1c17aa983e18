"""From texts to counts of numbered words and phrases."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.state import require
from seqsvm.features.counts import tally
from seqsvm.features.words.phrases import SKIPPED, UNKNOWN, Phrases
from seqsvm.features.words.scanner import Tokens, is_word, normalized, scan
from seqsvm.features.words.stemmers import Stemmer, stemmer

_MOST_REMEMBERED = 2**18  # spellings, so that predicting an endless stream takes constant memory


@dataclass(frozen=True)
class WordRules:
    """The settings of `Words` that decide which terms a text holds."""

    ngrams: int
    lowercase: bool
    min_length: int
    digits: str
    symbols: bool
    stem: Stemmer | None

    def spelled(self, text: str) -> str:
        return normalized(text, lowercase=self.lowercase, mask_digits=self.digits == "mask")

    def too_short(self, word: str) -> bool:
        """Symbols, and characters of scripts without spaces, are never too short."""
        return len(word) < self.min_length and (not word or is_word(word))


class Lexicon(dict[str, int]):
    """Each spelling's word number, or SKIPPED or UNKNOWN, worked out when it is first met."""

    def __init__(self, rules: WordRules, stop_words: Iterable[str], *, learning: bool) -> None:
        self.stop_words, self.learning = frozenset(stop_words), learning
        self.stems: dict[str, int] = {}
        self._too_short = rules.too_short
        self._stem = stemmer(rules.stem) if rules.stem else str

    def __missing__(self, word: str) -> int:
        if word in self.stop_words or self._too_short(word):
            number = SKIPPED
        elif self.learning:
            number = self.stems.setdefault(self._stem(word), len(self.stems))
        else:
            number = self.stems.get(self._stem(word), UNKNOWN)
        self[word] = number
        return number


class PhraseCounter:
    """Counts the phrases of texts. Given `terms` it knows only those; otherwise it adds what it meets."""

    def __init__(self, rules: WordRules, stop_words: Iterable[str], terms: list[str] | None = None) -> None:
        self.rules = rules
        self.lexicon = Lexicon(rules, stop_words, learning=terms is None)
        self.phrases = Phrases(rules.ngrams)
        self.columns = self._number_terms(terms or [])
        """For each phrase, its place in `terms`, or -1 if it is only the beginning of a longer term."""
        self._lock = threading.Lock()

    def count(self, texts: list[str]) -> Sparse:
        """(texts, phrases) counts, with unsorted indices."""
        tokens, _, phrases = self.read(texts)
        return tally(phrases.ravel(), tokens.bounds * self.rules.ngrams, self.phrases.size)

    def read(self, texts: list[str]) -> tuple[Tokens, Indices, Indices]:
        """The tokens, each one's word number, and the (tokens, ngrams) phrases that end at each."""
        rules, lexicon = self.rules, self.lexicon
        longest = max(rules.ngrams, 2)
        tokens = scan(texts, digits=rules.digits != "drop", symbols=rules.symbols, longest=longest)
        spellings = rules.spelled(tokens.spellings).split("\n")[:-1]
        with self._lock:
            if not lexicon.learning and len(lexicon) > _MOST_REMEMBERED:
                lexicon.clear()
            numbers = np.fromiter(map(lexicon.__getitem__, spellings), np.int32, len(spellings))
            if lexicon.learning:
                return tokens, *self._words_and_phrases(tokens, numbers)
        return tokens, *self._words_and_phrases(tokens, numbers)

    def _words_and_phrases(self, tokens: Tokens, numbers: Indices) -> tuple[Indices, Indices]:
        """`numbers` has each spelling's word number."""
        words, add = numbers.take(tokens.numbers), self.lexicon.learning
        if self.rules.ngrams > 1:
            return words, self.phrases.find(words, tokens.unspaced, tokens.bounds, add=add)
        # A single word does not depend on its neighbours, so each spelling is looked up only once.
        alone, one_text = np.ones(len(numbers), np.bool_), np.array([0, len(numbers)], np.int64)
        return words, self.phrases.find(numbers, alone, one_text, add=add).take(tokens.numbers, axis=0)

    def _number_terms(self, terms: list[str]) -> Indices:
        """Read each term as a little text, whose last and longest phrase is the term itself."""
        lengths = np.array([term.count(" ") + 1 for term in terms], np.int64)
        require(lengths.max(initial=1) <= self.rules.ngrams, "a term has more words than ngrams allows")
        spelled = " ".join(terms).split(" ") if terms else []
        stems = self.lexicon.stems
        words = np.array([stems.setdefault(word, len(stems)) for word in spelled], np.int32)
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        phrases = self.phrases.find(words, np.zeros(len(words), np.bool_), bounds, add=True)
        columns = np.full(self.phrases.size, -1, np.int32)
        columns[phrases[bounds[1:] - 1, lengths - 1]] = np.arange(len(terms))
        return columns

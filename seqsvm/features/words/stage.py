"""Word counts."""

import re
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Literal, Self

import numpy as np
import scipy.sparse
from pydantic import Field, model_validator

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.progress import step, warn
from seqsvm.core.stage import Flow, Kind
from seqsvm.core.state import State, require
from seqsvm.core.threads import in_threads, thread_count
from seqsvm.core.wording import count, first_few
from seqsvm.features.base import Features
from seqsvm.features.words.phrases import SKIPPED, UNKNOWN, Phrases, in_columns, tally
from seqsvm.features.words.scanner import Tokens, is_word, normalized, scan
from seqsvm.features.words.stemmers import Stemmer, stemmer
from seqsvm.features.words.stop_words import STOP_WORDS

_BATCH = 2**21  # characters; Python sees each of a batch's distinct words, so larger batches are quicker
_LONGEST_PHRASE = 8
_MOST_REMEMBERED = 2**18  # spellings, so that predicting an endless stream takes constant memory


class Vocabulary(State, tag="vocabulary"):
    terms: list[str]
    """Each column's word, or its words joined by spaces."""
    stop_words: list[str]

    @cached_property
    def readers(self) -> dict["Words", "_Reader"]:
        return {}

    def check(self) -> None:
        require(self.terms, "the vocabulary is empty")
        require(all(term.count(" ") < _LONGEST_PHRASE for term in self.terms), "a term has too many words")


class Words(Features):
    """How often each word, or run of words, occurs in each text.

    A word is a run of letters in any script, with their accents and vowel signs. Scripts without spaces,
    such as Chinese and Thai, give single characters and pairs instead. The vocabulary comes from the
    training items.
    """

    type: ClassVar[str] = "words"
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

    def fit(self, *inputs: Any) -> Vocabulary:
        return self.fit_apply(*inputs)[0]

    def fit_apply(self, *inputs: Any) -> tuple[Vocabulary, Sparse]:
        (texts,) = inputs
        reader = _Reader(self, self._stop_list())
        blocks = _by_batch(reader.count, texts)
        frequencies = np.zeros(reader.phrases.size, np.int64)
        for block in blocks:
            frequencies[: block.shape[1]] += np.bincount(block.indices, minlength=block.shape[1])
        common = frequencies >= self.min_df
        kept = np.flatnonzero(common & (frequencies / max(len(texts), 1) <= self.max_df))
        if not len(kept):
            raise Error(self._why_nothing_is_left(reader.lexicon, int(common.sum()), len(texts)))

        names = reader.phrases.names(kept, list(reader.lexicon.stems))
        order = np.array(sorted(range(len(names)), key=names.__getitem__))
        if self.max_terms:
            order = order[np.sort(np.argsort(-frequencies[kept[order]], kind="stable")[: self.max_terms])]
        columns = np.full(len(frequencies), -1, np.int32)
        columns[kept[order]] = np.arange(len(order))

        def finish(number: int) -> None:
            blocks[number] = in_columns(blocks[number], columns, len(order))

        in_threads(finish, range(len(blocks)))
        return Vocabulary([names[i] for i in order.tolist()], sorted(reader.lexicon.stop_words)), _stacked(
            blocks
        )

    def apply(self, state: Vocabulary, *inputs: Any) -> Sparse:
        (texts,) = inputs
        reader, width = self._reader(state), len(state.terms)
        return _stacked(
            _by_batch(lambda batch: in_columns(reader.count(batch), reader.columns, width), texts)
        )

    def column_names(self, state: Vocabulary, input_names: list[str] | None) -> list[str]:
        return state.terms

    def occurrences(self, state: Vocabulary, text: str) -> list[tuple[int, int, int]]:
        reader = self._reader(state)
        tokens, words, found = reader.read([text])
        counted = words != SKIPPED
        starts, ends, found = tokens.starts[counted], tokens.ends[counted], found[counted]
        columns = np.where(found >= 0, reader.columns[found], -1)
        last, extra = np.nonzero(columns >= 0)
        spans = columns[last, extra].tolist(), starts[last - extra].tolist(), ends[last].tolist()
        return list(zip(*spans, strict=True))

    def _reader(self, state: Vocabulary) -> "_Reader":
        if self not in state.readers:
            state.readers[self] = _Reader(self, state.stop_words, state.terms)
        return state.readers[self]

    def _stop_list(self) -> set[str]:
        given = STOP_WORDS if self.stop_words == "english" else self.stop_words or ()
        if phrases := [entry for entry in given if re.search(r"\w[\s\-./]+\w", entry)]:
            warn(f"stop_words takes single words, so these never match: {first_few(phrases)}")
        # The text is split at apostrophes, so "don't" has to stop both halves.
        halves = (half for entry in given if entry not in phrases for half in re.split(r"\b['’]\b", entry))
        return {_spelled(self, half.strip()) for half in halves}

    def _why_nothing_is_left(self, lexicon: "_Lexicon", common: int, items: int) -> str:
        long = [word for word in lexicon if not lexicon.too_short(word)]
        if not lexicon:
            hint = "; to count numbers, set digits: keep" if self.digits == "drop" else ""
            return f"found no words in the {count(items, 'training item')}; check data.columns.content{hint}"
        unstopped = sum(word not in lexicon.stop_words for word in long)
        filters = [
            (len(long), f"min_length: {self.min_length}", "lower min_length"),
            (unstopped, "stop_words", "shorten or remove stop_words"),
            (common, f"min_df: {self.min_df}", "lower min_df"),
            (0, f"max_df: {self.max_df:g}", "raise max_df"),
        ]
        last = [left for left, _, _ in filters].index(0)
        trail = ", ".join(f"{left:,} after {setting}" for left, setting, _ in filters[: last + 1])
        return (
            f"no term survives the filters: of {count(len(lexicon), 'distinct word')} in "
            f"{count(items, 'training item')}, there are {trail}; {filters[last][2]}"
        )


class _Lexicon(dict[str, int]):
    """Each spelling's word number, or SKIPPED or UNKNOWN, worked out when it is first met."""

    def __init__(self, settings: Words, stop_words: Iterable[str], learning: bool) -> None:
        self.stop_words, self.learning = frozenset(stop_words), learning
        self.stems: dict[str, int] = {}
        self._min_length = settings.min_length
        self._stem = stemmer(settings.stem) if settings.stem else str

    def __missing__(self, word: str) -> int:
        if word in self.stop_words or self.too_short(word):
            number = SKIPPED
        elif self.learning:
            number = self.stems.setdefault(self._stem(word), len(self.stems))
        else:
            number = self.stems.get(self._stem(word), UNKNOWN)
        self[word] = number
        return number

    def too_short(self, word: str) -> bool:
        return len(word) < self._min_length and (not word or is_word(word))


class _Reader:
    """Texts to counts of numbered phrases. Given `terms` it knows only those; else it adds what it meets."""

    def __init__(self, settings: Words, stop_words: Iterable[str], terms: list[str] | None = None) -> None:
        self.settings = settings
        self.lexicon = _Lexicon(settings, stop_words, learning=terms is None)
        self.phrases = Phrases(settings.ngrams)
        self.columns = self._learn(terms or [])
        self._lock = threading.Lock()

    def count(self, texts: list[str]) -> Sparse:
        tokens, _, found = self.read(texts)
        return tally(found, tokens.bounds, self.phrases.size)

    def read(self, texts: list[str]) -> tuple[Tokens, Indices, Indices]:
        """The tokens, each one's word number, and the phrases that end at each."""
        settings, lexicon = self.settings, self.lexicon
        tokens = scan(
            texts, digits=settings.digits != "drop", symbols=settings.symbols, longest=max(settings.ngrams, 2)
        )
        spellings = _spelled(settings, tokens.spellings).split("\n")[:-1]
        with self._lock:
            if not lexicon.learning and len(lexicon) > _MOST_REMEMBERED:
                lexicon.clear()
            numbers = np.fromiter(map(lexicon.__getitem__, spellings), np.int32, len(spellings))
            words = numbers.take(tokens.numbers)
            if lexicon.learning:
                return tokens, words, self.phrases.find(words, tokens.unspaced, tokens.bounds, add=True)
        return tokens, words, self.phrases.find(words, tokens.unspaced, tokens.bounds, add=False)

    def _learn(self, terms: list[str]) -> Indices:
        """Number the terms' words and phrases, and give each phrase's column, or -1."""
        lengths = np.array([term.count(" ") + 1 for term in terms], np.int64)
        require(lengths.max(initial=1) <= self.settings.ngrams, "a term has more words than ngrams allows")
        spelled = " ".join(terms).split(" ") if terms else []
        stems = self.lexicon.stems
        words = [stems.setdefault(word, len(stems)) for word in spelled]
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        found = self.phrases.find(np.array(words, np.int32), np.zeros(len(words), np.bool_), bounds, add=True)
        columns = np.full(self.phrases.size, -1, np.int32)
        columns[found[bounds[1:] - 1, lengths - 1]] = np.arange(len(terms))
        return columns


def _spelled(settings: Words, text: str) -> str:
    return normalized(text, lowercase=settings.lowercase, mask_digits=settings.digits == "mask")


def _by_batch(work: Callable[[list[str]], Sparse], texts: list[str]) -> list[Sparse]:
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    total = int(ends.max(initial=1))
    rounds = -(-total // (_BATCH * thread_count()))
    size = max(total // (rounds * thread_count()) + 1, _BATCH // 16)  # the threads finish together
    cuts = [0, *(np.flatnonzero(np.diff(ends // size)) + 1).tolist(), len(texts)]
    with step("Counting words", len(texts)) as advance:

        def one(rows: tuple[int, int]) -> Sparse:
            block = work(texts[slice(*rows)])
            advance(block.shape[0])
            return block

        return in_threads(one, pairwise(cuts))


def _stacked(blocks: list[Sparse]) -> Sparse:
    return blocks[0] if len(blocks) == 1 else scipy.sparse.vstack(blocks, format="csr")

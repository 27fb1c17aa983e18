"""Character n-grams that stay within a word.

Most words of a batch are repeats, so the n-grams of each distinct word are found once. The counts are then
a product of two sparse matrices: (texts, words) times (words, n-grams).
"""

import threading
from contextlib import nullcontext

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint
from seqsvm.features.counts import tally
from seqsvm.features.words.scanner import Tokens, split
from seqsvm.letters.alphabets import Encoded, LetterSettings
from seqsvm.letters.windows import WindowColumns, stack

_BYTES_PER_COUNT = 24  # a value and an index, and two copies while the columns are sorted
_FEW_COUNTS = 2**21  # too few to be worth asking how much memory is free


class SubwordCounter:
    """Counts the n-grams that `columns` knows, or with `learn` adds those that it meets. Threads share it."""

    def __init__(self, letters: LetterSettings, columns: WindowColumns, *, learn: bool) -> None:
        self._letters, self._columns, self._learn = letters, columns, learn
        self._lock = threading.Lock() if learn else nullcontext()

    def count(self, texts: list[str]) -> Sparse:
        """(texts, n-grams) counts, with unsorted indices."""
        tokens = split(texts)
        words = _padded_words(tokens)
        word_counts = tally(tokens.numbers, tokens.bounds, len(words))
        ngram_counts = self._ngrams_of(words)
        most = int(np.diff(ngram_counts.indptr).take(word_counts.indices).sum())
        if most > _FEW_COUNTS:
            reserve(most * _BYTES_PER_COUNT, "counting character n-grams", "use fewer lengths, or words")
        return scipy.sparse.csr_array(word_counts @ ngram_counts)

    def _ngrams_of(self, words: list[str]) -> Sparse:
        blocks = []
        for batch in self._columns.shapes.batches(words):
            checkpoint()
            encoded = self._letters.encode(words[batch])
            with self._lock:
                counts, _ = self._columns.count(encoded, learn=self._learn)
            blocks.append(counts)
        ngram_counts: Sparse = stack(blocks, blocks[-1].shape[1]).astype(np.float32)
        return ngram_counts


def encode_words(letters: LetterSettings, text: str) -> Encoded:
    """Each word of one text as an item, with positions in the whole text.

    The spaces round a word may not be in the text, so they take the places of its first and last letters.
    """
    tokens = split([text])
    words = _padded_words(tokens)
    encoded = letters.encode([words[number] for number in tokens.numbers.tolist()])
    sizes = np.diff(encoded.starts)
    starts, ends = np.repeat(tokens.starts, sizes), np.repeat(tokens.ends, sizes)
    positions: Indices = np.clip(starts + encoded.positions - 1, starts, ends - 1)
    return Encoded(encoded.codes, encoded.starts, positions)


def _padded_words(tokens: Tokens) -> list[str]:
    """A space on each side marks the n-grams that begin or end a word."""
    return [f" {word} " for word in tokens.spellings.split("\n")[:-1]]

"""Counts of k-mers, or of the character n-grams of text."""

from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import scipy.sparse
from pydantic import Field, model_validator

from seqsvm.core.arrays import Indices, Mask, Matrix, Sparse
from seqsvm.core.errors import Error, NothingFound
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, require
from seqsvm.core.threads import checkpoint, in_threads
from seqsvm.core.wording import count
from seqsvm.features.base import Features, Occurrence
from seqsvm.features.counts import (
    count_in_batches,
    document_frequencies,
    in_columns,
    keep_terms,
    stack_and_free,
)
from seqsvm.features.subwords import SubwordCounter, encode_words
from seqsvm.letters.alphabets import LetterSettings
from seqsvm.letters.windows import LONGEST_WINDOW, Shape, Shapes, WindowColumns

_FEW_KMERS = 2**18  # up to this many possible k-mers are numbered by arithmetic, with no hash table
_SHORTEST_WORD = 3  # one letter between two spaces
_TITLE = "Counting character n-grams"
_ONLY_TEXT = "within_words needs the text alphabet, not {}"
_MOST_COUNTS_IN_SEARCH = 60_000_000  # with their TF-IDF, about a gigabyte


class KmerList(State, tag="kmer_list"):
    keys: Indices
    """Each column's k-mer, as `Shapes` packs it: the shortest first, and then in alphabetical order."""

    @cached_property
    def tables(self) -> dict["Kmers", WindowColumns]:
        """The hash tables that find these k-mers, built on first use and kept for later batches."""
        return {}

    def check(self) -> None:
        require(self.keys.ndim == 2 and self.keys.dtype == np.int64, "k-mers should be rows of integers")
        require(len(self.keys) and (self.keys >= 0).all(), "the k-mers are missing or out of range")


class Kmers(LetterSettings, Features[KmerList, list[str]]):
    """Counts each run of `k` letters that the training items hold. In text these are character n-grams.

    The column of a k-mer u holds, for an item x, the number of positions i with x[i : i + k] = u.

    >>> stage = Kmers(k=2)
    >>> kmers, counts = stage.fit_apply(["MKMK", "KV"])
    >>> stage.column_names(kmers, None), counts.toarray().tolist()
    (['KM', 'KV', 'MK'], [[1.0, 0.0, 2.0], [0.0, 1.0, 0.0]])
    >>> stage = Kmers(k=3, alphabet="text", within_words=True)
    >>> stage.column_names(stage.fit(["Go on"]), None)
    [' go', ' on', 'go ', 'on ']
    """

    type: ClassVar[str] = "kmers"
    phrase: ClassVar[str] = "k-mer counts"
    quoted: ClassVar[tuple[str, ...]] = ("k",)
    unit: ClassVar[str] = "k-mers"
    has_vocabulary: ClassVar[bool] = True
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    k: int = Field(3, ge=1, le=LONGEST_WINDOW)
    """The length of the k-mers."""
    min_k: int | None = Field(None, ge=1)
    """Count the shorter ones too, from this length up to `k`."""
    min_df: int = Field(1, ge=1)
    """Keep only the k-mers that occur in at least this many training items."""
    fold_text: bool = True
    """For text: ignore case, and read each run of white space as one space. Residues never heed either."""
    within_words: bool = False
    """For text: count only within each word, with a space added at both its ends, as scikit-learn's
    `char_wb` does. Words are what white space separates, and one too short for any k-mer counts whole."""

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if (self.min_k or 1) > self.k:
            raise ValueError("min_k should be at most k")
        if self.within_words and (self.first or self.last):
            raise ValueError("within_words reads whole texts, so it cannot go with first or last")
        if self.within_words and "alphabet" in self.model_fields_set and self.alphabet != "text":
            raise ValueError(_ONLY_TEXT.format(self.alphabet))
        return self

    @property
    def learns_from_items(self) -> bool:
        return True

    @property
    def shortest_input(self) -> int:
        return 1 if self.within_words else self._min_k

    def fit(self, *inputs: list[str]) -> KmerList:
        if self.within_words:
            return self.fit_apply(*inputs)[0]
        (strings,) = inputs
        shapes = self._shapes()
        table = WindowColumns(shapes, complete=shapes.possible <= _FEW_KMERS)
        frequencies = np.zeros(0, np.int64)
        for batch in shapes.batches(strings):
            checkpoint()
            counts, _ = table.count(self.encode(strings[batch]), learn=True)
            if table.size > len(frequencies):
                frequencies = np.pad(frequencies, (0, table.size))
            np.add.at(frequencies, counts.indices, 1)
        return KmerList(table.keys(self._chosen(table, frequencies)))

    def fit_apply(self, *inputs: list[str]) -> tuple[KmerList, Matrix]:
        if not self.within_words:
            return super().fit_apply(*inputs)
        if self.alphabet != "text":
            raise Error(_ONLY_TEXT.format(self.alphabet))
        (texts,) = inputs
        table = WindowColumns(self._shapes())
        blocks = count_in_batches(_TITLE, SubwordCounter(self, table, learn=True).count, texts)
        frequencies = document_frequencies(blocks, max(table.size, 1))
        chosen = self._chosen(table, frequencies)
        return KmerList(table.keys(chosen)), keep_terms(blocks, chosen, table.size)

    def apply(self, state: KmerList, *inputs: list[str]) -> Sparse:
        (strings,) = inputs
        table = self._table(state)
        if self.within_words:
            counter, columns = SubwordCounter(self, table, learn=False), np.arange(table.size, dtype=np.int32)

            def count_words(texts: list[str]) -> Sparse:
                return in_columns(counter.count(texts), columns, table.size)

            return stack_and_free(count_in_batches(_TITLE, count_words, strings), table.size)

        def count_batch(batch: slice) -> Sparse:
            counts, _ = table.count(self.encode(strings[batch]))
            parts = counts.data.astype(np.float32), counts.indices.copy(), counts.indptr
            block = scipy.sparse.csr_array(parts, shape=counts.shape)
            block.sort_indices()
            return block

        return stack_and_free(in_threads(count_batch, table.shapes.batches(strings)), table.size)

    def column_names(self, state: KmerList, input_names: list[str] | None) -> list[str]:
        return [self.decode(kmer) for kmers in self._by_length(self._table(state).keys()) for kmer in kmers]

    def occurrences(self, state: KmerList, text: str) -> list[Occurrence]:
        table = self._table(state)
        encoded = encode_words(self, text) if self.within_words else self.encode([text])
        found: list[Occurrence] = []
        for number, shape in enumerate(table.shapes.each):
            columns = table.locate(encoded.codes, number)
            starts = np.flatnonzero(columns >= 0)
            # On the other strand the positions run backwards.
            low, high = np.sort(encoded.positions[np.stack([starts, starts + shape.span - 1])], axis=0)
            found += zip(columns[starts].tolist(), low.tolist(), (high + 1).tolist(), strict=True)
        return found

    @property
    def most_letters(self) -> float:
        return _MOST_COUNTS_IN_SEARCH // (self.k - self._min_k + 1)

    def telling_columns(self, state: KmerList) -> Mask | None:
        """Any word shares two letters with some other, so only whole words and the longest runs count."""
        if not self.within_words:
            return None
        telling = [
            (kmers.shape[1] == self.k) | _are_whole_words(kmers)
            for kmers in self._by_length(self._table(state).keys())
        ]
        return np.concatenate(telling)

    @property
    def _min_k(self) -> int:
        return self.min_k or self.k

    def _shapes(self) -> Shapes:
        shortest = min(self._min_k, _SHORTEST_WORD) if self.within_words else self._min_k
        return Shapes([Shape.solid(length) for length in range(shortest, self.k + 1)], self.radix)

    def _chosen(self, table: WindowColumns, frequencies: Indices) -> Indices:
        """The table's columns that become features, shortest first and then in alphabetical order."""
        if not frequencies.any():
            raise NothingFound(
                f"no training item has {self.shortest_input} {self.alphabet} letters in a row, so there are "
                "no k-mers; lower k, or check the kind of data"
            )
        columns = np.flatnonzero(frequencies >= self.min_df)
        columns = columns[np.lexsort(table.keys(columns).T[::-1])]
        if self.reverse_complement or self.within_words:
            by_length = self._by_length(table.keys(columns))
            columns = columns[np.concatenate([self._are_features(kmers) for kmers in by_length])]
        if not len(columns):
            raise NothingFound(
                f"the training items have {count(int((frequencies > 0).sum()), 'k-mer')}, "
                f"but 0 are left after min_df: {self.min_df}; lower min_df"
            )
        return columns

    def _are_features(self, kmers: Indices) -> Mask:
        """Which of these (k-mers, letters) codes get a column."""
        if kmers.shape[1] < self._min_k:  # such short ones count only if they are whole words
            return _are_whole_words(kmers)
        # A k-mer and its reverse complement have the same count, so one column serves both.
        return self.is_leading_strand(kmers)

    def _by_length(self, keys: Indices) -> list[Indices]:
        """(k-mers, letters) codes, for each length in turn."""
        shapes = self._shapes()
        return [shapes.letters(keys[keys[:, 0] == number], number) for number in range(len(shapes.each))]

    def _table(self, state: KmerList) -> WindowColumns:
        if self not in state.tables:
            state.tables[self] = WindowColumns(self._shapes(), state.keys)
        return state.tables[self]


def _are_whole_words(kmers: Indices) -> Mask:
    """Which of these (k-mers, letters) codes have a space at both ends."""
    whole: Mask = (kmers[:, 0] == ord(" ")) & (kmers[:, -1] == ord(" "))
    return whole

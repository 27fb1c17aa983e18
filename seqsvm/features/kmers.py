"""Counts of k-mers, or of the character n-grams of text."""

from typing import ClassVar, Self

import numpy as np
import scipy.sparse
from pydantic import Field, model_validator

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, require
from seqsvm.core.threads import checkpoint, in_threads
from seqsvm.core.wording import count
from seqsvm.features.base import Features
from seqsvm.letters.alphabets import Reading
from seqsvm.letters.windows import LONGEST_WINDOW, Shape, Shapes, Vocabulary, stack


class KmerList(State, tag="kmer_list"):
    keys: Indices
    """Each column's k-mer, as `Shapes` packs it: the shortest first, and then in alphabetical order."""

    def check(self) -> None:
        require(self.keys.ndim == 2 and self.keys.dtype == np.int64, "k-mers should be rows of integers")
        require(len(self.keys) and (self.keys >= 0).all(), "the k-mers are missing or out of range")


class Kmers(Reading, Features):
    """Counts each run of `k` letters that the training items hold. In text these are character n-grams."""

    type: ClassVar[str] = "kmers"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    k: int = Field(3, ge=1, le=LONGEST_WINDOW)
    """The length of the k-mers."""
    min_k: int | None = Field(None, ge=1)
    """Count the shorter ones too, from this length up to `k`."""
    min_df: int = Field(1, ge=1)
    """Keep only the k-mers that occur in at least this many training items."""
    fold_text: bool = True
    """For text: ignore case, and read each run of white space as one space. Residues never heed either."""

    @model_validator(mode="after")
    def _lengths_rise(self) -> Self:
        if (self.min_k or 1) > self.k:
            raise ValueError("min_k should be at most k")
        return self

    @property
    def learns_from_items(self) -> bool:
        return True

    def fit(self, *inputs: list[str]) -> KmerList:
        shapes = self._shapes()
        vocabulary = Vocabulary(shapes, complete=shapes.possible <= 2**18)
        frequencies = np.zeros(0, np.int64)
        for batch in shapes.batches(inputs[0]):
            checkpoint()
            counts, _ = vocabulary.count(self.encode(inputs[0][batch]), learn=True)
            if vocabulary.size > len(frequencies):
                frequencies = np.pad(frequencies, (0, vocabulary.size))
            np.add.at(frequencies, counts.indices, 1)
        keys = vocabulary.keys(np.flatnonzero(frequencies >= self.min_df))
        if not frequencies.any():
            raise Error(
                f"no training item has {self.min_k or self.k} {self.alphabet} letters in a row, so there are "
                "no k-mers; lower k, or check the kind of data"
            )
        if not len(keys):
            raise Error(
                f"the training items have {count(int((frequencies > 0).sum()), 'k-mer')}, "
                f"but 0 are left after min_df: {self.min_df}; lower min_df"
            )
        keys = keys[np.lexsort(keys.T[::-1])]
        if self.reverse_complement:  # a k-mer and its complement have the same count, so one column will do
            keys = keys[np.concatenate([self.is_leading_strand(words) for words in self._words(keys)])]
        return KmerList(keys)

    def apply(self, state: KmerList, *inputs: list[str]) -> Sparse:
        vocabulary = self._vocabulary(state)

        def count_batch(batch: slice) -> Sparse:
            counts, _ = vocabulary.count(self.encode(inputs[0][batch]))
            parts = counts.data.astype(np.float32), counts.indices.copy(), counts.indptr
            block = scipy.sparse.csr_array(parts, counts.shape)
            block.sort_indices()
            return block

        return stack(in_threads(count_batch, vocabulary.shapes.batches(inputs[0])), vocabulary.size)

    def column_names(self, state: KmerList, input_names: list[str] | None) -> list[str]:
        return [self.decode(word) for words in self._words(self._vocabulary(state).keys()) for word in words]

    def occurrences(self, state: KmerList, text: str) -> list[tuple[int, int, int]]:
        vocabulary, encoded = self._vocabulary(state), self.encode([text])
        found: list[tuple[int, int, int]] = []
        for number, shape in enumerate(vocabulary.shapes.each):
            columns = vocabulary.locate(encoded.codes, number)
            starts = np.flatnonzero(columns >= 0)
            # On the other strand the positions run backwards.
            low, high = np.sort(encoded.positions[np.stack([starts, starts + shape.span - 1])], axis=0)
            found += zip(columns[starts].tolist(), low.tolist(), (high + 1).tolist(), strict=True)
        return found

    def _shapes(self) -> Shapes:
        return Shapes([Shape.solid(length) for length in range(self.min_k or self.k, self.k + 1)], self.radix)

    def _words(self, keys: Indices) -> list[Indices]:
        """Rows of codes, for each length in turn."""
        shapes = self._shapes()
        return [shapes.letters(keys[keys[:, 0] == number], number) for number in range(len(shapes.each))]

    def _vocabulary(self, state: KmerList) -> Vocabulary:
        built: dict[Kmers, Vocabulary] = vars(state).setdefault("_vocabularies", {})
        if self not in built:
            built[self] = Vocabulary(self._shapes(), state.keys)
        return built[self]

"""Similarity by shared words or k-mers, computed in blocks that fit the memory budget.

It is fixed for each kind of data. A model's own kernel will not do: under some, nearly all real proteins
are "similar".
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.items import Items, take
from seqsvm.core.memory import headroom
from seqsvm.core.threads import checkpoint, spans
from seqsvm.data.dataset import Dataset
from seqsvm.features.kmers import Kmers
from seqsvm.features.tfidf import Tfidf
from seqsvm.features.words.stage import Vocabulary, Words
from seqsvm.gram.points import Points
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.linear import VectorPoints

EXACT = "exact match"
DECIMALS = 5  # float32 sums are no better, and a pair exactly on the threshold should count

_BLOCK_ROWS, _BLOCK_COLUMNS = 512, 16_384
_WINDOWS = {"protein": 3, "dna": 8}
_LEAST_VARIED_SHARE = 1 / 3
_BYTES_PER_RESIDUE, _BYTES_PER_CHARACTER = 40, 8  # to count and index a block


@dataclass(frozen=True)
class Similarity:
    name: str
    threshold: float
    """The similarity from which two items are near-duplicates."""
    points: Callable[[Indices], Points] | None = None
    """Some of the dataset's rows. None when only exact copies count."""
    width: int = _BLOCK_COLUMNS
    """How many columns a block may have."""
    distinct_kmers: Callable[[Indices], Points] | None = None
    """For sequences: some rows again, by longer k-mers that each count once however often they occur."""

    def blocks(self, rows: Indices, columns: Indices, half: bool) -> Iterator[tuple[slice, slice, Floats]]:
        """The matrix in pieces that share one buffer. `half` skips those wholly below the diagonal."""
        if self.points is None:
            return
        buffer = np.empty(min(len(rows), _BLOCK_ROWS) * min(len(columns), self.width), np.float32)
        for across in spans(len(columns), self.width):
            others = self.points(columns[across])
            for down in spans(across.stop if half else len(rows), _BLOCK_ROWS):
                checkpoint()
                block = buffer[: len(rows[down]) * len(others)].reshape(-1, len(others))
                self.points(rows[down]).cross(others, block)
                yield down, across, block

    def beyond_repeats(self, one: Indices, other: Indices, threshold: float) -> tuple[Indices, Indices]:
        """Of some pairs of rows that reach a threshold, those that do not owe it to low complexity.

        A run of 40 Qs is 38 copies of one k-mer, which outweighs all the rest of a protein. Relatives share
        many different k-mers, so they keep most of their similarity when each counts once. Strangers do not.
        """
        if self.distinct_kmers is None or not len(one):
            return one, other
        (rows, down), (columns, across) = (np.unique(side, return_inverse=True) for side in (one, other))
        block = np.empty((len(rows), len(columns)), np.float32)
        self.distinct_kmers(rows).cross(self.distinct_kmers(columns), block)
        varied = block[down, across] >= _LEAST_VARIED_SHARE * threshold
        return one[varied], other[varied]


def similarity_for(dataset: Dataset) -> Similarity:
    items = dataset.items
    if dataset.kind in _WINDOWS:
        spectrum = Spectrum(k=_WINDOWS[dataset.kind]).in_pipeline(dataset.kind, 0)
        sequences = items.strings()
        points, width = spectrum.fit_apply(sequences)[1], _block_width(items, _BYTES_PER_RESIDUE)
        distinct = _distinct_kmers(sequences, Kmers(k=spectrum.k + 1).in_pipeline(dataset.kind, 0))
        return Similarity(f"spectrum({spectrum.k}) similarity", 0.5, points.take, width, distinct)
    if dataset.kind == "text":
        width = _block_width(items, _BYTES_PER_CHARACTER)
        with suppress(Error):  # no words that tell the items apart: they may be codes or numbers
            tfidf = _tfidf_rows(items, width)
            return Similarity("TF-IDF cosine", 0.9, lambda rows: VectorPoints(tfidf(rows)), width)
    return Similarity(EXACT, 1.0)


def _distinct_kmers(sequences: list[str], kmers: Kmers) -> Callable[[Indices], Points] | None:
    """Rows of unit length, with an equal entry for each k-mer that is present."""
    if max(map(len, sequences)) < 3 * kmers.k:  # too short to hold a run, or to share the longer k-mers
        return None
    listed = cache(lambda: kmers.fit(sequences))

    def points(rows: Indices) -> Points:
        present = kmers.apply(listed(), take(sequences, rows))
        sizes = np.diff(present.indptr)
        present.data[:] = 1 / np.sqrt(np.repeat(sizes, sizes))
        return VectorPoints(present)

    return points


def _block_width(items: Items, bytes_per_letter: int) -> int:
    per_item = bytes_per_letter * items.letters() // max(len(items), 1) + 4 * _BLOCK_ROWS
    return min(max(headroom() // 2 // per_item, _BLOCK_ROWS), _BLOCK_COLUMNS)


def _tfidf_rows(items: Items, width: int) -> Callable[[Indices], Matrix]:
    """If one matrix of all the texts would not fit, each is read again when it is wanted."""
    words, tfidf = Words(), Tfidf()
    if len(items) <= width or _BYTES_PER_CHARACTER * items.letters() <= headroom() // 2:
        matrix = tfidf.fit_apply(words.fit_apply(items.strings())[1])[1]
        return lambda rows: matrix[rows]
    frequencies: Counter[str] = Counter()
    for part in spans(len(items), width):
        texts = items.take(np.arange(part.start, part.stop)).strings()
        with suppress(Error):  # this part has no words
            found, counts = words.fit_apply(texts)
            frequencies.update(dict(zip(found.terms, np.bincount(counts.indices).tolist(), strict=True)))
    if not frequencies:
        raise Error("the items have no words")
    vocabulary = Vocabulary(list(frequencies), [])
    weights = tfidf.from_frequencies(np.array(list(frequencies.values()), float), len(items))
    return lambda rows: tfidf.apply(weights, words.apply(vocabulary, items.take(rows).strings()))

"""TF-IDF weighting."""

from typing import ClassVar, Literal

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse
from seqsvm.core.errors import Error, NothingFound
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, require
from seqsvm.core.threads import in_threads, spans, strips
from seqsvm.core.wording import count
from seqsvm.features.base import Features

_ENTRIES_PER_STRIP = 2**17


class InverseFrequencies(State, tag="idf"):
    weights: Floats

    def check(self) -> None:
        require(self.weights.ndim == 1 and np.isfinite(self.weights).all(), "the IDF weights are damaged")


class Tfidf(Features[InverseFrequencies | None, Matrix]):
    """Weights counts of words or k-mers: repeats count for less, and rare terms for more.

    A term's value is tf(count) × idf(df), where df is the number of training items that hold it.
    `{tf: sublinear, idf: smooth}` gives the numbers of scikit-learn's `TfidfTransformer(sublinear_tf=True)`.

    >>> counts = np.array([[9, 1], [0, 1], [0, 1], [0, 1]])
    >>> _, weighted = Tfidf(normalize=False).fit_apply(counts)
    >>> [round(float(value), 3) for value in weighted.toarray()[0]]  # log10(1 + 9) × log10(4 / 2)
    [0.301, 0.0]
    """

    type: ClassVar[str] = "tfidf"
    phrase: ClassVar[str] = "TF-IDF weights"
    quoted: ClassVar[tuple[str, ...]] = ("tf", "idf")
    reads: ClassVar[tuple[Flow, ...]] = (Flow.MATRIX,)

    tf: Literal["log", "sublinear", "raw", "binary"] = "log"
    """What a count becomes: `log` is log10(1 + count), `sublinear` is 1 + ln(count), `raw` is the count
    and `binary` is 1."""
    idf: Literal["plain", "smooth", "none"] = "plain"
    """The weight of a term found in df of the N training items: `plain` is log10(N / (1 + df)) but at
    least 0, `smooth` is 1 + ln((1 + N) / (1 + df)), and `none` is 1."""
    normalize: bool = True
    """Whether to scale each row to unit length, so that the linear kernel is the cosine."""

    @property
    def learns_from_items(self) -> bool:
        return self.idf != "none"

    def fit(self, *inputs: Matrix) -> InverseFrequencies | None:
        if self.idf == "none":
            return None
        counts = _as_counts(*inputs)
        items, width = counts.shape
        frequencies = np.zeros(width)
        for strip in spans(counts.nnz, max(_ENTRIES_PER_STRIP, width)):
            frequencies += np.bincount(counts.indices[strip], counts.data[strip] > 0, width)
        return self.from_frequencies(frequencies, items)

    def from_frequencies(self, frequencies: Floats, items: int) -> InverseFrequencies:
        """The weights, given how many of the items hold each term."""
        if self.idf == "smooth":
            return InverseFrequencies(1 + np.log((1 + items) / (1 + frequencies)))
        weights = np.log10(np.maximum(items / (1 + frequencies), 1))
        if frequencies.any() and not weights[frequencies > 0].any():
            raise NothingFound(
                f"tfidf gives every term the weight 0, as each is in nearly all of the "
                f"{count(items, 'training item')}; set idf: smooth, or use more items"
            )
        return InverseFrequencies(weights)

    def apply(self, state: InverseFrequencies | None, *inputs: Matrix) -> Sparse:
        counts = _as_counts(*inputs)
        items, width = counts.shape
        if state and len(state.weights) != width:
            raise Error(f"tfidf was fitted on {count(len(state.weights), 'column')}, but was given {width:,}")
        values = np.empty(counts.nnz, np.float32)

        def weigh(rows: slice) -> None:
            pointers = counts.indptr[rows.start : rows.stop + 1]
            entries = slice(pointers[0], pointers[-1])
            weighted = self._term_frequencies(counts.data[entries].astype(np.float64))
            if state:
                weighted *= state.weights.take(counts.indices[entries])
            if self.normalize and len(weighted):
                _to_unit_length(weighted, pointers - pointers[0])
            values[entries] = weighted

        in_threads(weigh, strips(items, counts.nnz // max(items, 1), _ENTRIES_PER_STRIP))
        if values.all():  # no entry has to be removed, so the counts' indices can be shared
            return scipy.sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
        rows = scipy.sparse.csr_array(
            (values, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape
        )
        rows.eliminate_zeros()
        return rows

    def _term_frequencies(self, counts: Floats) -> Floats:
        match self.tf:
            case "log":
                return np.log10(1 + counts)
            case "sublinear":  # a fraction of a count stays as it is, where the logarithm would go negative
                return np.minimum(counts, 1) + np.log(np.maximum(counts, 1))
            case "binary":
                return np.sign(counts)
        return counts


def _to_unit_length(values: Floats, pointers: Indices) -> None:
    """Scale in place each row `values[pointers[i]:pointers[i + 1]]` that is not all zeros."""
    sizes = np.diff(pointers)
    filled = sizes > 0
    lengths = np.sqrt(np.add.reduceat(values**2, pointers[:-1][filled]))
    values /= np.repeat(np.where(lengths > 0, lengths, 1), sizes[filled])


def _as_counts(matrix: Matrix) -> Sparse:
    counts = scipy.sparse.csr_array(matrix)
    if counts.nnz and counts.data.min() < 0:
        raise Error("tfidf weights counts, but its input has negative values; use standardize for those")
    return counts

"""A table that holds the scores that matter, and a sample of the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from seqsvm.core.arrays import Array, Floats, Indices, Mask, Sparse
from seqsvm.core.threads import strips
from seqsvm.metrics.marks import marks_at, pairs_of, per_item
from seqsvm.metrics.ranking import Ranked
from seqsvm.metrics.tables.base import Rows, ScoreTable, WeightedRows
from seqsvm.metrics.tables.selection import best_columns


@dataclass(frozen=True, eq=False)
class Shortlists(ScoreTable):
    """Two sparse arrays, in which a 0 that is stored is a score like any other.

    Labels and all figures of them are exact. Whatever counts or sums the pairs that are not listed, as
    ROC and calibration do, estimates that part from the sample.
    """

    listed: Sparse
    """Each item's best few scores, those of its true and given labels, and each large category's best."""
    sample: Sparse
    """Of the other pairs, each of which was as likely to be drawn."""
    is_whole = False

    @classmethod
    def of_pairs(cls, items: Indices, categories: Indices, scores: Floats, truth: Sparse) -> "Shortlists":
        """Some pairs' scores, with no sample. Any true label that is not among them scores -inf."""
        pairs = marks_at(items, categories, truth.shape) + truth
        listed = _with_data(pairs, np.full(pairs.nnz, -np.inf))
        listed.data[_places(pairs, items, categories)] = scores
        return cls(listed, csr_array(truth.shape))

    @property
    def shape(self) -> tuple[int, int]:
        return self.listed.shape

    @property
    def kept(self) -> int:
        return self.listed.nnz + self.sample.nnz

    def take(self, rows: Rows) -> "Shortlists":
        return Shortlists(self.listed[rows], self.sample[rows])

    def only(self, categories: Indices) -> "Shortlists":
        return Shortlists(self.listed[:, categories].sorted_indices(), self.sample[:, categories])

    def dense(self) -> Floats:
        values = np.full(self.shape, np.nan, self.listed.dtype)
        for part in (self.listed, self.sample):
            values[pairs_of(part)] = part.data
        return values

    def at(self, items: Indices, categories: Indices) -> Floats:
        places = _places(self.listed, items, categories)
        return np.where(places >= 0, self.listed.data[places], np.nan)

    def best(self, count: int) -> tuple[Indices, Floats]:
        categories = np.empty((self.shape[0], count), np.intp)
        scores = np.empty(categories.shape, self.listed.dtype)
        for strip in strips(self.shape[0], int(per_item(self.listed).max(initial=0)), cells=2**20):
            listed = self.listed[strip]
            values = _padded(listed, listed.data, -np.inf, count)
            places = best_columns(values, count)
            categories[strip] = np.take_along_axis(_padded(listed, listed.indices, 0, count), places, axis=1)
            scores[strip] = np.take_along_axis(values, places, axis=1)
        return categories, scores

    def above(self, levels: Floats) -> Sparse:
        return _above(self.listed, levels)

    def count_above(self, levels: Floats) -> Floats:
        sampled = per_item(_above(self.sample, levels)) * self._sample_weights()
        counts: Floats = per_item(_above(self.listed, levels)) + sampled
        return counts

    def pooled(self, truth: Sparse) -> Ranked:
        if (unknown := np.isnan(self.listed.data)).any():  # such an item has NaN throughout
            known = np.setdiff1d(np.arange(self.shape[0]), pairs_of(self.listed)[0][unknown])
            return self.take(known).pooled(truth[known])
        unlisted = self.shape[0] * self.shape[1] - self.listed.nnz
        return Ranked(self._are_true(truth), self.listed.data, self.sample.data, unlisted)

    def by_category(self, truth: Sparse, categories: Indices) -> Iterator[Ranked]:
        listed, sample = self.listed.tocsc(), self.sample.tocsc()
        true = _with_data(self.listed, self._are_true(truth)).tocsc()
        for category in categories.tolist():
            own = slice(listed.indptr[category], listed.indptr[category + 1])
            sampled = sample.data[sample.indptr[category] : sample.indptr[category + 1]]
            yield Ranked(true.data[own], listed.data[own], sampled, self.shape[0] - int(own.stop - own.start))

    def weighted_rows(self) -> WeightedRows:
        listed, sample = self.listed, self.sample
        weights = np.repeat(self._sample_weights(), per_item(sample))
        return WeightedRows(
            np.hstack([_padded(part, part.indices, 0) for part in (listed, sample)]),
            np.hstack([_padded(part, part.data, -np.inf) for part in (listed, sample)]),
            np.hstack([_padded(listed, np.ones(listed.nnz), 0), _padded(sample, weights, 0)]),
        )

    def filled_from(self, values: Floats, columns: Indices, unseen: float) -> "Shortlists":
        return Shortlists(
            *(
                gathered(part, values, columns, unseen, self.listed.dtype)
                for part in (self.listed, self.sample)
            )
        )

    def _sample_weights(self) -> Floats:
        """For each item, how many of its scores each sampled one stands for."""
        weights: Floats = (self.shape[1] - per_item(self.listed)) / np.maximum(per_item(self.sample), 1)
        return weights

    def _are_true(self, truth: Sparse) -> Mask:
        """Which of the listed pairs are true labels."""
        places = _places(self.listed, *pairs_of(truth))
        assert (places >= 0).all(), "a true label's score is always kept"
        true = np.zeros(self.listed.nnz, bool)
        true[places] = True
        return true


def gathered(pairs: Sparse, values: Floats, columns: Indices, unseen: float, dtype: np.dtype) -> Sparse:
    """Some `pairs` of a table that has `values` in its `columns`, and `unseen` in all others."""
    place = np.full(pairs.shape[1], -1)
    place[columns] = np.arange(len(columns))
    items, categories = pairs_of(pairs)
    places = place[categories]
    data = np.full(len(items), unseen, dtype)
    if len(columns):
        np.copyto(data, values[items, places], "same_kind", where=places >= 0)
    return _with_data(pairs, data)


def _with_data(pairs: Sparse, data: Array) -> Sparse:
    return csr_array((data, pairs.indices, pairs.indptr), shape=pairs.shape)


def _places(part: Sparse, items: Indices, categories: Indices) -> Indices:
    """Where some pairs lie in `part.data`, or -1 for any that it lacks."""
    if not len(items):
        return np.zeros(0, np.intp)
    numbered = _with_data(part, np.arange(1, part.nnz + 1, dtype=part.indptr.dtype))
    places: Indices = np.asarray(numbered[items, categories]) - 1
    return places


def _above(part: Sparse, levels: Floats) -> Sparse:
    places = np.flatnonzero(part.data > levels[part.indices])
    return marks_at(part.indptr.searchsorted(places, "right") - 1, part.indices[places], part.shape)


def _padded(part: Sparse, data: Array, padding: float, least: int = 0) -> Array:
    """`data`, which has an entry for each of `part`'s, as rows of one length: `least` or the longest's."""
    lengths = per_item(part)
    rows = np.full((len(lengths), lengths.max(initial=least)), padding, data.dtype)
    rows[np.arange(rows.shape[1]) < lengths[:, None]] = data
    return rows

"""Choosing features by information gain: what a feature's presence tells about the label."""

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse
from seqsvm.core.threads import checkpoint
from seqsvm.metrics.marks import per_category


class FeatureSelector:
    """Ranks one matrix's columns for any number of labellings.

    A sparse feature is present where it is not zero, and a dense one where it is above its mean.
    """

    def __init__(self, features: Matrix) -> None:
        if isinstance(features, np.ndarray):
            features = scipy.sparse.csr_array(features > features.mean(axis=0))
        self._present = scipy.sparse.csr_array(
            (features.data != 0, features.indices, features.indptr), shape=features.shape
        )
        self._frequency = np.bincount(self._present.indices[self._present.data], minlength=features.shape[1])
        counts = np.arange(features.shape[0] + 1)
        self._n_log_n = counts * np.log2(np.maximum(counts, 1))

    def gain(self, classes: Sparse) -> Floats:
        """The bits that each feature gives about which of some disjoint classes, if any, holds an item.

        `classes` is a boolean (items, classes) array.
        """
        total, frequencies, sizes = classes.shape[0], self._frequencies(classes), per_category(classes)
        # Take the table of counts by class and presence. The mutual information times the total is
        # Σ n log n over its cells, less that over both margins, plus that of the total. A class that never
        # has a feature adds nothing to that.
        gain = -self._log_likelihood(self._frequency, total)
        own_sizes = np.repeat(sizes, np.diff(frequencies.indptr))
        np.add.at(gain, frequencies.indices, self._log_likelihood(frequencies.data, own_sizes))
        gain += self._log_likelihood(self._frequency - frequencies.sum(axis=0), total - sizes.sum())
        bits: Floats = gain / total
        return bits

    def best(self, classes: Sparse, count: int) -> Indices:
        """The `count` columns of highest gain, in column order. Ties go to the earlier column."""
        return _highest(self.gain(classes), count)

    def best_for_each(self, categories: Sparse, count: int) -> list[Indices]:
        """`best` for each of some categories by itself. They may overlap."""
        total, frequencies = categories.shape[0], self._frequencies(categories)
        commonest = np.argsort(-self._frequency, kind="stable")
        within, chosen = np.zeros(len(commonest), np.int64), []
        for category, size in enumerate(per_category(categories).tolist()):
            checkpoint()
            own = slice(frequencies.indptr[category], frequencies.indptr[category + 1])
            held = frequencies.indices[own]
            within[held] = frequencies.data[own]
            # Of the features that a category never has, the commonest say the most about it.
            lacked = commonest[: count + len(held) if 0 < size < total else None]
            candidates = np.sort(np.concatenate([held, lacked[within[lacked] == 0]]))
            inside, overall = within[candidates], self._frequency[candidates]
            gain = self._log_likelihood(inside, size) - self._log_likelihood(overall, total)
            gain += self._log_likelihood(overall - inside, total - size)
            chosen.append(candidates[_highest(gain / total, count)])
            within[held] = 0
        return chosen

    def _frequencies(self, classes: Sparse) -> Sparse:
        """The (classes, features) number of a class's items in which a feature is present."""
        return scipy.sparse.csr_array(classes.T.tocsr().astype(np.int32) @ self._present)

    def _log_likelihood(self, present: Indices, size: int | Indices) -> Floats:
        """In bits, of a feature that is `present` in so many of `size` items: minus `size` × its entropy."""
        table = self._n_log_n
        bits: Floats = table[present] + table[size - present] - table[size]
        return bits


def _highest(gain: Floats, count: int) -> Indices:
    gain = gain.round(12)
    least = np.sort(gain)[-min(count, len(gain))]
    better = np.flatnonzero(gain > least)
    return np.sort(np.append(better, np.flatnonzero(gain == least)[: count - len(better)]))

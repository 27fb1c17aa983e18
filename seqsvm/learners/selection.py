"""Choosing features by information gain: what a feature's presence tells about the label."""

from collections.abc import Iterable

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Mask, Matrix, Sparse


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
        self._frequency = self._count(self._present)
        counts = np.arange(features.shape[0] + 1)
        self._n_log_n = counts * np.log2(np.maximum(counts, 1))

    def gain(self, classes: Iterable[Mask]) -> Floats:
        """The bits that each feature gives about which of the disjoint `classes`, if any, holds an item."""
        total, table = self._present.shape[0], self._n_log_n
        # Take the table of counts by class and presence. The mutual information times the total is
        # Σ n log n over its cells, less that over both margins, plus that of the total.
        gain = table[total] - table[self._frequency] - table[total - self._frequency]
        rest, rest_frequency = total, self._frequency.copy()
        for members in classes:
            size, frequency = int(members.sum()), self._count(self._present[np.flatnonzero(members)])
            gain += table[frequency] + table[size - frequency] - table[size]
            rest -= size
            rest_frequency -= frequency
        gain += table[rest_frequency] + table[rest - rest_frequency] - table[rest]
        bits: Floats = gain / total
        return bits

    def best(self, classes: Iterable[Mask], count: int) -> Indices:
        """The `count` columns of highest gain, in column order. Ties go to the earlier column."""
        gain = self.gain(classes).round(12)
        least = np.sort(gain)[-min(count, len(gain))]
        better = np.flatnonzero(gain > least)
        return np.sort(np.append(better, np.flatnonzero(gain == least)[: count - len(better)]))

    @staticmethod
    def _count(present: Sparse) -> Indices:
        """How many rows each feature is present in."""
        return np.bincount(present.indices[present.data], minlength=present.shape[1])

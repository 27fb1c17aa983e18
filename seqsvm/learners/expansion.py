"""The form that most kernel machines end in."""

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.state import require
from seqsvm.gram.sources import GramSource
from seqsvm.learners.machine import Summary, SupportMachine


class Expansion(SupportMachine, tag="expansion"):
    """`f(x) = Σ_i coefficients[output, i] k(x_i, x) + bias[output]`, over the `support` columns.

    Over a kernel with explicit features, a saved model folds this into weights. It is explained
    through its kernel, which knows what `k` is made of.
    """

    coefficients: Sparse
    bias: Floats
    summary: Summary | None

    def outputs(self, inputs: GramSource, rows: Indices) -> Floats:
        sums = inputs.multiply(rows, self.support, self.coefficients)
        sums += self.bias  # in place, since a batch among thousands of categories is large
        return sums

    def training_summary(self) -> Summary | None:
        return self.summary

    def check(self) -> None:
        require(self.support.ndim == self.bias.ndim == 1, "the support and bias should be flat")
        shape = (len(self.bias), len(self.support))
        require(self.coefficients.shape == shape, "the coefficients do not fit the support vectors")


def nonzero_columns(coefficients: Floats, rows: Indices) -> tuple[Indices, Sparse]:
    """An Expansion's `support` and `coefficients`, from (outputs, rows) coefficients with many zeros."""
    sparse = scipy.sparse.csr_array(coefficients.astype(np.float64, copy=False))
    kept = np.unique(sparse.indices)
    return rows[kept], sparse[:, kept].sorted_indices()

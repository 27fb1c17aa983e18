"""The engine's columns of bits, against a plain product."""

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

from seqsvm.gram.engine import Index


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("size", [1, 33, 300])
def test_whole_counts_give_exact_products(size, dtype):
    generator = np.random.default_rng(0)
    rates = generator.choice([0, 0.005, 0.1, 0.4, 3], 900)  # for lists, for bits and for BLAS
    y, x = generator.poisson(rates, (size, 900)), generator.poisson(rates, (12, 900))
    y[:, :600] = np.where(rates[:600] == 3, 1, y[:, :600])  # bits that every row has
    x[0], x[1], x[2] = 0, 40, np.arange(900) == np.argmax(rates == 3)  # none, more than one sum holds, one
    sparse_x, sparse_y = (scipy.sparse.csr_array(rows.astype(np.int32)) for rows in (x, y))
    index = Index(sparse_y, dtype, mostly_ones=True)
    assert index.bits.bits.any() == (size > 1)
    for width in size, size // 2:
        block = np.empty((12, width), dtype)
        index.cross(sparse_x, block)
        assert_array_equal(block, x @ y[:width].T)
    square = np.empty((size, size), dtype)
    index.gram(sparse_y, square, (y**2).sum(axis=1))
    assert_array_equal(square, y @ y.T)

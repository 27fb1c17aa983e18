import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

from seqsvm.core.threads import limit_threads
from seqsvm.gram import engine
from seqsvm.gram.engine import Index


def word_like(seed, rows, columns=400):
    """A few columns in most rows, and most in few."""
    generator = np.random.default_rng(seed)
    held = generator.random((rows, columns)) < 2 / np.arange(1, columns + 1)
    held[::7] = False
    return (held * generator.integers(1, 9, held.shape))[:, generator.permutation(columns)]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("store", [scipy.sparse.csr_array, np.array])
@pytest.mark.parametrize("size", [1, 9, 263, 777])
def test_whole_counts_are_exact_across_strips_and_threads(size, store, dtype, threads, monkeypatch):
    monkeypatch.setattr(engine, "_ENTRIES_PER_CALL", 500)
    y, weights = word_like(0, size), np.random.default_rng(1).integers(-3, 4, 400).astype(float)
    expected = (y * weights) @ y.T
    with limit_threads(threads):
        index = Index(store(y), dtype, weights)
        out = np.full((size, size), np.nan, dtype)
        index.gram(store(y), out, np.diag(expected))
        assert_array_equal(out, expected)
        for rows in 0, 1, 3, 300:
            x, out = word_like(2, rows), np.full((rows, size), np.nan, dtype)
            for side in scipy.sparse.csr_array(x), x:
                index.cross(side, out)
                assert_array_equal(out, (x * weights) @ y.T)


def test_scales_apply_to_both_sides():
    x, y = word_like(0, 40), word_like(1, 300)
    row_scales, column_scales = np.linspace(0, 1, 40), np.linspace(1, 2, 300)
    out = np.empty((40, 300))
    Index(scipy.sparse.csr_array(y), float, scales=column_scales).cross(x, out, row_scales)
    assert_allclose(out, x @ y.T * np.outer(row_scales, column_scales))


def test_scattering_resumes_where_its_work_ran_out():
    # Every column is in a tenth of the rows, which is listed, and a strip makes over 10⁸ additions.
    y = scipy.sparse.csr_array(np.equal.outer(np.arange(2000) % 10, np.arange(21_000) % 10), dtype=np.float32)
    out = np.empty((256, 2000), np.float32)
    with limit_threads(1):
        Index(y, np.float32).cross(y[:256], out)
    assert_array_equal(out, 2100 * np.equal.outer(np.arange(256) % 10, np.arange(2000) % 10))

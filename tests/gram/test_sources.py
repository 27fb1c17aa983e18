import pickle
import threading

import numpy as np
import pytest
import scipy.sparse

from seqsvm.core.threads import in_threads, limit_threads
from seqsvm.gram.blocks import is_symmetric
from seqsvm.gram.row_cache import RowCache
from seqsvm.gram.sources import LazyGram, MatrixGram
from seqsvm.kernels.base import fit_kernel
from seqsvm.kernels.derived.rbf import Rbf
from seqsvm.kernels.linear import Linear

VECTORS = np.random.default_rng(0).normal(size=(330, 6))


def sources(kernel, dtype):
    points, matrix = fit_kernel(kernel, VECTORS)[1], kernel.gram(VECTORS)[:, :300]
    lazy = LazyGram(points, 300, dtype, 40 * 300 * 8)
    return matrix, [
        MatrixGram(matrix.astype(dtype), points.diagonal()),
        lazy,
        pickle.loads(pickle.dumps(lazy)),
    ]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kernel", [Linear(), Rbf(sigma=2)])
@pytest.mark.parametrize(("height", "width"), [(1, 1), (77, 290), (330, 300), (0, 5), (5, 0)])
def test_every_source_gives_what_numpy_does(kernel, dtype, height, width):
    random = np.random.default_rng(1)
    rows, columns = random.permutation(330)[:height], random.permutation(300)[:width]
    weights = random.normal(size=(270, width)) * (random.random((270, width)) < 0.2)
    matrix, made = sources(kernel, dtype)
    expected = matrix[np.ix_(rows, columns)]
    for source in made:
        block = source.block(rows, columns)
        assert block.dtype == dtype and block.flags.c_contiguous
        np.testing.assert_allclose(block, expected, atol=1e-5)
        product = source.multiply(rows, columns, scipy.sparse.csr_array(weights))
        np.testing.assert_allclose(product, expected @ weights.T, atol=1e-4)
        wanted = np.tile(columns, 2)
        lent = np.full((len(wanted), 300), np.nan)
        for part, store, places in source.whole_rows(wanted):
            lent[part] = store[places]
        np.testing.assert_allclose(lent, matrix[wanted], atol=1e-5)


@pytest.mark.parametrize("index", [-1, 3])
def test_an_index_outside_the_matrix_never_reaches_compiled_code(index):
    with pytest.raises(IndexError):
        MatrixGram(np.eye(3), np.ones(3)).block(np.array([0]), np.array([index]))


@pytest.mark.parametrize("place", [(0, 599), (599, 0), (300, 299), (256, 512), (598, 599)])
@pytest.mark.parametrize("fault", [1e-3, np.nan, np.inf])
def test_one_faulty_entry_breaks_symmetry(place, fault):
    half = np.random.default_rng(0).random((600, 600))
    matrix = half + half.T
    assert is_symmetric(matrix, 1e-6)
    matrix[place] += fault
    assert not is_symmetric(matrix, 1e-6)


def test_a_used_source_is_sent_without_its_rows():
    lazy = sources(Rbf(), np.float64)[1][1]
    before = len(pickle.dumps(lazy))
    list(lazy.whole_rows(np.arange(300)))
    assert len(pickle.dumps(lazy)) == before


def test_the_cache_drops_the_row_used_longest_ago():
    cache, computed = RowCache(10, np.dtype(float), 3 * 80), []
    for rows in [0], [1, 2], [0, 0], [3], [0, 3], [4, 3], [0], [1]:
        with cache.holding(np.array(rows), lambda rows, store, slots: computed.extend(rows)):
            pass
    assert computed == [0, 1, 2, 3, 4, 1]


def test_a_failed_row_is_not_kept_and_frees_its_slot():
    cache = RowCache(4, np.dtype(float), 32)
    with pytest.raises(ZeroDivisionError), cache.holding(np.array([2]), lambda *_: 1 / 0):
        pass
    with cache.holding(np.array([2]), lambda rows, store, slots: store.fill(7)) as slots:
        assert (cache.store[slots] == 7).all()


def test_threads_never_see_a_held_row_change():
    cache = RowCache(30, np.dtype(float), 8 * 30 * 8)

    def fill(rows, store, slots):
        threading.Event().wait(1e-4)
        store[slots] = rows[:, None]

    def read(seed):
        for rows in np.random.default_rng(seed).integers(30, size=(60, 5)):
            with cache.holding(rows, fill) as slots:
                threading.Event().wait(1e-4)
                assert (cache.store[slots] == rows[:, None]).all()

    with limit_threads(4):
        in_threads(read, range(4))

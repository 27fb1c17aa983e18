import numpy as np
import pytest
from sklearn.decomposition import PCA

from seqsvm.core.errors import Error
from seqsvm.gram.mercer import check_mercer, eigen_features, leading_axes
from seqsvm.kernels.base import fit_kernel
from seqsvm.kernels.derived.maps import Polynomial, Sigmoid
from seqsvm.kernels.derived.rbf import Rbf
from seqsvm.kernels.derived.repair import Repair

X = np.random.default_rng(0).normal(size=(1200, 4)) * [3, 2, 1, 0.5] + 1


def test_a_matrix_worked_by_hand():
    found = check_mercer([[1, 2], [2, 1]])
    assert (found.smallest, found.largest) == pytest.approx((-1, 3))
    assert found.symmetric
    assert not found.definite


@pytest.mark.parametrize("size", [50, 1200])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_rounding_is_told_from_a_negative_eigenvalue(size, dtype):
    for kernel in Rbf(sigma=3), Polynomial(degree=1):
        assert check_mercer(kernel.gram(X[:size], dtype=dtype)).definite
    gram = Rbf(sigma=3).gram(X[:size], dtype=dtype)
    gram[3, 7] = gram[7, 3] = 1.5
    found, exact = check_mercer(gram), np.linalg.eigvalsh(gram.astype(float))
    assert (found.smallest, found.largest) == pytest.approx((exact[0], exact[-1]), rel=1e-3)
    assert not found.definite
    gram[3, 7] = 0
    assert not check_mercer(gram).symmetric


@pytest.mark.parametrize("matrix", [np.ones((2, 3)), np.zeros((0, 0)), [[1, np.nan], [0, 1]]])
def test_what_is_no_gram_matrix_is_refused(matrix):
    with pytest.raises(Error, match="Gram matrix"):
        check_mercer(matrix)


def test_the_quadratic_kernel_in_a_plane_has_six_features():
    gram = Polynomial(degree=2).gram(X[:40, :2])
    features = eigen_features(gram)
    assert features.shape == (40, 6)
    np.testing.assert_allclose(features @ features.T, gram, atol=1e-8)


@pytest.mark.parametrize("size", [30, 1200])
def test_the_leading_axes_of_the_linear_kernel_are_principal_components(size):
    rows = X[:size]
    found = leading_axes(rows @ rows.T, 5)
    np.testing.assert_allclose(np.abs(found[:, :4]), np.abs(PCA().fit_transform(rows)), atol=1e-5)
    assert not found[:, 4].any()


@pytest.mark.parametrize("size", [1, 1200])
def test_identical_items_have_no_spread(size):
    assert np.abs(leading_axes(np.ones((size, size)), 2)).max() < 1e-6


@pytest.mark.parametrize(("method", "mend"), [("clip", lambda v: v.clip(0)), ("flip", np.abs)])
def test_repair_mends_the_spectrum_and_treats_new_items_alike(method, mend):
    broken, train, new = Sigmoid(gamma=0.3), X[:40], X[40:50]
    values, vectors = np.linalg.eigh(broken.gram(train))
    assert values[0] < -1
    kernel = Repair(kernel=broken, method=method)
    gram = kernel.gram(train)
    np.testing.assert_allclose(gram, vectors * mend(values) @ vectors.T, atol=1e-7)
    np.testing.assert_allclose(kernel.gram(train[:5], train), gram[:5], atol=1e-7)
    expected = broken.gram(new, train) @ (vectors * (mend(values) / values) @ vectors.T)
    np.testing.assert_allclose(kernel.gram(new, train), expected, atol=1e-6)
    together = np.empty((50, 50))
    fit_kernel(kernel, train)[0].points(X[:50]).gram(together)
    assert check_mercer(together).definite

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import kernels as processes
from sklearn.metrics import pairwise

import seqsvm
from seqsvm.core.errors import Error
from seqsvm.kernels.base import fit_kernel
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.derived.combinations import Product, Sum
from seqsvm.kernels.derived.cosine import Cosine
from seqsvm.kernels.derived.maps import Polynomial, Sigmoid
from seqsvm.kernels.derived.matern import Matern
from seqsvm.kernels.derived.rbf import Rbf
from seqsvm.kernels.linear import Linear
from tests.kernels import slow

X, Y = np.split(np.random.default_rng(0).normal(size=(50, 3)), [20])
X[0] = Y[0] = 0
COVARIANCE = np.array([[2, 0.5, 0], [0.5, 1, -0.3], [0, -0.3, 0.7]])

ORACLES = [
    (Linear(), pairwise.linear_kernel),
    (Cosine(), pairwise.cosine_similarity),
    *(
        (Polynomial(degree=d, gamma=0.5, offset=2), lambda x, y, d=d: (x @ y.T / 2 + 2) ** d)
        for d in (1, 2, 5, 6)
    ),
    (Sigmoid(gamma=0.3, offset=-1), lambda x, y: pairwise.sigmoid_kernel(x, y, 0.3, -1)),
    (Rbf(sigma=2), processes.RBF(2)),
    (Rbf(sigma=[1, 2, 0.5]), processes.RBF([1, 2, 0.5])),
    (
        Rbf(covariance=COVARIANCE.tolist()),
        lambda x, y: np.exp(-0.5 * cdist(x, y, "mahalanobis", VI=np.linalg.inv(COVARIANCE)) ** 2),
    ),
    *(
        (Matern(nu=nu, length_scale=0.7), processes.Matern(0.7, nu=nu))
        for nu in (0.3, 0.5, 1, 1.5, 2.5, 3.7, 12, np.inf)
    ),
    (Sum(kernels=[Linear(), Rbf()]), lambda x, y: (x @ y.T + processes.RBF()(x, y)) / 2),
    (Sum(kernels=[Linear(), Rbf()], weights=[3, 2]), lambda x, y: 3 * x @ y.T + 2 * processes.RBF()(x, y)),
    (Product(kernels=[Rbf(), Linear(), Linear()]), lambda x, y: processes.RBF()(x, y) * (x @ y.T) ** 2),
]  # fmt: skip


@pytest.mark.parametrize("store", [np.array, scipy.sparse.csr_array])
@pytest.mark.parametrize(("kernel", "oracle"), ORACLES, ids=[repr(kernel)[:40] for kernel, _ in ORACLES])
def test_agrees_with_an_oracle(kernel, oracle, store):
    assert_allclose(kernel.gram(store(X), store(Y)), oracle(X, Y), rtol=1e-9, atol=1e-9)


def test_matern_tends_to_rbf_where_its_bessel_function_overflows():
    gaps = [np.abs(Matern(nu=nu).gram(X) - Rbf().gram(X)).max() for nu in (1e2, 1e4, 1e6)]
    assert_allclose(gaps, 0.23 / np.array([1e2, 1e4, 1e6]), rtol=0.02)
    assert_allclose(Matern(nu=1e300).gram(X), Rbf().gram(X), atol=1e-10)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_rough_matern_is_one_between_copies(dtype):
    assert_array_equal(np.diag(Matern(nu=0.1).gram(X, X.copy(), dtype=dtype)), 1)


def test_the_quadratic_kernel_has_its_textbook_map():
    a, b, root = X[:, 0], X[:, 1], np.sqrt(2)
    mapped = np.column_stack([np.ones(len(X)), root * a, root * b, a**2, b**2, root * a * b])
    assert_allclose(Polynomial(degree=2).gram(X[:, :2]), mapped @ mapped.T)


def test_maps_work_over_strings():
    xs = slow.random_strings(0, 6, "ACD")
    cosines = Spectrum().gram(xs)
    assert_allclose(Rbf(kernel=Spectrum(), sigma=2).gram(xs), np.exp(-(2 - 2 * cosines) / 8))
    assert_allclose(Cosine(kernel=Spectrum(normalize=False)).gram(xs), cosines)


def test_the_origin_is_a_point_but_an_empty_document_is_blank():
    dense, sparse = (fit_kernel(Rbf(), rows)[1] for rows in (X, scipy.sparse.csr_array(X)))
    assert dense.precise and not dense.blank().any()
    assert np.flatnonzero(sparse.blank()).tolist() == [0]


def test_settings_arrive_as_text():
    assert Rbf(sigma="1e-3").sigma == 0.001 and Rbf(sigma=["1", "2"]).sigma == (1, 2)
    assert Matern(nu="inf").nu == np.inf and Sum(weights=["1", "0.5"]).weights == (1, 0.5)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Linear().gram(X, Y[:, :2]), "have 3 values each, but should have 2"),
        (lambda: Rbf(sigma=[1, 2]).gram(X), "2 dimensions, but the vectors have 3"),
        (lambda: Rbf(sigma=[1, 2], kernel=Spectrum()).gram(["ACD"]), "not on another kernel"),
        (lambda: Rbf(covariance=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: Rbf(covariance=[[1, 0.5], [0, 1]]), "symmetric"),
        (lambda: Rbf(covariance=[[1, 0], [0]]), "square"),
        (lambda: Matern(nu="nan"), "nu"),
        (lambda: Polynomial(degree=100).gram(X * 1e3), "overflows"),
        (lambda: Product(kernels=[Linear()] * 3).gram(X * 1e7, dtype="float32"), "overflows"),
        (lambda: Sum(kernels=[Linear()], weights=[1, 2]), "2 weights for 1 kernel"),
        (lambda: Sum(weights=[0, 0]), "above 0"),
        (lambda: Sum(kernels=[Linear()], weights="auto").gram(X), "learns from labels"),
        (lambda: Sum().gram(X), "needs the kernels"),
    ],
)
def test_what_cannot_work_is_refused(make, message):
    with pytest.raises(Error, match=message):
        make()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rbf_is_exact_to_rounding_from_one_down_to_zero(dtype):
    distances = np.arange(4001)[:, None] / 64  # their squares are exact
    found = Rbf().gram([[0.0]], distances, dtype=dtype)[0]
    limits = np.finfo(dtype)
    expected = np.exp(-(distances[:, 0] ** 2) / 2)
    np.testing.assert_allclose(found, expected, rtol=2 * limits.eps, atol=2 * limits.tiny)
    assert (found[0], found[-1]) == (1, 0)


def test_wide_vectors_far_from_the_origin_give_the_model_that_they_give_near_it():
    random = np.random.default_rng(0)
    rows = random.normal(size=(60, 101)) + 0.5 * (np.arange(60) % 2)[:, None]

    def scores(shift):
        pipeline = {
            "data": {"train": {"content": rows + shift, "label": ["a", "b"] * 30}},
            "kernels": {"kernel": {"type": "rbf", "sigma": 10}},
            "models": {"svm": {"type": "svm", "input": "kernel"}},
        }
        return seqsvm.run(pipeline).models["svm"].decision_function(rows + shift + 0.1)

    assert not Linear().fit_apply(rows)[1].precise
    assert_allclose(scores(10_000), scores(0), atol=5e-3)

from itertools import combinations

import numpy as np
import pytest
import scipy.sparse
from scipy.special import expit
from sklearn import linear_model
from sklearn.kernel_ridge import KernelRidge

from seqsvm.core.errors import Error
from seqsvm.core.memory import limit_memory, resident
from seqsvm.gram.sources import LazyGram
from seqsvm.kernels.base import fit_kernel
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.derived.maps import Sigmoid
from seqsvm.kernels.derived.rbf import Rbf
from seqsvm.kernels.linear import Linear
from seqsvm.learners.glm import GLM
from seqsvm.learners.kmedoids import KMedoids
from seqsvm.learners.ridge import Ridge
from seqsvm.learners.rvm import RVM
from seqsvm.learners.svr import SVR
from seqsvm.tasks import MULTICLASS, REGRESSION
from seqsvm.tasks.base import Target

RANDOM = np.random.default_rng(0)
CLASSES = np.arange(90) % 3
X = RANDOM.normal(size=(90, 2)) + np.array([[0, 0], [2.5, 0], [0, 2.5]])[CLASSES]
VALUES = np.sin(X[:, 0]) + X[:, 1] + 5 + RANDOM.normal(scale=0.1, size=90)
GRAM = Rbf().gram(X)
CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])


def source(kernel, items):
    points = fit_kernel(kernel, items)[1]
    return LazyGram(points, len(points), np.float64, 10**6)


def train(learner, inputs, y):
    rows = np.arange(len(y))
    if y.dtype.kind == "f":
        target = Target(REGRESSION, (), y)
    else:
        target = Target(MULTICLASS, tuple(map(str, np.unique(y))), y[:, None] == np.unique(y))
    machine = learner.train(inputs, rows, target)
    machine.check()
    return machine, machine.outputs(inputs, np.arange(inputs.shape[0]))


@pytest.mark.parametrize("kernel", [Rbf(), Sigmoid(offset=-1)])
@pytest.mark.filterwarnings("ignore:Singular matrix")
def test_ridge_matches_kernel_ridge(kernel):
    rows = RANDOM.normal(size=(600, 3))  # several panels of the factorisation
    gram, y = kernel.gram(rows), rows[:, 0] ** 2
    expected = KernelRidge(alpha=0.3, kernel="precomputed").fit(gram, y).predict(gram)
    np.testing.assert_allclose(Ridge(penalty=0.3).fit(gram, y).predict(gram), expected, atol=1e-7)


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize("rows", [X, scipy.sparse.csr_array(X)])
@pytest.mark.parametrize(("solver", "used"), [("auto", "primal"), ("dual", "dual")])
def test_primal_and_dual_ridge_agree(bias, rows, solver, used):
    machine, found = train(Ridge(penalty=2, bias=bias, solver=solver), source(Linear(), rows), VALUES)
    expected = linear_model.Ridge(alpha=2, fit_intercept=bias).fit(X, VALUES).predict(X)
    np.testing.assert_allclose(found[:, 0], expected, atol=1e-8)
    assert machine.summary.solver == used


def test_ridge_classifies_by_least_squares():
    expected = linear_model.RidgeClassifier().fit(X, CLASSES).decision_function(X)
    np.testing.assert_allclose(train(Ridge(bias=True), source(Linear(), X), CLASSES)[1], expected, atol=1e-8)


def test_primal_ridge_needs_features():
    with pytest.raises(Error, match="explicit features"):
        train(Ridge(solver="primal"), source(Rbf(), X), VALUES)


@pytest.mark.parametrize("learner", [Ridge(), GLM(), RVM()])
def test_a_matrix_that_will_not_fit_is_refused(learner):
    inputs = source(Rbf(), RANDOM.normal(size=(20_000, 2)))
    with limit_memory(resident() + 10**9), pytest.raises(Error, match=r"3\.2 GB"):
        train(learner, inputs, np.zeros(20_000))


@pytest.mark.parametrize(
    ("learner", "oracle"),
    [
        (GLM(penalty=0.5), linear_model.Ridge(alpha=0.5)),
        (GLM(penalty=0.5, norm="l1"), linear_model.Lasso(alpha=0.5 / 90, tol=1e-10, max_iter=10**6)),
    ],
)
def test_linear_glm_matches_scikit_learn(learner, oracle):
    fitted = learner.fit(GRAM, VALUES)
    np.testing.assert_allclose(fitted.predict(GRAM), oracle.fit(GRAM, VALUES).predict(GRAM), atol=2e-3)
    assert fitted.converged
    assert fitted.summary.vectors[0] == np.count_nonzero(oracle.coef_)


def test_logistic_glm_matches_scikit_learn():
    oracle = linear_model.LogisticRegression(C=2, tol=1e-10, max_iter=10_000)
    softmax = GLM(penalty=0.5).fit(GRAM, CLASSES).decision_function(GRAM)
    np.testing.assert_allclose(softmax, oracle.fit(GRAM, CLASSES).decision_function(GRAM), atol=2e-3)
    members = CLASSES[:, None] == [0, 1]
    separate = GLM(penalty=0.5).fit(GRAM, members).decision_function(GRAM)
    np.testing.assert_allclose(
        separate[:, 1], oracle.fit(GRAM, members[:, 1]).decision_function(GRAM), atol=2e-3
    )


@pytest.mark.parametrize("loss", ["huber", "logistic"])
def test_l1_glm_meets_its_optimality_conditions(loss):
    y = np.where(np.arange(90) % 15, VALUES, 40.0) if loss == "huber" else np.minimum(CLASSES, 1)
    machine, found = train(GLM(loss=loss, norm="l1", penalty=0.3), source(Rbf(), X), y)
    slope = (found[:, 0] - y).clip(-1, 1) if loss == "huber" else expit(found[:, 0] - found[:, 1]) - (y == 0)
    gradient, weights = GRAM @ slope, machine.coefficients.toarray()[0]
    assert abs(slope.sum()) < 1e-3
    assert np.abs(gradient).max() < 0.301
    kept = machine.support[weights != 0]
    np.testing.assert_allclose(gradient[kept], -0.3 * np.sign(weights[weights != 0]), atol=1e-3)
    assert len(machine.support) < 30


@pytest.mark.parametrize("centroids", [{"centroids": 4}, {"centroids": CORNERS.tolist()}, {"grid": 2}])
@pytest.mark.parametrize("sigma", [0.5, (0.5, 0.3)])
def test_a_network_of_four_centroids_solves_xor(centroids, sigma):
    rows = np.tile(CORNERS, (20, 1)) + np.random.default_rng(0).normal(scale=0.1, size=(80, 2))
    labels = np.tile([0, 1, 1, 0], 20)
    machine, found = train(GLM(penalty=0.01, **centroids), source(Rbf(sigma=sigma), rows), labels)
    assert (found.argmax(axis=1) == labels).all()
    assert machine.summary.vectors.tolist() == [4, 4]


def test_given_centroids_are_in_the_inputs_own_coordinates():
    kernel = Rbf(sigma=(0.5, 3))
    basis = kernel.gram(X, CORNERS)
    found = train(GLM(centroids=CORNERS.tolist()), source(kernel, X), VALUES)[1]
    np.testing.assert_allclose(found[:, 0], linear_model.Ridge().fit(basis, VALUES).predict(basis), atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "inputs", "message"),
    [
        ({"grid": 3}, (Spectrum(), ["MKVL", "MKVA"]), "kernel over vectors"),
        ({"grid": 10}, (Rbf(), np.eye(9)[:2]), "lower grid"),
        ({"centroids": [[1, 2, 3]]}, (Rbf(), X[:2]), "3 values each, but the items have 2"),
        ({"loss": "logistic"}, (Rbf(), X[:2]), "needs categories"),
        ({"centroids": 2, "grid": 2}, (Rbf(), X[:2]), "not both"),
    ],
)
def test_glm_explains_what_it_cannot_do(settings, inputs, message):
    with pytest.raises(Error, match=message):
        train(GLM(**settings), source(*inputs), VALUES[:2])


def test_the_logistic_loss_is_refused_for_values_before_any_training():
    GLM(loss="logistic").check_target(Target(MULTICLASS, ("a", "b"), np.eye(2, dtype=bool)))
    with pytest.raises(Error, match="needs categories"):
        GLM(loss="logistic").check_target(Target(REGRESSION, (), VALUES))


@pytest.mark.parametrize("learner", [GLM(max_iterations=2), RVM(max_iterations=2)])
def test_running_out_of_iterations_is_reported(learner):
    with pytest.warns(UserWarning, match="did not converge"):
        assert not learner.fit(GRAM, VALUES).converged


def test_rvm_is_as_good_as_svr_on_the_sinc_with_under_half_the_vectors():
    x, new = np.linspace(-10, 10, 100)[:, None], np.linspace(-10, 10, 500)[:, None]
    gram, cross = Rbf(sigma=2).gram(x), Rbf(sigma=2).gram(new, x)
    results = {RVM(): [], SVR(): []}
    for seed in range(10):
        y = np.sinc(x[:, 0] / np.pi) + np.random.default_rng(seed).normal(scale=0.1, size=100)
        for learner, runs in results.items():
            fitted = learner.fit(gram, y)
            errors = fitted.predict(cross) - np.sinc(new[:, 0] / np.pi)
            runs.append((np.sqrt(np.mean(errors**2)), fitted.summary.vectors[0]))
    (rvm_error, rvm_vectors), (svr_error, svr_vectors) = (np.mean(runs, axis=0) for runs in results.values())
    assert rvm_error < 1.1 * svr_error
    assert rvm_vectors < svr_vectors / 2


def test_rvm_recovers_a_sparse_expansion():
    y = 300 + 40 * GRAM[:, [3, 40, 77]] @ [1, -2, 1.5] + RANDOM.normal(scale=0.01, size=90)
    machine = train(RVM(), source(Rbf(), X), y)[0]
    weights = machine.coefficients.toarray()[0]
    assert machine.support[np.abs(weights) > 1].tolist() == [3, 40, 77]
    np.testing.assert_allclose(weights[np.abs(weights) > 1], [40, -80, 60], atol=0.5)


@pytest.mark.parametrize("classes", [2, 3])
def test_rvm_gives_nearly_the_true_log_odds(classes):
    centres, labels = np.array([[0, 0], [2.5, 0], [0, 2.5]])[:classes], np.arange(300) % classes
    rows = np.random.default_rng(1).normal(size=(300, 2)) + centres[labels]
    truth = Rbf().gram(rows, centres)
    machine, found = train(RVM(), source(Rbf(sigma=2), rows), labels)
    assert np.abs(expit(found) - truth / truth.sum(axis=1, keepdims=True)).mean() < 0.05
    assert machine.summary.converged.all()
    assert machine.summary.vectors.max() < 10


@pytest.mark.parametrize("learner", [Ridge(bias=True), GLM(), GLM(norm="l1"), RVM()])
@pytest.mark.parametrize("rows", [X[:1], X[:20], np.ones((20, 2)), np.zeros((20, 2))])
def test_degenerate_data_is_fitted(learner, rows):
    inputs = source(Linear(), rows)
    np.testing.assert_allclose(train(learner, inputs, np.full(len(rows), 7.0))[1], 7, atol=1e-6)
    assert np.isfinite(train(learner, inputs, np.zeros(len(rows), int))[1]).all()


def test_kmedoids_finds_the_best_medoids():
    rows = X[:24]
    squared = ((rows[:, None] - rows) ** 2).sum(axis=2)
    best = min(combinations(range(24), 3), key=lambda medoids: squared[:, medoids].min(axis=1).sum())
    machine, found = train(KMedoids(k=3), source(Linear(), rows), CLASSES[:24])
    assert tuple(machine.columns()) == best
    np.testing.assert_allclose(found, -squared[:, best], atol=1e-9)


def test_kmedoids_uses_neither_blank_items_nor_repeats():
    inputs = source(Spectrum(), ["", "MKVLA", "MKVLA", "WWCHH", "MK"])
    assert train(KMedoids(k=2), inputs, CLASSES[:5])[0].columns().tolist() in ([1, 3], [2, 3])
    with pytest.raises(Error, match="2 distinct items"):
        train(KMedoids(k=3), inputs, CLASSES[:5])


def test_an_rvm_learns_under_a_kernel_that_is_nearly_constant():
    x = np.random.default_rng(0).normal(size=(120, 10))
    x[::2] += 1.5
    gram, y = Rbf(sigma=30).gram(x), np.array(["a", "b"] * 60)
    assert np.mean(RVM().fit(gram[:60, :60], y[:60]).predict(gram[60:, :60]) == y[60:]) > 0.9


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_a_relative_svr_is_the_plain_one_on_standardised_targets(unit):
    spread = VALUES.std()
    expected = SVR(tol=1e-6).fit(GRAM, VALUES / spread).predict(GRAM) * spread
    found = SVR(tol=1e-6, relative=True).fit(GRAM, VALUES * unit).predict(GRAM) / unit
    np.testing.assert_allclose(found, expected, atol=1e-3)

"""Ridge's standard deviations, against scikit-learn's Gaussian process."""

import pickle

import numpy as np
import pytest
import scipy.sparse
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel

import seqsvm
from seqsvm.commands.inspect import inspect_model
from seqsvm.core.memory import limit_memory, resident
from seqsvm.core.state import size_in_bytes
from seqsvm.gram.sources import LazyGram, MatrixGram
from seqsvm.kernels import Linear, Rbf, Sigmoid
from seqsvm.kernels.base import fit_kernel
from seqsvm.learners import SVR, Ridge
from seqsvm.storage.codec import decode, encode
from seqsvm.tasks import MULTICLASS, REGRESSION
from seqsvm.tasks.base import Target

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(420, 4))
X[:400, 2] = X[:400, 1]  # so the training features are not of full rank
X[:400, 3] = 0  # and only new items have the last
Y = 3 + np.sin(X[:, 0]) + X[:, 1] + RANDOM.normal(scale=0.2, size=420)
TRAIN = np.flatnonzero(np.arange(400) % 4)  # a fold, and more than one panel of the factorisation
TEST = np.r_[0:40:4, 1, 400:420]
PENALTY = 0.3


def source(kernel, rows=X):
    return LazyGram(fit_kernel(kernel, rows)[1], rows.shape[0], np.float64, 0)


def trained(inputs, y=Y, **settings):
    machine = Ridge(penalty=PENALTY, **settings).train(inputs, TRAIN, Target(REGRESSION, (), y[TRAIN]))
    machine.check()
    return machine


def oracle(covariance, variance, bias):
    """A very wide prior on a constant term stands in for a flat one."""
    covariance = ConstantKernel(variance) * (covariance + ConstantKernel(1e6) if bias else covariance)
    process = GaussianProcessRegressor(covariance, alpha=variance * PENALTY, optimizer=None)
    return process.fit(X[TRAIN], Y[TRAIN]).predict(X[TEST], return_std=True)


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize(
    ("kernel", "rows", "solver", "covariance"),
    [
        (Rbf(sigma=1.5), X, "dual", RBF(1.5)),
        (Linear(), X, "dual", DotProduct(0, "fixed")),
        (Linear(), X, "primal", DotProduct(0, "fixed")),
        (Linear(), scipy.sparse.csr_array(X), "primal", DotProduct(0, "fixed")),
    ],
)
def test_means_and_deviations_are_those_of_the_gaussian_process(kernel, rows, solver, covariance, bias):
    inputs = source(kernel, rows)
    machine = trained(inputs, solver=solver, bias=bias)
    means, deviations = oracle(covariance, machine.signal_variance, bias)
    np.testing.assert_allclose(machine.outputs(inputs, TEST)[:, 0], means, atol=1e-5)
    np.testing.assert_allclose(machine.deviations(inputs, TEST)[:, 0], deviations, rtol=1e-4)


def test_the_signals_variance_is_the_most_likely_one():
    fixed = RBF(1.5, "fixed") + WhiteKernel(PENALTY, "fixed")
    process = GaussianProcessRegressor(ConstantKernel() * fixed).fit(X[TRAIN], Y[TRAIN])
    expected = process.kernel_.k1.constant_value
    assert trained(source(Rbf(sigma=1.5))).signal_variance == pytest.approx(expected, rel=1e-4)


def test_a_case_solved_by_hand():
    # With K = I and λ = 1, b = 2 and α = ∓½, so the variance is (½ + ½) / (2 − 1). The constant's own
    # uncertainty adds (1 − ½)² to a training item's 1 − ½, and 1 to an unrelated item's 1.
    inputs = MatrixGram(np.eye(3)[:, :2], np.ones(3))
    machine = Ridge(bias=True).train(inputs, np.arange(2), Target(REGRESSION, (), np.array([1.0, 3.0])))
    assert machine.signal_variance == pytest.approx(1)
    assert machine.deviations(inputs, np.arange(3))[:, 0] ** 2 == pytest.approx([0.75, 0.75, 2])


def test_with_a_bias_the_deviations_follow_the_targets_unit_but_not_their_origin():
    inputs = source(Rbf(sigma=1.5))
    plain, moved = trained(inputs, bias=True), trained(inputs, 1000 + 10 * Y, bias=True)
    np.testing.assert_allclose(moved.deviations(inputs, TEST), 10 * plain.deviations(inputs, TEST))


@pytest.mark.parametrize("kernel", [Rbf(sigma=1.5), Linear()])
def test_a_stored_machine_is_small_and_gives_the_same_deviations(kernel):
    inputs = source(kernel)
    machine = trained(inputs, bias=True)
    expected = machine.deviations(inputs, TEST)
    assert size_in_bytes(machine) < 30 * len(TRAIN)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(machine)).deviations(inputs, TEST), expected)

    arrays = []
    stored = decode(encode(machine.compacted(), arrays), arrays)
    support = LazyGram(inputs.points.take(machine.columns()), len(TRAIN), np.float64, 0)
    new = MatrixGram(inputs.block(TEST, machine.columns()), inputs.diagonal[TEST])
    np.testing.assert_allclose(stored.deviations(new, np.arange(len(TEST)), support), expected)


def test_few_features_need_no_matrix_of_all_the_items():
    rows = RANDOM.normal(size=(30_000, 3))
    inputs, every = source(Linear(), rows), np.arange(30_000)
    with limit_memory(resident() + 10**9):
        machine = Ridge().train(inputs, every, Target(REGRESSION, (), RANDOM.normal(size=30_000)))
        found = machine.deviations(inputs, every[:5])[:, 0]
    expected = np.einsum("ij,jk,ik->i", rows[:5], np.linalg.inv(rows.T @ rows + np.eye(3)), rows[:5])
    np.testing.assert_allclose(found**2, machine.signal_variance * expected, rtol=1e-6)


def test_other_machines_give_none():
    inputs, values = source(Rbf()), Target(REGRESSION, (), Y[TRAIN])
    classes = Target(MULTICLASS, ("a", "b"), np.column_stack([Y < 3, Y >= 3])[TRAIN])
    indefinite = source(Sigmoid(offset=-1))
    for learner, given, target in (
        (SVR(), inputs, values),
        (Ridge(), inputs, classes),
        (Ridge(), indefinite, values),
    ):
        machine = learner.train(given, TRAIN, target)
        assert not machine.gives_deviations and machine.deviations(given, TEST) is None


def test_it_is_saved_and_loaded(tmp_path):
    pipeline = {
        "data": {"train": {"content": X[:60], "label": Y[:60]}, "task": "regression"},
        "kernels": {"rbf": {"type": "rbf", "sigma": 1.5}},
        "models": {"ridge": {"type": "ridge", "input": "rbf", "penalty": PENALTY}},
        "evaluation": {"folds": 2},
    }
    seqsvm.run(pipeline).models["ridge"].save(tmp_path / "ridge.seqsvm")
    learned = inspect_model(tmp_path / "ridge.seqsvm").predictor.learned
    support = LazyGram(learned.reference, 60, np.float64, 0)
    new = MatrixGram(Rbf(sigma=1.5).gram(X[60:70], X[:60]), np.ones(10))
    variance = learned.machine.signal_variance
    process = GaussianProcessRegressor(variance * RBF(1.5), alpha=variance * PENALTY, optimizer=None)
    expected = process.fit(X[:60], Y[:60]).predict(X[60:70], return_std=True)[1]
    np.testing.assert_allclose(
        learned.machine.deviations(new, np.arange(10), support)[:, 0], expected, rtol=1e-4
    )

import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from sklearn import svm as libsvm

from seqsvm.core.errors import Error
from seqsvm.core.threads import limit_threads
from seqsvm.gram.sources import LazyGram
from seqsvm.kernels.base import fit_kernel
from seqsvm.kernels.derived.rbf import Rbf
from seqsvm.kernels.linear import Linear
from seqsvm.learners.multiclass import OneVsOne
from seqsvm.learners.svm import SVM
from seqsvm.learners.svr import SVR
from seqsvm.tasks import MULTICLASS, MULTILABEL, REGRESSION
from seqsvm.tasks.base import Target
from tests.solvers.svm_problems import KERNELS, source_of

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.choice(list("abcd"), 320, p=[0.5, 0.3, 0.15, 0.05])
MEMBERS = LABELS[:, None] == np.array(list("abcd"))
POINTS = RANDOM.normal(size=(320, 4)) + 1.5 * MEMBERS
GRAM = KERNELS["rbf"](POINTS)


def peer_scores(labels, weights=None, **settings):
    peer = libsvm.SVC(kernel="precomputed", tol=1e-7, **settings)
    return peer.fit(GRAM, labels, weights).decision_function(GRAM)


def our_scores(labels, **settings):
    return SVM(tol=1e-7, **settings).fit(GRAM, labels).decision_function(GRAM)


@pytest.mark.parametrize("class_weight", [None, "balanced", {"b": 3, "d": 0.5}])
def test_one_vs_one_agrees_with_libsvm(class_weight):
    ours = our_scores(LABELS, multiclass="ovo", class_weight=class_weight)
    np.testing.assert_allclose(ours, peer_scores(LABELS, class_weight=class_weight), atol=1e-4)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("y", [LABELS, MEMBERS])
def test_one_vs_rest_and_multilabel_are_a_machine_per_category(y, class_weight):
    expected = np.column_stack([peer_scores(members, class_weight=class_weight) for members in MEMBERS.T])
    np.testing.assert_allclose(our_scores(y, class_weight=class_weight), expected, atol=1e-4)


def test_a_class_keeps_its_weight_on_either_side_but_a_multilabel_category_only_on_its_own():
    weights = np.where(LABELS == "b", 4.0, 1.0)
    multiclass = our_scores(LABELS, class_weight={"b": 4})
    np.testing.assert_allclose(multiclass[:, 0], peer_scores(MEMBERS[:, 0], weights), atol=1e-4)
    multilabel = our_scores(MEMBERS, class_weight={1: 4})
    np.testing.assert_allclose(multilabel[:, 0], peer_scores(MEMBERS[:, 0]), atol=1e-4)
    np.testing.assert_allclose(multilabel[:, 1], peer_scores(MEMBERS[:, 1], weights), atol=1e-4)


def test_a_weight_may_name_a_category_that_a_fold_lacks_but_not_one_that_the_data_lacks():
    learner = SVM(class_weight={"bb": 2})
    machine = learner.train(source_of(GRAM), np.arange(320), Target(MULTICLASS, tuple("abcd"), MEMBERS))
    assert machine.summary.converged.all()
    with pytest.raises(Error, match="did you mean b"):
        learner.fit(GRAM, LABELS)


@pytest.mark.parametrize("multiclass", ["ovr", "ovo"])
def test_two_classes_are_one_solve_with_two_scores(multiclass):
    labels = np.where(LABELS == "a", "yes", "no")
    fitted = SVM(multiclass=multiclass, tol=1e-7).fit(GRAM, labels)
    assert fitted.summary.problems == ["no vs yes"]
    np.testing.assert_allclose(
        fitted.decision_function(GRAM), np.outer(peer_scores(labels), [-1, 1]), atol=1e-4
    )


def test_tied_votes_go_to_the_larger_sum_and_then_to_the_first_class():
    machine = OneVsOne(np.arange(0), scipy.sparse.csr_array((3, 0)), np.zeros(3), None, classes=3)
    assert machine.pairs().tolist() == [[0, 1], [0, 2], [1, 2]]
    outputs = np.array([[1, -1, 3], [1, -1, 1], [1e-9, 1e-9, 1e9], [0, 0, 0]])
    assert machine.scores(outputs).argmax(axis=1).tolist() == [1, 0, 0, 0]
    with pytest.raises(Error, match="one output per pair"):
        replace(machine, classes=4).check()


def test_one_vs_one_refuses_multilabel_data():
    with pytest.raises(Error, match="use ovr"):
        SVM(multiclass="ovo").fit(GRAM, MEMBERS)


@pytest.mark.parametrize("multiclass", ["ovr", "ovo"])
def test_a_class_with_one_member_is_learned(multiclass):
    labels = ["alone", *LABELS[1:]]
    assert (
        SVM(C=np.inf, multiclass=multiclass).fit(np.eye(320), labels).predict(np.eye(320)).tolist() == labels
    )


def test_the_summary_gives_the_margin():
    points = np.array([[0.0], [1], [4], [9]])
    summary = SVM(C="inf", tol=1e-9).fit(points @ points.T, list("aabb")).summary
    assert (summary.margins[0], summary.vectors[0], summary.advice) == (pytest.approx(3), 2, "")


@pytest.mark.parametrize("solver", ["smo", "linear"])
@pytest.mark.parametrize(("cost", "advice"), [(1e10, "lower C"), (np.inf, "not separable.*finite C")])
def test_overlapping_classes_at_a_huge_cost_stop_and_say_what_to_change(solver, cost, advice):
    points = np.arange(4.0)[:, None]
    inputs = points if solver == "linear" else points @ points.T
    y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], bool)
    with pytest.warns(UserWarning, match=f"for 1[: ].*{advice}"):
        fitted = SVM(C=cost, solver=solver).fit(inputs, y)
    assert not fitted.converged and fitted.summary.converged.tolist() == [True, False]
    assert np.isfinite(fitted.decision_function(inputs)).all()


@pytest.mark.parametrize("matrix", [[[1, 2], [2, 1]], [[1, 1], [1, 1]], [[0, 0], [0, 0]]])
def test_a_matrix_with_no_margin_ends(matrix):
    assert SVM().fit(matrix, [0, 1]).converged
    with pytest.warns(UserWarning, match="not separable"):
        assert np.isfinite(SVM(C=np.inf).fit(matrix, [0, 1]).decision_function(matrix)).all()


@pytest.mark.parametrize("settings", [{"C": 0}, {"C": "nan"}, {"tol": 0}, {"class_weight": {"a": -1}}])
def test_senseless_settings_are_refused(settings):
    with pytest.raises(Error, match=next(iter(settings))):
        SVM(**settings)


@pytest.mark.parametrize("settings", [{}, {"multiclass": "ovo"}, {"class_weight": "balanced"}])
def test_the_linear_solver_on_a_fold_is_close_to_smo(settings):
    source = LazyGram(fit_kernel(Linear(), POINTS - 0.4)[1], 320, np.float64, 0)
    train, test = np.flatnonzero(np.arange(320) % 4), np.arange(0, 320, 4)
    target = Target(MULTICLASS, tuple("abcd"), MEMBERS[train])
    machines = [SVM(solver=solver, **settings).train(source, train, target) for solver in ("smo", "linear")]
    by_smo, by_descent = (
        machine.scores(machine.outputs(source, test)).argmax(axis=1) for machine in machines
    )
    assert np.isin(machines[1].support, train).all() and machines[1].summary.solver == "linear"
    assert (by_smo == by_descent).mean() >= 0.95


@pytest.mark.parametrize("solver", ["smo", "linear"])
def test_landmarks_are_refused_by_a_solver_that_has_none(solver):
    with pytest.raises(Error, match="landmarks is for solver: low_rank"):
        SVM(solver=solver, landmarks=100)


def test_landmarks_under_auto_are_kept_for_the_low_rank_route_alone():
    learner = SVM(landmarks=100)
    assert [each.landmarks for each in learner.at_low_rank()] == [100]
    assert learner.with_solver(source_of(GRAM), avoid_matrix=False) == SVM(solver="smo")


def test_the_linear_solver_needs_features():
    with pytest.raises(Error, match="explicit features"):
        SVM(solver="linear").train(
            source_of(GRAM), np.arange(320), Target(MULTILABEL, tuple("abcd"), MEMBERS)
        )


def test_the_row_cache_matches_the_whole_matrix_whatever_its_size():
    random, count = np.random.default_rng(2), 2300
    rows = random.random((count, 200)) * (random.random((count, 200)) < 1 / np.arange(1, 201) ** 0.6)
    target = Target(MULTILABEL, tuple("abc"), rows[:, 5:8] + 0.2 * random.random((count, 3)) > 0.7)
    kernel, everything = Rbf(sigma=3), np.arange(count)
    whole = source_of(kernel.gram(rows, dtype="float32"))
    expected = SVM(C=10).train(whole, everything, target).outputs(whole, everything)
    points, machines = fit_kernel(kernel, scipy.sparse.csr_array(rows))[1], []
    for cached_rows in count, 150:
        with limit_threads(3):
            source = LazyGram(points, count, np.float32, cached_rows * count * 4)
            machines.append(SVM(C=10).train(source, everything, target))
    np.testing.assert_allclose(machines[0].outputs(source, everything), expected, atol=5e-3)
    np.testing.assert_array_equal(*(machine.coefficients.toarray() for machine in machines))


@pytest.mark.parametrize(("cost", "epsilon"), [(0.1, 0.1), (10, 0.3), (3, 0)])
@pytest.mark.parametrize("count", [50, 320])
def test_regression_agrees_with_libsvm(cost, epsilon, count):
    values = (100 + np.sin(POINTS[:, 0]) + POINTS[:, 1] * POINTS[:, 2])[:count]
    train, test = GRAM[:count, :count], GRAM[:, :count]
    peer = libsvm.SVR(kernel="precomputed", C=cost, epsilon=epsilon, tol=1e-7).fit(train, values)
    learner = SVR(C=cost, epsilon=epsilon, tol=1e-7)
    np.testing.assert_allclose(learner.fit(train, values).predict(test), peer.predict(test), atol=1e-3)
    source, target = source_of(test), Target(REGRESSION, (), values)
    warm = learner.train_path([cost / 10, cost], source, np.arange(count), target)[1]
    np.testing.assert_allclose(warm.outputs(source, np.arange(320))[:, 0], peer.predict(test), atol=1e-3)
    assert warm.summary.vectors[0] == len(peer.support_)


def test_our_svm_never_imports_scikit_learns():
    script = """
import sys
import numpy as np
from seqsvm.learners.svm import SVM
from seqsvm.learners.svr import SVR
from seqsvm.sklearn import KernelSVC
for learner in SVM(), SVM(multiclass="ovo"), SVM(solver="linear"), SVR(), KernelSVC():
    learner.fit(np.eye(3), [0, 1, 2]).predict(np.eye(3))
sys.exit("sklearn.svm" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("solver", ["smo", "linear"])
def test_ctrl_c_ends_a_search_that_would_take_many_minutes(solver, need):
    need(sys.platform != "win32", "sends a POSIX signal")
    script = f"""
import signal, threading
import numpy as np
from seqsvm.learners.svm import SVM
random = np.random.default_rng(0)
points = random.normal(size=(300, 2))
inputs = points if "{solver}" == "linear" else points @ points.T
SVM(solver="{solver}").fit(inputs, points > 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
SVM(C=1e10, solver="{solver}").fit(inputs, random.random((300, 20_000)) < 0.5)
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert ended.returncode == -signal.SIGINT and "KeyboardInterrupt" in ended.stderr

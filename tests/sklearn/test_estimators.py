import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR
from sklearn.utils.estimator_checks import estimator_checks_generator

from seqsvm.core.errors import Error
from seqsvm.core.memory import limit_memory
from seqsvm.core.threads import thread_count
from seqsvm.kernels import Linear
from seqsvm.kernels.counting.mismatch import Mismatch
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.derived.combinations import Sum
from seqsvm.kernels.derived.rbf import Rbf
from seqsvm.sklearn import KernelSVC, KernelSVR, KernelTransformer

pytestmark = pytest.mark.filterwarnings("error")

ESTIMATORS = [
    KernelSVC(),
    KernelSVC(Rbf(sigma=2), multiclass="ovo"),
    KernelSVC("precomputed"),
    KernelSVR(),
    KernelTransformer(),
]
CHECKS = [
    pytest.param(instance, check, id=f"{instance}-{check.func.__name__}")
    for estimator in ESTIMATORS
    for instance, check in estimator_checks_generator(estimator)
    if not check.func.__name__.endswith("format_predict_proba")  # there is no such method to check
]


@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.fixture(scope="module")
def proteins():
    """Two classes with the same letters in their motifs, so that only order tells them apart."""
    random = np.random.default_rng(0)
    labels = np.array(["forward", "backward"] * 30)
    flanks = ["".join(random.choice(list("ADEFGIKL"), 12)) for _ in range(120)]
    motifs = {"forward": "WCHMYP", "backward": "PYMHCW"}
    return [flanks[i] + motifs[label] + flanks[60 + i] for i, label in enumerate(labels)], labels


@pytest.mark.parametrize("container", [list, np.array, pd.Series, iter])
@pytest.mark.parametrize("kernel", [None, Rbf(kernel=Spectrum(k=3))])
def test_strings_give_the_scores_of_libsvm_on_the_same_kernel(proteins, container, kernel):
    sequences, labels = proteins
    train, test = sequences[:40], sequences[40:]
    ours = KernelSVC(kernel, tol=1e-6).fit(container(train), labels[:40])
    kernel = kernel or Spectrum()
    peer = SVC(kernel="precomputed", tol=1e-6).fit(kernel.gram(train), labels[:40])
    expected = peer.decision_function(kernel.gram(test, train))
    np.testing.assert_allclose(ours.decision_function(container(test)), expected, atol=1e-4)
    assert pickle.loads(pickle.dumps(ours)).predict(test).tolist() == labels[40:].tolist()


def test_a_grid_search_really_changes_the_kernel(proteins):
    search = GridSearchCV(KernelSVC(Spectrum(k=1)), {"kernel__k": np.array([1, 3])}, cv=3).fit(*proteins)
    by_letters, by_triples = search.cv_results_["mean_test_score"]
    assert by_letters < 0.75 and by_triples == 1
    assert search.best_estimator_.kernel == Spectrum(k=3)


def test_nested_names_reach_every_level_and_leave_the_original_alone():
    original = KernelSVC(Sum(kernels=[Rbf(kernel=Spectrum(k=3)), Mismatch(k=3, m=1)]))
    changed = clone(original).set_params(
        kernel__kernels__0__kernel__k=2, kernel__kernels__1__m=4, kernel__kernels__1__k=6, C=5
    )
    assert changed.kernel == Sum(kernels=[Rbf(kernel=Spectrum(k=2)), Mismatch(k=6, m=4)])
    assert original.get_params()["kernel__kernels__0__kernel__k"] == 3
    assert clone(changed).set_params(**changed.get_params()).kernel == changed.kernel
    assert KernelSVC().set_params(kernel__k=2, kernel=Spectrum(k=5)).kernel == Spectrum(k=2)


@pytest.mark.parametrize(
    ("kernel", "change", "message"),
    [
        (Spectrum(), {"kernel__normalise": False}, "did you mean normalize"),
        (Spectrum(), {"kernel__k": 0}, "k: should be"),
        (None, {"kernel__k": 2}, "kernel is None"),
    ],
)
def test_a_wrong_nested_setting_is_refused(kernel, change, message):
    with pytest.raises(ValueError, match=message):
        KernelSVC(kernel).set_params(**change)


def test_our_errors_are_value_errors_too():
    with pytest.raises(ValueError, match="such as Rbf") as caught:
        KernelSVC("rbf").fit(np.eye(2), [0, 1])
    assert isinstance(caught.value, Error)


def test_the_transformer_feeds_precomputed_estimators(proteins):
    sequences, labels = proteins
    pipeline = make_pipeline(KernelTransformer(Spectrum(k=1)), SVC(kernel="precomputed"))
    pipeline.set_params(kerneltransformer__kernel__k=3)
    assert cross_val_score(pipeline, sequences, labels, cv=3).mean() == 1
    assert cross_val_score(KernelSVC("precomputed"), Spectrum().gram(sequences), labels, cv=3).mean() == 1


@pytest.mark.parametrize("solver", ["smo", "linear"])
def test_sparse_rows_from_a_pipeline(solver):
    texts = ["wheat and corn", "corn harvest", "oil and gas", "crude oil"]
    pipeline = make_pipeline(TfidfVectorizer(), KernelSVC(solver=solver)).fit(texts, [10, 10, 2, 2])
    assert pipeline.predict(["wheat harvest", "crude gas"]).tolist() == [10, 2]


def test_regression_agrees_with_libsvm_also_without_room_for_the_matrix():
    random = np.random.default_rng(1)
    points = random.normal(size=(150, 3))
    values = np.sin(points[:, 0]) + points[:, 1]
    expected = SVR(gamma=0.5, C=3, tol=1e-6).fit(points, values).predict(points + 0.1)
    for budget in None, 1:
        with limit_memory(budget):
            ours = KernelSVR(Rbf(), C=3, tol=1e-6).fit(points, values)
        np.testing.assert_allclose(ours.predict(points + 0.1), expected, atol=1e-4)


def test_a_tube_that_holds_every_item_gives_a_constant():
    fitted = KernelSVR(Rbf(), epsilon=5).fit([[0], [1], [2]], [1, 2, 3])
    assert len(fitted.support_) == 0
    assert fitted.predict([[7], [8]]) == pytest.approx([2, 2])


def test_overlapping_classes_under_a_hard_margin_give_a_convergence_warning():
    with pytest.warns(ConvergenceWarning, match="not separable"):
        KernelSVC(C=np.inf).fit([[0], [0], [1]], [0, 1, 1])


def test_the_automatic_solver_avoids_a_gram_matrix_that_does_not_fit(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 5))
    y = X[:, 0] + rng.normal(size=400) > 1
    scores = {solver: KernelSVC(solver=solver).fit(X, y).decision_function(X) for solver in ("smo", "linear")}
    assert not np.array_equal(scores["smo"], scores["linear"])
    np.testing.assert_array_equal(KernelSVC().fit(X, y).decision_function(X), scores["smo"])
    monkeypatch.setattr("seqsvm.training.plan.room_for_training", lambda: 100_000)
    np.testing.assert_array_equal(KernelSVC().fit(X, y).decision_function(X), scores["linear"])


def test_relative_regression_does_not_depend_on_the_targets_unit():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 2))
    y = X @ [1, 2] + rng.normal(size=50)
    small, large = (KernelSVR(relative=True, tol=1e-6).fit(X, y * unit).predict(X) for unit in (1, 1000))
    np.testing.assert_allclose(large, 1000 * small, atol=1)


@pytest.mark.parametrize("estimator", [KernelSVC, KernelSVR, KernelTransformer])
def test_an_estimator_works_on_its_own_threads(estimator):
    seen = set()

    class Watched(Linear):
        def apply(self, state, *inputs):
            seen.add(thread_count())
            return super().apply(state, *inputs)

    fitted = estimator(Watched(), threads=5).fit([[0.0], [1.0]], [0, 1])
    getattr(fitted, "predict", getattr(fitted, "transform", None))([[2.0]])
    assert seen == {5}

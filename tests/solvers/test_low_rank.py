import numpy as np
import pytest
import scipy.sparse
from sklearn.svm import SVC

from seqsvm.core.errors import Error
from seqsvm.core.threads import limit_threads
from seqsvm.gram.sources import LazyGram
from seqsvm.kernels import Rbf
from seqsvm.learners import SVM
from seqsvm.solvers.low_rank.sketch import Sketch
from seqsvm.tasks import TASKS
from seqsvm.tasks.base import Target

TRAINING, ALL = np.arange(100, 2600), np.arange(3000)
"""The training rows do not start at 0, as a fold's do not."""


def rings():
    """Three classes in a plane, which no line separates. Their RBF kernel is of low rank."""
    points = np.random.default_rng(0).normal(size=(3000, 2))
    return points, np.digitize(np.linalg.norm(points, axis=1), [0.8, 1.5])


def topics():
    """Sparse rows of unit length, whose RBF kernel is far from low rank."""
    random = np.random.default_rng(0)
    labels = random.integers(3, size=3000)
    counts = (random.random((3000, 900)) < 0.02).astype(np.float32)
    for _ in range(4):
        counts[ALL, 10 * labels + random.integers(12, size=3000)] += 1
    return scipy.sparse.csr_array(counts / np.linalg.norm(counts, axis=1, keepdims=True)), labels


def source_of(points, cache_bytes=10**7):
    return LazyGram(Rbf().fit_apply(points)[1], TRAINING[-1] + 1, np.float32, cache_bytes)


def trained(source, labels, **settings):
    target = Target(TASKS["multiclass"], ("a", "b", "c"), labels[TRAINING, None] == np.arange(3))
    return SVM(solver="low_rank", landmarks=150, **settings).train(source, TRAINING, target)


def by_libsvm(source, labels):
    gram = source.block(ALL, TRAINING)
    machines = [SVC(kernel="precomputed").fit(gram[TRAINING], labels[TRAINING] == c) for c in range(3)]
    return np.column_stack([machine.decision_function(gram) for machine in machines])


def test_the_features_of_a_close_sketch_give_the_centred_kernel():
    source = source_of(rings()[0])
    sketch = Sketch.of(source, TRAINING, 300)
    features = sketch.matrix.toarray() + sketch.centre
    assert sketch.close
    assert np.abs(features @ features.T - source.block(TRAINING, TRAINING)).mean() < 1e-3


def test_a_kernel_of_low_rank_gives_an_expansion_over_the_landmarks():
    points, labels = rings()
    source = source_of(points)
    machine = trained(source, labels)
    assert len(machine.support) == 150
    assert np.isin(machine.support, TRAINING).all()
    scores, expected = machine.outputs(source, ALL), by_libsvm(source, labels)
    assert np.median(np.abs(scores - expected)) < 0.05
    assert (scores.argmax(axis=1) == expected.argmax(axis=1)).mean() > 0.995


def test_a_kernel_far_from_low_rank_is_finished_exactly():
    points, labels = topics()
    source = source_of(points)
    assert not Sketch.of(source, TRAINING, 150).close
    scores = trained(source, labels).outputs(source, ALL)
    assert np.quantile(np.abs(scores - by_libsvm(source, labels)), 0.99) < 0.05


@pytest.mark.parametrize("data", [rings, topics])
def test_the_model_is_the_same_whatever_the_threads_and_the_cache(data):
    points, labels = data()
    with limit_threads(1):
        first = trained(source_of(points, cache_bytes=10**6), labels, multiclass="ovo")
    with limit_threads(3):
        second = trained(source_of(points), labels, multiclass="ovo")
    np.testing.assert_array_equal(first.coefficients.toarray(), second.coefficients.toarray())
    assert (first.scores(first.outputs(source_of(points), ALL)).argmax(axis=1) == labels).mean() > 0.95


def test_a_given_matrix_is_refused():
    with pytest.raises(Error, match="on a given matrix use solver: smo"):
        SVM(solver="low_rank").fit(np.eye(2), ["a", "b"])

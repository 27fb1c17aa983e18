"""With many categories the learners take shorter ways, which must lead to the same numbers."""

import numpy as np
import pytest
import scipy.sparse

from seqsvm.gram.sources import LazyGram
from seqsvm.kernels import linear
from seqsvm.kernels.linear import VectorPoints
from seqsvm.learners import tree
from seqsvm.learners.tree import Tree
from seqsvm.metrics.marks import marks_at
from seqsvm.tasks import MULTICLASS, MULTILABEL
from seqsvm.tasks.base import Target
from seqsvm.training.training_set import enough_to_tune_on

RANDOM = np.random.default_rng(0)
COUNTS = scipy.sparse.csr_array(RANDOM.poisson(0.05, (300, 400)).astype(np.float32))
COEFFICIENTS = scipy.sparse.csr_array(RANDOM.normal(size=(600, 200)) * (RANDOM.random((600, 200)) < 0.002))
EVERY, SUPPORT = np.arange(300), np.arange(50, 250)
EXPECTED = COUNTS.toarray() @ COUNTS[SUPPORT].toarray().T @ COEFFICIENTS.T


@pytest.fixture
def little_room(monkeypatch):
    monkeypatch.setattr(linear, "MOST_WEIGHTS", 1000)


def test_weights_that_would_be_large_are_sparse(little_room):
    points = VectorPoints(COUNTS)
    weights = points.take(SUPPORT).collapse(COEFFICIENTS)
    assert weights.matrix.nnz < 0.05 * 400 * 600
    np.testing.assert_allclose(points.score(weights), EXPECTED, atol=1e-12)
    np.testing.assert_allclose(VectorPoints(COUNTS.toarray()).score(weights), EXPECTED, atol=1e-12)


@pytest.mark.parametrize("most_sparse", [10**6, 3000, 0])
@pytest.mark.parametrize("batch", [300, 40])
def test_batches_score_alike_by_weights_whole_or_in_parts_or_by_the_kernel(
    little_room, monkeypatch, most_sparse, batch
):
    monkeypatch.setattr(linear, "_MOST_SPARSE_WEIGHTS", most_sparse)
    source = LazyGram(VectorPoints(COUNTS), 250, np.float32, 0)
    for sign in 1, -1:  # the second machine must not be scored with what was kept of the first
        coefficients = sign * COEFFICIENTS
        found = [
            source.multiply(EVERY[at : at + batch], SUPPORT, coefficients) for at in range(0, 300, batch)
        ]
        np.testing.assert_allclose(np.concatenate(found), sign * EXPECTED, atol=1e-12)


@pytest.mark.parametrize("select", [None, 20])
def test_rare_categories_get_the_same_trees_from_histograms(select, monkeypatch):
    members = np.random.default_rng(1).random((300, 120)) < np.linspace(0.005, 0.1, 120)
    target = Target(MULTILABEL, tuple(map(str, range(120))), members)
    counted = Tree(select=select).train(COUNTS, EVERY, target)
    monkeypatch.setattr(tree, "_MANY_RARE", 10**6)
    expected = Tree(select=select).train(COUNTS, EVERY, target)
    np.testing.assert_array_equal(counted.feature, expected.feature)
    np.testing.assert_array_equal(counted.outputs(COUNTS, EVERY), expected.outputs(COUNTS, EVERY))


@pytest.mark.parametrize(
    ("task", "items", "classes", "enough"),
    [
        (MULTICLASS, 30_000, 2000, 5000),
        (MULTICLASS, 20_000, 2000, 40_000),
        (MULTICLASS, 200_000, 500, 40_000),
        (MULTILABEL, 30_000, 2000, None),
    ],
)
def test_very_many_exclusive_classes_are_tuned_on_fewer_items(task, items, classes, enough):
    members = marks_at(np.arange(items), np.arange(items) % classes, (items, classes))
    assert enough_to_tune_on(Target(task, tuple(map(str, range(classes))), members)) == enough

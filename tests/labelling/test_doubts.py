"""How doubtful a label is, given out-of-fold scores."""

import numpy as np
import pytest
from scipy.special import expit

from seqsvm.labelling.doubts import doubts_from
from seqsvm.learners.decision import Calibration
from seqsvm.metrics.marks import as_marks
from seqsvm.metrics.tables.shortlist import Shortlists
from seqsvm.metrics.tables.whole import AllScores
from seqsvm.tasks import MULTICLASS, MULTILABEL
from seqsvm.tasks.base import Target
from seqsvm.tasks.lineages import Lineages


def judged(task, names, truth, probabilities, blank=()):
    """For scores whose sigmoids are these probabilities. One of 0 is a class that the fold never saw."""
    with np.errstate(divide="ignore"):
        scores = np.log(probabilities) - np.log1p(-np.array(probabilities))
    target, plain = Target(task, names, np.array(truth, bool)), Calibration(np.ones(3), np.zeros(3))
    found = doubts_from(AllScores(scores), target, plain, np.isin(np.arange(len(truth)), blank))
    return found.doubts.tolist(), [found.suggestion(item) for item in range(len(truth))]


def test_one_label_is_weighed_against_its_best_rival():
    probabilities = [[0.6, 0.2, 0.1], [0.1, 0.2, 0.7], [0, 0.3, 0.2], [0.1, 0.2, 0.7]]
    doubts, suggested = judged(MULTICLASS, ("a", "b", "c"), [[1, 0, 0]] * 4, probabilities, blank=[3])
    assert doubts == pytest.approx([0.2 / 0.8, 0.7 / 0.8, np.nan, np.nan], nan_ok=True)
    assert suggested == [["a"], ["c"], ["b"], []]


def test_of_several_labels_the_worst_counts_whether_it_is_wrong_or_missing():
    probabilities = [[0.9, 0.7, 0.2], [0.9, 0.2, 0.1], [0.9, 0.7, 0.6], [0, 0.9, 0.1]]
    doubts, suggested = judged(MULTILABEL, ("a", "b", "c"), [[1, 1, 0]] * 4, probabilities)
    assert doubts == pytest.approx([0.3, 0.8, 0.6, 0.1])
    assert suggested == [["a", "b"], ["a"], ["a", "b", "c"], ["a", "b"]]


def test_a_lineage_is_not_contradicted_by_a_longer_or_a_shorter_one():
    truth, probabilities = (
        [[1, 0, 0], [0, 1, 0], [0, 1, 0]],
        [[0.1, 0.8, 0.2], [0.8, 0.1, 0.2], [0.1, 0.2, 0.6]],
    )
    doubts, suggested = judged(Lineages("."), ("a", "a.x", "b.y"), truth, probabilities)
    assert doubts == pytest.approx([0.2, 0.2, 0.75])
    assert suggested == [["a"], ["a.x"], ["b.y"]]


def test_each_items_best_few_scores_give_what_all_of_them_do():
    random = np.random.default_rng(0)
    scores, labels = random.normal(size=(50, 12)), random.integers(12, size=50)
    truth = labels[:, None] == np.arange(12)
    items, categories = np.nonzero(truth | (scores >= np.sort(scores)[:, [-2]]))
    few = Shortlists.of_pairs(items, categories, scores[items, categories], as_marks(truth))
    target = Target(MULTICLASS, tuple("abcdefghijkl"), truth)
    found = doubts_from(few, target, Calibration(np.ones(12), np.zeros(12)), np.zeros(50, bool))
    rival, own = expit(np.where(truth, -np.inf, scores).max(axis=1)), expit(scores[truth])
    assert found.doubts == pytest.approx(rival / (rival + own))
    assert found.suggested.toarray().tolist() == (scores == scores.max(axis=1, keepdims=True)).tolist()

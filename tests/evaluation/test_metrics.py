import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.stats import spearmanr
from sklearn import metrics as oracle

from seqsvm.core.items import Split
from seqsvm.evaluation.metrics import describe_data, measure
from seqsvm.metrics.marks import as_marks
from seqsvm.metrics.ranking import Ranked, break_even
from seqsvm.metrics.tables import AllScores
from seqsvm.tasks import CLUSTERING, MULTILABEL
from seqsvm.tasks.base import Target
from seqsvm.tasks.folds import make_folds
from tests.evaluation.made_up import all_tested, held_out, make_target, per_category_splits, predict


def measured(target, predictions, splits=None):
    figures = measure(target, predictions, splits or all_tested(target))
    assert json.loads(json.dumps(figures, allow_nan=False)) == figures
    return figures


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
@pytest.mark.parametrize("average", ["micro", "macro"])
def test_averages_agree_with_scikit_learn(task, average):
    target = make_target(task)
    made = predict(target, all_tested(target))
    made = replace(made, chosen=as_marks(made.chosen.toarray() & (np.arange(4) != 3)))
    figures = measured(target, made)
    theirs = oracle.precision_recall_fscore_support(
        target.values, made.chosen.toarray(), average=average, zero_division=0
    )
    assert [figures[average][key] for key in ("precision", "recall", "f1")] == approx(theirs[:3])
    assert figures[average]["roc_auc"] == approx(
        oracle.roc_auc_score(target.values, made.scores.dense(), average=average)
    )
    assert figures["accuracy"] == approx(oracle.accuracy_score(target.values, made.chosen.toarray()))
    assert figures["categories"]["c001"]["mcc"] == approx(
        oracle.matthews_corrcoef(target.values[:, 1], made.chosen.toarray()[:, 1])
    )
    assert figures["categories"]["c003"]["precision"] is None
    assert figures["folds"] == []


@pytest.mark.parametrize("classes", [2, 5])
def test_multiclass_correlation_and_probabilities(classes):
    target = make_target("multiclass", categories=classes)
    made = predict(target, all_tested(target), probabilities=True)
    made.chosen.toarray()[:9] = False
    figures, truth = measured(target, made), target.values.argmax(axis=1)
    given = np.where(made.chosen.toarray().any(axis=1), made.chosen.toarray().argmax(axis=1), -1)
    assert figures["mcc"] == approx(oracle.matthews_corrcoef(truth, given))
    assert figures["log_loss"] == approx(oracle.log_loss(truth, made.probabilities.dense()))
    if classes == 2:
        assert figures["brier"] == approx(oracle.brier_score_loss(truth, made.probabilities.dense()[:, 1]))
    else:
        assert figures["brier"] == approx(
            ((made.probabilities.dense() - target.values) ** 2).sum(axis=1).mean()
        )


def test_multilabel_probabilities_are_judged_by_pair():
    target = make_target("multilabel")
    made = predict(target, all_tested(target), probabilities=True)
    figures, pairs = measured(target, made), (target.values.ravel(), made.probabilities.dense().ravel())
    assert figures["log_loss"] == approx(oracle.log_loss(*pairs))
    assert figures["brier"] == approx(oracle.brier_score_loss(*pairs))


def test_the_two_micro_break_evens_by_hand():
    target = Target(MULTILABEL, ("a", "b", "none"), np.array([[1, 0, 0], [1, 0, 0], [0, 1, 0]], bool))
    scores = np.array([[9, -3, -np.inf], [8, -2, -np.inf], [7, -1, -np.inf]])
    figures = measured(target, held_out(np.arange(3), np.zeros(3, int), scores, scores > 0))
    assert figures["micro"]["break_even"] == approx(2 / 3)
    assert figures["micro"]["break_even_per_category"] == figures["macro"]["break_even"] == 1
    assert figures["macro"]["f1"] == approx(0.8 / 2)
    assert set(figures["categories"]["none"].values()) == {0, None}


def test_folds_are_pooled_and_listed():
    target = make_target("multiclass")
    folds = make_folds(target, None, 4, 0)
    figures = measured(target, predict(target, folds), folds)
    assert [(fold["name"], fold["train"], fold["test"]) for fold in figures["folds"]] == [
        (name, 150, 50) for name in "1234"
    ]
    assert len({fold["accuracy"] for fold in figures["folds"]}) > 1
    assert np.mean([fold["accuracy"] for fold in figures["folds"]]) == approx(figures["accuracy"])
    assert describe_data(target, folds) == {"train": 200, "test": 200, "categories": 4, "task": "multiclass"}


def test_a_per_category_split_is_scored_on_its_own_test_items():
    target = make_target("per-category")
    tasks = per_category_splits(target)
    made = predict(target, tasks, probabilities=True)
    figures = measured(target, made, tasks)
    assert figures["accuracy"] is figures["micro"]["break_even"] is None
    for task in tasks:
        pair = target.values[task.test, task.category], made.scores.dense()[task.test, task.category]
        assert figures["categories"][task.name]["support"] == pair[0].sum()
        assert figures["categories"][task.name]["break_even"] == break_even(Ranked(*pair))
        assert figures["categories"][task.name]["roc_auc"] == approx(oracle.roc_auc_score(*pair))


def test_only_test_rows_count():
    target = make_target("multiclass")
    splits = [Split("test", np.arange(120), np.arange(150, 200))]
    assert measured(target, predict(target, splits, skill=15), splits)["accuracy"] == 1
    assert describe_data(target, splits)["train"] == 120


def test_regression():
    target = make_target("regression")
    made = predict(target, all_tested(target))
    made = replace(made, scores=AllScores(made.scores.dense().round(1)))
    figures, pair = measured(target, made), (target.values, made.scores.dense()[:, 0])
    assert figures["rmse"] == approx(oracle.root_mean_squared_error(*pair))
    assert figures["mae"] == approx(oracle.mean_absolute_error(*pair))
    assert figures["r2"] == approx(oracle.r2_score(*pair))
    assert figures["spearman"] == approx(spearmanr(*pair).statistic)
    constant = measured(replace(target, answers=np.full(200, 0.1)), made)
    assert constant["r2"] is constant["spearman"] is None


def test_clustering():
    target = make_target("clustering")
    made = predict(target, all_tested(target))
    figures, pair = (
        measured(target, made),
        (target.values.argmax(axis=1), made.chosen.toarray().argmax(axis=1)),
    )
    assert figures["adjusted_rand"] == approx(oracle.adjusted_rand_score(*pair))
    assert figures["normalized_mutual_information"] == approx(oracle.normalized_mutual_info_score(*pair))
    assert figures["purity"] == approx(oracle.cluster.contingency_matrix(*pair).max(axis=0).sum() / 200)
    unlabelled = measured(Target(CLUSTERING, (), np.zeros((200, 0), bool)), made)
    assert unlabelled == {"clusters": 4, "sizes": np.bincount(pair[1]).tolist(), "folds": []}

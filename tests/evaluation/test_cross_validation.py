"""Ranking figures are computed within folds, and then combined."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import seqsvm
from seqsvm.core.items import Split
from seqsvm.evaluation.intervals import add_error_bars
from seqsvm.evaluation.metrics import measure
from seqsvm.tasks import MULTILABEL
from seqsvm.tasks.base import Target
from seqsvm.tasks.folds import make_folds
from tests.evaluation.made_up import held_out, make_target, predict, with_fold_scaled


def all_figures(target, models, folds):
    metrics = {"models": {name: measure(target, made, folds) for name, made in models.items()}}
    add_error_bars(metrics, target, models, None, 0)
    return metrics


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_multiplying_one_folds_scores_by_ten_changes_no_figure(task):
    target = make_target(task)
    folds = make_folds(target, None, 4, 0)
    models = {name: predict(target, folds, seed=seed, probabilities=True) for seed, name in enumerate("ab")}
    scaled = models | {"a": with_fold_scaled(models["a"])}
    assert all_figures(target, scaled, folds) == all_figures(target, models, folds)


def test_roc_is_scikit_learns_in_each_fold_weighted_by_members():
    target = make_target("multilabel")
    fold_of = np.repeat([0, 1, 2], [40, 60, 100])
    folds = [Split(str(f), np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in range(3)]
    made = predict(target, folds)
    figures = measure(target, made, folds)

    def expected(columns):
        pairs = [
            (target.values[f.test, columns].ravel(), made.scores.dense()[f.test, columns].ravel())
            for f in folds
        ]
        return np.average([roc_auc_score(*pair) for pair in pairs], weights=[t.sum() for t, _ in pairs])

    assert figures["micro"]["roc_auc"] == approx(expected(slice(None)))
    assert [entry["roc_auc"] for entry in figures["categories"].values()] == approx(
        list(map(expected, range(4)))
    )
    assert figures["macro"]["roc_auc"] == approx(np.mean(list(map(expected, range(4)))))


def test_folds_with_no_member_one_member_or_only_members_by_hand():
    fold, truth, scores = np.array(
        [
            *[(0, 0, 90), (0, 0, 80)],  # no member, so its high scores count for nothing
            *[(1, 1, 2), (1, 0, 3), (1, 0, 1)],  # one member, which is not on top: 0 of 1, ROC 1/2
            *[(2, 1, -5), (2, 1, -6), (2, 0, -7)],  # 2 of 2, ROC 1
            *[(3, 1, 0), (3, 1, 0)],  # only members, so any order would be perfect
        ]
    ).T
    target, scores = Target(MULTILABEL, ("a",), truth[:, None] == 1), scores[:, None].astype(float)
    figures = measure(target, held_out(np.arange(10), fold, scores, scores > 1), ())
    for entry in (figures["categories"]["a"], figures["micro"], figures["macro"]):
        assert (entry["break_even"], entry["roc_auc"], entry["roc50"]) == approx((2 / 3, 5 / 6, 5 / 6))
        assert (entry["precision"], entry["recall"]) == approx((1 / 4, 1 / 5))
    assert figures["micro"]["break_even_per_category"] == approx(2 / 3)


def test_leaving_one_out_does_not_make_guesses_look_perfect():
    target = make_target("multiclass", 40)
    folds = make_folds(target, None, 40, 0)
    figures = measure(target, predict(target, folds, skill=0), folds)
    assert figures["macro"]["break_even"] is figures["micro"]["break_even_per_category"] is None
    assert figures["micro"]["break_even"] == approx(figures["accuracy"])


@pytest.mark.filterwarnings("ignore")
def test_on_small_families_the_break_even_lies_within_the_folds_own():
    random, letters = np.random.default_rng(0), list("ACDEFGHIKLMNPQRSTVWY")
    ancestors = random.choice(letters, (3, 80))[np.arange(45) % 3]
    mutated = np.where(
        random.random(ancestors.shape) < 0.7, random.choice(letters, ancestors.shape), ancestors
    )
    pipeline = {
        "data": {"train": {"content": ["".join(row) for row in mutated], "label": list("xyz") * 15}},
        "kernels": {"kernel": {"type": "spectrum", "k": 2}},
        "models": {"svm": {"type": "svm", "input": "kernel", "tune": {"C": [0.01, 100]}}},
    }
    figures = seqsvm.run(pipeline).metrics["models"]["svm"]
    in_folds = [fold["micro"]["break_even"] for fold in figures["folds"]]
    assert figures["micro"]["break_even"] == approx(np.mean(in_folds))

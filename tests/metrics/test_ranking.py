from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score, roc_curve

from seqsvm.metrics import ranking
from seqsvm.metrics.ranking import Ranked, break_even, precision_recall, roc_areas, roc_auc, within_folds

tied_cases = st.lists(st.tuples(st.booleans(), st.sampled_from([-np.inf, 0.0, 1.0])), min_size=1, max_size=6)


def roc50(ranked):
    return roc_areas(ranked)[1]


def unzip(cases):
    return tuple(np.array(column) for column in zip(*cases, strict=True))


def over_every_order_of_ties(truth, scores, figure):
    orders = (sorted(order, key=lambda item: -scores[item]) for order in permutations(range(len(truth))))
    return np.mean([figure(truth[order]) for order in orders])


def plain_roc(ranked, limit):
    hits_above_each_negative = np.cumsum(ranked)[~ranked][:limit]
    return hits_above_each_negative.mean() / ranked.sum()


def test_worked_examples():
    assert break_even(Ranked(np.array([1, 1, 0, 0], bool), np.zeros(4))) == 0.5
    assert break_even(Ranked(np.array([0, 1, 1, 0], bool), np.array([4.0, 3, 2, 1]))) == 0.5
    assert break_even(Ranked(np.zeros(3, bool), np.arange(3.0))) is None
    assert roc_auc(Ranked(np.ones(3, bool), np.arange(3.0))) is None


@given(tied_cases)
def test_ties_count_by_their_expected_share(monkeypatch, cases):
    monkeypatch.setattr(ranking, "ROC50_FALSE_POSITIVES", 2)
    truth, scores = unzip([*cases[:4], (True, 0.0), (False, cases[-1][1])])
    for ours, plain in [
        (break_even, lambda ranked: ranked[: ranked.sum()].mean()),
        (roc_auc, lambda ranked: plain_roc(ranked, None)),
        (roc50, lambda ranked: plain_roc(ranked, 2)),
    ]:
        assert ours(Ranked(truth, scores)) == pytest.approx(over_every_order_of_ties(truth, scores, plain))


def test_areas_on_many_items():
    random = np.random.default_rng(0)
    truth = random.random(900) < 0.2
    scores = truth + random.normal(size=900)
    assert roc50(Ranked(truth, scores)) == pytest.approx(plain_roc(truth[np.argsort(-scores)], 50))
    assert roc_auc(Ranked(truth, scores.round())) == pytest.approx(roc_auc_score(truth, scores.round()))


def test_the_curve_lies_on_scikit_learns():
    random = np.random.default_rng(0)
    truth = random.random(300) < 0.3
    scores = truth + random.normal(size=300)
    theirs = np.column_stack(precision_recall_curve(truth, scores)[:2])
    for recall, precision in zip(*precision_recall([Ranked(truth, scores)], 40), strict=True):
        assert np.abs(theirs - [precision, recall]).sum(axis=1).min() < 1e-12


@given(tied_cases)
def test_the_curve_passes_through_the_break_even_point(cases):
    truth, scores = unzip([*cases, (True, 0.0)])
    recall, precision = precision_recall([Ranked(truth, scores)], 3)
    point = break_even(Ranked(truth, scores))
    assert (np.isclose(recall, point) & np.isclose(precision, point)).any()
    assert (np.diff(recall) >= -1e-12).all()


@given(st.lists(tied_cases, min_size=2, max_size=4))
def test_the_curve_of_several_folds_passes_through_their_break_even_point(cases):
    folds = [Ranked(*unzip([*fold, (True, 0.0), (False, 0.0)])) for fold in cases]
    recall, precision = precision_recall(folds, 5)
    point = within_folds(break_even, folds)
    assert (np.isclose(recall, point) & np.isclose(precision, point)).any()
    assert (np.diff(recall) >= -1e-9).all()


def test_folds_that_rank_alike_on_other_scales_have_the_curve_of_one():
    random = np.random.default_rng(0)
    truth = np.arange(90) < 21
    scores = truth + random.normal(size=90)
    alone = np.column_stack(precision_recall([Ranked(truth, scores)], 21))
    together = np.column_stack(precision_recall([Ranked(truth, scores), Ranked(truth, 10 * scores + 50)], 42))
    for point in alone:
        assert np.abs(together - point).sum(axis=1).min() < 1e-9


@pytest.mark.parametrize("seed", range(3))
def test_average_precision_and_the_roc_curve_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.random(600) < 0.3
    scores = (truth + random.normal(size=600)).round(1)  # with ties
    found = ranking.average_precision(Ranked(truth, scores))
    assert found == pytest.approx(average_precision_score(truth, scores))
    rates, recalls = ranking.roc_curve([Ranked(truth, scores)], 50)
    assert recalls[1:] == pytest.approx(np.interp(rates[1:], *roc_curve(truth, scores)[:2]))


def test_the_area_under_the_roc_curve_of_folds_is_their_weighted_mean():
    random = np.random.default_rng(0)
    truths = [random.random(400) < share for share in (0.1, 0.6)]
    folds = [Ranked(truth, skill * truth + random.normal(size=400)) for skill, truth in enumerate(truths)]
    rates, recalls = ranking.roc_curve(folds, 500)
    assert np.trapezoid(recalls, rates) == pytest.approx(within_folds(roc_auc, folds), abs=0.001)

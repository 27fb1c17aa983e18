import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.stats import spearmanr

from seqsvm.evaluation.intervals import add_error_bars
from seqsvm.evaluation.metrics import measure
from seqsvm.metrics.bootstrap import Resamples, Units
from seqsvm.metrics.figures import ACCURACY, BREAK_EVEN, SPEARMAN
from seqsvm.metrics.tables import AllScores
from seqsvm.report.sections.summary import verdict_in_words
from seqsvm.tasks.folds import make_folds
from tests.evaluation.made_up import all_tested, held_out, make_target, per_category_splits, predict


def with_error_bars(target, made, splits=None, groups=None, seed=0):
    splits = splits or all_tested(target)
    metrics = {"models": {name: measure(target, one, splits) for name, one in made.items()}}
    add_error_bars(metrics, target, made, groups, seed)
    assert json.loads(json.dumps(metrics, allow_nan=False)) == metrics
    return metrics


def repeated(made, rows):
    chosen = None if made.chosen is None else made.chosen.toarray()[rows]
    return held_out(made.rows[rows], made.split[rows], made.scores.dense()[rows], chosen)


@pytest.mark.parametrize("task", ["multiclass", "multilabel", "regression"])
@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("folds", [1, 3])
def test_weights_give_what_copying_the_drawn_items_gives(task, ties, folds):
    target = make_target(task, 300, 6)
    made = predict(target, make_folds(target, None, folds, 0) or all_tested(target))
    if ties:
        made = replace(made, scores=AllScores(np.maximum(made.scores.dense().round(), 0)))
    resamples = Resamples.draw(Units("groups", np.arange(300) // 2), 0)
    with np.errstate(invalid="ignore"):
        drawn = target.task.resample(made.against(target), {}, resamples)
    for number in range(10):
        plain = measure(target, repeated(made, drawn_rows(resamples, number)), ())
        for figure in target.task.headlines:
            # These two are approximated: by bands of scores, and by the delta method.
            tolerance = {BREAK_EVEN: 1e-9 if ties else 0.006, SPEARMAN: 0.01}.get(figure, 1e-9)
            assert drawn[figure][number] == approx(figure.of(plain), abs=tolerance)


def drawn_rows(resamples, number):
    return np.repeat(np.arange(len(resamples.block)), resamples.weights[resamples.block, number].astype(int))


@pytest.mark.parametrize("skill", [0.2, 2, 8])
@pytest.mark.parametrize("decimals", [0, 9])
def test_spearman_spreads_as_it_does_when_each_resample_is_ranked_afresh(skill, decimals):
    target = make_target("regression", 400)
    made = predict(target, all_tested(target), skill)
    made = replace(made, scores=AllScores(made.scores.dense().round(decimals)))
    resamples = Resamples.draw(Units("items", np.arange(400)), 0)
    drawn = target.task.resample(made.against(target), {}, resamples)[SPEARMAN][:100]
    samples = (drawn_rows(resamples, number) for number in range(100))
    exact = [spearmanr(target.values[rows], made.scores.dense()[rows, 0]).statistic for rows in samples]
    assert np.corrcoef(drawn, exact)[0, 1] > 0.94
    assert np.std(drawn) == approx(np.std(exact), rel=0.1)


def test_spearmans_interval_may_be_negative_and_is_absent_for_a_constant():
    target = make_target("regression")
    made = predict(target, all_tested(target))
    models = {
        "backwards": replace(made, scores=AllScores(-made.scores.dense())),
        "flat": replace(made, scores=AllScores(0 * made.scores.dense())),
    }
    entries = with_error_bars(target, models)["models"]
    low, high = entries["backwards"]["intervals"]["spearman"]
    assert -1 < low < entries["backwards"]["spearman"] < high < -0.8
    assert entries["flat"]["intervals"]["spearman"] is None


@pytest.mark.parametrize("task", ["multiclass", "multilabel", "regression"])
def test_intervals_hold_the_true_figure_about_19_times_in_20(task):
    population = make_target(task, 60_000)
    made = predict(population, all_tested(population))
    true, figures = measure(population, made, all_tested(population)), population.task.headlines
    covered = []
    for seed, rows in enumerate(np.arange(60_000).reshape(-1, 150)[:120]):
        entry = with_error_bars(population, {"m": repeated(made, rows)}, seed=seed)["models"]["m"]
        covered.append(
            [entry["intervals"][f.key][0] <= f.of(true) <= entry["intervals"][f.key][1] for f in figures]
        )
    assert np.mean(covered, axis=0) == approx(0.94, abs=0.055)


def test_many_items_get_the_binomial_width():
    target = make_target("multiclass", 30_000)
    entry = with_error_bars(target, {"m": predict(target, all_tested(target))})["models"]["m"]
    binomial = np.sqrt(entry["accuracy"] * (1 - entry["accuracy"]) / 30_000)
    assert np.ptp(entry["intervals"]["accuracy"]) == approx(2 * 1.96 * binomial, rel=0.12)


def test_copies_in_a_group_do_not_narrow_the_interval():
    target, copies = make_target("multiclass", 100), np.repeat(np.arange(100), 9)
    made = replace(repeated(predict(target, all_tested(target)), copies), rows=np.arange(900))
    apart, together = (with_error_bars(target.take(copies), {"m": made}, groups=g) for g in (None, copies))
    widths = [np.ptp(metrics["models"]["m"]["intervals"]["accuracy"]) for metrics in (apart, together)]
    assert widths[1] / widths[0] == approx(3, rel=0.2)
    assert (together["comparison"]["resampled"], together["comparison"]["units"]) == ("groups", 100)


def test_the_best_of_six_equal_models_is_seldom_said_to_lead():
    target, false_alarms = make_target("multiclass", 150), 0
    for trial in range(80):
        made = {str(n): predict(target, all_tested(target), seed=6 * trial + n) for n in range(6)}
        others = with_error_bars(target, made, seed=trial)["comparison"]["figures"]["accuracy"]["others"]
        false_alarms += any(other["significant"] for other in others.values())
    assert false_alarms <= 12  # 4 are expected; with no allowance for picking the best, about 28


def test_pairing_finds_a_steady_lead_inside_overlapping_intervals():
    target = make_target("multiclass", 400)
    skills = {"good": 1.3, "twin": 1.3, "steadily worse": 1.1, "unrelated": 1.2}
    made = {n: predict(target, all_tested(target), s, seed=int(n == "unrelated")) for n, s in skills.items()}
    metrics = with_error_bars(target, made)
    good, worse = (metrics["models"][name]["intervals"]["accuracy"] for name in ("good", "steadily worse"))
    assert good[0] < worse[1]
    assert verdict_in_words(ACCURACY, metrics["comparison"]["figures"]["accuracy"], {n: n for n in made}) == (
        "good and twin tie for the best accuracy. The lead over unrelated is small enough to be chance. "
        "The lead over steadily worse is too large to put down to chance."
    )
    assert metrics == with_error_bars(target, made)


def test_the_lowest_error_is_best():
    target = make_target("regression")
    made = {name: predict(target, all_tested(target), skill) for name, skill in [("far", 1), ("near", 3)]}
    verdict = with_error_bars(target, made)["comparison"]["figures"]["rmse"]
    assert verdict["best"] == "near"
    assert verdict["others"]["far"]["interval"][0] > 0


def test_per_category_splits_are_resampled():
    target = make_target("per-category", 300, 40)
    tasks = per_category_splits(target)
    metrics = with_error_bars(target, {"m": predict(target, tasks, skill=1)}, tasks)
    areas = [figures["roc_auc"] for figures in metrics["models"]["m"]["categories"].values()]
    width = np.ptp(metrics["models"]["m"]["intervals"]["macro.roc_auc"])
    assert width == approx(2 * 2.02 * np.std(areas, ddof=1) / np.sqrt(40), rel=0.15)
    assert metrics["comparison"]["resampled"] == "tasks"


def test_too_few_items_or_no_positives_give_no_intervals():
    few = make_target("multiclass", 4)
    assert with_error_bars(few, {"m": predict(few, all_tested(few))})["comparison"] is None
    empty = replace(make_target("multilabel"), answers=np.zeros((200, 4), bool))
    metrics = with_error_bars(empty, {name: predict(empty, all_tested(empty)) for name in "ab"})
    assert metrics["models"]["a"]["intervals"]["micro.break_even"] is None

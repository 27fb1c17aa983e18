"""`data.columns.time`: no model is tested or tuned on items from before those that it trained on."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.kernel_ridge import KernelRidge

import seqsvm
from seqsvm.commands.init.starter import write_starter
from seqsvm.core.errors import Error
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from seqsvm.tasks.periods import period_folds, period_starts
from seqsvm.training.search.leave_later_out import LeaveLaterOut
from seqsvm.training.training_set import TrainingSet
from tests import samples
from tests.evaluation.made_up import make_target

pytestmark = pytest.mark.filterwarnings("ignore:.*flatter")
DAYS = np.datetime64("2024-01-01") + np.arange(100)


def dated(order=slice(None), make=samples.documents, **columns):
    table = make(100, noise=0.4) | {"when": [str(day) for day in DAYS]} | columns
    table["id"] = [f"d{number}" for number in range(100)]
    return {name: [column[row] for row in np.arange(100)[order]] for name, column in table.items()}


def run(train, out=None, test=None, **svm):
    pipeline = samples.text_pipeline(train, test, **svm)
    pipeline["data"]["columns"] = {"time": "when"}
    return seqsvm.run(pipeline, out)


def times_of(cells):
    train = {"content": ["a b"] * len(cells), "label": list("ab" * 9)[: len(cells)], "when": cells}
    return load_dataset(DataSettings(train=train, columns={"time": "when"})).times


@pytest.mark.parametrize("seed", range(20))
def test_inner_folds_look_only_forward_and_part_no_tie_or_group(seed):
    random = np.random.default_rng(seed)
    times = np.where(random.random(120) < 0.1, np.nan, random.integers(2 + 3 * seed, size=120))
    groups = random.integers(400, size=120)
    items = TrainingSet(np.arange(120), make_target("multiclass", 120), groups, times=times)
    assert items.folds
    for fold, scored in zip(items.folds, items.scored_folds, strict=True):
        assert times[fold.train].max() < times[fold.test].min()
        assert not set(groups[fold.train]) & set(groups[fold.test])
        assert np.array_equal(items.scored[scored.test], fold.test)
    assert len(set(items.scored)) == len(items.scored) == len(items.scored_target)


def test_items_of_one_moment_get_ordinary_inner_folds():
    items = TrainingSet(np.arange(30), make_target("multiclass", 30), times=np.full(30, 2024.0))
    assert (len(items.folds), len(items.scored), items.has_folds_by_time) == (5, 30, False)


@pytest.mark.parametrize("order", [slice(None), np.random.default_rng(0).permutation(100)])
def test_the_latest_fifth_is_tested_and_the_saved_model_learns_from_all(tmp_path, order):
    done = run(dated(order), tmp_path, probabilities=True, tune={"C": [0.1, 1]})
    columns, _ = samples.read_scores(tmp_path / "scores" / "svm.tsv")
    assert set(columns["id"]) == {f"d{number}" for number in range(80, 100)}
    assert (done.metrics["data"]["train"], done.metrics["data"]["test"]) == (80, 20)
    assert done.metrics["models"]["svm"]["log_loss"] < 0.7
    report = (tmp_path / "report.md").read_text()
    assert "Trained on the earlier 80 (2024-01-01 to 2024-03-20)" in report
    assert "tested on the later 20 (2024-03-21 to 2024-04-09)" in report

    untuned = run(dated(order)).models["svm"]
    on_all = seqsvm.run(samples.text_pipeline(dated(order))).models["svm"]
    new = samples.documents(9, seed=5)["content"]
    np.testing.assert_allclose(untuned.decision_function(new), on_all.decision_function(new), atol=1e-6)


def test_the_tested_period_has_no_say_in_its_own_scores(tmp_path):
    labels = samples.documents(100)["label"]
    scores = []
    for changed in (labels, labels[:80] + labels[79:99]):
        seqsvm.run({"data": {"train": dated(label=changed), "columns": {"time": "when"}}}, tmp_path)
        scores.append(samples.read_scores(tmp_path / "scores" / "svm.tsv")[1])
    np.testing.assert_array_equal(*scores)


def test_thresholds_and_regression_are_learned_from_the_later_items_alone():
    tagged = run(dated(make=samples.tagged_documents), threshold="f1", tune={"C": [1, 10]})
    assert tagged.metrics["models"]["svm"]["micro"]["f1"] > 0.6
    inputs = np.random.default_rng(0).normal(size=(100, 2))
    train = {"content": inputs, "label": inputs[:, 0], "year": np.arange(100) // 10 + 2010}
    data = {"train": train, "task": "regression", "columns": {"time": "year"}}
    metrics = seqsvm.run({"data": data}).metrics
    assert metrics["data"]["test"] == 20
    assert metrics["models"]["svm"]["r2"] > 0.8


def test_the_search_predicts_each_period_as_ridge_on_the_earlier_ones_does():
    random = np.random.default_rng(0)
    inputs, values, times = random.normal(size=(60, 4)), random.normal(size=(60, 2)), random.random(60)
    kernel = (inputs @ inputs.T).astype(np.float32)
    folds = period_folds(times, random.integers(200, size=60), period_starts(times, 0.5, 3))
    expected = np.full((60, 2), np.nan)
    for fold in folds:
        mean = values[fold.train].mean(axis=0)
        ridge = KernelRidge(alpha=0.5, kernel="precomputed")
        ridge.fit(kernel[np.ix_(fold.train, fold.train)] + 1, values[fold.train] - mean)
        expected[fold.test] = ridge.predict(kernel[np.ix_(fold.test, fold.train)] + 1) + mean
    found = LeaveLaterOut(values, folds).predict(kernel, 0.5)
    np.testing.assert_allclose(found, expected[~np.isnan(expected[:, 0])], atol=1e-3)


def test_later_items_of_earlier_groups_are_not_tested(tmp_path):
    groups = [f"g{number % 95}" for number in range(100)]
    assert run(dated(group=groups), tmp_path).metrics["data"]["test"] == 15
    assert "Of the 20 latest items, 5 were not tested" in (tmp_path / "report.md").read_text()
    with pytest.raises(Error, match=r"the groups conflict: each of the 20 latest items \(2024-03-21"):
        run(dated(group=[f"g{number % 7}" for number in range(100)]))


def test_what_time_cannot_split_is_named():
    with pytest.raises(Error, match="all have the same time, 2024;"):
        run(dated(when=["2024"] * 100))
    with pytest.raises(Error, match="the 80 earlier ones have 1 category"):
        run(dated(label=["old"] * 80 + ["new"] * 20))
    with pytest.raises(Error, match="given folds would train on later items"):
        run(dated(fold=list("ab" * 50)))
    with pytest.warns(UserWarning, match=r"1 category first appears in the tested period \(new\)"):
        run(dated(label=list("ab" * 45) + ["new"] * 10))


def test_one_class_against_none_is_enough():
    pipeline = samples.text_pipeline(dated(make=partial(samples.documents, classes=2)), probabilities=True)
    pipeline["data"] |= {"columns": {"time": "when"}, "labels": {"none": ["money"]}}
    metrics = seqsvm.run(pipeline).metrics
    assert (metrics["data"]["categories"], metrics["data"]["test"]) == (1, 20)
    assert metrics["models"]["svm"]["accuracy"] > 0.8


def test_a_given_test_set_stays_as_it_is():
    with pytest.warns(UserWarning, match="49 of the 50 given test items are earlier"):
        done = run(dated(slice(0, None, 2)), test=dated(slice(1, None, 2)))
    assert done.metrics["data"]["test"] == 50


def test_times_are_read_as_users_write_them():
    days = ["2024-02-01", "2024-01-13", "2023-12-31", "2024-03-05"]
    for cells in (
        ["01/02/2024", "13/01/2024", "31/12/2023", "5/3/24"],
        ["Feb 1, 2024", "13 January 2024", "2023-12-31T00:00:00Z", "2024/3/5"],
        np.array(days, "datetime64[ns]"),
    ):
        assert np.array_equal(times_of(cells), np.array(days, "datetime64[s]"))
    assert times_of(["09", "10", "2", "100"]).tolist() == [9, 10, 2, 100]
    with pytest.warns(UserWarning, match="1 item has no time in column when"):
        assert np.isnan(times_of(["2021", "n/a", "2020", "2022"])).tolist() == [False, True, False, False]
    with pytest.raises(Error, match="day first or with the month first"):
        times_of(["01/02/2024", "03/04/2024"])
    with pytest.raises(Error, match="the time column, when, holds 'spring'"):
        times_of(["2024-01-01", "spring", "summer", "autumn"])


def test_init_offers_the_column_that_says_when_items_arose(tmp_path):
    table = dated()
    columns = {"text": table["content"], "born": table["when"][::-1], "due": table["when"]}
    frame = pd.DataFrame(columns | {"opened": table["when"], "label": table["label"]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    write_starter(tmp_path / "p.yaml", [str(tmp_path / "t.csv")], [], {})
    offered = (tmp_path / "p.yaml").read_text()
    assert "time" not in yaml.safe_load(offered)["data"]["columns"]
    assert yaml.safe_load(offered.replace("# time:", "time:"))["data"]["columns"]["time"] == "opened"

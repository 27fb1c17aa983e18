import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

import seqsvm
from seqsvm.commands.compare import compare
from seqsvm.core.errors import Error
from seqsvm.report.comparison import print_comparison
from seqsvm.report.sections.run import RunView
from seqsvm.report.sections.summary import results
from seqsvm.runs.scores import GROUPS_FILE, write_groups, write_scores
from seqsvm.tasks.folds import make_folds
from tests.evaluation.made_up import predict, with_fold_scaled
from tests.report.made_up_runs import make_run


def saved(folder, result, keep=slice(None)):
    (folder / "scores").mkdir(parents=True, exist_ok=True)
    models = result.models[keep]
    metrics = {**result.metrics, "models": {model.name: model.metrics for model in models}}
    (folder / "metrics.json").write_text(json.dumps(metrics))
    (folder / "run.json").write_text(json.dumps({"inputs": result.dataset.hashes}))
    for model in models:
        write_scores(
            folder / "scores" / f"{model.name}.tsv", result.dataset, result.splits, model.predictions
        )
    if result.dataset.groups is not None:
        write_groups(folder / GROUPS_FILE, result.dataset, models[0].predictions.rows)
    return folder


def compared(*folders):
    console = Console(file=io.StringIO(), width=140)
    print_comparison(compare(list(folders)), console)
    return " ".join(console.file.getvalue().split())


@pytest.mark.parametrize("kind", ["multiclass", "multilabel", "tasks", "regression"])
@pytest.mark.parametrize("grouped", [False, True])
def test_two_folders_give_what_one_run_of_both_models_gives(kind, grouped, tmp_path):
    result = make_run(kind, 8, grouped=grouped)
    text = compared(
        saved(tmp_path / "a/run", result, slice(1)), saved(tmp_path / "b/run", result, slice(1, 2))
    )
    (table,) = results(RunView(result))
    for name, row in zip(["a/run/m0", "b/run/m1"], table.rows, strict=True):
        assert " ".join([name, *(f"{cell.text} ({cell.aside})" for cell in row[1:])]) in text
    assert "b/run/m1 has the best" in text
    assert "The lead over a/run/m0 is too large to put down to chance." in text


def test_cross_validated_scores_are_ranked_within_folds_whatever_metrics_json_says(tmp_path):
    result = make_run("multilabel", models=1)
    target = result.dataset.target
    folds = tuple(make_folds(target, None, 4, 0))
    made = predict(target, folds)
    for name, predictions in {"plain": made, "scaled": with_fold_scaled(made)}.items():
        model = replace(result.models[0], predictions=predictions)  # its figures are now stale
        metrics = {**result.metrics, "data": {**result.metrics["data"], "train": 240, "test": 240}}
        saved(tmp_path / name, replace(result, splits=folds, models=(model,), metrics=metrics))
    found = compare([tmp_path / "plain", tmp_path / "scaled"]).metrics
    assert found["models"]["plain/m0"] == found["models"]["scaled/m0"]
    hits = 0
    for fold in folds:
        truth, scores = target.values[fold.test].ravel(), made.scores.dense()[fold.test].ravel()
        hits += truth[np.argsort(-scores)[: truth.sum()]].sum()
    assert found["models"]["plain/m0"]["micro"]["break_even"] == pytest.approx(hits / target.values.sum())


def changed(result, what):
    dataset, (model, *_) = result.dataset, result.models
    if what == "splits":
        made = replace(model.predictions, split=np.roll(model.predictions.split, 1))
        return replace(result, models=(replace(model, predictions=made),))
    if what == "training items":
        return replace(result, metrics={**result.metrics, "data": {**result.metrics["data"], "train": 9}})
    return replace(result, dataset=replace(dataset, target=dataset.target.take(np.arange(240)[::-1])))


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (lambda base: make_run("multiclass", size=200), "one tested 240 items and the other 200"),
        (lambda base: make_run("multiclass", word="other"), "their items differ, starting at thing0"),
        (lambda base: make_run("multiclass", 5), "their categories differ"),
        (lambda base: make_run("regression"), "one is multiclass and the other regression"),
        (lambda base: make_run("clustering"), "holds a clustering"),
        (lambda base: changed(base, "splits"), "their splits differ"),
        (lambda base: changed(base, "labels"), "their true labels or values differ"),
        (lambda base: changed(base, "training items"), "one trained on 240 items and the other on 9"),
    ],
)
def test_runs_on_other_items_or_splits_are_refused(other, reason, tmp_path):
    base = make_run("multiclass")
    with pytest.raises(Error, match=reason):
        compared(saved(tmp_path / "a", base), saved(tmp_path / "b", other(base)))


def test_other_input_files_are_pointed_out(tmp_path):
    base = make_run("multiclass")
    other = replace(base, dataset=replace(base.dataset, hashes={"x": "cd"}))
    with pytest.warns(UserWarning, match="different files"):
        compared(saved(tmp_path / "a", base), saved(tmp_path / "b", other))


@pytest.mark.parametrize(
    ("name", "damage", "reason"),
    [
        ("metrics.json", None, "give a folder that seqsvm run wrote"),
        ("metrics.json", lambda text: text[:50], "is damaged"),
        ("metrics.json", lambda text: text.replace('"format": 1', '"format": 2'), "upgrade"),
        ("metrics.json", lambda text: text.replace('"m1"', '"../m1"'), "not a model's name"),
        ("scores/m1.tsv", None, "cannot read .*m1.tsv"),
        ("scores/m1.tsv", lambda text: text[: text.rindex("thing")], "not those that the run tested"),
        ("scores/m1.tsv", lambda text: text[: text.rindex("\t")], "line 241 has 11 cells, not 12"),
        ("scores/m1.tsv", lambda text: text.replace(".", ","), "should hold a number"),
        ("scores/m1.tsv", lambda text: text.replace("\tc001", "\tnew"), "the label 'new'"),
        (GROUPS_FILE, lambda text: text[:40], "is damaged"),
    ],
)
def test_a_damaged_folder_is_named(name, damage, reason, tmp_path):
    folders = [saved(tmp_path / side, make_run("multiclass", grouped=True)) for side in "ab"]
    path = folders[1] / name
    path.write_text(damage(path.read_text())) if damage else path.unlink()
    with pytest.raises(Error, match=reason):
        compared(*folders)


@pytest.mark.parametrize("kind", ["multilabel", "regression"])
@given(
    name=st.sampled_from(["metrics.json", "scores/m0.tsv"]),
    place=st.integers(0, 900),
    new=st.binary(max_size=4),
)
def test_mangled_files_give_a_comparison_or_our_error(kind, tmp_path, name, place, new):
    result = make_run(kind, size=18, models=1)
    folders = [saved(tmp_path / side, result) for side in "ab"]
    content = (folders[1] / name).read_bytes()
    (folders[1] / name).write_bytes(content[:place] + new + content[place + 3 :])
    try:
        assert "b/m0" in compared(*folders)
    except Error as error:
        assert str(folders[1]) in str(error)


def test_one_folder_twice_is_refused(tmp_path):
    with pytest.raises(Error, match="two or more different"):
        compared(tmp_path, tmp_path)


@pytest.mark.filterwarnings("ignore")
def test_real_runs_are_compared_by_their_groups(cli):
    random = np.random.default_rng(0)
    data = {
        "content": random.normal(size=(60, 3)),
        "label": ["a", "b"] * 30,
        "group": [n // 6 for n in range(60)],
    }
    for folder, penalty in ("soft", 0.1), ("hard", 10):
        models = {"svm": {"type": "svm", "input": "rbf", "C": penalty}}
        run = seqsvm.run(
            {"data": {"train": data}, "kernels": {"rbf": {"type": "rbf"}}, "models": models}, folder
        )
    assert run.metrics["comparison"]["resampled"] == "groups"
    low, high = run.metrics["models"]["svm"]["intervals"]["accuracy"]
    assert f"({100 * low:.1f}–{100 * high:.1f})" in cli("compare", "soft", "hard").out

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

import seqsvm
from tests import samples

RELEASED_RUN = Path(__file__).parent.parent / "formats/1/run"


def test_the_table_has_the_figures_of_the_predictions(run):
    table = run.table()
    assert list(table.index) == ["svm", "nb", "knn", "tree"]
    for name, row in table.iterrows():
        found = run.predictions(name)
        assert row["accuracy"] == pytest.approx(accuracy_score(found["truth"], found["label"]))
        assert row["accuracy"] == pytest.approx(found["correct"].mean())
        assert row["macro_f1"] == pytest.approx(f1_score(found["truth"], found["label"], average="macro"))
        assert row["accuracy_low"] < row["accuracy"] < row["accuracy_high"]


def test_one_models_table_has_each_category(run):
    found, table = run.predictions("nb"), run.table("nb")
    expected = precision_recall_fscore_support(found["truth"], found["label"], labels=table.index)
    np.testing.assert_allclose(table[["precision", "recall", "f1", "support"]].T, expected)
    with pytest.raises(seqsvm.Error, match=r"no model named smv.*svm"):
        run.table("smv")


def test_predictions_line_up_with_the_frame(run, tickets):
    found = run.predictions(scores=True)
    assert found.index.equals(tickets.index)
    assert list(found["content"]) == list(tickets["body"]) and list(found["truth"]) == list(tickets["team"])
    for kind in "score", "probability":
        assert list(found[kind]) == [row[f"{kind}:{row['label']}"] for _, row in found.iterrows()]


@pytest.mark.parametrize("with_ids", [False, True])
def test_predictions_line_up_when_rows_are_left_out_or_not_tested(tickets, with_ids):
    frame = tickets.assign(side=["test", "train"] * 45)
    frame.loc[[189, 150], "team"] = None
    columns = {"content": "body", "label": "team", "split": "side"}
    if with_ids:
        frame["ticket"], columns["id"] = np.arange(90) * 7, "ticket"
    pipeline = samples.text_pipeline(frame)
    pipeline["data"]["columns"] = columns
    with pytest.warns(UserWarning, match="Left out 2 items"):
        found = seqsvm.run(pipeline).predictions()
    expected = frame.query("side == 'test'").dropna()
    assert found.index.equals(expected.index) and list(found["content"]) == list(expected["body"])


def _regression():
    x = np.random.default_rng(0).uniform(-3, 3, (40, 1))
    return {
        "data": {"train": {"content": x, "label": np.sin(x[:, 0])}, "task": "regression"},
        "kernels": {"rbf": {"type": "rbf"}},
        "models": {"svm": {"type": "svr", "input": "rbf"}},
    }


def _clustering(**train):
    pipeline = samples.text_pipeline(
        {"content": samples.documents(30)["content"], **train}, type="kmedoids", k=3
    )
    pipeline["data"]["task"] = "clustering"
    return pipeline


def _lineages():
    return {
        "data": {"train": samples.taxa(2, 3), "labels": {"levels": ";"}},
        "kernels": {"spectrum": {"type": "spectrum", "k": 5}},
        "models": {"svm": {"type": "svm", "input": "spectrum"}},
        "evaluation": {"folds": 2},
    }


def _formulas():
    train = samples.documents(30)
    ids = [f"=row{number}" for number in range(30)]
    return samples.text_pipeline(train | {"id": ids, "label": [f"={name}" for name in train["label"]]})


PIPELINES = {
    "probabilities": lambda: samples.text_pipeline(samples.documents(noise=0.7), probabilities=True),
    "multilabel": lambda: samples.text_pipeline(samples.tagged_documents(noise=0.3)),
    "regression": _regression,
    "clustering": _clustering,
    "clustering with labels": lambda: _clustering(label=samples.documents(30)["label"]),
    "lineages": _lineages,
    "formulas": _formulas,
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PIPELINES)
def test_a_reopened_run_gives_what_the_fresh_one_gave(name, tmp_path):
    fresh = seqsvm.run(PIPELINES[name](), tmp_path)
    opened = seqsvm.open_run(tmp_path)
    assert opened.metrics == fresh.metrics and opened.folder == tmp_path
    assert opened.models["svm"].categories == fresh.models["svm"].categories
    pd.testing.assert_frame_equal(opened.table(), fresh.table())
    expected = fresh.predictions(scores=True).drop(columns="content", errors="ignore")
    pd.testing.assert_frame_equal(opened.predictions(scores=True), expected, check_dtype=False, atol=1e-6)


def test_the_best_few_scores_are_reopened_with_their_probabilities(tmp_path, monkeypatch):
    monkeypatch.setattr("seqsvm.metrics.tables.keeping.MOST_TESTED_SCORES", 10)
    words = [f"{first}{second}word" for first in "abcdefghijkl" for second in "abcdefghij"]
    train = {"content": [f"{word} {word}s common" for word in words * 5], "label": words * 5}
    fresh = seqsvm.run(samples.text_pipeline(train, probabilities=True), tmp_path).predictions(scores=True)
    opened = seqsvm.open_run(tmp_path).predictions(scores=True)
    best = ["id", "truth", "label", "score", "probability", "label_1", "score_1", "probability_1", "score_2"]
    pd.testing.assert_frame_equal(opened[best], fresh[best], check_dtype=False, atol=1e-6)


def test_a_folder_of_the_first_release_opens():
    opened = seqsvm.open_run(RELEASED_RUN)
    stored = json.loads((RELEASED_RUN / "metrics.json").read_text())["models"]["svm"]
    assert opened.table().loc["svm", "accuracy"] == stored["accuracy"]
    assert opened.predictions("svm")["correct"].mean() == pytest.approx(stored["accuracy"])
    assert opened.models["svm"].categories == list(opened.table("svm").index) == list(stored["categories"])


def test_a_folder_opens_without_its_models_but_not_without_its_scores(run, tmp_path):
    copy = shutil.copytree(run.folder, tmp_path / "copy")
    (copy / "models/svm.seqsvm").unlink()
    assert list(seqsvm.open_run(copy).models) == ["nb", "knn", "tree"]
    scores = copy / "scores/nb.tsv"
    scores.write_text("".join(scores.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(seqsvm.Error, match=r"nb\.tsv is damaged"):
        seqsvm.open_run(copy)
    with pytest.raises(seqsvm.Error, match="give a folder that seqsvm run wrote"):
        seqsvm.open_run(tmp_path)


def test_compare_takes_runs_and_folders_alike(cli, tmp_path):
    train = samples.documents(noise=0.7)
    runs = [seqsvm.run(samples.text_pipeline(train, C=C), tmp_path / f"C{C}") for C in (0.01, 10)]
    found = seqsvm.compare(*runs)
    assert list(found.table()["accuracy"]) == [each.metrics["models"]["svm"]["accuracy"] for each in runs]
    for same in seqsvm.compare("C0.01", "C10"), seqsvm.compare(runs[0], tmp_path / "C10"):
        pd.testing.assert_frame_equal(same.table(), found.table())
    assert repr(found).split() == cli("compare", "C0.01", "C10").out.split()
    assert list(seqsvm.compare({"soft": runs[0], "hard": "C10"}).metrics["models"]) == [
        "soft/svm",
        "hard/svm",
    ]


def test_compare_refuses_runs_that_differ_in_their_splits():
    pipeline = samples.text_pipeline(samples.documents())
    one, other = seqsvm.run(pipeline), seqsvm.run(pipeline | {"seed": 1})
    with pytest.raises(seqsvm.Error, match="run 1 with run 2: their splits differ"):
        seqsvm.compare(one, other)
    with pytest.raises(seqsvm.Error, match="two or more"):
        seqsvm.compare(one)
    with pytest.raises(seqsvm.Error, match="each as an argument"):
        seqsvm.compare([one, other])


def test_check_and_gram_matrix_give_what_the_commands_do(cli, tmp_path):
    samples.write_csv(tmp_path / "train.csv", samples.documents(30))
    (tmp_path / "p.yaml").write_text("data: {train: train.csv}\npreset: quick\n")
    printed = cli("check", "p.yaml").out
    assert seqsvm.check("p.yaml")["Data"][0] == "30 items: text, multiclass." and "30 items: text" in printed
    cli("gram", "p.yaml", "kernel", "-o", "gram.csv")
    pd.testing.assert_frame_equal(
        seqsvm.gram_matrix("p.yaml"),
        pd.read_csv("gram.csv", index_col=0),
        check_dtype=False,
        check_names=False,
    )


def test_polars_frames_give_what_pandas_frames_do():
    columns = samples.tagged_documents(60)
    frames = [library.DataFrame(columns) for library in (pd, pl)]
    one, other = (seqsvm.run(samples.text_pipeline(frame)) for frame in frames)
    assert one.metrics == other.metrics
    model, expected = one.models["svm"], one.models["svm"].predict(columns["content"])
    assert model.predict(frames[1]) == model.predict(frames[1]["content"]) == expected
    assert (
        model.evaluate(frames[1]).metrics == model.evaluate(frames[1]["content"], frames[1]["label"]).metrics
    )
    with pytest.raises(seqsvm.Error, match="collect"):
        model.predict(frames[1].lazy())


def test_a_square_polars_frame_of_numbers_is_read_by_row():
    from seqsvm.kernels import Linear

    rows = np.arange(9.0).reshape(3, 3)
    np.testing.assert_allclose(Linear().gram(pl.DataFrame(rows, orient="row")), rows @ rows.T)


def test_only_the_tables_need_pandas(run):
    script = f"""
import sys
sys.modules["pandas"] = None
import seqsvm
run = seqsvm.open_run({str(run.folder)!r})
model = run.models["nb"]
assert model.predict(["wheat barley"]) == ["farm"] and "wheat" in repr(model.explain(["wheat"]))
try:
    run.table()
except seqsvm.Error as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install pandas" in done.stdout, done.stderr

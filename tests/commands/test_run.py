import json

import numpy as np
import pandas as pd
import pytest
import yaml
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC

import seqsvm
from tests import samples


def test_a_pipeline_gives_the_scores_of_the_same_steps_in_scikit_learn():
    train, test = samples.documents(90, noise=0.5), samples.documents(30, seed=1, noise=0.5)
    overrides = {"features.tfidf.tf": "raw", "features.tfidf.idf": "smooth", "models.svm.tol": 1e-6}
    model = seqsvm.run(samples.text_pipeline(train, test), overrides=overrides).models["svm"]
    vectorizer = TfidfVectorizer().fit(train["content"])
    rows, new = vectorizer.transform(train["content"]), vectorizer.transform(test["content"])
    expected = [
        SVC(kernel="linear", tol=1e-6).fit(rows, np.equal(train["label"], category)).decision_function(new)
        for category in model.categories
    ]
    np.testing.assert_allclose(model.decision_function(test["content"]), np.transpose(expected), atol=1e-3)


def test_in_memory_training_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEQSVM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("seqsvm.storage.cache._worth_storing", lambda seconds, size: True)
    run = seqsvm.run({"data": {"train": pd.DataFrame(samples.documents())}})
    assert list(run.models) == ["svm", "nb", "knn", "tree"]
    assert run.metrics["data"] == {"train": 90, "test": 90, "categories": 3, "task": "multiclass"}
    assert all(model["accuracy"] > 2 / 3 for model in run.metrics["models"].values())
    assert list(tmp_path.iterdir()) == []


def test_the_items_that_a_model_takes():
    model = seqsvm.run({"data": {"train": samples.proteins()}}).models["svm"]
    residues = samples.proteins(2, seed=5)["content"]
    forms = [
        iter(residues),
        map(Seq, residues),
        [SeqRecord(Seq(r)) for r in residues],
        pd.Series(residues),
        [{"content": r} for r in residues],
    ]
    for items in forms:
        assert model.predict(items) == ["kinase", "channel"]
    assert model.predict([None, float("nan"), ""]) == [None] * 3
    assert model.decision_function([]).shape == (0, 3)
    with pytest.raises(seqsvm.Error, match="list"):
        model.predict(residues[0])


def test_an_item_with_no_features_has_scores_but_no_label():
    test = {"content": ["wheat harvest", "zzzz qqqq", ""], "label": ["farm", "farm", "money"]}
    with pytest.warns(UserWarning, match="No features were found in 2 items"):
        run = seqsvm.run(samples.text_pipeline(samples.documents(), test))
    assert run.metrics["models"]["svm"]["accuracy"] == pytest.approx(1 / 3)
    assert run.models["svm"].predict(test["content"]) == ["farm", None, None]
    assert np.isfinite(run.models["svm"].decision_function(test["content"])).all()


def test_tiny_data_runs_on_the_defaults():
    train = {"content": ["wheat crop", "wheat field", "bank loan", "bank rates"], "label": list("aabb")}
    with pytest.warns(UserWarning, match="only 4 folds"):
        model = seqsvm.run({"data": {"train": train}}).models["svm"]
    assert model.predict(["wheat", "bank"]) == ["a", "b"]


def test_a_lone_member_and_an_unseen_label_are_named(tmp_path):
    train, test = samples.documents(30), samples.documents(9, seed=1)
    train["label"][0], test["label"][0] = "lonely", "stranger"
    run = seqsvm.run({"data": {"train": train, "test": test}}, out=tmp_path / "run")
    assert "stranger" not in run.models["svm"].categories
    assert run.metrics["models"]["svm"]["categories"]["stranger"]["recall"] == 0
    notes = [line for line in (tmp_path / "run" / "report.md").read_text().splitlines() if "|" not in line]
    assert "lonely" in "".join(notes) and "stranger" in "".join(notes)


def test_the_run_folder_and_its_config_repeat_the_run(tmp_path):
    data = samples.write_csv(tmp_path / "docs.csv", samples.tagged_documents(noise=0.4))
    first = seqsvm.run({"data": {"train": data, "labels": {"separator": "|"}}}, out=tmp_path / "a")
    written = {
        path.relative_to(first.folder).as_posix() for path in first.folder.rglob("*") if path.is_file()
    }
    assert written == {
        *("config.yaml", "metrics.json", "run.json", "report.html", "report.md"),
        *(f"scores/{name}.tsv" for name in first.models),
        *(f"models/{name}.seqsvm" for name in first.models),
    }
    assert json.loads((first.folder / "metrics.json").read_text()) == first.metrics
    config = yaml.safe_load((first.folder / "config.yaml").read_text())
    assert (config["data"]["kind"], config["models"]["svm"]["solver"]) == ("text", "smo")
    second = seqsvm.run(first.folder / "config.yaml", out=tmp_path / "b", threads=1)
    for name in ("metrics.json", "config.yaml", "scores/svm.tsv"):
        assert (second.folder / name).read_bytes() == (first.folder / name).read_bytes()


@pytest.mark.parametrize(
    ("kernel", "make"),
    [({"type": "spectrum"}, samples.proteins), ({"type": "linear", "input": "tfidf"}, samples.documents)],
)
def test_a_fold_scores_as_if_it_were_a_test_set(tmp_path, kernel, make):
    columns = make(60)
    stages = {"kernels": {"k": kernel}, "models": {"svm": {"type": "svm", "input": "k", "tol": 1e-6}}}
    if "input" in kernel:
        stages["features"] = samples.TEXT_STAGES["features"]
    seqsvm.run({"data": {"train": columns}, **stages}, out=tmp_path)
    table, scores = samples.read_scores(tmp_path / "scores" / "svm.tsv")
    held = np.equal(table["fold"], "2")
    train, test = (
        {key: list(np.array(cells)[side]) for key, cells in columns.items()} for side in (~held, held)
    )
    model = seqsvm.run({"data": {"train": train, "test": test}, **stages}).models["svm"]
    np.testing.assert_allclose(model.decision_function(test["content"]), scores[held], atol=1e-4)


def test_regression_on_the_defaults():
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, (120, 2))
    run = seqsvm.run(
        {"data": {"train": {"content": x, "label": 50 * np.sin(x[:, 0]) + 100}, "task": "regression"}}
    )
    assert list(run.models) == ["svm", "knn", "tree"]
    assert run.metrics["models"]["svm"]["r2"] > 0.95
    assert run.models["svm"].predict([[0.0, 0.0]]) == pytest.approx([100], abs=3)


def test_clustering_needs_no_labels(tmp_path):
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.normal(centre, 0.1, (20, 2)) for centre in (-2, 2)])
    run = seqsvm.run(
        {"data": {"train": {"content": x}, "task": "clustering"}}, tmp_path, {"models.kmedoids.k": 2}
    )
    clusters = run.models["kmedoids"].predict(x)
    assert len(set(clusters[:20])) == len(set(clusters[20:])) == 1 and clusters[0] != clusters[-1]


def test_an_inseparable_hard_margin_is_reported():
    train = {"content": [[0.0], [1.0], [2.0], [3.0]], "label": list("abab")}
    with pytest.warns(UserWarning, match=r"svm: .*\bC\b"):
        run = seqsvm.run(
            {"data": {"train": train, "test": train}, "models": {"svm": {"type": "svm", "C": "inf"}}}
        )
    assert run.metrics["models"]["svm"]["converged"] is False


def test_warnings_point_at_the_callers_line():
    with pytest.warns(UserWarning, match="folds") as caught:
        seqsvm.run({"data": {"train": samples.documents(4, classes=2)}})
    assert caught[0].filename == __file__


def test_data_in_place_of_a_pipeline(tmp_path):
    with pytest.raises(seqsvm.Error, match="not a DataFrame; for data in memory"):
        seqsvm.run(pd.DataFrame(samples.documents()))
    with pytest.raises(seqsvm.Error, match="if it is your data, `seqsvm init"):
        seqsvm.run(samples.write_csv(tmp_path / "docs.csv", samples.documents()))

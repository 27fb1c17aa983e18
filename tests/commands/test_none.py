"""Items of no class, from training to figures, predictions and reports."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import seqsvm
from seqsvm.letters.shuffles import shuffled
from tests.samples import SITE, TEXT_STAGES, documents, sites, text_pipeline, write_csv

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TRAIN, TEST = documents(90, noise=0.4), documents(60, seed=1, noise=0.6)
MODELS = {
    "svm": {"type": "svm", "input": "linear", "probabilities": True, "tune": {"C": [0.5, 2]}},
    "pairs": {"type": "svm", "input": "linear", "multiclass": "ovo"},
    "nb": {"type": "naive_bayes", "input": "counts"},
    "knn": {"type": "knn", "input": "linear"},
    "tree": {"type": "tree", "input": "counts"},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    data = {"train": TRAIN, "test": TEST, "labels": {"none": "ships"}}
    return seqsvm.run(
        {"data": data, **TEXT_STAGES, "models": MODELS}, tmp_path_factory.mktemp("none") / "run"
    )


def figures_of(folder):
    return next(iter(json.loads(Path(folder, "metrics.json").read_text())["models"].values()))


def test_every_learner_refuses_where_it_would_have_chosen_that_class(run):
    as_a_class = seqsvm.run({"data": {"train": TRAIN, "test": TEST}, **TEXT_STAGES, "models": MODELS})
    for name, model in run.models.items():
        other = as_a_class.models[name]
        given = other.predict(TEST["content"])
        assert model.categories == ["farm", "money"]
        assert model.predict(TEST["content"]) == [None if label == "ships" else label for label in given]
        assert np.allclose(
            model.decision_function(TEST["content"]), other.decision_function(TEST["content"])[:, :2]
        )


def test_the_figures_count_refusals_and_false_calls(run):
    model, found = run.models["svm"], run.metrics["models"]["svm"]
    truth, given = TEST["label"], [label or "ships" for label in model.predict(TEST["content"])]
    classes = model.categories
    stated = model.predict_proba(TEST["content"])
    stated = np.column_stack([stated, 1 - stated.sum(axis=1)])
    assert run.metrics["data"] == {"train": 90, "test": 60, "categories": 2, "task": "multiclass"}
    assert 0.5 < found["accuracy"] < 1
    assert [found[key] for key in ("accuracy", "mcc", "log_loss", "brier")] == pytest.approx(
        [
            metrics.accuracy_score(truth, given),
            metrics.matthews_corrcoef(truth, given),
            metrics.log_loss(truth, stated),
            metrics.brier_score_loss(truth, stated),
        ],
        rel=1e-5,
    )
    assert found["micro"]["precision"] == pytest.approx(
        metrics.precision_score(truth, given, labels=classes, average="micro")
    )
    assert found["macro"]["f1"] == pytest.approx(
        metrics.f1_score(truth, given, labels=classes, average="macro")
    )


def test_the_report_has_a_row_for_them(run):
    given = [label or "ships" for label in run.models["svm"].predict(TEST["content"])]
    row = metrics.confusion_matrix(TEST["label"], given)[2]
    report = (run.folder / "report.html").read_text()
    assert f"gave a label to {row[:2].sum()} of the 20 items of no category" in report
    cells = (run.folder / "report.md").read_text().replace("|", " ").replace("\\", "").split()
    assert " ".join(["(none)", *(str(items) for items in row if items)]) in " ".join(cells)


def test_predict_explain_and_compare_know_no_such_label(cli, run):
    model = run.folder / "models/svm.seqsvm"
    Path("new.txt").write_text("port cargo tanker dock\nwheat barley harvest soil\n")
    refused, labelled = map(
        json.loads, cli("predict", model, "new.txt", "--format=jsonl", "--top=5").out.splitlines()
    )
    assert (refused["labels"], labelled["labels"]) == ([], ["farm"])
    assert list(refused["scores"]) == sorted(refused["top"]) == ["farm", "money"]
    assert sum(refused["probabilities"].values()) < 0.5
    assert "Predicted: no label" in cli("explain", model, "new.txt").out
    assert "or none of these" in cli("inspect", model).out
    shutil.copytree(run.folder, "copy")
    assert f"{100 * run.metrics['models']['svm']['accuracy']:.1f}" in cli("compare", run.folder, "copy").out


def test_evaluate_remembers_them_and_counts_unknown_labels_among_them(cli, run):
    renamed = [label if n % 2 else label.replace("ships", "boats") for n, label in enumerate(TEST["label"])]
    write_csv(Path("new.csv"), TEST | {"label": renamed})
    streams = cli("evaluate", run.folder / "models/svm.seqsvm", "new.csv", "--out=scored")
    assert "none of the classes: boats" in " ".join(streams.err.split())
    assert figures_of("scored")["accuracy"] == run.metrics["models"]["svm"]["accuracy"]


@pytest.mark.parametrize("rows", [slice(None), slice(2, None, 3)], ids=["among members", "alone"])
def test_a_model_that_saw_none_is_right_where_it_abstains(cli, rows):
    pipeline = text_pipeline(documents(40, classes=2), probabilities=True, abstain_below=0.8)
    model = seqsvm.run(pipeline | {"evaluation": {"folds": 2}}).models["svm"]
    model.save("m.seqsvm")
    test = {key: column[rows] for key, column in TEST.items()}
    write_csv(Path("new.csv"), test | {"label": [label.replace("ships", "") for label in test["label"]]})
    cli("evaluate", "m.seqsvm", "new.csv", "--set", "data.labels.none=['']", "--out=scored")
    given = [label or "ships" for label in model.predict(test["content"])]
    assert 0 < figures_of("scored")["accuracy"] == metrics.accuracy_score(test["label"], given)


@pytest.fixture(scope="module")
def of_positives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    (folder / "p.fa").write_text("".join(f">s\n{site}\n" for site in sites(40)))
    pipeline = {
        "data": {"train": folder / "p.fa", "negatives": "shuffle"},
        "kernels": {"words": {"type": "spectrum", "k": 6}},
        "models": {"svm": {"type": "svm", "input": "words", "threshold": "f1", "probabilities": True}},
    }
    return seqsvm.run(pipeline, folder / "run").folder


def test_a_model_of_positives_alone_finds_a_planted_site(cli, of_positives):
    assert "A good score against shuffles" in (of_positives / "report.html").read_text()
    background = "".join(np.random.default_rng(5).choice(list("ACGT"), 2000))
    Path("genome.fa").write_text(f">chr\n{background[:1200]}{SITE}{background[1200:]}\n")
    out = cli("predict", of_positives / "models/svm.seqsvm", "genome.fa", "--window=40").out
    called = [row for row in csv.DictReader(out.splitlines(), delimiter="\t") if row["label"]]
    assert [(row["label"], row["start"]) for row in called] == [("positive", "1181"), ("positive", "1201")]


def test_it_is_evaluated_on_new_shuffles_or_on_real_negatives(cli, of_positives):
    model, new = of_positives / "models/svm.seqsvm", sites(10, seed=3)
    Path("new.fa").write_text("".join(f">s\n{site}\n" for site in new))
    shown = " ".join(cli("evaluate", model, "new.fa").out.split())
    assert "10 that should get no label" in shown
    assert "shuffles, which are easier to refuse" in shown
    write_csv(Path("real.csv"), {"content": [*new, shuffled(new[0], "dna", 1)], "label": "1" * 10 + "0"})
    assert "--set data.labels.none" in cli("evaluate", model, "real.csv", code=2).err
    cli("evaluate", model, "real.csv", "--set=data.labels.none=0", "--out=scored")
    assert figures_of("scored")["accuracy"] == 1


def test_the_picture_of_a_fit_has_ground_for_none(tmp_path):
    points = np.random.default_rng(0).normal(size=(60, 2))
    labels = np.where(np.hypot(*points.T) > 1.2, "", np.where(points[:, 0] > 0, "right", "left"))
    data = {"train": {"content": points, "label": labels}, "labels": {"none": ""}}
    stages = {
        "kernels": {"k": {"type": "rbf", "sigma": 0.7}},
        "models": {"svm": {"type": "svm", "input": "k"}},
    }
    done = seqsvm.run({"data": data, **stages}, tmp_path / "run")
    assert done.models["svm"].predict([[-0.5, 0], [0.5, 0], [0, 2]]) == ["left", "right", None]
    assert "The decision boundary" in (done.folder / "report.html").read_text()

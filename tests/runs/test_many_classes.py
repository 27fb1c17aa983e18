"""Whole runs that keep each item's best few scores, beside the same runs keeping them all."""

import csv
import json

import numpy as np
import pytest

import seqsvm
from seqsvm.commands.compare import compare
from seqsvm.commands.predict import PredictOptions, predict
from seqsvm.metrics.tables import keeping
from tests.report.made_up_runs import as_html, as_markdown, make_run

CLASSES = 70
NAMES = ["=first", "a\tb", 'c|"d', *(f"class {number}" for number in range(3, CLASSES))]


def items(task):
    random = np.random.default_rng(0)
    classes = [[number] for number in np.arange(5 * CLASSES) % CLASSES]
    if task == "multilabel":
        classes = [sorted({*own, *random.integers(CLASSES, size=row % 2)}) for row, own in enumerate(classes)]
    words = ["".join(random.choice(list("abcdefgh"), 6)) for _ in range(2 * CLASSES)]
    content = [
        " ".join(words[word] for word in [*own, *random.integers(2 * CLASSES, size=3)]) for own in classes
    ]
    labels = [[NAMES[number] for number in own] for own in classes]
    return {"content": content, "label": labels if task == "multilabel" else [own[0] for own in labels]}


def keep_the_best(patch):
    patch.setattr(keeping, "MOST_TESTED_SCORES", 1000)
    patch.setattr(keeping, "_MOST_TUNING_SCORES", 1000)


@pytest.fixture(scope="module", params=["multiclass", "multilabel"])
def folder(request, tmp_path_factory):
    """It has a run named `whole`, and one named `best`."""
    folder = tmp_path_factory.mktemp(request.param)
    model = {"type": "naive_bayes", "input": "counts", "tune": {"smoothing": [0.1, 1]}}
    if request.param == "multilabel":
        model |= {"threshold": "f1", "probabilities": True}
    pipeline = {
        "data": {"train": items(request.param)},
        "features": {"counts": {"type": "words"}},
        "models": {"nb": model},
        "evaluation": {"folds": 2, "inner_folds": 2},
    }
    seqsvm.run(pipeline, folder / "whole")
    with pytest.MonkeyPatch.context() as patch:
        keep_the_best(patch)
        seqsvm.run(pipeline, folder / "best")
    return folder


def figures(run):
    return json.loads((run / "metrics.json").read_text())["models"]["nb"]


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_figures_of_labels_are_the_same_and_the_others_are_near(folder):
    whole, best = figures(folder / "whole"), figures(folder / "best")
    assert (best["approximate"], "approximate" in whole) == (True, False)
    assert (best["accuracy"], best["tuned"]) == (whole["accuracy"], whole["tuned"])
    for average in ("micro", "macro"):
        assert best[average]["f1"] == whole[average]["f1"] > 0.1
        assert best[average] == pytest.approx(whole[average], abs=0.02)
    for key, interval in whole["intervals"].items():
        assert best["intervals"][key] == pytest.approx(interval, abs=0.01)
    assert best.get("brier", 0) == pytest.approx(whole.get("brier", 0), rel=0.05)


def test_the_scores_file_has_the_best_few_and_the_report_says_so(folder):
    for whole, best in zip(*(rows(folder / run / "scores/nb.tsv") for run in ("whole", "best")), strict=True):
        assert list(best.items())[:4] == list(whole.items())[:4]
        scores = sorted(list(whole.values())[4 : 4 + CLASSES], key=lambda score: -float(score))
        assert [best[f"score_{place}"] for place in range(1, 21)] == scores[:20]
        if best["label_1"].startswith("class"):
            assert whole[f"score:{best['label_1']}"] == best["score_1"]
            stated = float(whole.get(f"probability:{best['label_1']}", 0))
            assert float(best.get("probability_1", 0)) == pytest.approx(stated, abs=0.1)
    said = ["each item's best 20" in (folder / run / "report.md").read_text() for run in ("whole", "best")]
    assert said == [False, True]


def test_probabilities_and_a_precision_are_learned_from_the_best_few(monkeypatch):
    data = items("multiclass")
    data["content"] = [f"{text} {text.split()[0]}" for text in data["content"]]  # so that most are easy
    model = {"type": "naive_bayes", "input": "counts", "probabilities": True, "precision": 0.9}
    pipeline = {
        "data": {"train": data, "test": data},
        "features": {"counts": {"type": "words"}},
        "models": {"nb": model},
    }
    whole = seqsvm.run(pipeline).metrics["models"]["nb"]
    keep_the_best(monkeypatch)
    best = seqsvm.run(pipeline).metrics["models"]["nb"]
    assert 0.3 < whole["coverage"] == pytest.approx(best["coverage"], abs=0.05)
    assert best["log_loss"] == pytest.approx(whole["log_loss"], abs=0.05)


def test_compare_reads_both_layouts(folder):
    models = compare([folder / "whole", folder / "best"]).metrics["models"]
    assert models["best/nb"]["macro"]["f1"] == models["whole/nb"]["macro"]["f1"]
    assert models["best/nb"]["micro"]["break_even"] == pytest.approx(
        models["whole/nb"]["micro"]["break_even"]
    )


def test_predictions_are_the_same_in_smaller_batches(folder, monkeypatch):
    model, source = folder / "best/models/nb.seqsvm", folder / "new.txt"
    source.write_text("\n".join(items("multiclass")["content"][:50]))
    for name, scores_at_once in [("one.jsonl", 10**6), ("many.jsonl", 500)]:
        monkeypatch.setattr("seqsvm.model.predictor._SCORES_TO_WRITE", scores_at_once)
        assert (
            predict(model, [str(source)], folder / name, PredictOptions(top=3), {"data.format": "lines"}).rows
            == 50
        )
    assert (folder / "one.jsonl").read_text() == (folder / "many.jsonl").read_text()


def test_the_report_does_not_grow_with_the_categories():
    many = make_run("multiclass", 1500, size=600, models=1)
    assert as_html(many).count("<tr") < 250
    text = as_markdown(many)
    assert "the 100 largest of the 1,500 categories" in text
    sizes, entries = many.dataset.target.sizes, many.models[0].metrics["categories"].values()
    f1 = np.mean([entry["f1"] for entry, size in zip(entries, sizes, strict=True) if size == 2])
    row = next(
        line for line in text.split("by the size of the category")[1].splitlines() if line.startswith("| 2 ")
    )
    cells = [cell.strip() for cell in row.strip("|").split("|")]
    assert cells == ["2", str((sizes == 2).sum()), str(2 * (sizes == 2).sum()), f"{100 * f1:.1f}"]

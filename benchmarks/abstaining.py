"""Withholding labels: strangers in a proteome and among requests, a promised precision, and lineages."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import seqsvm
from benchmarks.harness import verdict
from benchmarks.suite.tasks import DATA
from seqsvm.core.arrays import Floats, Mask
from seqsvm.core.progress import without_warnings

_BINS = 15
_SHUFFLED = 1000


def describe() -> Iterator[str]:
    yield "| Data | Figure | Value | Target |\n" + "|---" * 4 + "|"
    with without_warnings():
        yield from enzymes()
        yield from banking()
        yield from lineages()
        yield from requests()
        yield from requests_with_embeddings()


def enzymes() -> Iterator[str]:
    """Cross-validated over the folds that keep families whole, and then used on another proteome."""
    columns = {"content": "sequence", "label": "label", "fold": "fold", "group": "group"}
    data = {"train": str(_path("enzymes/all")), "task": "multiclass", "columns": columns}
    with tempfile.TemporaryDirectory() as out:
        model = _train(data, "standard", out)
        scores = pd.read_csv(Path(out, "scores", "svm.tsv"), sep="\t", keep_default_na=False)
    stated = scores.filter(like="probability:").to_numpy(float).max(axis=1)
    yield _at_most(
        "enzymes", "Calibration error", _calibration_error(stated, scores.truth == scores.label), 0.05
    )

    yeast = _read("enzymes/yeast")
    own = [set(numbers.split(";")) for numbers in yeast.ec]
    known = {number for category in model.categories for number in category.split(";")}
    labels = model.predict(yeast.sequence, abstain=True)
    right = [
        bool(numbers & set(label.split(";"))) for label, numbers in zip(labels, own, strict=True) if label
    ]
    yield _at_least("yeast", "Precision with --abstain", np.mean(right), 0.55)
    yield _at_least(
        "yeast", "Recall with --abstain", sum(right) / sum(bool(known & each) for each in own), 0.70
    )

    random = np.random.default_rng(0)
    proteins = _read("enzymes/all").sequence.sample(_SHUFFLED, random_state=0)
    shuffled = ["".join(random.permutation(list(protein))) for protein in proteins]
    yield _at_most("Shuffled enzymes", "Share labelled", _coverage(model, shuffled), 0.02)
    yield _at_most("Poly-Q", "Share labelled", _coverage(model, ["Q" * n for n in (30, 100, 300, 1000)]), 0)


def banking() -> Iterator[str]:
    model, test = _train(_sides("banking77"), "standard"), _read("banking77/test")
    labels = np.array(model.predict(test.text, precision=0.95))
    given = labels.astype(bool)
    yield _at_least(
        "banking77", "Precision with --precision 0.95", (labels == test.label)[given].mean(), 0.945
    )
    yield _at_least("banking77", "Coverage with --precision 0.95", given.mean(), 0.88)
    yield _at_most("banking77", "Calibration error", _calibration_error_on(model, test), 0.02)


def requests() -> Iterator[str]:
    model, test = _train(_sides("clinc150"), "standard"), _read("clinc150/test")
    inside, outside = model.familiarity(test.text), model.familiarity(_read("clinc150/out-of-scope").text)
    roc = roc_auc_score(np.arange(len(inside) + len(outside)) < len(inside), np.append(inside, outside))
    yield _at_least("clinc150", "ROC of familiarity, in against out of scope", roc, 0.94)
    yield _at_most("clinc150", "Calibration error", _calibration_error_on(model, test), 0.02)


def requests_with_embeddings() -> Iterator[str]:
    model, test = _train(_sides("clinc150"), "best"), _read("clinc150/test")
    accuracy = np.mean(model.predict(test.text, abstain=True) == test.label)
    withheld = 1 - _coverage(model, list(_read("clinc150/out-of-scope").text))
    yield _at_least("clinc150, `best`", "Accuracy with --abstain", accuracy, 0.945)
    yield _at_least("clinc150, `best`", "Out of scope withheld", withheld, 0.70)


def lineages() -> Iterator[str]:
    """A test lineage is cut where the references lack it, so a name beyond its end is wrong."""
    labels, truth = _lineages_given("16s")
    sound = [
        f"{true}; ".startswith(f"{label}; ") or not label for label, true in zip(labels, truth, strict=True)
    ]
    yield _at_least("16s", "Exactly right with --precision 0.9", np.mean(labels == truth), 0.76)
    yield _at_least("16s", "No wrong name with --precision 0.9", np.mean(sound), 0.89)
    labels, _ = _lineages_given("16s-novel")
    yield _at_least(
        "16s-novel", "Stop above the genus", np.mean(["g__" not in label for label in labels]), 0.5
    )


def _lineages_given(name: str) -> tuple[list[str], pd.Series]:
    model, test = _train(_sides(name) | {"labels": {"levels": ";"}}, "standard"), _read(f"{name}/test")
    return [label or "" for label in model.predict(test.sequence, precision=0.9)], test.label


def _path(name: str) -> Path:
    return DATA / "suite" / f"{name}.csv.gz"


def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(_path(name), keep_default_na=False)


def _sides(name: str) -> dict[str, object]:
    """With a test set a run trains once, and does not cross-validate."""
    return {side: str(_path(f"{name}/{side}")) for side in ("train", "test")}


def _train(data: dict[str, object], preset: str, out: str | None = None) -> seqsvm.Model:
    pipeline = {"data": data, "preset": preset, "models": dict.fromkeys(["nb", "knn", "tree"])}
    return seqsvm.run(pipeline, out).models["svm"]


def _coverage(model: seqsvm.Model, items: list[str]) -> float:
    return float(np.mean([label is not None for label in model.predict(items, abstain=True)]))


def _calibration_error_on(model: seqsvm.Model, test: pd.DataFrame) -> float:
    probabilities = model.predict_proba(test.text)
    labels = np.array(model.categories)[probabilities.argmax(axis=1)]
    return _calibration_error(probabilities.max(axis=1), labels == test.label)


def _calibration_error(stated: Floats, right: Mask) -> float:
    """The mean gap between the top label's probability and how often it is right, over equal bins."""
    bins = np.minimum((stated * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, stated - right)).sum() / len(stated))


def _at_least(data: str, figure: str, value: float, target: float) -> str:
    return f"| {data} | {figure} | {value:.3f} | at least {target:g}, {verdict(value >= target)} |"


def _at_most(data: str, figure: str, value: float, target: float) -> str:
    return f"| {data} | {figure} | {value:.3f} | at most {target:g}, {verdict(value <= target)} |"

"""Thousands of classes: whole processes, with their peak memory."""

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.harness import Ratio, verdict
from benchmarks.memory import run
from benchmarks.processes import python, quickest_of
from benchmarks.short_texts import write_catalogue
from seqsvm.core.memory import format_size, parse_size

ITEMS, CLASSES = 30_000, 10_000
GROWTH_ITEMS, GROWTH_CLASSES = 20_000, (200, 2_000)
COST = 3
"""What a default run's tuning picks, which sees only the training items."""

ONE_SVM = {
    "features": {
        "counts": {"type": "words"},
        "tfidf": {"type": "tfidf", "input": "counts", "tf": "sublinear", "idf": "smooth"},
    },
    "kernels": {"kernel": {"type": "linear", "input": "tfidf"}},
    "models": {"svm": {"type": "svm", "input": "kernel", "C": COST}},
}


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _compile(folder)
        data = _catalogue(folder, ITEMS, CLASSES)
        script = "-m", "benchmarks.peer_classes"
        ours, omikuji = quickest_of(
            3,
            lambda: run(folder, {"data": data, **ONE_SVM}, "--memory", "3GB"),
            lambda: python(*script, "Omikuji", *data.values()),
        )
        linear_svc = python(*script, "LinearSVC", *data.values())
        accuracy = _figures(folder, "svm")["accuracy"]
    for peer, target, theirs in [("Omikuji", 1, omikuji), ("LinearSVC", 10, linear_svc)]:
        their_accuracy = float(theirs.output.split()[-1])
        yield Ratio(
            f"Train and test one SVM on {CLASSES:,} classes, from raw text",
            f"TfidfVectorizer and {peer}",
            target,
            ours.seconds,
            theirs.seconds,
            f"accuracy {accuracy:.4f} against {their_accuracy:.4f}, {verdict(accuracy >= their_accuracy)}; "
            f"peak {format_size(ours.peak)} against {format_size(theirs.peak)}",
        )


def describe() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _compile(folder)
        yield _growth(folder)
        work = f"{ITEMS:,} short texts in {CLASSES:,} classes"
        yield _within_budget(folder, work, _catalogue(folder, ITEMS, CLASSES), "3GB")
        yield f"Its accuracy is {_figures(folder, 'svm')['accuracy']:.3f}."
        suite = Path(os.environ.get("SEQSVM_DATA", "."), "suite").absolute()
        if suite.is_dir():
            yield from _on_sequences(folder, suite)
        else:
            print("suite is not in SEQSVM_DATA, so 16s and every-ec are left out")


def _on_sequences(folder: Path, suite: Path) -> Iterator[str]:
    lineages = {side: str(suite / f"16s/{side}.csv.gz") for side in ("train", "test")}
    yield _within_budget(folder, "16s as flat classes", {**lineages, "task": "multiclass"}, "2GB")
    yield f"Its accuracy is {_figures(folder, 'svm')['accuracy']:.3f}."
    enzymes = {"train": str(suite / "enzymes/every-ec.csv.gz"), "labels": {"separator": ";"}}
    yield _within_budget(folder, "every-ec, cross-validated", enzymes, "2GB")
    svm, hit = (_figures(folder, model)["micro F1"] for model in ("svm", "hit"))
    yield f"Its micro F1 is {svm:.3f}, against the best hit's {hit:.3f}: {verdict(svm >= hit)}."


def _growth(folder: Path) -> str:
    few, many = (
        run(folder, {"data": _catalogue(folder, GROWTH_ITEMS, classes)}).seconds for classes in GROWTH_CLASSES
    )
    return (
        f"A default run on {GROWTH_ITEMS:,} short texts takes {few:.0f} s in {GROWTH_CLASSES[0]:,} classes "
        f"and {many:.0f} s in {GROWTH_CLASSES[1]:,}. At most three times as long: {verdict(many <= 3 * few)}."
    )


def _within_budget(folder: Path, work: str, data: object, budget: str) -> str:
    cost = run(folder, {"data": data}, "--memory", budget)
    solver = yaml.safe_load((folder / "run/config.yaml").read_text())["models"]["svm"]["solver"]
    return (
        f"A default run on {work} (solver: {solver}) takes {cost.seconds:.0f} s and peaks at "
        f"{format_size(cost.peak)}. The budget is {budget}: {verdict(cost.peak <= parse_size(budget))}."
    )


def _compile(folder: Path) -> None:
    """Small runs leave the compiled code on disk, so that compiling is in no figure."""
    data = _catalogue(folder, 600, 200)
    run(folder, {"data": data})
    run(folder, {"data": data, **ONE_SVM}, "--set", "models.svm.solver=linear")


def _catalogue(folder: Path, items: int, classes: int) -> dict[str, str]:
    """With a fifth as many items again to test."""
    train, test = write_catalogue(folder, items, classes, tested=items // 5)
    return {"train": str(train), "test": str(test)}


def _figures(folder: Path, model: str) -> dict[str, float]:
    found = json.loads((folder / "run/metrics.json").read_text())["models"][model]
    return {"accuracy": found.get("accuracy"), "micro F1": found["micro"]["f1"]}

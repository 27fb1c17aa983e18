"""Thousands of classes: whole processes, with their peak memory."""

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks.harness import Ratio, verdict
from benchmarks.memory import run
from benchmarks.processes import Cost, python, quickest_of
from benchmarks.short_texts import write_catalogue
from seqsvm.core.memory import format_size, parse_size
from seqsvm.learners import SVM

ITEMS, CLASSES = 30_000, 10_000
GROWTH_ITEMS, GROWTH_CLASSES = 20_000, (200, 2_000)
PEERS_TOLERANCE = 0.1
"""Where Omikuji stops by default. The targets are for our own default, which is far stricter."""

ONE_SVM = {
    "features": {
        "counts": {"type": "words"},
        "tfidf": {"type": "tfidf", "input": "counts", "tf": "sublinear", "idf": "smooth"},
    },
    "kernels": {"kernel": {"type": "linear", "input": "tfidf"}},
    "models": {"svm": {"type": "svm", "input": "kernel"}},
}


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _compile(folder)
        data = _catalogue(folder, ITEMS, CLASSES)
        work = f"Train and test one SVM on {CLASSES:,} classes, from raw text"
        exact, rough = (_one_svm(folder, data, tolerance) for tolerance in (SVM().tol, PEERS_TOLERANCE))
        omikuji = _peer("Omikuji", data, rounds=3)
        yield _ratio(work, "Omikuji", 1, exact, omikuji)
        yield _ratio(f"The same, with `tol: {PEERS_TOLERANCE}`", "Omikuji", None, rough, omikuji)
        yield _ratio(work, "LinearSVC", 10, exact, _peer("LinearSVC", data, rounds=1))


class Tested(NamedTuple):
    cost: Cost
    accuracy: float


def _one_svm(folder: Path, data: dict[str, str], tolerance: float) -> Tested:
    options = "--memory", "3GB", "--set", f"models.svm.tol={tolerance}"
    (cost,) = quickest_of(3, lambda: run(folder, {"data": data, **ONE_SVM}, *options))
    return Tested(cost, _figures(folder, "svm")["accuracy"])


def _peer(name: str, data: dict[str, str], rounds: int) -> Tested:
    (cost,) = quickest_of(rounds, lambda: python("-m", "benchmarks.peer_classes", name, *data.values()))
    return Tested(cost, float(cost.output.split()[-1]))


def _ratio(work: str, peer: str, target: float | None, ours: Tested, theirs: Tested) -> Ratio:
    remark = (
        f"accuracy {ours.accuracy:.4f} against {theirs.accuracy:.4f}, "
        f"{verdict(ours.accuracy >= theirs.accuracy)}; "
        f"peak {format_size(ours.cost.peak)} against {format_size(theirs.cost.peak)}"
    )
    return Ratio(work, f"TfidfVectorizer and {peer}", target, ours.cost.seconds, theirs.cost.seconds, remark)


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

"""Large runs under `--memory 2GB`, and prediction in constant memory."""

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.generated import write_documents, write_proteins
from benchmarks.harness import verdict
from benchmarks.processes import Cost, seqsvm
from seqsvm.core.memory import format_size, parse_size

BUDGET = "2GB"
SVM = {"type": "svm", "input": "linear"}
BASELINES = {
    "nb": {"type": "naive_bayes", "input": "counts"},
    "knn": {"type": "knn", "input": "linear", "k": 30},
    "tree": {"type": "tree", "input": "counts", "select": 1000},
}


def describe() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for work, pipeline in large_pipelines(folder):
            cost = run(folder, pipeline, "--memory", BUDGET)
            solver = yaml.safe_load((folder / "run/config.yaml").read_text())["models"]["svm"]["solver"]
            yield (
                f"{work} (solver: {solver}) takes {cost.seconds:.0f} s and peaks at "
                f"{format_size(cost.peak)}. "
                f"The budget is {BUDGET}: {verdict(cost.peak <= parse_size(BUDGET))}."
            )
        yield low_rank_route(folder)
        yield _linear_route(folder)
        yield _streaming(folder)


def large_pipelines(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    yield (
        "An SVM and the three baselines on 200,000 documents",
        on_documents(folder, 200_000, svm=SVM, **BASELINES),
    )
    partitions = Path(os.environ.get("SEQSVM_DATA", "."), "deeploc2")
    if not partitions.is_dir():
        print("deeploc2 is not in SEQSVM_DATA, so it is left out")
        return
    data = {
        "train": str(partitions / "*.csv"),
        "columns": {"content": "sequence", "label": "label", "fold": "partition"},
        "labels": {"separator": "|"},
    }
    stages = {"kernels": {"linear": {"type": "spectrum", "k": 3}}, "models": {"svm": SVM}}
    yield "Spectrum(3) on the five partitions of deeploc2", {"data": data, **stages}


def on_documents(folder: Path, count: int, **models: Any) -> dict[str, Any]:
    """A pipeline with `count` generated training documents, and a tenth as many to test."""
    data = {
        "train": str(write_documents(folder / "train.csv", count, "train")),
        "test": str(write_documents(folder / "test.csv", count // 10, "test")),
        "labels": {"separator": "|"},
    }
    features = {"counts": {"type": "words", "min_df": 3}, "tfidf": {"type": "tfidf", "input": "counts"}}
    kernels = {"linear": {"type": "linear", "input": "tfidf"}, "rbf": {"type": "rbf", "input": "linear"}}
    return {"data": data, "features": features, "kernels": kernels, "models": models}


def run(folder: Path, pipeline: dict[str, Any], *options: str) -> Cost:
    (folder / "pipeline.yaml").write_text(yaml.safe_dump(pipeline))
    return seqsvm("run", folder / "pipeline.yaml", "--out", folder / "run", *options)


def svm_accuracy(folder: Path) -> float:
    """Of the last `run` in this folder."""
    return json.loads((folder / "run/metrics.json").read_text())["models"]["svm"]["accuracy"]


def low_rank_route(folder: Path) -> str:
    """The route that the plan takes by itself, against kernel rows on demand."""
    pipeline = on_documents(folder, 40_000)
    found = {}
    for solver in "auto", "smo":
        pipeline["models"] = {"svm": SVM | {"input": "rbf", "C": 10, "solver": solver}}
        cost = run(folder, pipeline, "--memory", BUDGET)
        taken = yaml.safe_load((folder / "run/config.yaml").read_text())["models"]["svm"]["solver"]
        metrics = json.loads((folder / "run/metrics.json").read_text())["models"]["svm"]
        found[taken] = cost, 100 * metrics["micro"]["f1"]
    (quick, quick_f1), (exact, exact_f1) = found["low_rank"], found["smo"]
    ratio, peak = exact.seconds / quick.seconds, max(quick.peak, exact.peak)
    return (
        f"An RBF SVM on 40,000 documents takes {quick.seconds:.0f} s and {format_size(quick.peak)} at low "
        f"rank, for a micro F1 of {quick_f1:.2f}; exactly, {exact.seconds:.0f} s and "
        f"{format_size(exact.peak)}, for {exact_f1:.2f}. That is {ratio:.1f} times as fast. At least 3, "
        f"within half a point and within {BUDGET}: "
        f"{verdict(ratio >= 3 and exact_f1 - quick_f1 <= 0.5 and peak <= parse_size(BUDGET))}."
    )


def _linear_route(folder: Path) -> str:
    models = dict.fromkeys([*BASELINES, "svm-c05", "svm-rbf"]) | {"rows": SVM | {"solver": "linear"}}
    run(folder, {"extends": "reuters", "models": models})
    found = json.loads((folder / "run/metrics.json").read_text())["models"]
    pairs = {
        key: [100 * found[name]["micro"][key] for name in ("rows", "svm")] for key in ("break_even", "f1")
    }
    figures = " and ".join(f"{key} {rows:.2f} against {smo:.2f}" for key, (rows, smo) in pairs.items())
    met = all(abs(rows - smo) <= 0.3 for rows, smo in pairs.values())
    return (
        f"On Reuters the linear solver against SMO gets micro {figures}. Within 0.3 points: {verdict(met)}."
    )


def _streaming(folder: Path) -> str:
    run(
        folder,
        {"data": {"corpus": "viral"}, "kernels": {"linear": {"type": "spectrum"}}, "models": {"svm": SVM}},
    )
    model, output = folder / "run/models/svm.seqsvm", folder / "labels.tsv"
    _, few, many = (  # the first leaves compiled code on disk, so that compiling is in neither peak
        seqsvm("predict", model, write_proteins(folder / "new.fasta", count), "-o", output)
        for count in (10_000, 100_000, 1_000_000)
    )
    return (
        f"Predicting a million proteins from FASTA to TSV takes {many.seconds:.0f} s and peaks at "
        f"{format_size(many.peak)}, against {format_size(few.peak)} for 100,000. Under 500 MB and within "
        "10%: "
        f"{verdict(many.peak < 5e8 and many.peak <= 1.1 * few.peak)}."
    )

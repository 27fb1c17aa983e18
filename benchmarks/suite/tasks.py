"""The public tasks that the presets are judged on, and running one as a user would."""

import json
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import yaml

from benchmarks.processes import seqsvm

BUDGET = "4GB"
DATA = Path(os.environ.get("SEQSVM_DATA", ".")).absolute()


@dataclass(frozen=True)
class SuiteTask:
    name: str
    kind: str
    measure: str
    """A key of the model's entry in metrics.json."""
    standard: float | None = None
    """The target. With none, `standard` may be at most 0.3 points below `quick`."""
    best: float | None = None
    data: list[dict[str, object]] = field(default_factory=list)
    """The `data` of each of its runs, if that is more than its training and test files."""
    hit: float | None = None
    """The target for the model `hit`."""

    def sections(self) -> list[dict[str, object]]:
        folder = DATA / "suite" / self.name
        files = {side: str(folder / f"{side}.csv.gz") for side in ("train", "test")}
        return self.data or [files | ({"task": "regression"} if self.measure == "spearman" else {})]


_ASSAYS = [
    {
        "train": str(DATA / "suite" / "mutants" / f"{assay}.csv.gz"),
        "columns": {"content": "sequence", "label": "label", "fold": "random_fold"},
        "task": "regression",
    }
    for assay in ("amfr", "bbc1", "bchb", "ephb2")
]
_ENZYMES = {
    "train": str(DATA / "suite" / "enzymes" / "all.csv.gz"),
    "columns": {"content": "sequence", "label": "label", "fold": "fold", "group": "group"},
    "task": "multiclass",
}
SUITE = [
    SuiteTask("banking77", "text", "accuracy", 0.913, 0.940),
    SuiteTask("clinc150", "text", "accuracy", 0.925, 0.960),
    SuiteTask("trec", "text", "accuracy", 0.895, 0.935),
    SuiteTask("sst2", "text", "accuracy", 0.828, 0.838),
    SuiteTask("tf-human", "dna", "mcc", 0.70),
    SuiteTask("tf-mouse", "dna", "mcc", 0.66),
    SuiteTask("promoters", "dna", "mcc", 0.82),
    SuiteTask("splice", "dna", "accuracy", 0.955),
    SuiteTask("gb1-two", "variants", "spearman", 0.68),
    SuiteTask("gb1-three", "variants", "spearman", 0.835),
    SuiteTask("mutants", "variants", "spearman", 0.86, data=_ASSAYS),
    SuiteTask("peptides", "protein", "accuracy", 0.91),
    SuiteTask("deeploc1", "protein", "accuracy", 0.67, 0.75),
    SuiteTask("enzymes", "protein", "accuracy", 0.74, data=[_ENZYMES], hit=0.60),
    SuiteTask("folds", "protein", "accuracy", 0.17, 0.24),
]
_CTCF = {side: str(DATA / "ctcf" / f"CTCF.{side}.fasta") for side in ("train", "test")}
EARLIER = [
    SuiteTask("R52", "text", "accuracy", data=[{"corpus": "reuters-r52"}]),
    SuiteTask(
        "sms",
        "text",
        "accuracy",
        data=[{"train": str(DATA / "sms" / "sms.tsv"), "columns": {"content": 2, "label": 1}}],
    ),
    SuiteTask("viral", "protein", "accuracy", data=[{"corpus": "viral"}]),
    SuiteTask("ctcf", "dna", "accuracy", data=[_CTCF | {"labels": {"from": "header", "pattern": "^(.)"}}]),
]
"""The tasks on which `quick` was chosen."""


@dataclass(frozen=True)
class Foreseen:
    """What one run foresaw of itself, beside what was measured."""

    estimated_seconds: float
    seconds: float
    planned_peak: int
    peak: int


@dataclass(frozen=True)
class Outcome:
    score: float
    seconds: float
    peak: int
    hit: float | None = None
    """The score of the model `hit`, if the task has a target for it."""
    runs: tuple[Foreseen, ...] = ()


def run_task(task: SuiteTask, preset: str) -> Outcome:
    """Model `svm` of a whole process that is given only the data. Several runs give their mean score."""
    models, runs = [], []
    with tempfile.TemporaryDirectory() as name:
        pipeline, out = Path(name, "pipeline.yaml"), Path(name, "run")
        for data in task.sections():
            pipeline.write_text(yaml.safe_dump({"data": data, "preset": preset}))
            cost = seqsvm("run", pipeline, "--out", out, "--memory", BUDGET)
            record = json.loads((out / "run.json").read_text())
            runs.append(
                Foreseen(record["estimated_seconds"], cost.seconds, record["planned_memory"], cost.peak)
            )
            models.append(json.loads((out / "metrics.json").read_text())["models"])

    def score(model: str) -> float:
        return fmean(each[model][task.measure] for each in models)

    seconds, peak = sum(run.seconds for run in runs), max(run.peak for run in runs)
    return Outcome(score("svm"), seconds, peak, score("hit") if task.hit else None, tuple(runs))

"""Running a pipeline."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seqsvm.core.progress import current_listener, listening, note, step
from seqsvm.core.resources import resources
from seqsvm.core.threads import in_threads
from seqsvm.core.wording import count
from seqsvm.data.dataset import Dataset
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import in_memory
from seqsvm.evaluation.leakage import check_leakage
from seqsvm.evaluation.results import ModelResult, RunResult
from seqsvm.model.model import Model
from seqsvm.model.predictor import Predictor
from seqsvm.pipeline.dump import resolved_config
from seqsvm.pipeline.load import Pipeline, PipelineSource, graph_for, load_pipeline
from seqsvm.runs.folder import check_destination, run_files
from seqsvm.runs.metrics import all_metrics, model_result
from seqsvm.runs.record import Recorder, versions
from seqsvm.runs.write import write_run
from seqsvm.training.experiment import Experiment
from seqsvm.training.splits import lay_out_splits


@dataclass(frozen=True, repr=False)
class Run:
    """What `seqsvm.run` gives."""

    metrics: dict[str, Any]
    """What metrics.json holds."""
    models: dict[str, Model]
    """By name. After cross-validation each is trained on all the data."""
    folder: Path | None
    """Where the run was written, if anywhere."""

    def __repr__(self) -> str:
        return f"<seqsvm.Run: {', '.join(self.models)}>"


def run(
    pipeline: PipelineSource,
    out: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    threads: int | None = None,
    memory: str | int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Run:
    """Train and evaluate a pipeline: a YAML file, a bundled name, or a mapping of the same keys.

    `overrides` maps dotted keys to values, as in `{"models.svm.C": 2}`. Without `out`, no run folder is
    written. The other arguments are those of the `seqsvm run` command.
    """
    loaded = load_pipeline(pipeline, overrides or {})
    folder = None if out is None else Path(out)
    # Data in memory is not copied to disk unasked, not even in the form of cached features.
    with resources(
        threads, memory, cache and not (in_memory(loaded.data.train) and folder is None), scheduler
    ):
        result, predictors = execute(loaded, folder)
    return Run(
        dict(result.metrics), {name: Model(predictor) for name, predictor in predictors.items()}, folder
    )


def read_data(pipeline: Pipeline) -> Dataset:
    with step("Reading the data"):
        dataset = load_dataset(pipeline.data)
    target = dataset.target
    sides = ""
    if len(dataset.splits) == 1:
        sides = f" ({len(dataset.splits[0].train):,} to train and {len(dataset.splits[0].test):,} to test)"
    categories = f" in {count(len(target.categories), 'category', 'categories')}" if target.categories else ""
    note(f"{count(len(dataset.items), 'item')}{sides}{categories}: {dataset.kind}, {target.task}")
    return dataset


def execute(pipeline: Pipeline, out: Path | None) -> tuple[RunResult, dict[str, Predictor]]:
    general, recorder, libraries = pipeline.general, Recorder(current_listener()), versions()
    with listening(recorder):
        dataset = read_data(pipeline)
        specs = graph_for(pipeline, dataset).specs
        dataset, splits = lay_out_splits(dataset, general.evaluation, general.seed)
        if out:
            names = [spec.node.name for spec in specs]
            check_destination(out, run_files(names, grouped=dataset.groups is not None))
        with step("Looking for near-duplicates"):  # first, while no Gram matrix takes up the budget
            leakage = check_leakage(dataset, splits) if dataset.target.task != "clustering" else None
        experiment = Experiment(dataset, splits, general.evaluation, general.seed)
        outcomes = experiment.run(specs)
        with step("Scoring"):
            models = tuple(in_threads(lambda outcome: model_result(outcome, dataset, splits), outcomes))
            metrics = all_metrics(dataset, splits, models, leakage, general.seed)
        config = resolved_config(dataset, [outcome.spec for outcome in outcomes], general)
        warnings = tuple(recorder.warnings)
        result = RunResult(
            pipeline.name,
            dataset,
            splits,
            models,
            metrics,
            config,
            libraries,
            warnings,
            leakage,
            experiment.projection,
        )
        predictors = {
            model.name: replace(outcome.predictor, about=_about(model, libraries))
            for model, outcome in zip(models, outcomes, strict=True)
        }
        if out:
            write_run(out, result, predictors, recorder, experiment.whole.reused)
    return result, predictors


def _about(model: ModelResult, libraries: dict[str, str]) -> dict[str, Any]:
    return {
        "title": model.title,
        "trained_on": model.trained_on,
        "notes": list(model.notes),
        "versions": libraries,
    }

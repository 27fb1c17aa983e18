"""`seqsvm evaluate`: scoring a saved model on new labelled data."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from seqsvm.commands.predict import open_model
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.core.progress import current_listener, listening, step, warn
from seqsvm.core.wording import first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.stream import read_labelled
from seqsvm.evaluation.metrics import measure
from seqsvm.evaluation.results import ModelResult, RunResult
from seqsvm.model.predictor import Learned
from seqsvm.pipeline.dump import dump_yaml
from seqsvm.runs.folder import check_destination, run_files
from seqsvm.runs.metrics import all_metrics
from seqsvm.runs.record import Recorder, versions
from seqsvm.runs.write import write_run
from seqsvm.storage.codec import plain
from seqsvm.tasks import TASKS
from seqsvm.tasks.base import Target
from seqsvm.training.held_out import HeldOutCollector, SplitPrediction


def evaluate_model(
    path: Path, sources: list[str], overrides: Mapping[str, object], out: Path | None
) -> RunResult:
    predictor, reading = open_model(path, overrides)
    name, learned, recorder = predictor.node.name, predictor.learned, Recorder(current_listener())
    if out:
        if (out / "models").exists():
            raise Error(f"{out} holds a run's models; choose another --out for this evaluation")
        check_destination(out, run_files([name], trained=False))
    with listening(recorder):
        with step("Reading the data"):
            dataset = _in_model_terms(read_labelled(sources, predictor.reading, reading), learned)
        with step("Predicting"):
            prediction = predictor.predict(dataset.items)
        target = dataset.target
        splits = (Split("test", np.arange(0), np.arange(len(target))),)
        held_out = HeldOutCollector(target, splits)
        columns = np.flatnonzero([category in learned.categories for category in target.categories])
        held_out.add(0, SplitPrediction(columns, prediction, []))
        predictions = held_out.predictions()
        about = predictor.about
        model = ModelResult(
            name, about["title"], predictions, measure(target, predictions, splits), about["trained_on"]
        )
        metrics = all_metrics(dataset, splits, [model], None, seed=0)
        config = dump_yaml(plain({"model": path.absolute(), "data": dataset.settings.written()}))
        hashes = {path.name: hashlib.sha256(path.read_bytes()).hexdigest(), **dataset.hashes}
        dataset = replace(dataset, splits=splits, hashes=hashes)
        result = RunResult(
            path.stem, dataset, splits, (model,), metrics, config, versions(), tuple(recorder.warnings)
        )
        if out:
            write_run(out, result, {}, recorder, {})
    return result


def _in_model_terms(dataset: Dataset, learned: Learned) -> Dataset:
    """The data with the model's task, and its categories as well as the data's own."""
    target, task = dataset.target, TASKS[learned.task]
    if not task.classifies:
        return replace(dataset, target=replace(target, task=task))
    unknown = sorted(set(target.categories) - set(learned.categories))
    if unknown and len(unknown) == len(target.categories):
        raise Error(
            f"none of the data's labels ({first_few(unknown)}) is one of the model's "
            f"({first_few(learned.categories)}); say where they are, as with --set data.columns.label=NAME"
        )
    if unknown:
        warn(f"The model has no category {first_few(unknown)}, so those labels count as missed")
    if task.exclusive and (target.values.sum(axis=1) != 1).any():
        raise Error("the model gives one label per item, but some of these items have none or several")
    categories = tuple(sorted([*learned.categories, *unknown]))
    values = np.zeros((len(target), len(categories)), bool)
    values[:, [categories.index(category) for category in target.categories]] = target.values
    return replace(dataset, target=Target(task, categories, values))

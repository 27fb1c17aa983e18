"""`seqsvm evaluate`: scoring a saved model on new labelled data."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from seqsvm.commands.saved import open_model
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.core.memory import reserve
from seqsvm.core.progress import current_listener, listening, option, step
from seqsvm.data.labels.non_members import in_known_classes
from seqsvm.data.new_items import NewItems
from seqsvm.evaluation.metrics import measure
from seqsvm.evaluation.results import ModelResult, RunResult
from seqsvm.model.caution import Caution, withholding
from seqsvm.model.predictor import Predictor
from seqsvm.pipeline.dump import dump_yaml
from seqsvm.report.model_wording import saved_model_in_words
from seqsvm.runs.folder import check_destination, run_files
from seqsvm.runs.metrics import all_metrics
from seqsvm.runs.record import Recorder, versions
from seqsvm.runs.write import write_run
from seqsvm.storage.codec import plain
from seqsvm.training.footprint import scoring_bytes
from seqsvm.training.held_out import HeldOutCollector
from seqsvm.training.spec import ModelSpec


def evaluate_model(
    path: Path,
    sources: list[str],
    overrides: Mapping[str, object],
    out: Path | None,
    abstain: bool = False,
    precision: float | None = None,
) -> RunResult:
    """Score a saved model on labelled files, and write a run folder with no models if there is an `out`."""
    predictor, items = open_model(path, sources, overrides)
    return evaluate_items(predictor, items, None, out, abstain, precision, path)


def evaluate_items(
    predictor: Predictor,
    items: NewItems,
    labels: object,
    out: Path | None,
    abstain: bool,
    precision: float | None,
    path: Path | None = None,
) -> RunResult:
    """The same for any model and items. `labels` is as for `NewItems.labelled`, and `path` is the model's."""
    name, learned, recorder = predictor.node.name, predictor.learned, Recorder(current_listener())
    if out:
        if (out / "models").exists():
            raise Error(f"{out} holds a run's models; choose another {option('out')} for this evaluation")
        check_destination(out, run_files([name], trained=False))
    with listening(recorder):
        caution = Caution(predictor, abstain, precision)
        with step("Reading the data"):
            dataset = in_known_classes(items.labelled(predictor.reading, labels), learned.classes)
        dataset = replace(dataset, target=learned.tested_as.in_model_terms(dataset.target, learned.classes))
        if (positive := learned.decision.positive) is not None:  # the class that its threshold decides for
            dataset = replace(
                dataset, settings=dataset.settings.replace(positive=learned.categories[positive])
            )
        target = dataset.target
        splits = (Split("test", np.arange(0), np.arange(len(target))),)
        size = scoring_bytes(ModelSpec(predictor.node, name), target, splits)
        reserve(2 * size.held + size.reporting, "keeping the scores and measuring them")  # with probabilities
        held_out = HeldOutCollector(target, splits)
        known = set(learned.classes)
        columns = np.flatnonzero([category in known for category in target.categories])
        keeper = held_out.keeper(splits[0].test, columns)
        with step("Predicting"):
            batches = ((rows, caution.applied(batch)) for rows, batch in predictor.batches(dataset.items))
            held_out.add(0, keeper.keep(batches, []))
        caution.warn_of_drift()
        predictions = held_out.predictions()
        about = predictor.about
        model = ModelResult(
            name,
            about["title"],
            predictions,
            measure(target, predictions, splits),
            about["trained_on"],
            withholds=withholding(caution.decision, abstain),
        )
        metrics = all_metrics(dataset, splits, [model], None, seed=0)
        asked = {key: value for key, value in [("abstain", abstain), ("precision", precision)] if value}
        named = {"model": path.absolute()} if path else {}
        config = dump_yaml(plain({**named, **asked, "data": dataset.settings.written()}))
        hashes = {path.name: hashlib.sha256(path.read_bytes()).hexdigest()} if path else {}
        dataset = replace(dataset, splits=splits, hashes={**hashes, **dataset.hashes})
        result = RunResult(
            path.stem if path else name,
            dataset,
            splits,
            (model,),
            metrics,
            config,
            versions(),
            tuple(recorder.warnings),
            methods=saved_model_in_words(predictor),
        )
        if out:
            write_run(out, result, {}, recorder, {})
    return result

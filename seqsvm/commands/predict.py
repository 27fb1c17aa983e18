"""`seqsvm predict`: using a saved model on files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from seqsvm.core import memory
from seqsvm.core.errors import Error
from seqsvm.core.executor import current_cluster, spread
from seqsvm.core.items import Items
from seqsvm.core.progress import note, step
from seqsvm.core.wording import count
from seqsvm.data.lengths import LengthWatch
from seqsvm.data.stream import NOT_RESIDUES, Batch, read_batches
from seqsvm.learners.prediction import Prediction
from seqsvm.model.caution import Caution, unfamiliar
from seqsvm.model.file import read_model
from seqsvm.model.predictor import Predictor
from seqsvm.pipeline.extends import nested
from seqsvm.predictions.batch import Added, Addition, Columns, Predicted
from seqsvm.predictions.nearest import nearest_adder
from seqsvm.predictions.scans.base import Scan
from seqsvm.predictions.scans.mutations import MutationScan
from seqsvm.predictions.scans.windows import WindowScan
from seqsvm.predictions.write import write_predictions
from seqsvm.tasks import TASKS

_BATCHES_ON_A_CLUSTER = 32
_LEAST_TO_PREDICT = 60 * 10**6  # bytes beside the model, for compiled code and the smallest batches


@dataclass(frozen=True)
class PredictResult:
    """What `predict` wrote. The rows themselves are not kept, since there may be millions."""

    rows: int
    output: Path | None
    """None for standard output."""


@dataclass(frozen=True)
class PredictOptions:
    """The command's options of these names."""

    format: str | None = None
    top: int | None = None
    rank: str | None = None
    keep: Sequence[str] = ()
    window: int | None = None
    step: int | None = None
    mutations: bool = False
    abstain: bool = False
    precision: float | None = None
    nearest: bool = False


def predict(
    model: Path,
    sources: list[str],
    output: Path | None,
    options: PredictOptions,
    overrides: Mapping[str, Any] | None = None,
) -> PredictResult:
    """Write a saved model's prediction for every item in `sources`, which are files, folders or globs.

    `overrides` holds what `--set` gives, by dotted key.
    """
    predictor, reading = open_model(model, overrides or {})
    batches = predict_files(predictor, sources, reading, options)
    for addition in _additions(predictor, options):
        batches = map(addition, batches)
    rows = write_predictions(batches, output, options.format, options.top, options.rank)
    return PredictResult(rows, output)


def _additions(predictor: Predictor, options: PredictOptions) -> list[Addition]:
    """What follows the usual columns, in order. An option that this model cannot serve is refused here."""
    additions: list[Addition] = [
        _add_deviations,
        _add_ranks,
        partial(_add_familiarity, in_tables=options.abstain),
    ]
    if options.nearest:
        additions.append(nearest_adder(predictor))
    return additions


def _add_deviations(batch: Predicted) -> Predicted:
    if batch.prediction.deviations is None:
        return batch
    # Tables of measurements often have an `sd` of their own, which keeps its name if it is kept.
    return batch.adding(Added("value_sd" if "sd" in batch.kept else "sd", batch.prediction.deviations))


def _add_ranks(batch: Predicted) -> Predicted:
    answers = batch.prediction.lineages
    if answers is None:
        return batch
    confidences: Columns = {str(rank): column for rank, column in enumerate(answers.confidences.T, 1)}
    return batch.adding(Added("lineage", answers.likeliest), Added("confidence", confidences))


def _add_familiarity(batch: Predicted, in_tables: bool) -> Predicted:
    familiarity = batch.prediction.familiarity
    return batch if familiarity is None else batch.adding(Added("familiarity", familiarity, in_tables))


def open_model(path: Path, overrides: Mapping[str, Any]) -> tuple[Predictor, dict[str, Any]]:
    """The model, and what `--set` changes in how its input is read.

    Nothing that was learned can be changed: only `data`, and where a stage finds its files.
    """
    predictor = read_model(path)
    if (needed := memory.resident() + _LEAST_TO_PREDICT) > memory.budget():
        raise memory.beyond_budget(needed, f"predicting with {path.name}", "use a smaller model")
    movable = {
        f"{node.stage.section}.{node.name}.{key}": f"{node.name}.{key}"
        for node in predictor.node.walk()
        for key in node.stage.paths
    }
    if refused := [key for key in overrides if not key.startswith("data.") and key not in movable]:
        raise Error(f"--set {refused[0]}: a trained model can only take {' or '.join(['data.…', *movable])}")
    node = predictor.node.changed({movable[key]: value for key, value in overrides.items() if key in movable})
    return replace(predictor, node=node), nested(overrides).get("data", {})


def predict_files(
    predictor: Predictor, sources: list[str], reading: Mapping[str, Any], options: PredictOptions
) -> Iterator[Predicted]:
    """Predictions in the order of the input, a batch at a time. An empty input gives one empty batch."""
    scan, lengths = _scan(predictor, options), LengthWatch(predictor.reading)
    caution = Caution(predictor, options.abstain, options.precision)
    waiting = chain.from_iterable(map(scan.rows, _read(predictor, sources, reading, options)))
    at_once = _BATCHES_ON_A_CLUSTER if current_cluster() else 1
    total = 0
    with step("Predicting"):
        while some := list(islice(waiting, at_once)):
            predictions = spread(_predict_items, predictor, [rows.batch.items for rows in some])
            for (batch, describe), prediction in zip(some, predictions, strict=True):
                total += len(batch.items)
                lengths.look_at(batch.items)
                yield describe(_predicted(predictor, caution, batch, prediction))
    lengths.report()
    if not (options.window or options.mutations):  # whose rows are no sample of anything
        caution.warn_of_drift()
    note(f"Predicted {count(total, scan.noun)}")


def _scan(predictor: Predictor, options: PredictOptions) -> Scan:
    if options.window and options.mutations:
        raise Error("--window and --mutations each make their own rows; give one of them")
    if options.step and not options.window:
        raise Error("--step is the distance between windows, so it needs --window")
    if options.window:
        return WindowScan(predictor, options.window, options.step)
    return MutationScan(predictor, options.rank) if options.mutations else Scan()


def _read(
    predictor: Predictor, sources: list[str], reading: Mapping[str, Any], options: PredictOptions
) -> Iterator[Batch]:
    """The input's batches, of which there is always one."""
    batches = read_batches(
        sources,
        predictor.reading,
        reading,
        keep=options.keep,
        in_parts=bool(options.window),
        most=predictor.rows_at_once,
    )
    no_items = Items([], {name: [] for name in predictor.reading.fields})
    yield next(batches, Batch(no_items, {name: [] for name in options.keep}, np.empty(0, object)))
    yield from batches


def _predict_items(predictor: Predictor, items: Items) -> Prediction:
    return predictor.predict(items, with_deviations=True)


def _predicted(predictor: Predictor, caution: Caution, batch: Batch, prediction: Prediction) -> Predicted:
    """A batch with its predictions, and a note on each item that has no label or a doubtful one.

    Of several notes that apply, an item gets the one that says why it has no label.
    """
    learned = predictor.learned
    notes = batch.notes.copy()
    refused = notes == NOT_RESIDUES
    prediction = caution.applied(prediction.erased(refused))
    notes[unfamiliar(prediction) & (notes == "")] = "unfamiliar"
    if caution.decision.abstains and prediction.chosen is not None:
        notes[~prediction.is_labelled] = "abstained"
    if caution.abstain:
        notes[unfamiliar(prediction)] = "unfamiliar"
    notes[prediction.blank] = learned.machine.blank_note
    notes[refused] = NOT_RESIDUES
    task = TASKS[learned.task]
    prediction = prediction.of_first(len(learned.classes))
    return Predicted(batch.items, prediction, task, learned.classes, notes.tolist(), batch.kept)

"""`seqsvm predict`: the one path from new items to predictions, for the command and for Python."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from seqsvm.commands.saved import open_model
from seqsvm.core.errors import Error
from seqsvm.core.executor import current_cluster, spread
from seqsvm.core.items import Items
from seqsvm.core.progress import note, option, step
from seqsvm.core.wording import count
from seqsvm.data.lengths import LengthWatch
from seqsvm.data.new_items import NewItems
from seqsvm.data.stream import NOT_RESIDUES, Batch
from seqsvm.learners.prediction import Prediction
from seqsvm.model.caution import Caution, unfamiliar
from seqsvm.model.predictor import Predictor
from seqsvm.predictions.batch import Added, Addition, Columns, Predicted
from seqsvm.predictions.nearest import nearest_adder
from seqsvm.predictions.scans.base import Scan
from seqsvm.predictions.scans.mutations import MutationScan
from seqsvm.predictions.scans.windows import WindowScan
from seqsvm.predictions.write import write_predictions
from seqsvm.tasks import TASKS

_BATCHES_ON_A_CLUSTER = 32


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
    deviations: bool = True
    """Whether a model that has standard deviations gives them. They can cost far more than the values."""
    gives_labels: bool = True
    """If only scores are wanted, there is no warning that the labels are in doubt."""

    def __post_init__(self) -> None:
        for name, value in [("top", self.top), ("window", self.window), ("step", self.step)]:
            if value is not None and value < 1:
                raise Error(f"{option(name)} should be at least 1, not {value}")

    @property
    def row_for_each_item(self) -> bool:
        return not (self.window or self.mutations)


def predict(
    model: Path,
    sources: list[str],
    output: Path | None,
    options: PredictOptions,
    overrides: Mapping[str, object] | None = None,
) -> PredictResult:
    """Write a saved model's prediction for every item in `sources`, which are files, folders or globs.

    `overrides` holds what `--set` gives, by dotted key.
    """
    predictor, items = open_model(model, sources, overrides or {})
    batches = predict_batches(predictor, items, options)
    rows = write_predictions(batches, output, options.format, options.top, options.rank)
    return PredictResult(rows, output)


def predict_batches(predictor: Predictor, items: NewItems, options: PredictOptions) -> Iterator[Predicted]:
    """Predictions in the order of the input, a batch at a time. An empty input gives one empty batch."""
    batches = _predicted_batches(predictor, items, options)
    for addition in _additions(predictor, options):
        batches = map(addition, batches)
    return batches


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


def _predicted_batches(predictor: Predictor, items: NewItems, options: PredictOptions) -> Iterator[Predicted]:
    scan, lengths = _scan(predictor, options), LengthWatch(predictor.reading)
    caution = Caution(predictor, options.abstain, options.precision)
    batches = items.batches(predictor.reading, options.keep, bool(options.window), predictor.rows_at_once)
    waiting = chain.from_iterable(map(scan.rows, batches))
    predict_items = _with_deviations if options.deviations else Predictor.predict
    at_once = _BATCHES_ON_A_CLUSTER if current_cluster() else 1
    total = 0
    with step("Predicting"):
        while some := list(islice(waiting, at_once)):
            predictions = spread(predict_items, predictor, [rows.batch.items for rows in some])
            for (batch, describe), prediction in zip(some, predictions, strict=True):
                total += len(batch.items)
                lengths.look_at(batch.items)
                yield describe(_predicted(predictor, caution, batch, prediction))
    lengths.report()
    if options.gives_labels and options.row_for_each_item:  # a scan's rows are no sample of anything
        caution.warn_of_drift()
    note(f"Predicted {count(total, scan.noun)}")


def _scan(predictor: Predictor, options: PredictOptions) -> Scan:
    if options.window and options.mutations:
        raise Error(
            f"{option('window')} and {option('mutations')} each make their own rows; give one of them"
        )
    if options.step and not options.window:
        raise Error(f"{option('step')} is the distance between windows, so it needs {option('window')}")
    if options.window:
        return WindowScan(predictor, options.window, options.step)
    return MutationScan(predictor, options.rank) if options.mutations else Scan()


def _with_deviations(predictor: Predictor, items: Items) -> Prediction:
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

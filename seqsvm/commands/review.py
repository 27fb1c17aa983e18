"""`seqsvm review`: the labels to check and the items to label next, as a sheet to correct and train on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import yaml

from seqsvm.commands.prepare import one_search_for
from seqsvm.core.errors import Error
from seqsvm.core.progress import option, step, warn, without_warnings
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.gather import Gathered
from seqsvm.data.guess.clues import Clues
from seqsvm.data.load import load_with_records
from seqsvm.data.records import Record, SparseRow
from seqsvm.data.stream import read_unlabelled
from seqsvm.labelling.doubts import doubt_labels
from seqsvm.labelling.label_cells import LabelCells
from seqsvm.labelling.rows import Action, Row, labelled_rows, tested_rows
from seqsvm.labelling.sheet import Sheet, make_sheet
from seqsvm.labelling.unlabelled import left_unlabelled, rows_to_label, unseen_records
from seqsvm.model.file import read_model
from seqsvm.model.predictor import Predictor
from seqsvm.pipeline.load import Pipeline, load_pipeline
from seqsvm.runs.folder import RECORD
from seqsvm.runs.record import read_record
from seqsvm.training.time_split import before_the_tested_period


@dataclass(frozen=True, eq=False)
class ReviewedRun:
    """What a review needs of a run."""

    pipeline: Pipeline
    config: str
    """The text of its config.yaml."""
    predictor: Predictor
    hashes: Mapping[str, str]
    """Of its inputs, when it ran."""

    @classmethod
    def in_folder(cls, folder: Path, model: str | None) -> Self:
        config, record = folder / "config.yaml", read_record(folder)
        if record is None or not config.is_file():
            raise Error(
                f"{folder} is not a run folder, with its config.yaml and {RECORD}; give the folder that "
                "seqsvm run wrote"
            )
        models = [Path(name).stem for name in record.files if Path(name).suffix == ".seqsvm"]
        predictor = read_model(folder / "models" / f"{chosen_model(models, model)}.seqsvm")
        return cls(load_pipeline(config, {}), config.read_text(encoding="utf-8"), predictor, record.inputs)


@dataclass(frozen=True, eq=False)
class Unlabelled:
    """Items from which to choose some to label."""

    sources: object
    """Anything that `data.train` takes."""
    most: int
    settings: Mapping[str, object] = field(default_factory=dict)
    """Keys of `data` that say how to read them."""


@dataclass(frozen=True, eq=False)
class ReviewResult:
    sheet: Sheet
    stages: Mapping[str, object]
    """The keys of the run's pipeline beside `data`."""
    summary: str


def chosen_model(names: Sequence[str], asked: str | None) -> str:
    """By default `svm`, or else the first."""
    if not names:
        raise Error("this run has no trained model; review the run that trained one")
    if asked is not None and asked not in names:
        raise Error(f"{option('model')}: the run has no model {asked}; it has {first_few(names, 20)}")
    return asked or ("svm" if "svm" in names else names[0])


def review_run(run: ReviewedRun, unlabelled: Unlabelled | None = None) -> ReviewResult:
    """Every item that the run read, with those to label first and then the most doubtful."""
    dataset, data = _read_again(run)
    cells, settings, model = LabelCells.of(dataset, data), run.pipeline.general, run.predictor.node
    to_label = _choose(unlabelled, run.predictor, dataset, data, cells) if unlabelled else []
    training = len(data.training)
    judged = before_the_tested_period(dataset, settings.evaluation.folds)[:training]
    with one_search_for(dataset):
        doubts = doubt_labels(model, dataset, training, judged, settings.evaluation, settings.seed)
    labelled, chosen = labelled_rows(data, judged, doubts, cells), {id(row.record) for row in to_label}
    waiting = [Row(record, cells.unlabelled) for record in left_unlabelled(data) if id(record) not in chosen]
    sheet = make_sheet([*to_label, *labelled, *waiting], tested_rows(data, cells), dataset, data, cells)
    stages = {key: value for key, value in yaml.safe_load(run.config).items() if key != "data"}
    return ReviewResult(sheet, stages, _summary(labelled, None if unlabelled is None else len(to_label)))


def _read_again(run: ReviewedRun) -> tuple[Dataset, Gathered]:
    pipeline = run.pipeline
    if pipeline.data.train is None and pipeline.data.corpus is None:
        raise Error(
            "this run's data was given in Python, so its folder does not hold it; give seqsvm.review the "
            "Run that seqsvm.run returned"
        )
    try:
        with step("Reading the run's data"), without_warnings():  # the run gave those
            clues = Clues(pipeline.data, keep_spare=True, seed=pipeline.general.seed)
            dataset, data = load_with_records(clues, distinct_ids=pipeline.reads_ids)
    except Error as error:
        raise Error(
            f"a review reads the run's data again, but {error}. If the data has moved, correct its path in "
            "the run's config.yaml"
        ) from error
    task = dataset.target.task
    if not task.classifies or task.per_category:
        what = "a split of its own for each category" if task.per_category else f"the task {task.name}"
        raise Error(f"review is for multiclass and multilabel data, but this run has {what}")
    _refuse_sparse_vectors(data.records)
    if not set(run.hashes.values()) <= set(dataset.hashes.values()):
        warn("The data has changed since the run, and is reviewed as it now is, with that run's settings")
    return dataset, data


def _choose(
    unlabelled: Unlabelled, predictor: Predictor, dataset: Dataset, data: Gathered, cells: LabelCells
) -> list[Row]:
    """From the new items and the training files' unlabelled rows. `data` is told of the new tables."""
    reading = dataset.reading
    with step("Reading the unlabelled items"):
        new = read_unlabelled(unlabelled.sources, reading, unlabelled.settings)
    _refuse_sparse_vectors(new.records)
    data.table_of |= new.table_of
    records = left_unlabelled(data) + unseen_records(new, [*data.records, *data.left_out], reading)
    vectors = data.settings.vectors | new.settings.vectors
    rows = rows_to_label(records, predictor, reading, vectors, cells, unlabelled.most)
    if len(dataset.splits) > 1 and rows:
        warn("The data has folds of its own, so give each item that you label a fold as well")
    return rows


def _refuse_sparse_vectors(records: Sequence[Record]) -> None:
    for record in records:
        if any(isinstance(value, SparseRow) for value in record.fields.values()):
            raise Error(f"{record.source.name} holds sparse vectors, which a sheet cannot hold")


def _summary(labelled: Sequence[Row], to_label: int | None) -> str:
    actions = Counter(row.action for row in labelled)
    summary = f"{actions[Action.CHECK]:,} of {count(len(labelled), 'label')} to check"
    if actions[Action.UNJUDGED]:
        summary += f", and {actions[Action.UNJUDGED]:,} that cannot be judged"
    return summary if to_label is None else f"{count(to_label, 'item')} to label; {summary}"

"""A run, as Python programs see it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seqsvm.api.frames import categories_frame, data_frame, figures_frame
from seqsvm.api.model import Model, load
from seqsvm.api.progress import showing_progress
from seqsvm.api.tested import own_index, tested_columns
from seqsvm.commands.run import run_pipeline
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.resources import resources
from seqsvm.data.settings import in_memory
from seqsvm.evaluation.results import RunResult
from seqsvm.pipeline.load import Pipeline, PipelineSource, load_pipeline
from seqsvm.report.notebook import show_metrics, show_result
from seqsvm.runs.scored import ScoredRun

if TYPE_CHECKING:
    from pandas import DataFrame, Index


@dataclass(frozen=True, repr=False)
class Run:
    """What `seqsvm.run`, `seqsvm.open_run` and `Model.evaluate` give. In a notebook it shows its results.

    >>> train = {"content": ["wheat crop", "wheat barn", "bank loan", "bank rate"], "label": list("ffmm")}
    >>> done = run({"data": {"train": train}, "evaluation": {"folds": 2}})
    >>> done, done.metrics["data"]["categories"], done.folder
    (<seqsvm.Run: svm, nb, knn, tree>, 2, None)
    >>> done.table().loc["nb", "accuracy"].item(), done.table("nb")["support"].to_dict()
    (1.0, {'f': 2, 'm': 2})
    >>> done.predictions("nb").loc[0, ["truth", "label", "content"]].tolist()
    ['f', 'f', 'wheat crop']
    """

    metrics: dict[str, Any]
    """What metrics.json holds."""
    models: dict[str, Model]
    """By name. After cross-validation each is trained on all the data."""
    folder: Path | None
    """Where the run was written, if anywhere."""
    _scored: ScoredRun = field(compare=False)
    _result: RunResult | None = field(default=None, compare=False)
    """A folder does not hold the items, so a run that was read from one has none."""
    _index: "Index | None" = field(default=None, compare=False)
    """The tested items' row labels, if they came from pandas."""
    _pipeline: Pipeline | None = field(default=None, compare=False)
    """If it was run in this process. It may refer to the user's own objects."""

    def table(self, model: str | None = None) -> "DataFrame":
        """Each model's headline figures, with their 95% intervals; or one `model`'s figures by category."""
        task, entries = self._scored.task, self._scored.metrics["models"]
        if model is None:
            return figures_frame(task.headlines, entries)
        if not task.classifies:
            raise Error(f"{task.name} has no figures by category; call table() with no model")
        return categories_frame(entries[self._known(model)])

    def predictions(self, model: str | None = None, *, scores: bool = False) -> "DataFrame":
        """A row for each tested item, with the truth and the answer of a model that did not train on it.

        Args:
            model: Its name. By default the first.
            scores: Add every category's score and probability, or with thousands of them the best few.
        """
        table = self._scored.first if model is None else self._scored.tables[self._known(model)]
        result = self._result
        items = result.dataset.items.take(result.models[0].predictions.rows) if result else None
        frame = data_frame(tested_columns(table, items, scores))
        return frame if self._index is None else frame.set_axis(self._index)

    def _known(self, model: str) -> str:
        names = self._scored.tables
        if model not in names:
            hint = did_you_mean(model, names) or f"; it has {', '.join(names)}"
            raise Error(f"the run has no model named {model}{hint}")
        return model

    def __getstate__(self) -> dict[str, object]:
        """The user's own objects may be large, and need not pickle."""
        return {**vars(self), "_pipeline": None}

    def __repr__(self) -> str:
        return f"<seqsvm.Run: {', '.join(self._scored.tables)}>"

    def _repr_html_(self) -> str:
        if self._result:
            return show_result(self._result)
        scored = self._scored
        return show_metrics(scored.name, scored.task, scored.metrics, scored.warnings)


def run(
    pipeline: PipelineSource,
    out: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, object] | None = None,
    *,
    threads: int | None = None,
    memory: str | int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Run:
    """Train and evaluate a pipeline.

    Args:
        pipeline: A YAML file, a bundled name, or a mapping of the same keys.
        out: The run folder. Without it, none is written.
        overrides: Values by dotted key, as in `{"models.svm.C": 2}`.
        threads: How many to use, in the run and in its models. By default, as many as the process may.
        memory: The budget, in bytes or as in "4GB". By default, what is free.
        cache: Whether to reuse and store stage results.
        scheduler: The address of a Dask cluster to spread the work over, or "local".

    >>> run("xor").metrics["data"]["task"]
    'multiclass'
    """
    loaded = load_pipeline(pipeline, overrides or {})
    folder = None if out is None else Path(out)
    cache = cache and (folder is not None or may_cache(loaded))
    with resources(threads, memory, cache, scheduler), showing_progress(keep_notes=True):
        result, predictors = run_pipeline(loaded, folder)
    models = {name: Model(predictor, threads) for name, predictor in predictors.items()}
    tested = (
        loaded.data.train if loaded.data.test is None or loaded.data.part == "train" else loaded.data.test
    )
    return replace(finished_run(result, models, folder, tested), _pipeline=loaded)


def may_cache(pipeline: Pipeline) -> bool:
    """Data in memory is not copied to disk unasked, not even as cached features."""
    return not (in_memory(pipeline.data.train) or in_memory(pipeline.data.test))


def finished_run(result: RunResult, models: dict[str, Model], folder: Path | None, tested: object) -> Run:
    """`tested` is what the user gave for the side of the data that was tested on."""
    scored, dataset = ScoredRun.of(result, folder), result.dataset
    index = own_index(tested, scored.first.ids, dataset.settings.columns.id)
    if in_memory(dataset.settings.train) or in_memory(dataset.settings.test):
        dataset = replace(dataset, settings=dataset.settings.replace(train=None, test=None))
    return Run(dict(result.metrics), models, folder, scored, replace(result, dataset=dataset), index)


def open_run(folder: str | os.PathLike[str], *, threads: int | None = None) -> Run:
    """Read the folder of a run or an evaluation, whichever version wrote it. Its data is not needed.

    Args:
        folder: What `seqsvm run` or `seqsvm evaluate` wrote, or the same calls in Python.
        threads: How many threads its models work on. By default, as many as the process may use.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     run("xor", folder).metrics == open_run(folder).metrics
    True
    """
    path = Path(folder)
    scored = ScoredRun.read(path, with_probabilities=True)
    files = {name: path / "models" / f"{name}.seqsvm" for name in scored.tables}
    models = {name: load(file, threads=threads) for name, file in files.items() if file.exists()}
    return Run(dict(scored.metrics), models, path, scored)

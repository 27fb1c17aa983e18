"""What a run found of its test items, whether it has just finished or is read back from its folder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error
from seqsvm.evaluation.results import RunResult
from seqsvm.metrics.entries import RunMetrics
from seqsvm.runs.record import StoredRecord, read_record
from seqsvm.runs.scores import GROUPS_FILE, ScoresFile, read_groups, read_scores
from seqsvm.tasks import TASKS
from seqsvm.tasks.base import Task, TaskName


class _DataEntry(BaseModel):
    train: int
    test: int
    task: TaskName


class _Resampled(BaseModel):
    resampled: str


class _ModelEntry(BaseModel):
    categories: dict[str, object] = {}


class _MetricsFile(BaseModel):
    """As much of metrics.json as is needed to read the scores."""

    format: Literal[1]
    data: _DataEntry
    models: dict[str, _ModelEntry] = Field(min_length=1)
    comparison: _Resampled | None = None


@dataclass(frozen=True, eq=False)
class ScoredRun:
    """A run's figures, and each model's scores for the items that it was tested on."""

    name: str
    folder: Path | None
    metrics: RunMetrics
    tables: dict[str, ScoresFile]
    """By model. All have the same items."""
    groups: Indices | None
    """Each test item's group, if the error bars resampled groups."""
    hashes: frozenset[str]
    """Of its inputs."""
    warnings: tuple[str, ...]

    @property
    def first(self) -> ScoresFile:
        return next(iter(self.tables.values()))

    @property
    def task(self) -> Task:
        return self.first.target.task

    @classmethod
    def of(cls, result: RunResult, folder: Path | None) -> Self:
        dataset, rows = result.dataset, result.models[0].predictions.rows
        return cls(
            result.name,
            folder,
            result.metrics,
            {model.name: ScoresFile.of(dataset, result.splits, model.predictions) for model in result.models},
            None if dataset.groups is None else dataset.groups[rows],
            frozenset(dataset.hashes.values()),
            result.warnings,
        )

    @classmethod
    def read(cls, folder: Path, with_probabilities: bool = False) -> Self:
        """From the folder of a run or an evaluation, whichever version wrote it."""
        path = folder / "metrics.json"
        metrics, checked = _read_metrics(path)
        tables, task = {}, TASKS[checked.data.task]
        for name, entry in checked.models.items():
            if not re.fullmatch(r"[\w-]+", name):
                raise Error(f"{path} is damaged: {name!r} is not a model's name; run its pipeline again")
            scores = folder / "scores" / f"{name}.tsv"
            tables[name] = table = read_scores(scores, task, list(entry.categories), with_probabilities)
            if len(table.ids) != checked.data.test or next(iter(tables.values())).difference(table):
                why = "its items are not those that the run tested"
                raise Error(f"{scores} is damaged: {why}; run its pipeline again")
        grouped = checked.comparison and checked.comparison.resampled == "groups"
        groups = read_groups(folder / GROUPS_FILE, table.ids) if grouped else None
        record = read_record(folder) or StoredRecord()  # no figure depends on it
        hashes = frozenset(record.inputs.values())
        return cls(record.pipeline or folder.name, folder, metrics, tables, groups, hashes, record.warnings)


def _read_metrics(path: Path) -> tuple[RunMetrics, _MetricsFile]:
    try:
        metrics: RunMetrics = json.loads(path.read_bytes())
        return metrics, _MetricsFile.model_validate(metrics)
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}; give a folder that seqsvm run wrote") from None
    except (ValueError, RecursionError) as error:
        if isinstance(error, ValidationError) and error.errors()[0]["type"] == "literal_error":
            raise Error(f"{path} is in a format that this seqsvm does not know; upgrade seqsvm") from None
        raise Error(f"{path} is damaged; run its pipeline again") from None

"""`seqsvm compare`: error bars and paired tests across the models of several run folders."""

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error
from seqsvm.core.progress import note, step, warn
from seqsvm.core.wording import count
from seqsvm.evaluation.intervals import add_error_bars
from seqsvm.evaluation.metrics import measure
from seqsvm.evaluation.results import RunComparison
from seqsvm.metrics.entries import ComparedModels
from seqsvm.metrics.marks import same_labels
from seqsvm.runs.scores import GROUPS_FILE, ScoresFile, read_groups, read_scores
from seqsvm.tasks import PER_CATEGORY, TASKS
from seqsvm.tasks.base import TaskName

_ADVICE = "A paired test needs the same items in the same splits: use the same data, evaluation and seed"


class _DataEntry(BaseModel):
    train: int
    test: int
    task: TaskName


class _Resampled(BaseModel):
    resampled: str


class _ModelEntry(BaseModel):
    categories: dict[str, object] = {}


class _MetricsFile(BaseModel):
    """As much of metrics.json as is needed here."""

    format: Literal[1]
    data: _DataEntry
    models: dict[str, _ModelEntry] = Field(min_length=1)
    comparison: _Resampled | None = None


@dataclass(frozen=True, eq=False)
class _ScoredRun:
    path: Path
    data: _DataEntry
    tables: dict[str, ScoresFile]
    groups: Indices | None
    hashes: frozenset[str]

    @property
    def first(self) -> ScoresFile:
        return next(iter(self.tables.values()))


def compare(folders: list[Path]) -> RunComparison:
    """Every model of every folder side by side, and whether the best one's lead could be chance.

    The figures are computed afresh from the folders' scores, whichever version wrote them.
    """
    if len({folder.resolve() for folder in folders}) < max(len(folders), 2):
        raise Error("compare needs two or more different run folders")
    with step("Reading the scores"):
        runs = [_read(folder) for folder in folders]
    for other in runs[1:]:
        _require_same_splits(runs[0], other)
    if len({run.hashes for run in runs if run.hashes}) > 1:
        warn(
            "These runs read different files. Their ids, labels and splits match, "
            "so they are taken to hold the same items"
        )
    if runs[0].first.target.task.overlapping and not runs[0].first.predictions.scores.is_whole:
        note("The scores files hold only each item's best few, so break-even counts any other as ranked last")
    return _measure_together(runs)


def _measure_together(runs: list[_ScoredRun]) -> RunComparison:
    places = [run.path.resolve() for run in runs]
    shared = os.path.commonpath([place.parent for place in places])
    predictions = {
        f"{place.relative_to(shared).as_posix()}/{name}": table.predictions
        for run, place in zip(runs, places, strict=True)
        for name, table in run.tables.items()
    }
    first = runs[0].first
    target = first.target
    # metrics.json calls per-category splits multilabel. They are known by their items having no fold.
    if not any(first.folds):
        target = replace(target, task=PER_CATEGORY)
    metrics: ComparedModels = {
        "models": {name: measure(target, held_out, ()) for name, held_out in predictions.items()}
    }
    # Where the runs group the items differently, the fewest groups give the most cautious answer.
    groupings = [run.groups for run in runs if run.groups is not None]
    groups = min(groupings, key=lambda numbers: int(numbers.max()), default=None)
    add_error_bars(metrics, target, predictions, groups, seed=0)
    return RunComparison(target.task, len(runs), len(first.ids), metrics)


def _read_metrics(path: Path) -> _MetricsFile:
    try:
        return _MetricsFile.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        why = f"cannot read {path}: {error.strerror}"
        raise Error(f"{why}; compare takes the folders that seqsvm run writes") from None
    except (ValueError, RecursionError) as error:
        if isinstance(error, ValidationError) and error.errors()[0]["type"] == "literal_error":
            raise Error(f"{path} is in a format that this seqsvm does not know; upgrade seqsvm") from None
        raise Error(f"{path} is damaged; run its pipeline again") from None


def _read(folder: Path) -> _ScoredRun:
    path = folder / "metrics.json"
    metrics = _read_metrics(path)
    if not TASKS[metrics.data.task].supervised:
        raise Error(f"{folder} holds a clustering, which has no held-out score to compare")
    tables = {}
    for name, entry in metrics.models.items():
        if not re.fullmatch(r"[\w-]+", name):
            raise Error(f"{path} is damaged: {name!r} is not a model's name; run its pipeline again")
        scores = folder / "scores" / f"{name}.tsv"
        tables[name] = table = read_scores(scores, TASKS[metrics.data.task], list(entry.categories))
        if len(table.ids) != metrics.data.test or _difference(next(iter(tables.values())), table):
            raise Error(
                f"{scores} is damaged: its items are not those that the run tested; run its pipeline again"
            )
    grouped = metrics.comparison and metrics.comparison.resampled == "groups"
    groups = read_groups(folder / GROUPS_FILE, table.ids) if grouped else None
    return _ScoredRun(folder, metrics.data, tables, groups, _hashes(folder))


def _hashes(folder: Path) -> frozenset[str]:
    try:
        return frozenset(json.loads((folder / "run.json").read_bytes())["inputs"].values())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # they serve only for a warning
        return frozenset()


def _require_same_splits(one: _ScoredRun, other: _ScoredRun) -> None:
    difference = _difference(one.first, other.first)
    if not difference and one.data.train != other.data.train:
        difference = f"one trained on {count(one.data.train, 'item')} and the other on {other.data.train:,}"
    if difference:
        raise Error(f"cannot compare {one.path} with {other.path}: {difference}. {_ADVICE}")


def _difference(one: ScoresFile, other: ScoresFile) -> str:
    """The first way in which two tables' items or splits differ, in words, if there is one."""
    if one.target.task is not other.target.task:
        return f"one is {one.target.task.name} and the other {other.target.task.name}"
    if len(one.ids) != len(other.ids):
        return f"one tested {count(len(one.ids), 'item')} and the other {len(other.ids):,}"
    if one.target.categories != other.target.categories:
        return "their categories differ"
    if one.target.task.numeric:
        relabelled = one.target.values != other.target.values
    else:
        relabelled = ~same_labels(one.target.members, other.target.members)
    untested = np.zeros(len(one.ids), bool)
    if not any([*one.folds, *other.folds]):  # per-category splits
        untested = np.isnan(one.predictions.scores.dense()) != np.isnan(other.predictions.scores.dense())
    for differs, sentence in [
        (np.array(one.ids, object) != other.ids, "their items differ, starting at {}"),
        (relabelled, "their true labels or values differ, starting at {}"),
        (one.predictions.split != other.predictions.split, "their splits differ, starting at the item {}"),
        (untested, "their tasks test different items, starting at {}"),
    ]:
        if differs.any():
            return sentence.format(one.ids[np.nonzero(differs)[0][0]])
    return ""

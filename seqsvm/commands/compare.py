"""`seqsvm compare`: error bars and paired tests across the models of several run folders."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError
from rich.console import Console

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error
from seqsvm.core.progress import step, warn
from seqsvm.core.wording import count
from seqsvm.evaluation.headlines import headlines
from seqsvm.evaluation.intervals import FEWEST_UNITS, add_error_bars
from seqsvm.evaluation.metrics import has_tasks, measure
from seqsvm.report.blocks import Block, Text
from seqsvm.report.sections.summary import scoreboard, verdicts
from seqsvm.report.terminal import print_blocks
from seqsvm.runs.scores import GROUPS_FILE, ScoreTable, read_groups, read_scores
from seqsvm.tasks.base import TaskName

_ADVICE = "A paired test needs the same items in the same splits: use the same data, evaluation and seed"


class _Data(BaseModel):
    train: int
    test: int
    task: TaskName


class _Comparison(BaseModel):
    resampled: str


class _Metrics(BaseModel):
    """As much of metrics.json as is needed here."""

    format: Literal[1]
    data: _Data
    models: dict[str, dict[str, Any]] = Field(min_length=1)
    comparison: _Comparison | None = None


@dataclass(frozen=True, eq=False)
class _Folder:
    path: Path
    data: _Data
    tables: dict[str, ScoreTable]
    groups: Indices | None
    hashes: frozenset[str]

    @property
    def first(self) -> ScoreTable:
        return next(iter(self.tables.values()))


def compare_runs(folders: list[Path], console: Console) -> None:
    """Print every model of every folder side by side, and whether the best one's lead could be chance."""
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
    print_blocks(_comparison(runs), console)


def _comparison(runs: list[_Folder]) -> Iterator[Block]:
    places = [run.path.resolve() for run in runs]
    shared = os.path.commonpath([place.parent for place in places])
    made = {
        f"{place.relative_to(shared).as_posix()}/{name}": table.predictions
        for run, place in zip(runs, places, strict=True)
        for name, table in run.tables.items()
    }
    first = runs[0].first
    metrics: dict[str, Any] = {"models": {name: measure(first.target, one, ()) for name, one in made.items()}}
    # Where the runs group the items differently, the coarsest grouping gives the most cautious answer.
    groups = min((run.groups for run in runs if run.groups is not None), key=np.max, default=None)
    add_error_bars(metrics, first.target, made, groups, 0)
    figures = headlines(first.target.task, has_tasks(first.predictions))
    yield Text(
        f"{count(len(made), 'model')} of {len(runs)} runs, on the same {count(len(first.ids), 'test item')}."
    )
    yield scoreboard(figures, metrics["models"], metrics["comparison"])
    tests = verdicts(figures, metrics["comparison"], {name: name for name in made})
    yield from (table for _, table in list(tests.values())[:1])
    yield from (words for words, _ in tests.values())
    if not tests:
        yield Text(f"Error bars need at least {FEWEST_UNITS} items, groups or tasks with a defined score.")


def _read(folder: Path) -> _Folder:
    path = folder / "metrics.json"
    try:
        metrics = _Metrics.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        why = f"cannot read {path}: {error.strerror}"
        raise Error(f"{why}; compare takes the folders that seqsvm run writes") from None
    except (ValueError, RecursionError) as error:
        if isinstance(error, ValidationError) and error.errors()[0]["type"] == "literal_error":
            raise Error(f"{path} is in a format that this seqsvm does not know; upgrade seqsvm") from None
        raise Error(f"{path} is damaged; run its pipeline again") from None
    if metrics.data.task == "clustering":
        raise Error(f"{folder} holds a clustering, which has no held-out score to compare")
    tables = {}
    for name in metrics.models:
        if not re.fullmatch(r"[\w-]+", name):
            raise Error(f"{path} is damaged: {name!r} is not a model's name; run its pipeline again")
        scores = folder / "scores" / f"{name}.tsv"
        tables[name] = table = read_scores(scores, metrics.data.task)
        if len(table.ids) != metrics.data.test or _difference(next(iter(tables.values())), table):
            raise Error(
                f"{scores} is damaged: its items are not those that the run tested; run its pipeline again"
            )
    grouped = metrics.comparison and metrics.comparison.resampled == "groups"
    groups = read_groups(folder / GROUPS_FILE, table.ids) if grouped else None
    return _Folder(folder, metrics.data, tables, groups, _hashes(folder))


def _hashes(folder: Path) -> frozenset[str]:
    try:
        return frozenset(json.loads((folder / "run.json").read_bytes())["inputs"].values())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # they serve only for a warning
        return frozenset()


def _require_same_splits(one: _Folder, other: _Folder) -> None:
    difference = _difference(one.first, other.first)
    if not difference and one.data.train != other.data.train:
        difference = f"one trained on {count(one.data.train, 'item')} and the other on {other.data.train:,}"
    if difference:
        raise Error(f"cannot compare {one.path} with {other.path}: {difference}. {_ADVICE}")


def _difference(one: ScoreTable, other: ScoreTable) -> str:
    """The first way in which two tables' items or splits differ, in words, if there is one."""
    if one.target.task != other.target.task:
        return f"one is {one.target.task} and the other {other.target.task}"
    if len(one.ids) != len(other.ids):
        return f"one tested {count(len(one.ids), 'item')} and the other {len(other.ids):,}"
    if one.target.categories != other.target.categories:
        return "their categories differ"
    untested = np.isnan(one.predictions.scores) != np.isnan(other.predictions.scores)
    for differs, sentence in [
        (np.array(one.ids, object) != other.ids, "their items differ, starting at {}"),
        (one.target.values != other.target.values, "their true labels or values differ, starting at {}"),
        (one.predictions.split != other.predictions.split, "their splits differ, starting at the item {}"),
        (untested, "their tasks test different items, starting at {}"),
    ]:
        if differs.any():
            return sentence.format(one.ids[np.nonzero(differs)[0][0]])
    return ""

"""`seqsvm compare`: error bars and paired tests across the models of several runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from seqsvm.core.errors import Error
from seqsvm.core.progress import note, step, warn
from seqsvm.core.wording import count
from seqsvm.evaluation.intervals import add_error_bars
from seqsvm.evaluation.metrics import measure
from seqsvm.evaluation.results import RunComparison
from seqsvm.metrics.entries import ComparedModels
from seqsvm.runs.scored import ScoredRun

_TOO_FEW = "compare needs two or more different runs"
_ADVICE = "A paired test needs the same items in the same splits: use the same data, evaluation and seed"


def compare(folders: list[Path]) -> RunComparison:
    """`compare_runs` for run folders."""
    if len({folder.resolve() for folder in folders}) < max(len(folders), 2):  # known before any is read
        raise Error(_TOO_FEW)
    with step("Reading the scores"):
        runs = [ScoredRun.read(folder) for folder in folders]
    return compare_runs(by_name(runs))


def by_name(runs: Sequence[ScoredRun]) -> dict[str, ScoredRun]:
    """Runs under as much of their folders' paths as tells them apart; or if any has none, by number."""
    places = [run.folder.resolve() for run in runs if run.folder]
    if not runs or len(places) < len(runs):
        return {f"run {number}": run for number, run in enumerate(runs, 1)}
    if len(set(places)) < len(places):
        raise Error(_TOO_FEW)
    shared = os.path.commonpath([place.parent for place in places])
    return {place.relative_to(shared).as_posix(): run for place, run in zip(places, runs, strict=True)}


def compare_runs(runs: Mapping[str, ScoredRun]) -> RunComparison:
    """Every model of every run side by side, and whether the best one's lead could be chance.

    The figures are computed afresh from the runs' scores, whichever version wrote them.
    """
    _require_comparable(runs)
    if len({run.hashes for run in runs.values() if run.hashes}) > 1:
        warn(
            "These runs read different files. Their ids, labels and splits match, "
            "so they are taken to hold the same items"
        )
    first = next(iter(runs.values())).first
    target = first.target
    if target.task.overlapping and not first.predictions.scores.is_whole:
        note("The scores files hold only each item's best few, so break-even counts any other as ranked last")
    predictions = {
        f"{run_name}/{name}": replace(table.predictions, probabilities=None)  # no headline reads them
        for run_name, run in runs.items()
        for name, table in run.tables.items()
    }
    metrics: ComparedModels = {
        "models": {name: measure(target, held_out, ()) for name, held_out in predictions.items()}
    }
    # Where the runs group the items differently, the fewest groups give the most cautious answer.
    groupings = [run.groups for run in runs.values() if run.groups is not None]
    groups = min(groupings, key=lambda numbers: len(set(numbers.tolist())), default=None)
    add_error_bars(metrics, target, predictions, groups, seed=0)
    return RunComparison(target.task, len(runs), len(first.ids), metrics)


def _require_comparable(runs: Mapping[str, ScoredRun]) -> None:
    if len(runs) < 2:
        raise Error(_TOO_FEW)
    for name, run in runs.items():
        if not run.task.supervised:
            raise Error(f"{run.folder or name} holds a clustering, which has no held-out score to compare")
    (first_name, first), *others = runs.items()
    for name, other in others:
        difference = first.first.difference(other.first)
        sizes = [run.metrics["data"]["train"] for run in (first, other)]
        if not difference and sizes[0] != sizes[1]:
            difference = f"one trained on {count(sizes[0], 'item')} and the other on {sizes[1]:,}"
        if difference:
            pair = f"{first.folder or first_name} with {other.folder or name}"
            raise Error(f"cannot compare {pair}: {difference}. {_ADVICE}")

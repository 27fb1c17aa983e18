"""How the saved models were trained: what they keep, whether they converged, and what was tuned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from seqsvm.core.wording import count, first_few
from seqsvm.evaluation.headlines import Figure
from seqsvm.evaluation.results import ModelResult, Trial, Tuning
from seqsvm.report.blocks import Block, Cell, Charts, Row, Table, Text
from seqsvm.report.sections.run import Run
from seqsvm.report.svg import Axis, Plot

_SCORE = Figure("score", "score", "amount")
_VECTORS = "Support vectors"


def saved_models(run: Run) -> Iterator[Block]:
    """What is short enough for the terminal."""
    models = [model for model in run.models if model.kept is not None or model.summary or model.tuning]
    columns = {
        "Tuned to": [_chosen(model.tuning) if model.tuning else "" for model in models],
        "Items kept": [_kept(model) for model in models],
        "Converged": [_converged(model) for model in models],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    if columns and run.target.task != "clustering":
        yield Table(
            "The saved models",
            ["Model", *columns],
            [[model.title, *cells] for model, *cells in zip(models, *columns.values(), strict=True)],
            caption="The items kept are the training items that a model rests on, such as its support "
            "vectors. Fewer make a smaller model.",
            words=1 + ("Tuned to" in columns),
        )
    for model in run.models:
        for stage, weights in model.kernel_weights.items():
            rows = [[name, f"{weight:.3f}"] for name, weight in weights.items()]
            yield Table(
                f"{model.title}: the weights learned for the sum ‘{stage}’", ["Kernel", "Weight"], rows
            )


def _kept(model: ModelResult) -> str:
    return "" if model.kept is None else f"{len(model.kept):,} of {model.trained_on:,}"


def _converged(model: ModelResult) -> str:
    if model.summary is None:
        return ""
    converged = model.summary.converged
    return "yes" if converged.all() else f"{converged.sum():,} of {len(converged):,}"


def written(value: Any) -> str:
    """A setting as YAML has it."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return f"{value:g}" if isinstance(value, float) else str(value)


def _chosen(tuning: Tuning) -> str:
    return ", ".join(
        f"{key} = {written(value)}" for key, value in tuning.trials[tuning.best].settings.items()
    )


def training(run: Run) -> Iterator[Block]:
    yield from saved_models(run)
    for model in run.models:
        if model.summary and not model.summary.converged.all():
            which = [model.summary.problems[p] for p in np.flatnonzero(~model.summary.converged)]
            yield Text(f"{model.title} did not converge for {first_few(which, 30)}.")
        if model.notes:
            yield Text(f"{model.title}: {' '.join(model.notes)}", "quiet")
    if tuned := [model for model in run.models if model.tuning and len(model.tuning.trials) > 1]:
        yield run.tabs(_tuning, tuned)


def _tuning(model: ModelResult) -> Iterator[Block]:
    tuning = model.tuning
    assert tuning is not None
    grid = {key: _values(tuning.trials, key) for key in tuning.trials[0].settings}
    keys = sorted((key for key in grid if len(grid[key]) > 1), key=lambda key: key != "C")
    if not keys:
        return
    first, best = keys[0], tuning.trials[tuning.best]
    by_point = {tuple(written(trial.settings[key]) for key in keys): trial for trial in tuning.trials}

    def along_first(**moved: str) -> list[Trial | None]:
        rest = [moved.get(key, written(best.settings[key])) for key in keys[1:]]
        return [by_point.get((value, *rest)) for value in grid[first]]

    def draw() -> Iterator[Plot]:
        trials = along_first()
        for title, values in [
            (tuning.metric[:1].upper() + tuning.metric[1:], [trial and trial.score for trial in trials]),
            (_VECTORS, [trial and model.summary and trial.vectors for trial in trials]),
        ]:
            if np.isfinite(heights := np.array(values, float)).any():
                counted = title == _VECTORS  # from 0, or a change of one in a thousand would look large
                up = Axis.around(title, np.append(heights, [0] * counted), 0.1)
                plot = Plot(
                    "", Axis.named(first, grid[first]), replace(up, low=0) if counted else up, height=250
                )
                plot.line(range(len(heights)), heights)
                for place, height in enumerate(heights):
                    plot.marker(place, height, hint=f"{first} = {grid[first][place]}: {_SCORE.show(height)}")
                plot.rings([trials.index(best)], [heights[trials.index(best)]])
                yield plot

    yield Charts(
        f"Tuning {model.title}",
        draw,
        f"{count(len(tuning.trials), 'setting')} were scored by cross-validation within the training items. "
        f"The ring marks the choice: {_chosen(tuning)}.",
    )
    shortfalls = np.abs([trial.score - best.score for trial in tuning.trials])
    widest = shortfalls[np.isfinite(shortfalls)].max(initial=0) or 1

    def cell(trial: Trial | None) -> Cell:
        if trial is None or not np.isfinite(trial.score):
            return Cell("–")
        shade = (1 - abs(trial.score - best.score) / widest) ** 3
        return Cell(_SCORE.show(trial.score), strong=trial is best, shade=shade)

    for key in keys[1:]:
        rows: list[Row] = [[value, *map(cell, along_first(**{key: value}))] for value in grid[key]]
        yield Table(
            f"{model.title}: {tuning.metric} for {first} against {key}",
            [key, *(f"{first} = {value}" for value in grid[first])],
            rows,
            caption="The choice is in bold." + " Any other setting is at its chosen value." * (len(keys) > 2),
            style="heat",
        )


def _values(trials: Sequence[Trial], key: str) -> list[str]:
    values = [trial.settings[key] for trial in trials]
    numeric = all(isinstance(value, int | float) for value in values)
    return list(dict.fromkeys(map(written, sorted(values) if numeric else values)))

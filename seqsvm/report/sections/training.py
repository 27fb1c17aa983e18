"""How the saved models were trained: what they keep, whether they converged, and what was tuned."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.wording import as_written, count, first_few
from seqsvm.evaluation.results import ModelResult, Trial, Tuning
from seqsvm.metrics.figures import Figure
from seqsvm.report.blocks import Block, Cell, Charts, Paragraph, ReportTable, Row
from seqsvm.report.sections.run import RunView
from seqsvm.report.svg import Axis, Plot

_SCORE = Figure("score", "score", "amount")


def saved_models(run: RunView) -> Iterator[Block]:
    models = [model for model in run.models if model.kept is not None or model.summary or model.tuning]
    columns = {
        "Tuned to": [_chosen(model.tuning) if model.tuning else "" for model in models],
        "Items kept": [_kept(model) for model in models],
        "Converged": [_converged(model) for model in models],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    if columns:
        yield ReportTable(
            "The saved models",
            ["Model", *columns],
            [[model.title, *cells] for model, *cells in zip(models, *columns.values(), strict=True)],
            caption="The items kept are the training items that a model rests on, such as its support "
            "vectors. Fewer make a smaller model.",
            words=2 if "Tuned to" in columns else 1,
        )


def choices(run: RunView) -> Iterator[Block]:
    if run.result.choices:
        yield Paragraph(" ".join(run.result.choices))


def kernel_search(run: RunView) -> Iterator[Block]:
    """How each candidate did. Models that read the same sum share one search."""
    for mix in {mix.name: mix for model in run.models for mix in model.mixes}.values():
        tried = [(part.score, part) for part in mix.candidates if part.score is not None]
        rows = [
            [part.name, f"{score:.3f}", f"{part.share:.0%}" if part.share else ""]
            for score, part in sorted(tried, key=lambda pair: -pair[0])
        ]
        if len(rows) > 1:
            yield ReportTable(
                f"The candidates for ‘{mix.name}’",
                ["Kernel", f"{mix.measure[0].upper()}{mix.measure[1:]} alone", "Share"],
                rows,
                caption="Ridge regression stands in for the SVM here, and higher is better. In a "
                "cross-validation each fold chooses its own mix; this is the saved model's.",
            )
        yield Paragraph(" ".join([mix.in_words(), *mix.left_out_in_words()]))


def kernel_weights(run: RunView) -> Iterator[Block]:
    for model in run.models:
        for stage, weights in model.kernel_weights.items():
            rows = [[name, f"{weight:.3f}"] for name, weight in weights.items()]
            yield ReportTable(
                f"{model.title}: the weights learned for the sum ‘{stage}’", ["Kernel", "Weight"], rows
            )


def _kept(model: ModelResult) -> str:
    return "" if model.kept is None else f"{len(model.kept):,} of {model.trained_on:,}"


def _converged(model: ModelResult) -> str:
    if model.summary is None:
        return ""
    converged = model.summary.converged
    return "yes" if converged.all() else f"{converged.sum():,} of {len(converged):,}"


def _chosen(tuning: Tuning) -> str:
    return ", ".join(
        f"{key} = {as_written(value)}" for key, value in tuning.trials[tuning.best].settings.items()
    )


def details(run: RunView) -> Iterator[Block]:
    """What did not converge, each model's notes, and how its tuning went."""
    for model in run.models:
        if model.summary and not model.summary.converged.all():
            which = [model.summary.problems[p] for p in np.flatnonzero(~model.summary.converged)]
            yield Paragraph(f"{model.title} did not converge for {first_few(which, 30)}.")
        if model.notes:
            yield Paragraph(f"{model.title}: {' '.join(model.notes)}", "quiet")
    if tuned := [model for model in run.models if model.tuning and len(model.tuning.trials) > 1]:
        yield run.tabs(_tuning, tuned)


class _Grid:
    """A model's tuning trials, looked up by their settings as they are written."""

    def __init__(self, tuning: Tuning) -> None:
        self.tuning, self.best = tuning, tuning.trials[tuning.best]
        tried = {key: _values(tuning.trials, key) for key in self.best.settings}
        self.values = {key: values for key, values in tried.items() if len(values) > 1}
        self.keys = sorted(self.values, key=lambda key: key != "C")
        """The settings that vary. The first, which is C if that is tuned, runs along plots and tables."""
        self._trials = {
            tuple(as_written(trial.settings[key]) for key in self.keys): trial for trial in tuning.trials
        }

    def along_first(self, moved: Mapping[str, str]) -> list[Trial | None]:
        """The trial at each value of the first setting. The others are as chosen, unless `moved`."""
        first, *others = self.keys
        rest = [moved.get(key, as_written(self.best.settings[key])) for key in others]
        return [self._trials.get((value, *rest)) for value in self.values[first]]


def _values(trials: Sequence[Trial], key: str) -> list[str]:
    """The distinct values of a setting: numbers in rising order, and others as they were tried."""
    values = [trial.settings[key] for trial in trials]
    numbers = [value for value in values if isinstance(value, int | float)]
    ordered = sorted(numbers) if len(numbers) == len(values) else values
    return list(dict.fromkeys(map(as_written, ordered)))


def _tuning(model: ModelResult) -> Iterator[Block]:
    assert model.tuning is not None
    grid = _Grid(model.tuning)
    if not grid.keys or len({trial.score for trial in model.tuning.trials}) == 1:  # nothing to see
        return
    yield Charts(
        f"Tuning {model.title}",
        partial(_tuning_plots, grid, with_vectors=model.summary is not None),
        f"{count(len(model.tuning.trials), 'setting')} were scored by {model.tuning.scheme} within the "
        f"training items. The ring marks the choice: {_chosen(model.tuning)}.",
    )
    for key in grid.keys[1:]:
        yield _heat_map(model.title, grid, key)


def _tuning_plots(grid: _Grid, with_vectors: bool) -> Iterator[Plot]:
    trials, metric = grid.along_first({}), grid.tuning.metric
    scores = np.array([trial.score if trial else None for trial in trials], float)
    if np.isfinite(scores).any():
        yield _tuning_plot(grid, scores, Axis.around(metric[:1].upper() + metric[1:], scores, 0.1))
    vectors = np.array([trial.vectors if trial else None for trial in trials], float)
    if with_vectors and np.isfinite(vectors).any() and np.nanmin(vectors) < np.nanmax(vectors):
        # The axis starts at 0, or a change of one in a thousand would look large.
        up = replace(Axis.around("Support vectors", np.append(vectors, 0), 0.1), low=0)
        yield _tuning_plot(grid, vectors, up)


def _tuning_plot(grid: _Grid, heights: Floats, up: Axis) -> Plot:
    first = grid.keys[0]
    values = grid.values[first]
    plot = Plot("", Axis.named(first, values), up, height=250)
    plot.line(range(len(heights)), heights)
    for place, height in enumerate(heights):
        plot.marker(place, height, hint=f"{first} = {values[place]}: {_SCORE.show(height)}")
    chosen = values.index(as_written(grid.best.settings[first]))
    plot.rings([chosen], [heights[chosen]])
    return plot


def _heat_map(title: str, grid: _Grid, key: str) -> ReportTable:
    """The score for each value of `key` (rows) and of the first setting (columns)."""
    first, best = grid.keys[0], grid.best
    shortfalls = np.abs([trial.score - best.score for trial in grid.tuning.trials])
    widest = shortfalls[np.isfinite(shortfalls)].max(initial=0) or 1

    def cell(trial: Trial | None) -> Cell:
        if trial is None or not np.isfinite(trial.score):
            return Cell("–")
        shade = (1 - abs(trial.score - best.score) / widest) ** 3
        return Cell(_SCORE.show(trial.score), strong=trial is best, shade=shade)

    rows: list[Row] = [[value, *map(cell, grid.along_first({key: value}))] for value in grid.values[key]]
    caption = "The choice is in bold."
    if len(grid.keys) > 2:
        caption += " Any other setting is at its chosen value."
    return ReportTable(
        f"{title}: {grid.tuning.metric} for {first} against {key}",
        [key, *(f"{first} = {value}" for value in grid.values[first])],
        rows,
        caption=caption,
        style="heat",
    )

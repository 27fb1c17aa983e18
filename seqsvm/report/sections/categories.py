"""Figures by category: the largest, a published table, curves, and all of them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from seqsvm.evaluation.headlines import BREAK_EVEN, MACRO_F1, MICRO_F1, ROC, ROC50, Figure
from seqsvm.evaluation.ranking import precision_recall
from seqsvm.evaluation.results import ModelResult
from seqsvm.report.blocks import Block, Cell, Charts, Row, Table, Text, number
from seqsvm.report.sections.run import Run, compared
from seqsvm.report.svg import OTHER, Axis, Plot

_LARGEST = 10
_FIGURES = {
    figure.key: figure
    for figure in [
        Figure("break_even", "break-even"),
        Figure("f1", "F1"),
        Figure("precision", "precision"),
        Figure("recall", "recall"),
        Figure("mcc", "MCC", "fraction"),
        Figure("roc_auc", "ROC", "fraction"),
        Figure("roc50", "ROC50", "fraction"),
    ]
}


def _largest(run: Run) -> list[str]:
    """In the published order if there is one, so that the two tables line up."""
    published = list((run.dataset.published or {}).get("rows", ()))
    if published and set(published) <= set(run.target.categories):
        return published
    return [run.target.categories[category] for category in run.largest_first[:_LARGEST]]


def _pair(run: Run) -> tuple[Figure, Figure]:
    first, second = ("roc_auc", "roc50") if run.tasks else ("break_even", "f1")
    return _FIGURES[first], _FIGURES[second]


def _by_model(run: Run, names: Sequence[str]) -> list[Row]:
    first, second = _pair(run)
    rows: list[Row] = []
    for name in names:
        entries = [model.metrics["categories"][name] for model in run.models]
        asides = [second.show(second.of(entry)) for entry in entries]
        cells = compared(first, [first.of(entry) for entry in entries], asides)
        rows.append([name, number(entries[0]["support"]), *cells])
    return rows


def _averages(run: Run) -> list[Row]:
    def row(title: str, figure: Figure) -> Row:
        return [title, "", *compared(figure, [figure.of(model.metrics) for model in run.models])]

    if run.tasks:
        return [row("mean ROC", ROC), row("mean ROC50", ROC50)]
    return [row("micro-average", BREAK_EVEN), row("micro F1", MICRO_F1), row("macro F1", MACRO_F1)]


def largest(run: Run) -> Iterator[Block]:
    if not run.classifies:
        return
    names, total = _largest(run), len(run.target.categories)
    kind = "tasks" if run.tasks else "categories"
    which = f"the {len(names)} largest of {total:,} {kind}" if len(names) < total else f"the {total} {kind}"
    if run.tasks:
        title = f"ROC in {which}"
        caption = (
            "Tested counts the members among a task's test items. The second figure is ROC50, and the means "
            "are over all the tasks."
        )
    else:
        title = f"Break-even % in {which}"
        caption = (
            "Break-even is the share of a category's members that a model ranks at the top: of 50 members, "
            "how many are in its best 50. That cut needs the test labels, so the second figure is F1 for the "
            "labels that the model really gave. The averages are over all the categories."
        )
    header = ["Task" if run.tasks else "Category", "Tested", *run.titles]
    yield Table(title, header, _by_model(run, names), _averages(run), caption, second=_pair(run)[1].name)
    if run.dataset.published:
        yield _published(run, run.dataset.published)
        yield Text(f"Source: {run.dataset.published['source'].rstrip('.')}.", "quiet")


def _published(run: Run, published: Mapping[str, Any]) -> Table:
    ours = {model.name: model.metrics for model in run.models}

    def row(title: str, values: Sequence[float], mine: Sequence[float | None]) -> Row:
        gaps = ["" if m is None else f"{100 * (m - v):+z.1f}" for v, m in zip(values, mine, strict=True)]
        return [title, *compared(BREAK_EVEN, values, gaps)]

    entries = [ours.get(name, {}) for name in published["columns"]]
    rows = [
        row(name, values, [entry.get("categories", {}).get(name, {}).get("break_even") for entry in entries])
        for name, values in published["rows"].items()
    ]
    return Table(
        "Published break-even %, not from this run",
        ["Category", *published["columns"].values()],
        rows,
        [row("micro-average", published["micro"], [BREAK_EVEN.of(entry) for entry in entries])],
        "The second figure is how far this run's model is above or below the published one.",
    )


def curves(run: Run) -> Iterator[Block]:
    if not run.classifies:
        return
    if run.tasks:
        yield Charts(
            "Tasks by score",
            lambda: [_tasks_above(run, figure) for figure in _pair(run)],
            "How many tasks reach each score. A better model's line stays higher for longer.",
            run.titles,
        )

    def draw() -> Iterator[Plot]:
        if not run.tasks:
            yield _curve(run, "All categories", None)
        for name in _largest(run):
            yield _curve(run, name, run.target.categories.index(name))

    yield Charts(
        "Precision against recall",
        draw,
        "Going down a model's ranking finds more of the members (recall, across), at the price of more false "
        "alarms (precision, up). The dot on the diagonal is the break-even point.",
        run.titles,
    )


def _curve(run: Run, title: str, category: int | None) -> Plot:
    plot = Plot(title, Axis.fraction("Recall", 3), Axis.fraction("Precision", 3), 236, 236)
    plot.line([0, 1], [0, 1], OTHER)
    columns = slice(None) if category is None else category
    points = []
    for series, model in enumerate(run.models):
        truth, scores = run.truth[:, columns].ravel(), model.predictions.scores[:, columns].ravel()
        if run.tasks:
            truth, scores = truth[~np.isnan(scores)], scores[~np.isnan(scores)]
        if truth.any():
            plot.line(*precision_recall(truth, scores, 80), series, model.title)
            entry = model.metrics["micro"] if category is None else model.metrics["categories"][title]
            points.append((entry["break_even"], series, model.title))
    for point, series, name in points:
        plot.marker(point, point, series, f"{name}: break-even {BREAK_EVEN.show(point)}%")
    return plot


def _tasks_above(run: Run, figure: Figure) -> Plot:
    tasks = Axis.around("Tasks at or above it", [0, len(run.target.categories)], margin=0)
    plot = Plot("", Axis.fraction(figure.title, 6), tasks)
    for series, model in enumerate(run.models):
        values = map(figure.of, model.metrics["categories"].values())
        scores = np.sort([value for value in values if value is not None])
        reaching = np.repeat(np.arange(len(scores), -1, -1), 2)[:-1]
        plot.line(np.append(0, np.repeat(scores, 2)), reaching, series, model.title)
    return plot


def every_category(run: Run) -> Iterator[Block]:
    if not run.classifies:
        return
    names = [run.target.categories[category] for category in run.largest_first]
    if len(names) > _LARGEST and len(run.models) > 1:
        first, second = _pair(run)
        yield Table(
            f"{first.heading} by model, with {second.name} beside it",
            ["Task" if run.tasks else "Category", "Tested", *run.titles],
            _by_model(run, names),
            _averages(run),
            style="sortable",
        )

    def every_figure(model: ModelResult) -> Iterator[Block]:
        def cells(entry: Mapping[str, Any]) -> list[Cell]:
            return [Cell(figure.show(entry[key]), value=entry[key]) for key, figure in _FIGURES.items()]

        entries = model.metrics["categories"]
        yield Table(
            f"Every figure for {model.title}",
            ["Category", "Tested", *(f.heading for f in _FIGURES.values())],
            [[name, number(entries[name]["support"]), *cells(entries[name])] for name in names],
            [[f"{average}-average", "", *cells(model.metrics[average])] for average in ("micro", "macro")],
            "Tested counts the category's members among the test items. Precision is the share of the labels "
            "given that were right, and recall the share of the members that were found. MCC is the "
            "correlation between label and truth. A dash is undefined.",
            style="sortable",
        )

    yield run.tabs(every_figure)

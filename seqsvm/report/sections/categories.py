"""Figures by category: the largest, a published table, curves, and all of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from seqsvm.core.wording import first_few
from seqsvm.metrics.figures import ACCURACY, BREAK_EVEN, MACRO_F1, MICRO_F1
from seqsvm.metrics.marks import per_category
from seqsvm.metrics.ranking import precision_recall
from seqsvm.report.blocks import Block, Charts, Paragraph, ReportTable, Row
from seqsvm.report.sections.category_tables import FIGURES, CategoryTables, largest_names
from seqsvm.report.sections.run import RunView, figure_cells
from seqsvm.report.svg import OTHER, Axis, Plot

_BY_BREAK_EVEN = CategoryTables(
    "category",
    "categories",
    FIGURES["break_even"],
    FIGURES["f1"],
    {"micro-average": BREAK_EVEN, "micro F1": MICRO_F1, "macro F1": MACRO_F1},
)
_BY_F1 = CategoryTables(
    "category",
    "categories",
    FIGURES["f1"],
    FIGURES["break_even"],
    {"accuracy": ACCURACY, "macro F1": MACRO_F1, "micro break-even": BREAK_EVEN},
)
_FEWEST_FOR_A_CURVE, _CURVES_OF_THE_WEAKEST = 10, 7
_MOST_NAMED = 20
_POINTS_ON_A_CURVE = 80


def fold_notes(run: RunView) -> Iterator[Block]:
    """The categories whose figures suffer from how they fall into the folds."""
    if len(run.folds) == 1:
        return
    members = per_category(run.truth)
    most_in_a_fold = np.max([per_category(run.truth[rows]) for rows in run.folds], axis=0)
    unseen = [run.target.categories[c] for c in np.flatnonzero((most_in_a_fold == members) & (members > 1))]
    if unseen:
        listed = first_few([run.names[name] for name in unseen], _MOST_NAMED)
        yield Paragraph(f"All in one fold, and so tested by a model that never saw them: {listed}.", "quiet")
    entries = run.models[0].metrics["categories"]
    unranked = [
        run.names[name] for name, entry in entries.items() if entry["support"] and entry["break_even"] is None
    ]
    if unranked:
        yield Paragraph(
            "Scores are ranked within folds, and no fold has both members and non-members of these, so they "
            f"have no break-even or ROC: {first_few(unranked, _MOST_NAMED)}.",
            "quiet",
        )


def _tables(run: RunView) -> CategoryTables:
    """Break-even comes first only where the verdict goes by it."""
    return _BY_BREAK_EVEN if BREAK_EVEN in run.task.leading else _BY_F1


def largest(run: RunView) -> Iterator[Block]:
    caption = (
        "Break-even is the share of a category's members that a model ranks at the top: of 50 members, "
        "how many are in its best 50. That cut needs the test labels, whereas F1 judges the "
        "labels that the model really gave. The averages are over all the categories."
    )
    if len(run.folds) > 1:
        caption += " Each fold is ranked by itself, and counts by its number of members."
    yield _tables(run).largest(run, caption)
    yield from published_table(run)


def every_category(run: RunView) -> Iterator[Block]:
    return _tables(run).complete(run)


def published_table(run: RunView) -> Iterator[Block]:
    published = run.dataset.published
    if not published:
        return

    def row(title: str, theirs: Sequence[float], ours: Sequence[float | None]) -> Row:
        gaps = [
            "" if our is None else f"{100 * (our - their):+z.1f}"
            for their, our in zip(theirs, ours, strict=True)
        ]
        return [title, *figure_cells(BREAK_EVEN, theirs, gaps)]

    by_name = {model.name: model.metrics for model in run.models}
    entries = [by_name.get(name, {}) for name in published["columns"]]
    rows = []
    for name, theirs in published["rows"].items():
        ours = [FIGURES["break_even"].of(entry.get("categories", {}).get(name, {})) for entry in entries]
        rows.append(row(name, theirs, ours))
    yield ReportTable(
        "Published break-even %, not from this run",
        ["Category", *published["columns"].values()],
        rows,
        [row("micro-average", published["micro"], [BREAK_EVEN.of(entry) for entry in entries])],
        "The second figure is how far this run's model is above or below the published one.",
        pair=("published", "this run's lead"),
    )
    yield Paragraph(f"Source: {published['source'].rstrip('.')}.", "quiet")


def curves(run: RunView) -> Iterator[Block]:
    """Of the largest categories where the verdict goes by their ranking, and otherwise of the weakest."""
    names = largest_names(run)
    if BREAK_EVEN not in run.task.leading:
        names = [run.target.categories[category] for category in run.weakest[:_CURVES_OF_THE_WEAKEST]]
    entries = run.best.metrics["categories"]
    drawn = [
        name
        for name in names
        if entries[name]["support"] >= _FEWEST_FOR_A_CURVE and entries[name]["break_even"] is not None
    ]
    if len(run.target.categories) > 2:
        yield precision_recall_charts(run, [None, *drawn])
    elif drawn:
        yield precision_recall_charts(run, drawn)


def precision_recall_charts(run: RunView, categories: Sequence[str | None]) -> Charts:
    """A plot for each of the categories. None stands for all of them together."""
    caption = (
        "Going down a model's ranking finds more of the members (recall, across), at the price of more false "
        "alarms (precision, up). The dot on the diagonal is the break-even point."
    )
    if len(run.folds) > 1:
        caption += " Each fold is ranked by itself, and the curve goes down all their rankings in step."
    return Charts(
        "Precision against recall", lambda: (_curve(run, name) for name in categories), caption, run.titles
    )


def _curve(run: RunView, category: str | None) -> Plot:
    title = "All categories" if category is None else run.names[category]
    plot = Plot(title, Axis.fraction("Recall", 3), Axis.fraction("Precision", 3), 212, 220)
    plot.line([0, 1], [0, 1], OTHER)
    columns = None if category is None else np.array([run.target.categories.index(category)])
    points = []
    for series, model in run.back_to_front():
        entry = model.metrics["micro"] if category is None else model.metrics["categories"][category]
        if (point := entry["break_even"]) is None:
            continue
        folds = (fold for fold in run.rankings(model, columns) if fold.can_be_ranked or len(run.folds) == 1)
        plot.line(*precision_recall(folds, _POINTS_ON_A_CURVE), series, model.title)
        points.append((point, series, model.title))
    for point, series, name in points:  # last, so that no line covers them
        plot.marker(point, point, series, f"{name}: break-even {BREAK_EVEN.show(point)}%")
    return plot

"""The sections for per-category splits, which users know as tasks. Each is judged by its ranking."""

from collections.abc import Iterator

import numpy as np

from seqsvm.evaluation.results import ModelResult
from seqsvm.metrics.figures import ROC, ROC50, Figure
from seqsvm.report.blocks import Block, Charts, Paragraph, ReportTable, Row
from seqsvm.report.sections.categories import precision_recall_charts, published_table
from seqsvm.report.sections.category_tables import FIGURES, CategoryTables, largest_names
from seqsvm.report.sections.mistakes import WORTH_A_LOOK, confidence, confidence_headings
from seqsvm.report.sections.run import ITEM_HEADINGS, LISTED, RunView
from seqsvm.report.svg import Axis, Plot

_TABLES = CategoryTables(
    "task", "tasks", FIGURES["roc_auc"], FIGURES["roc50"], {"mean ROC": ROC, "mean ROC50": ROC50}
)


def largest(run: RunView) -> Iterator[Block]:
    yield _TABLES.largest(
        run,
        "Tested counts the members among a task's test items. The means are over all the tasks.",
    )
    yield from published_table(run)


def every_split(run: RunView) -> Iterator[Block]:
    return _TABLES.complete(run)


def curves(run: RunView) -> Iterator[Block]:
    yield Charts(
        "Tasks by score",
        lambda: [_splits_reaching(run, figure) for figure in (_TABLES.first, _TABLES.second)],
        "How many tasks reach each score. A better model's line stays higher for longer.",
        run.titles,
    )
    yield precision_recall_charts(run, largest_names(run))


def _splits_reaching(run: RunView, figure: Figure) -> Plot:
    """A staircase for each model, which drops by one at each split's figure."""
    up = Axis.around("Tasks at or above it", [0, len(run.target.categories)], margin=0)
    plot = Plot("", Axis.fraction(figure.title, 6), up)
    for series, model in enumerate(run.models):
        values = map(figure.of, model.metrics["categories"].values())
        scores = np.sort([value for value in values if value is not None])
        reaching = np.repeat(np.arange(len(scores), -1, -1), 2)[:-1]
        plot.line(np.append(0, np.repeat(scores, 2)), reaching, series, model.title)
    return plot


def highest_non_members(run: RunView) -> Iterator[Block]:
    yield run.tabs(lambda model: [_highest_non_members(run, model)])


def _highest_non_members(run: RunView, model: ModelResult) -> Block:
    predictions = model.predictions
    item, category = np.nonzero(~np.isnan(predictions.scores.dense()) & ~run.truth.toarray())
    if not len(item):
        return Paragraph("No task tests a non-member.")
    tables = (predictions.scores, predictions.probabilities)
    listed = np.lexsort([-table.at(item, category) for table in tables if table is not None])[:LISTED]
    rows: list[Row] = [
        [*run.identify(run.rows[i]), run.target.categories[c], *confidence(model, i, c)]
        for i, c in zip(item[listed], category[listed], strict=True)
    ]
    return ReportTable(
        f"The highest-scoring non-members of {model.title}",
        [*ITEM_HEADINGS, "Task", *confidence_headings(model)],
        rows,
        caption=WORTH_A_LOOK,
        words=3,
    )

"""The ROC curve and average precision, for data with two sides."""

from collections.abc import Iterator

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.data.labels.targets import positive_class
from seqsvm.metrics.ranking import roc_curve
from seqsvm.report.blocks import Block, Charts, ReportTable
from seqsvm.report.sections.category_tables import FIGURES
from seqsvm.report.sections.run import RunView, figure_cells
from seqsvm.report.svg import OTHER, Axis, Plot

_POINTS_ON_A_CURVE = 120


def positive_category(run: RunView) -> int | None:
    """The one to be found: as the settings say, or else the rarer. None unless the data has two sides."""
    target, named = run.target, run.dataset.settings.positive
    name = target.categories[0] if len(target.categories) == 1 else None
    if len(target.categories) == 2 and (rarer := positive_class(None, target, len(run.training_rows))):
        name = named if named in target.categories else rarer
    if name is None or run.best.metrics["categories"][name]["roc_auc"] is None:
        return None
    return target.categories.index(name)


def ranking(run: RunView) -> Iterator[Block]:
    if (positive := positive_category(run)) is None:
        return
    name = run.target.categories[positive]
    entries = [model.metrics["categories"][name] for model in run.models]
    figures = [FIGURES[key] for key in ("roc_auc", "average_precision", "mcc")]
    columns = [figure_cells(figure, list(map(figure.of, entries))) for figure in figures]
    yield ReportTable(
        f"Finding ‘{name}’",
        ["Model", *(figure.heading for figure in figures)],
        [[title, *cells] for title, *cells in zip(run.titles, *columns, strict=True)],
        caption="ROC is the area under the ROC curve: the chance that a member scores above a non-member. "
        "Average precision is the area under the curve of precision against recall. MCC is the correlation "
        f"between label and truth. Guessing gets 0.5, {entries[0]['support'] / len(run.rows):.2g} and 0, and "
        "a perfect model gets 1.",
    )


def roc_curves(run: RunView) -> Iterator[Block]:
    if (positive := positive_category(run)) is None:
        return
    name, area = run.target.categories[positive], FIGURES["roc_auc"]
    areas = [area.show(area.of(model.metrics["categories"][name])) for model in run.models]
    caption = (
        "Going down a model's ranking finds more of the members (up), and lets in more of the non-members "
        "(across). Guessing follows the dashed line."
    )
    if len(run.folds) > 1:
        caption += " The curve is the mean of the folds' own."
    legend = [f"{title} (area {text})" for title, text in zip(run.titles, areas, strict=True)]
    yield Charts(f"ROC curves for ‘{name}’", lambda: [_plot(run, np.array([positive]))], caption, legend)


def _plot(run: RunView, column: Indices) -> Plot:
    plot = Plot("", Axis.fraction("False positive rate", 6), Axis.fraction("True positive rate", 6), 400, 380)
    plot.line([0, 1], [0, 1], OTHER)
    for series, model in run.back_to_front():
        folds = [fold for fold in run.rankings(model, column) if fold.can_be_ranked]
        plot.line(*roc_curve(folds, _POINTS_ON_A_CURVE), series, model.title)
    return plot

"""The learning curve: whether more labels would help."""

from collections.abc import Iterator

import numpy as np

from seqsvm.evaluation.learning_curve import LearningCurve
from seqsvm.metrics.figures import Figure
from seqsvm.report.blocks import Block, Charts, ReportTable, Row
from seqsvm.report.sections.run import RunView, in_prose
from seqsvm.report.svg import Axis, Plot


def figure_of(run: RunView, curve: LearningCurve) -> Figure:
    """How to show the curve's scores."""
    headline = (figure for figure in run.task.headlines if figure.name == curve.measure)
    return next(headline, Figure("", curve.measure, "fraction"))


def learning_curve(run: RunView) -> Iterator[Block]:
    if (curve := run.result.learning_curve) is None:
        return
    figure = figure_of(run, curve)
    title = f"Learning curve of {next(model.title for model in run.models if model.name == curve.model)}"
    caption = (
        f"The model was trained again on fewer items, and tested each time on the same {curve.tested:,} "
        "held-out training items, so the figures may differ from the test set's. If the curve is still "
        "improving at its right end, more labels would help."
    )
    rows: list[Row] = [
        [f"{size:,}", figure.show(score)] for size, score in zip(curve.sizes, curve.scores, strict=True)
    ]
    table = ReportTable(title, ["Training items", figure.heading], rows, caption=caption)
    yield Charts(title, lambda: [_plot(curve, figure)], caption, as_table=table)


def _plot(curve: LearningCurve, figure: Figure) -> Plot:
    heights = np.array(curve.scores) * (100 if figure.style == "percent" else 1)
    # With some room below the last figure, a flat curve looks flat.
    up = Axis.around(figure.heading, [*heights, 0.97 * heights[-1]], 0.1)
    plot = Plot("", Axis.named("Training items", [f"{size:,}" for size in curve.sizes]), up, height=240)
    plot.line(range(len(heights)), heights)
    for place, (size, score) in enumerate(zip(curve.sizes, curve.scores, strict=True)):
        plot.marker(place, heights[place], hint=f"{size:,} items: {in_prose(figure, score)}")
    return plot

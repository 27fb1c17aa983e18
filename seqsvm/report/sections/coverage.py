"""What models gain in precision by giving fewer labels."""

from collections.abc import Iterator

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.evaluation.results import ModelResult
from seqsvm.metrics.coverage import Tally
from seqsvm.metrics.figures import COVERAGE, MICRO_PRECISION
from seqsvm.metrics.marks import first_label, per_item
from seqsvm.metrics.regression import centred_ranks
from seqsvm.report.blocks import Block, Cell, Charts, Paragraph, ReportTable, Row
from seqsvm.report.sections.run import RunView
from seqsvm.report.svg import Axis, Plot

_POINTS_ON_A_CURVE = 100
_LEAST_COVERAGE = 0.05  # the first few labels' precision swings too widely to be worth the room


def labels_given(run: RunView) -> Iterator[Block]:
    """A row for each model that abstains."""
    figures = [COVERAGE, MICRO_PRECISION]
    rows: list[Row] = [
        [model.title, model.withholds, *(Cell(figure.show(figure.of(model.metrics))) for figure in figures)]
        for model in run.models
        if model.withholds
    ]
    if rows and not run.task.joiner:  # lineages have a table of their own
        caption = " ".join(figure.meaning for figure in figures)
        header = ["Model", "Withholds labels", *(figure.heading for figure in figures)]
        yield ReportTable("Labels given", header, rows, caption=caption, words=2)


def caveat(run: RunView) -> Iterator[Block]:
    """It follows the verdict, which would otherwise seem to say that a careful model is a poor one."""
    titles = [model.title for model in run.models if model.withholds]
    if titles and run.task.joiner:
        yield Paragraph(f"Where {' or '.join(titles)} stops early, accuracy counts that as missed.", "quiet")
    elif titles:
        yield Paragraph(
            f"A label that {' or '.join(titles)} withholds counts as missed, except in the precision of the "
            "labels given.",
            "quiet",
        )


def curves(run: RunView) -> Iterator[Block]:
    """For one label an item. In multilabel data the curves of precision against recall say the same."""
    if not run.task.exclusive or len(run.target.categories) < 2:
        return
    yield Charts(
        "Precision against coverage",
        lambda: [_plot(run)],
        "A model that labels only the items that it is surest of covers fewer of them (across), and is right "
        "more often (up). The dot is for the labels that it really gave. To move along the curve, give "
        "--precision to predict or evaluate.",
        run.titles,
    )


def _plot(run: RunView) -> Plot:
    lines = [precision_curve(run, model) for model in run.models]
    dots = [(COVERAGE.of(model.metrics), MICRO_PRECISION.of(model.metrics)) for model in run.models]
    heights = np.concatenate(
        [[1.0], *(precision for _, precision in lines), [up or np.nan for _, up in dots]]
    )
    plot = Plot("", Axis.fraction("Coverage", 6), Axis.around("Precision", heights), 440, 320)
    for series, model in run.back_to_front():
        plot.line(*lines[series], series, model.title)
    for series, (title, (coverage, precision)) in enumerate(zip(run.titles, dots, strict=True)):
        if coverage is not None and precision is not None:
            hint = f"{title}: labels {coverage:.1%} of the items, and {precision:.1%} of those rightly"
            plot.marker(coverage, precision, series, hint)
    return plot


def precision_curve(run: RunView, model: ModelResult) -> tuple[Floats, Floats]:
    """Coverage and precision, going down the items that the model can label, from the one it is surest of."""
    items = run.scored(model)
    categories, scores = items.scores.best(2)
    labels, answered = first_label(items.chosen), per_item(items.chosen) > 0
    if items.probabilities is None:
        confidences: Floats = np.zeros(len(labels))
        for rows in run.folds:  # each fold's scores have their own scale
            lead = scores[rows, 0] - scores[rows, 1]
            confidences[rows] = centred_ranks(lead) / len(lead)
    else:
        categories, probabilities = items.probabilities.best(1)
        confidences = probabilities[:, 0]
    labels = np.where(answered, labels, categories[:, 0])
    if model.withholds:  # it could have given more labels, though not where it has no evidence at all
        answered |= scores[:, 0] > scores[:, 1]
    is_right = labels == first_label(items.truth)
    tally = Tally.of(confidences[answered], is_right[answered], most_cuts=len(labels))
    least = _LEAST_COVERAGE * len(labels)
    given = np.linspace(least, answered.sum(), _POINTS_ON_A_CURVE if answered.sum() > least else 0)
    # Tied items, such as all those on which kNN's vote is unanimous, are taken as if in a random order.
    right = np.interp(given, np.append(0, tally.given), np.append(0, tally.right))
    return given / len(labels), right / given

"""Where a classifier goes wrong: what it confuses, what it is wrongly sure of, and its probabilities."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.wording import count
from seqsvm.evaluation.results import ModelResult
from seqsvm.metrics.figures import BRIER, LOG_LOSS
from seqsvm.report.blocks import Block, Cell, Charts, Paragraph, ReportTable, Row, number, shortened
from seqsvm.report.sections.run import LISTED, NONE, RunView, compared
from seqsvm.report.svg import OTHER, Axis, Plot

WORTH_A_LOOK = "Worth a look: where a good model is sure and wrong, the fault may lie in the label."

_MATRIX_SIZE = 20
_HINTED_CELLS = 200
_PROBABILITY_BINS = 10
_FEWEST_IN_BIN = 5


def wrong_labels(run: RunView) -> Iterator[Block]:
    def of_model(model: ModelResult) -> Iterator[Block]:
        chosen = model.predictions.chosen
        assert chosen is not None
        yield from _confusion(run, model, chosen)
        yield from _most_confident(run, model, chosen)

    yield run.tabs(of_model)


def confusion_counts(truth: Mask, chosen: Mask) -> Indices:
    """The confusion matrix, with a row for each true category, and the hits on its diagonal.

    Any other cell counts the items that missed the row's category and were wrongly given the column's. A
    last column counts those that missed it and got nothing in its place.
    """
    missed, wrong = truth & ~chosen, chosen & ~truth
    instead = np.column_stack([wrong, ~wrong.any(axis=1)])
    counts: Indices = (sparse.csr_array(missed).T.astype(np.int64) @ sparse.csr_array(instead)).toarray()
    np.fill_diagonal(counts, (truth & chosen).sum(axis=0))
    return counts


def _confusion(run: RunView, model: ModelResult, chosen: Mask) -> Iterator[Block]:
    names, size = [*run.target.categories, NONE], len(run.target.categories)
    counts, support = confusion_counts(run.truth, chosen), np.maximum(run.truth.sum(axis=0), 1)
    errors = counts * ~np.eye(size, size + 1, dtype=bool)
    errors[:, size] = 0  # giving no label confuses nothing
    worst = np.argsort(-errors, axis=None, kind="stable")[: np.count_nonzero(errors)]
    shown, title = list(range(size)), f"Confusion matrix of {model.title}"
    if size > _MATRIX_SIZE:
        yield Charts(
            f"All {size:,} categories",
            lambda: [_overview(names, counts, support, worst[:_HINTED_CELLS])],
            "Right labels lie on the diagonal, in blue, and wrong ones off it, in orange. The darker a "
            "square, the larger its share of the row. The last column is for no label. Point at a square on "
            "the diagonal, or a common mistake, to see its categories.",
        )
        # Taking the categories of the commonest confusions keeps both halves of each pair in view.
        paired = dict.fromkeys(np.column_stack(np.divmod(worst, size + 1)).ravel().tolist())
        shown = sorted([category for category in paired if category < size][:_MATRIX_SIZE])
        title += f", for the {count(len(shown), 'category', 'categories')} most confused"
    columns = [*shown, size] if counts[shown, size].any() else shown

    def cell(row: int, column: int) -> Cell:
        items = counts[row, column]
        share = (items / support[row]) ** 0.5
        return Cell(f"{items:,}" if items else "", shade=share if row == column else -share)

    rows: list[Row] = [[names[row], *(cell(row, column) for column in columns)] for row in shown]
    caption = "Rows are the true categories and columns the labels given."
    if run.task.overlapping:
        caption += (
            " Off the diagonal are items that missed the row's label and got the column's in its place."
        )
    if rows:
        header = ["", *(shortened(names[column], 24) for column in columns)]
        yield ReportTable(title, header, rows, caption=caption, style="matrix")
    if size > _MATRIX_SIZE and len(worst):
        rows = [
            [
                names[row],
                names[column],
                number(errors[row, column]),
                f"{errors[row, column] / support[row]:.1%}",
            ]
            for row, column in zip(*np.divmod(worst[:LISTED], size + 1), strict=True)
        ]
        yield ReportTable(
            "The commonest confusions", ["Truth", "Given", "Items", "Of the category"], rows, words=2
        )


def _overview(names: list[str], counts: Indices, support: Indices, hinted: Indices) -> Plot:
    across, down = Axis.named("Label given", names, 9, 10), Axis.named("True category", names[:-1], 44, 14)
    plot = Plot("", across, Axis(down.title, down.high, down.low, down.ticks), 760, 700)
    row, column = np.nonzero(counts)
    corners = np.column_stack([column - 0.5, row - 0.5, column + 0.5, row + 0.5])
    opacity = 0.2 + 0.8 * np.ceil(5 * np.sqrt(counts[row, column] / support[row])) / 5
    named = np.isin(row * len(names) + column, hinted) | (row == column)
    hints = {
        cell: f"{names[true]} given {names[given]}: {counts[true, given]:,} of {support[true]:,}"
        for cell, true, given in zip(np.flatnonzero(named), row[named], column[named], strict=True)
    }
    for level in np.unique(opacity):
        plot.boxes(corners[~named & (opacity == level)], 1, level)
        for series, side in enumerate([row == column, row != column]):
            cells = np.flatnonzero(named & side & (opacity == level))
            plot.boxes(corners[cells], series, level, [hints[cell] for cell in cells])
    return plot


def _most_confident(run: RunView, model: ModelResult, chosen: Mask) -> Iterator[Block]:
    item, category = np.nonzero(chosen & ~run.truth)
    if not len(item):
        missed = int(np.count_nonzero(run.truth & ~chosen))
        but = f", but missed {missed:,}" if missed else ""
        yield Paragraph(f"{model.title} gave no wrong label{but}.")
        return
    predictions = model.predictions
    keys = [_depth_in_fold(run, predictions.scores, chosen, item, category)]
    if predictions.probabilities is not None:  # the last key sorts first
        keys.append(-predictions.probabilities[item, category])
    listed = np.lexsort(keys)[:LISTED]
    rows: list[Row] = [
        [
            *run.identify(run.rows[i]),
            run.labels(run.rows[i]),
            run.target.categories[c],
            *confidence(model, i, c),
        ]
        for i, c in zip(item[listed], category[listed], strict=True)
    ]
    caption = WORTH_A_LOOK
    if len(run.folds) > 1 and predictions.probabilities is None:
        caption += " Each fold's scores have their own scale, so the order is by rank within the fold."
    yield ReportTable(
        f"The most confident mistakes of {model.title}",
        ["Item", "", "Truth", "Given", *confidence_headings(model)],
        rows,
        caption=caption,
        words=4,
    )


def _depth_in_fold(run: RunView, scores: Floats, chosen: Mask, item: Indices, category: Indices) -> Floats:
    """For some (item, category) pairs: the share of the labels given in their fold that score higher."""
    depth = np.zeros(len(item))
    given_item, given_category = np.nonzero(chosen)
    given_scores, fold = scores[given_item, given_category], run.models[0].predictions.split
    for fold_number in np.unique(fold[item]):
        given, here = np.sort(given_scores[fold[given_item] == fold_number]), fold[item] == fold_number
        depth[here] = 1 - given.searchsorted(scores[item[here], category[here]], "right") / len(given)
    return depth


def confidence_headings(model: ModelResult) -> list[str]:
    return ["Score"] if model.predictions.probabilities is None else ["Score", "Probability"]


def confidence(model: ModelResult, item: int, category: int) -> list[str]:
    """A tested item's score for a category, and its probability if the model gives those."""
    tables = (model.predictions.scores, model.predictions.probabilities)
    values = [table[item, category] for table in tables if table is not None]
    return ["" if np.isnan(value) else f"{value:z.3f}" for value in values]


def calibration(run: RunView) -> Iterator[Block]:
    models = [model for model in run.models if model.predictions.probabilities is not None]
    if not models:
        return
    figures = [LOG_LOSS, BRIER]
    columns = [compared(figure, [figure.of(model.metrics) for model in models]) for figure in figures]
    yield ReportTable(
        "",
        ["Model", *(figure.title for figure in figures)],
        [[model.title, *cells] for model, *cells in zip(models, *columns, strict=True)],
        caption="Lower is better for both. Log loss is the harder on a model that is sure and wrong.",
    )
    yield Charts(
        "Reliability",
        lambda: [_reliability(run)],
        "Probabilities can be taken at face value where the line follows the diagonal. Below it the model is "
        f"too sure. Ranges with fewer than {_FEWEST_IN_BIN} cases are left out.",
        [model.title if model in models else "" for model in run.models],
    )


def _reliability(run: RunView) -> Plot:
    plot = Plot(
        "", Axis.fraction("Probability stated", 6), Axis.fraction("Share that were true", 6), 380, 350
    )
    plot.line([0, 1], [0, 1], OTHER)
    for series, model in enumerate(run.models):
        if (probabilities := model.predictions.probabilities) is None:
            continue
        tested = ~np.isnan(model.predictions.scores) & ~np.isnan(probabilities)
        stated, actual = probabilities[tested], run.truth[tested]
        bins = np.minimum((stated * _PROBABILITY_BINS).astype(np.intp), _PROBABILITY_BINS - 1)
        sizes = np.bincount(bins)
        full = sizes >= _FEWEST_IN_BIN
        means, shares = (np.bincount(bins, values)[full] / sizes[full] for values in (stated, actual))
        plot.line(means, shares, series, model.title)
        for mean, share, size in zip(means, shares, sizes[full], strict=True):
            plot.marker(
                mean, share, series, f"{model.title}: {share:.0%} of {size:,} cases stated at {mean:.0%}"
            )
    return plot

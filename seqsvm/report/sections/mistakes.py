"""Where a classifier goes wrong: what it confuses, what it is wrongly sure of, and its probabilities."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Indices, Mask
from seqsvm.core.wording import count
from seqsvm.evaluation.headlines import Figure
from seqsvm.evaluation.results import ModelResult
from seqsvm.report.blocks import Block, Cell, Charts, Row, Table, Text, number, shortened
from seqsvm.report.sections.run import NONE, Run, compared
from seqsvm.report.svg import OTHER, Axis, Plot

_MATRIX_SIZE = 20
_LISTED = 10
_HINTED_CELLS = 200
_PROBABILITY_BINS = 10
_FEWEST_IN_BIN = 5


def mistakes(run: Run) -> Iterator[Block]:
    def of_model(model: ModelResult) -> Iterator[Block]:
        chosen = model.predictions.chosen
        assert chosen is not None
        if not run.tasks:
            yield from _confusion(run, model, chosen)
        yield from _most_confident(run, model, chosen)

    if run.classifies:
        yield run.tabs(of_model)


def confusion_counts(truth: Mask, chosen: Mask) -> Indices:
    """Members of the row's category that missed it and were wrongly given the column's, or, in the last
    column, nothing in its place. Hits lie on the diagonal. With one label each it is the usual matrix.
    """
    missed, wrong = truth & ~chosen, chosen & ~truth
    instead = np.column_stack([wrong, ~wrong.any(axis=1)])
    counts: Indices = (sparse.csr_array(missed).T.astype(np.int64) @ sparse.csr_array(instead)).toarray()
    np.fill_diagonal(counts, (truth & chosen).sum(axis=0))
    return counts


def _confusion(run: Run, model: ModelResult, chosen: Mask) -> Iterator[Block]:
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
    if run.target.task == "multilabel":
        caption += (
            " Off the diagonal are items that missed the row's label and got the column's in its place."
        )
    if rows:
        header = ["", *(shortened(names[column], 24) for column in columns)]
        yield Table(title, header, rows, caption=caption, style="matrix")
    if size > _MATRIX_SIZE and len(worst):
        rows = [
            [
                names[row],
                names[column],
                number(errors[row, column]),
                f"{errors[row, column] / support[row]:.1%}",
            ]
            for row, column in zip(*np.divmod(worst[:_LISTED], size + 1), strict=True)
        ]
        yield Table("The commonest confusions", ["Truth", "Given", "Items", "Of the category"], rows, words=2)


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


def _most_confident(run: Run, model: ModelResult, chosen: Mask) -> Iterator[Block]:
    scores, probabilities = model.predictions.scores, model.predictions.probabilities
    # A task is judged by its ranking, so there the mistakes are the non-members that rank highest.
    item, category = np.nonzero((~np.isnan(scores) if run.tasks else chosen) & ~run.truth)
    if not len(item):
        missed = int(np.count_nonzero(run.truth & ~chosen))
        yield Text(f"{model.title} gave no wrong label{f', but missed {missed:,}' if missed else ''}.")
        return
    measures = {"Score": scores} | ({} if probabilities is None else {"Probability": probabilities})
    order = np.lexsort([-measure[item, category] for measure in measures.values()])[:_LISTED]
    rows = [
        [
            *run.identify(run.rows[i]),
            *([] if run.tasks else [run.labels(run.rows[i])]),
            run.target.categories[c],
            *("" if np.isnan(measure[i, c]) else f"{measure[i, c]:z.3f}" for measure in measures.values()),
        ]
        for i, c in zip(item[order], category[order], strict=True)
    ]
    words = ["Item", "", *(["Task"] if run.tasks else ["Truth", "Given"])]
    yield Table(
        f"The {'highest-scoring non-members' if run.tasks else 'most confident mistakes'} of {model.title}",
        [*words, *measures],
        rows,
        caption="Worth a look: where a good model is sure and wrong, the fault may lie in the label.",
        words=len(words),
    )


def calibration(run: Run) -> Iterator[Block]:
    models = [model for model in run.models if model.predictions.probabilities is not None]
    if not models:
        return
    figures = [Figure("log_loss", "log loss", "amount", True), Figure("brier", "Brier score", "amount", True)]
    columns = [compared(figure, [figure.of(model.metrics) for model in models]) for figure in figures]
    yield Table(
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


def _reliability(run: Run) -> Plot:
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

"""Which categories a classifier takes for which."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.wording import count
from seqsvm.evaluation.results import ModelResult
from seqsvm.metrics.marks import in_both, pairs_of, per_category, per_item, with_column_for_none, without
from seqsvm.report.blocks import Block, Cell, Charts, ReportTable, Row, number, shortened
from seqsvm.report.sections.run import LISTED, MOST_CATEGORIES, RunView
from seqsvm.report.svg import Axis, Plot
from seqsvm.tasks.base import NONE

_MATRIX_SIZE = 20
_HINTED_CELLS = 200


def confusion_counts(truth: Sparse, chosen: Sparse) -> Sparse:
    """The confusion matrix, with a row for each true category, and the hits on its diagonal.

    Any other cell counts the items that missed the row's category and were wrongly given the column's. A
    last column counts those that missed it and got nothing in its place.
    """
    missed, wrong, size = without(truth, chosen), without(chosen, truth), truth.shape[1]
    instead = sparse.hstack([wrong, sparse.csr_array(per_item(wrong)[:, None] == 0)], format="csr")
    hits = sparse.diags_array(per_category(in_both(truth, chosen)), shape=(size, size + 1), dtype=np.int64)
    return sparse.csr_array(missed.T.astype(np.int64) @ instead + hits).sorted_indices()


def confusion(run: RunView, model: ModelResult, chosen: Sparse) -> Iterator[Block]:
    tested = run.task.with_class_for_none(run.target.take(run.rows))
    if tested.last_is_none:
        chosen = with_column_for_none(chosen)
    names, size = [*tested.categories, NONE], len(tested.categories)
    counts, support = confusion_counts(tested.members, chosen), np.maximum(tested.sizes, 1)
    true, given = pairs_of(counts)
    errors = np.flatnonzero((true != given) & (given < size))  # giving no label confuses nothing
    worst = errors[np.argsort(-counts.data[errors], kind="stable")]
    shown, title = list(range(size)), f"Confusion matrix of {model.title}"
    if _MATRIX_SIZE < size <= MOST_CATEGORIES:
        yield Charts(
            f"All {size:,} categories",
            lambda: [_overview(names, counts, support, worst[:_HINTED_CELLS])],
            "Right labels lie on the diagonal, in blue, and wrong ones off it, in orange. The darker a "
            "square, the larger its share of the row. The last column is for no label. Point at a square on "
            "the diagonal, or a common mistake, to see its categories.",
        )
    if size > _MATRIX_SIZE:
        # Taking the categories of the commonest confusions keeps both halves of each pair in view.
        paired = dict.fromkeys(np.column_stack([true[worst], given[worst]]).ravel().tolist())
        shown = sorted(list(paired)[:_MATRIX_SIZE])
        title += f", for the {count(len(shown), 'category', 'categories')} most confused"
    if shown:
        yield _matrix(run, title, names, counts, support, shown)
    if size > _MATRIX_SIZE and len(worst):
        rows = [
            [names[row], names[column], number(items), f"{items / support[row]:.1%}"]
            for row, column, items in zip(
                *(part[worst[:LISTED]] for part in (true, given, counts.data)), strict=True
            )
        ]
        yield ReportTable(
            "The commonest confusions", ["Truth", "Given", "Items", "Of the category"], rows, words=2
        )


def _matrix(
    run: RunView, title: str, names: list[str], counts: Sparse, support: Indices, shown: list[int]
) -> ReportTable:
    size = counts.shape[0]
    by_row = dict(zip(shown, counts[shown].toarray(), strict=True))
    columns = [*shown, size] if any(row[size] for row in by_row.values()) else shown

    def cell(row: int, column: int) -> Cell:
        items = by_row[row][column]
        share = (items / support[row]) ** 0.5
        return Cell(f"{items:,}" if items else "", shade=share if row == column else -share)

    rows: list[Row] = [[names[row], *(cell(row, column) for column in columns)] for row in shown]
    caption = "Rows are the true categories and columns the labels given."
    if run.task.overlapping:
        caption += (
            " Off the diagonal are items that missed the row's label and got the column's in its place."
        )
    header = ["", *(shortened(names[column], 24) for column in columns)]
    return ReportTable(title, header, rows, caption=caption, style="matrix")


def _overview(names: list[str], counts: Sparse, support: Indices, hinted: Indices) -> Plot:
    """`hinted` are places in `counts.data`."""
    across, down = Axis.named("Label given", names, 9, 10), Axis.named("True category", names[:-1], 44, 14)
    plot = Plot("", across, Axis(down.title, down.high, down.low, down.ticks), 760, 700)
    row, column = pairs_of(counts)
    corners = np.column_stack([column - 0.5, row - 0.5, column + 0.5, row + 0.5])
    opacity = 0.2 + 0.8 * np.ceil(5 * np.sqrt(counts.data / support[row])) / 5
    named = np.isin(np.arange(counts.nnz), hinted) | (row == column)
    hints = {
        cell: f"{names[true]} given {names[given]}: {counts.data[cell]:,} of {support[true]:,}"
        for cell, true, given in zip(np.flatnonzero(named), row[named], column[named], strict=True)
    }
    for level in np.unique(opacity):
        plot.boxes(corners[~named & (opacity == level)], 1, level)
        for series, side in enumerate([row == column, row != column]):
            cells = np.flatnonzero(named & side & (opacity == level))
            plot.boxes(corners[cells], series, level, [hints[cell] for cell in cells])
    return plot

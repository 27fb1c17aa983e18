"""Which categories a classifier takes for which."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Sparse
from seqsvm.core.wording import count
from seqsvm.evaluation.results import ModelResult
from seqsvm.metrics.marks import in_both, pairs_of, per_category, per_item, with_column_for_none, without
from seqsvm.report.blocks import Block, Charts, ReportTable, Row, number
from seqsvm.report.sections.run import LISTED, RunView
from seqsvm.report.svg.matrix import ConfusionMatrix
from seqsvm.tasks.base import NONE

_LARGEST_WHOLE, _MOST_CONFUSED = 20, 10
_LONGEST_HEADING = 14  # letters; with longer names the columns are numbered


def confusion_counts(truth: Sparse, chosen: Sparse) -> Sparse:
    """The confusion matrix, with a row for each true category, and the hits on its diagonal.

    Any other cell counts the items that missed the row's category and were wrongly given the column's. A
    last column counts those that missed it and got nothing in its place.
    """
    missed, wrong, size = without(truth, chosen), without(chosen, truth), truth.shape[1]
    instead = sparse.hstack([wrong, sparse.csr_array(per_item(wrong)[:, None] == 0)], format="csr")
    hits = sparse.diags_array(per_category(in_both(truth, chosen)), shape=(size, size + 1), dtype=np.int64)
    return sparse.csr_array(missed.T.astype(np.int64) @ instead + hits).sorted_indices()


class Confusion(NamedTuple):
    truth: int
    given: int
    items: int


class Confusions:
    """One model's `confusion_counts`. `names` are its columns', and `support` counts each row's items."""

    def __init__(self, run: RunView, model: ModelResult) -> None:
        tested, chosen = run.task.with_class_for_none(run.target.take(run.rows)), run.scored(model).chosen
        if tested.last_is_none:
            chosen = with_column_for_none(chosen)
        self.names, self.size = [*tested.categories, NONE], len(tested.categories)
        self.counts, self.support = confusion_counts(tested.members, chosen), np.maximum(tested.sizes, 1)
        true, given = pairs_of(self.counts)
        errors = np.flatnonzero((true != given) & (given < self.size))  # a withheld label confuses nothing
        worst = errors[np.argsort(-self.counts.data[errors], kind="stable")]
        self._worst = np.column_stack([true, given, self.counts.data])[worst].tolist()

    def commonest(self) -> Iterator[Confusion]:
        """All of them, from the commonest."""
        return map(Confusion._make, self._worst)


def confusion(run: RunView, model: ModelResult) -> Iterator[Block]:
    found, title = Confusions(run, model), f"Confusion matrix of {model.title}"
    if found.size <= _LARGEST_WHOLE:
        yield _matrix(run, title, found, list(range(found.size)))
        return
    # Taking the categories of the commonest confusions puts the two halves of each pair side by side.
    shown: dict[int, None] = {}
    for truth, given, items in found.commonest():
        if items < 2 or len(shown) > _MOST_CONFUSED - 2:  # a mistake made once is no pattern
            break
        shown |= {truth: None, given: None}
    if shown:
        title += f", for the {count(len(shown), 'category', 'categories')} most confused"
        yield _matrix(run, title, found, list(shown))
    rows: list[Row] = [
        [
            *(run.named(found.names[each]) for each in (truth, given)),
            number(items),
            f"{items / found.support[truth]:.1%}",
        ]
        for truth, given, items in islice(found.commonest(), LISTED)
    ]
    if rows:
        header = ["Truth", "Given", "Items", "Of the category"]
        yield ReportTable(f"The commonest confusions of {model.title}", header, rows, words=2)


def _matrix(run: RunView, title: str, found: Confusions, shown: list[int]) -> Charts:
    of_rows = found.counts[shown].toarray()
    columns = [*shown, found.size] if of_rows[:, -1].any() else shown
    counts = of_rows[:, columns]
    names, headings = ([run.named(found.names[each]).text for each in side] for side in (shown, columns))
    if max(map(len, names), default=0) > _LONGEST_HEADING:
        headings[: len(shown)] = [str(place) for place in range(1, len(shown) + 1)]
        names = [f"{name} ({place})" for place, name in enumerate(names, 1)]
    caption = "Rows are the true categories and columns the labels given. Each square counts items."
    if run.task.overlapping:
        caption += (
            " Off the diagonal are items that missed the row's label and got the column's in its place."
        )
    rows: list[Row] = [
        [name, *(f"{items:,}" if items else "" for items in row)]
        for name, row in zip(names, counts, strict=True)
    ]
    return Charts(
        title,
        lambda: [ConfusionMatrix(names, headings, counts, counts / found.support[shown, None])],
        caption,
        as_table=ReportTable(title, ["Truth", *headings], rows, caption=caption),
    )

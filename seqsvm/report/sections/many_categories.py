"""What a report says in place of a row for each category, when there are too many to list."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from seqsvm.metrics.arithmetic import mean
from seqsvm.metrics.figures import MACRO_F1
from seqsvm.metrics.marks import per_category
from seqsvm.metrics.tables.keeping import BEST
from seqsvm.report.blocks import Block, Paragraph, ReportTable, Row, number
from seqsvm.report.sections.run import MOST_CATEGORIES, RunView, figure_cells

_BAND_STARTS = (0, 1, 2, 3, 5, 10, 20, 100)


def scores_left_out(run: RunView) -> Iterator[Block]:
    table = run.models[0].predictions.scores
    if not table.is_whole:
        items, categories = table.shape
        yield Paragraph(
            f"{items:,} test items in {categories:,} categories are too many to keep every score, so the "
            f"scores files have each item's best {BEST}. Accuracy, precision, recall, F1 and MCC are exact. "
            "Break-even nearly always is. ROC, the curves and the figures of probabilities rest partly on a "
            "sample of the other scores, and are rough for any one small category.",
            "quiet",
        )


def by_size(run: RunView) -> Iterator[Block]:
    """F1 against the size of a category, since most of so many are small."""
    if len(run.largest_first) <= MOST_CATEGORIES:
        return
    sizes = run.training_sizes
    heading = "Members" if len(run.training_rows) == len(run.target) else "Training members"
    tested = per_category(run.truth)
    rows: list[Row] = []
    for low, high in pairwise([*_BAND_STARTS, np.inf]):
        columns = np.flatnonzero((low <= sizes) & (sizes < high) & (tested > 0))
        if not len(columns):
            continue
        names = [run.target.categories[column] for column in columns]
        means = [mean(model.metrics["categories"][name]["f1"] for name in names) for model in run.models]
        counts = [number(len(names)), number(int(tested[columns].sum()))]
        rows.append([_band_in_words(low, high), *counts, *figure_cells(MACRO_F1, means)])
    yield ReportTable(
        "Mean F1 % by the size of the category",
        [heading, "How many", "Tested", *run.titles],
        rows,
        caption="Only categories with a tested member are counted. A model can never give a category of "
        "which it was shown no member.",
    )


def _band_in_words(low: float, high: float) -> str:
    if high == np.inf:
        return f"{low} or more"
    return str(low) if high == low + 1 else f"{low} to {high - 1}"

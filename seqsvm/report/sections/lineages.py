"""How far down the tree each model gets, and how often it gives a wrong name."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from seqsvm.core.lineages import ranks_of
from seqsvm.evaluation.results import ModelResult
from seqsvm.metrics.entries import LevelEntry
from seqsvm.metrics.figures import ACCURACY, EXACTLY_RIGHT, GOES_FURTHER, NO_WRONG_NAME, STOPS_EARLY
from seqsvm.metrics.lineages import Marking
from seqsvm.metrics.marks import first_label
from seqsvm.report.blocks import Block, Paragraph, ReportTable, Row, number
from seqsvm.report.sections.run import LISTED, RunView, figure_cells
from seqsvm.tasks.base import NONE


def as_wholes(run: RunView) -> Iterator[Block]:
    """A row for each model."""
    figures = [EXACTLY_RIGHT, STOPS_EARLY, NO_WRONG_NAME]
    if any(GOES_FURTHER.of(model.metrics) for model in run.models):
        figures.insert(2, GOES_FURTHER)
    columns = [figure_cells(figure, [figure.of(model.metrics) for model in run.models]) for figure in figures]
    rows = [[title, *cells] for title, *cells in zip(run.titles, *columns, strict=True)]
    caption = " ".join(figure.meaning for figure in figures if figure.meaning)
    yield ReportTable("Lineages", ["Model", *(figure.heading for figure in figures)], rows, caption=caption)
    for model in run.models:
        if model.withholds:
            yield Paragraph(f"{model.title} withholds names {model.withholds}.", "quiet")


def by_rank(run: RunView) -> Iterator[Block]:
    """A row for each rank, and a column for each model."""
    rows: list[Row] = []
    for levels in zip(*(model.metrics["levels"] for model in run.models), strict=True):
        precisions = [ACCURACY.show(level["precision"]) for level in levels]
        cells = figure_cells(ACCURACY, [level["accuracy"] for level in levels], precisions)
        rows.append([_rank(levels[0]), number(levels[0]["support"]), *cells])
    yield ReportTable(
        "Right name % at each rank",
        ["Rank", "Test items", *run.titles],
        rows,
        caption="A rank counts the test items whose label reaches it. The first figure is the share of them "
        "that got the right name there. The second is the share of the names given that were right.",
        pair=("right", "precision"),
    )


def wrong_names(run: RunView) -> Iterator[Block]:
    yield run.tabs(lambda model: _commonest_wrong_names(run, model))


def _commonest_wrong_names(run: RunView, model: ModelResult) -> Iterator[Block]:
    items, joiner = run.scored(model), run.task.joiner
    assert joiner is not None
    wrong, lineages = Marking.of_items(items, joiner).wrong, [*items.categories, NONE]
    truth, given = first_label(items.truth), first_label(items.chosen)
    partings: Counter[tuple[int, str, str, str]] = Counter()
    for item in np.flatnonzero(wrong.any(axis=1)):
        rank = int(wrong[item].argmax())
        true_names, given_names = (ranks_of(lineages[labels[item]], joiner) for labels in (truth, given))
        partings[rank, joiner.join(true_names[:rank]), true_names[rank], given_names[rank]] += 1
    if not partings:
        yield Paragraph(f"{model.title} gave no wrong name.")
        return
    levels = model.metrics["levels"]
    rows: list[Row] = [
        [_rank(levels[rank]), run.named(within), *names, number(times)]
        for (rank, within, *names), times in partings.most_common(LISTED)
    ]
    yield ReportTable(
        f"The commonest wrong names of {model.title}",
        ["Rank", "Within", "Truth", "Given", "Items"],
        rows,
        caption="Each wrong lineage counts once, at the first rank where it parts from the truth.",
        words=4,
    )


def _rank(level: LevelEntry) -> str:
    return f"{level['level']} {level['name'] or ''}".rstrip()

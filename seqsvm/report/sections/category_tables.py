"""Tables with a row for each category, which ordinary splits and per-category splits both have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from seqsvm.core.wording import count
from seqsvm.evaluation.results import ModelResult
from seqsvm.metrics.entries import BinaryFigures
from seqsvm.metrics.figures import Figure
from seqsvm.report.blocks import Block, Cell, Paragraph, ReportTable, Row, number
from seqsvm.report.sections.run import LISTED, RunView, figure_cells, with_best_in_bold

FIGURES = {
    figure.key: figure
    for figure in [
        Figure("break_even", "break-even"),
        Figure("f1", "F1"),
        Figure("precision", "precision"),
        Figure("recall", "recall"),
        Figure("mcc", "MCC", "fraction"),
        Figure("roc_auc", "ROC", "fraction"),
        Figure("roc50", "ROC50", "fraction"),
        Figure("average_precision", "average precision", "fraction"),
    ]
}
"""The figures of one category, by their keys in its entry."""


def largest_names(run: RunView) -> list[str]:
    """In the published order if there is one, so that the two tables line up."""
    published = list(run.dataset.published["rows"]) if run.dataset.published else []
    if published and set(published) <= set(run.target.categories):
        return published
    return [run.target.categories[category] for category in run.largest_first[:LISTED]]


@dataclass(frozen=True)
class CategoryTables:
    """Tables that compare the models on one figure, with a second beside it."""

    noun: str
    """What a row is called."""
    plural: str
    first: Figure
    second: Figure
    averages: Mapping[str, Figure]
    """The rows of the footer, by title."""

    def largest(self, run: RunView, caption: str) -> ReportTable:
        names, total = largest_names(run), len(run.largest_first)
        which = count(total, self.noun, self.plural)
        if len(names) < total:
            which = f"{len(names)} largest of {which}"
        return ReportTable(
            f"{self.first.heading} in the {which}",
            self._header(run),
            self._rows(run, names),
            self._footer(run),
            caption,
            pair=self._pair,
        )

    def complete(self, run: RunView) -> Iterator[Block]:
        """Every category: the models side by side, and then all the figures of each model."""
        names = [run.target.categories[category] for category in run.listed]
        if len(names) < len(run.largest_first):
            yield Paragraph(
                f"These are the {len(names)} largest of the {len(run.largest_first):,} {self.plural}. "
                "The averages are over all of them, and metrics.json has the figures of each."
            )
        if len(names) > LISTED and len(run.models) > 1:
            title, rows = f"{self.first.heading} by model", self._rows(run, names)
            yield ReportTable(
                title, self._header(run), rows, self._footer(run), style="sortable", pair=self._pair
            )
        yield run.tabs(lambda model: [_every_figure(run, model, names)])

    @property
    def _pair(self) -> tuple[str, str]:
        return self.first.name, self.second.name

    def _header(self, run: RunView) -> Row:
        return [self.noun.capitalize(), "Tested", *run.titles]

    def _rows(self, run: RunView, names: Sequence[str]) -> list[Row]:
        rows: list[Row] = []
        for name in names:
            entries = [model.metrics["categories"][name] for model in run.models]
            asides = [self.second.show(self.second.of(entry)) for entry in entries]
            cells = figure_cells(self.first, [self.first.of(entry) for entry in entries], asides)
            rows.append([run.named(name), number(entries[0]["support"]), *cells])
        return rows

    def _footer(self, run: RunView) -> list[Row]:
        rows: list[Row] = []
        for title, figure in self.averages.items():
            cells = figure_cells(figure, [figure.of(model.metrics) for model in run.models])
            rows.append(
                [title, "", *(with_best_in_bold(figure, cells) if figure in run.task.leading else cells)]
            )
        return rows


def _every_figure(run: RunView, model: ModelResult, names: Sequence[str]) -> ReportTable:
    def cells(entry: BinaryFigures) -> list[Cell]:
        values = [(figure, figure.of(entry)) for figure in FIGURES.values()]
        return [Cell(figure.show(value), value=value) for figure, value in values]

    entries = model.metrics["categories"]
    return ReportTable(
        f"Every figure for {model.title}",
        ["Category", "Tested", *(figure.heading for figure in FIGURES.values())],
        [[run.named(name), number(entries[name]["support"]), *cells(entries[name])] for name in names],
        [
            ["micro-average", "", *cells(model.metrics["micro"])],
            ["macro-average", "", *cells(model.metrics["macro"])],
        ],
        "Tested counts the category's members among the test items. Precision is the share of the labels "
        "given that were right, and recall the share of the members that were found. MCC is the "
        "correlation between label and truth. A dash is undefined.",
        style="sortable",
    )

"""The top of the report: what was tested, how each model did, and what to beware of."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from seqsvm.core.wording import listed
from seqsvm.metrics.entries import ComparisonEntry, ModelEntry, PairedTest
from seqsvm.metrics.figures import Figure
from seqsvm.report.blocks import Block, Cell, Paragraph, ReportTable, Row, Tabs, number
from seqsvm.report.sections.guessing import guess
from seqsvm.report.sections.run import RunView, figure_cells, in_prose, with_best_in_bold
from seqsvm.report.svg import Axis, Plot
from seqsvm.tasks.base import Task


def scoreboard(
    task: Task, entries: Mapping[str, ModelEntry], comparison: ComparisonEntry | None
) -> ReportTable:
    """The headline figures of the models in `entries`, which is keyed by title."""
    figures = task.headlines
    columns = [_column(task, figure, list(entries.values())) for figure in figures]
    header = [Cell(figure.heading, "95% interval" if comparison else "") for figure in figures]
    meanings = [figure.meaning for figure in figures if figure.meaning]
    if comparison:
        meanings.append(
            f"The intervals come from resampling the {comparison['units']:,} tested "
            f"{comparison['resampled']}, and show how far a figure might move on other data of the same kind."
        )
    if any(cell.strong for column in columns for cell in column):
        meanings.append(f"Bold marks the best {listed([figure.name for figure in task.leading])}.")
    rows = [[title, *cells] for title, *cells in zip(entries, *columns, strict=True)]
    plot = partial(_ranges, figures[0], entries) if comparison and len(entries) > 1 else None
    return ReportTable("Test results", ["Model", *header], rows, caption=" ".join(meanings), beside=plot)


def _column(task: Task, figure: Figure, entries: Sequence[ModelEntry]) -> list[Cell]:
    intervals = [_interval_text(figure, entry) for entry in entries]
    cells = figure_cells(figure, [figure.of(entry) for entry in entries], intervals)
    return with_best_in_bold(figure, cells) if figure in task.leading else cells


def _interval(figure: Figure, entry: ModelEntry) -> list[float]:
    return entry.get("intervals", {}).get(figure.key) or []


def _interval_text(figure: Figure, entry: ModelEntry) -> str:
    ends = _interval(figure, entry)
    dash = " to " if any(end < 0 for end in ends) else "–"  # a dash beside a minus sign is hard to read
    return dash.join(map(figure.show, ends))


def _ranges(figure: Figure, entries: Mapping[str, ModelEntry]) -> Plot:
    """The figure that ranks the models, with its intervals."""
    rows = [[figure.of(entry), *(_interval(figure, entry) or [np.nan, np.nan])] for entry in entries.values()]
    ends = np.array(rows, float) * (100 if figure.style == "percent" else 1)
    down = Axis.named("", list(entries))
    across = Axis.around(figure.heading, ends)
    plot = Plot("", across, Axis("", down.high, down.low, down.ticks), 345, 50 + 34 * len(entries))
    for series, (title, (value, low, high)) in enumerate(zip(entries, ends, strict=True)):
        plot.interval(low, high, series, series)
        plot.marker(value, series, series, f"{title}: {figure.show(figure.of(entries[title]))}")
    return plot


def paired_tests(figures: Sequence[Figure], comparison: ComparisonEntry | None) -> dict[Figure, PairedTest]:
    """The test of each of the figures on which models were compared."""
    tests = comparison["figures"] if comparison else {}
    return {figure: tests[figure.key] for figure in figures if figure.key in tests}


def verdict_in_words(figure: Figure, test: PairedTest, titles: Mapping[str, str], value: str = "") -> str:
    """Which model is best on a figure, with its `value` if given, and whether its lead could be chance."""
    others = sorted(test["others"].items(), key=lambda pair: pair[1]["lead"])
    level = [titles[name] for name, other in others if not other["lead"]]
    close = [titles[name] for name, other in others if other["lead"] and not other["significant"]]
    beaten = [titles[name] for name, other in others if other["significant"]]
    leaders = listed([titles[test["best"]], *level])
    sentences = [f"{leaders} {'tie for' if level else 'has'} the best {figure.name}{value and f', {value}'}."]
    if close:
        sentences.append(f"The lead over {listed(close)} is small enough to be chance.")
    if beaten:
        whom = "every other model" if len(beaten) == len(others) > 1 else listed(beaten)
        sentences.append(f"The lead over {whom} is too large to put down to chance.")
    return " ".join(sentences)


def leads_table(figure: Figure, test: PairedTest, titles: Mapping[str, str]) -> ReportTable:
    """The numbers behind `verdict_in_words`."""
    rows: list[Row] = [
        [
            titles[name],
            Cell(figure.show(other["lead"]), " to ".join(map(figure.show, other["interval"]))),
            f"{'≤ ' if other['p_value'] < 0.001 else ''}{other['p_value']:.3f}",
            "no" if other["significant"] else "yes",
        ]
        for name, other in sorted(test["others"].items(), key=lambda pair: pair[1]["lead"])
    ]
    return ReportTable(
        f"The lead of {titles[test['best']]} in {figure.name}",
        ["Over", Cell("Lead", "95% interval"), "p", "Could be chance"],
        rows,
        caption="A paired test: each resample scores all the models on the same items, so it can tell apart "
        "models whose intervals overlap. It allows for the number of models compared.",
    )


def results(run: RunView) -> Iterator[Block]:
    if run.task.supervised or run.target.categories:  # a clustering of unlabelled items has no figures
        entries = {model.title: model.metrics for model in run.models}
        yield scoreboard(run.task, entries, run.result.metrics.get("comparison"))


def verdict(run: RunView) -> Iterator[Block]:
    titles = {model.name: model.title for model in run.models}
    tests = paired_tests(run.task.leading, run.result.metrics.get("comparison"))
    for figure in run.task.leading:
        best = run.best_of(run.models, figure)
        if (value := figure.of(best.metrics)) is None:
            continue
        shown = in_prose(figure, value)
        if figure in tests:
            text = verdict_in_words(figure, tests[figure], titles, shown)
        elif len(level := [model.title for model in run.models if figure.of(model.metrics) == value]) > 1:
            text = f"{listed(level)} tie for the best {figure.name}, {shown}."
        elif len(run.models) > 1:
            text = f"{best.title} has the best {figure.name}, {shown}."
        else:
            text = f"The {figure.name} of {best.title} is {shown}."
        if blind := guess(run, figure):
            text += f" For scale, {blind.how} would get {in_prose(figure, blind.value)}."
        yield Paragraph(text, "verdict")


def warnings(run: RunView) -> Iterator[Block]:
    return (Paragraph(warning, "warning") for warning in run.result.warnings)


def notes(run: RunView) -> Iterator[Block]:
    if run.dataset.notes:
        yield Paragraph(" ".join(run.dataset.notes), "quiet")


def certainty(run: RunView) -> Iterator[Block]:
    titles = {model.name: model.title for model in run.models}
    tests = paired_tests(run.task.headlines, run.result.metrics.get("comparison"))
    tabs: list[list[Block]] = [
        [Paragraph(verdict_in_words(figure, test, titles)), leads_table(figure, test, titles)]
        for figure, test in tests.items()
    ]
    if tabs:
        yield Tabs([figure.title for figure in tests], lambda tab: tabs[tab])
    by_fold = list(zip(*(model.metrics["folds"] for model in run.models), strict=True))
    for figure in run.task.leading:
        if by_fold and any(figure.of(model.metrics) is not None for model in run.models):
            rows: list[Row] = [
                [
                    folds[0]["name"],
                    number(folds[0]["test"]),
                    *figure_cells(figure, list(map(figure.of, folds))),
                ]
                for folds in by_fold
            ]
            yield ReportTable(f"{figure.heading} in each fold", ["Fold", "Test items", *run.titles], rows)

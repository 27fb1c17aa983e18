"""Runs, models, explanations, comparisons and reviews, as the output of a notebook's cell."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from markupsafe import Markup

from seqsvm.core.arrays import Floats
from seqsvm.evaluation.results import RunComparison, RunResult
from seqsvm.explain.results import ItemExplanations, ModelExplanation
from seqsvm.metrics.entries import RunMetrics
from seqsvm.model.predictor import Predictor
from seqsvm.report.blocks import Block, Paragraph, ReportTable, shortened
from seqsvm.report.comparison import comparison_blocks
from seqsvm.report.explanation.html import explanation_markup
from seqsvm.report.explanation.wording import in_brief
from seqsvm.report.html import template
from seqsvm.report.inspection import model_blocks
from seqsvm.report.outline import for_a_notebook
from seqsvm.report.sections.heading import setting, title
from seqsvm.report.sections.run import RunView
from seqsvm.report.sections.summary import paired_tests, scoreboard, verdict_in_words
from seqsvm.tasks.base import Task

_ROWS_OF_A_SHEET, _COLUMNS_OF_A_SHEET = 10, 6  # the sixth is the items' content


def show_result(result: RunResult) -> str:
    """The start of the report."""
    run = RunView(result)
    return _output(title(run), [Paragraph(setting(run), "quiet"), *for_a_notebook(run)])


def show_metrics(name: str, task: Task, metrics: RunMetrics, warnings: Sequence[str]) -> str:
    """As much of that as a run folder can give without its data."""

    def blocks() -> Iterator[Block]:
        models, comparison = metrics["models"], metrics.get("comparison")
        for figure, test in paired_tests(task.leading, comparison).items():
            yield Paragraph(verdict_in_words(figure, test, {model: model for model in models}), "verdict")
        yield scoreboard(task, models, comparison)
        yield from (Paragraph(warning, "warning") for warning in warnings)

    return _output(name, blocks())


def show_model(predictor: Predictor) -> str:
    return _output(predictor.about["title"], model_blocks(predictor))


def show_explanation(explanation: ModelExplanation | ItemExplanations) -> str:
    shown, rest = in_brief(explanation)
    return _output(shown.title, [Paragraph(rest, "quiet")] if rest else [], explanation_markup(shown))


def show_comparison(comparison: RunComparison) -> str:
    return _output("Comparison", comparison_blocks(comparison))


def show_review(summary: str, sheet: Mapping[str, list[str] | Floats]) -> str:
    """The top left of the sheet, which is given by column."""

    def cells(column: list[str] | Floats) -> list[str]:
        if isinstance(column, list):
            return [shortened(text, 80) for text in column[:_ROWS_OF_A_SHEET]]
        return ["" if np.isnan(value) else f"{value:.2f}" for value in column[:_ROWS_OF_A_SHEET]]

    headings = list(sheet)[:_COLUMNS_OF_A_SHEET]
    rows = list(zip(*(cells(sheet[heading]) for heading in headings), strict=True))
    caption = "table() gives the whole sheet, and save() writes it to be corrected."
    table = ReportTable("The first rows", headings, rows, caption=caption, words=len(headings))
    return _output("Review", [Paragraph(f"{summary}.", "verdict"), table])


def _output(heading: str, blocks: Iterable[Block], markup: Markup | None = None) -> str:
    return template("notebook.html").render(title=heading, blocks=blocks, markup=markup or "")

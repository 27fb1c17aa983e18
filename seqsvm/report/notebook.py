"""Runs, models, explanations and comparisons, as the output of a notebook's cell."""

from collections.abc import Iterable, Iterator, Sequence

from markupsafe import Markup

from seqsvm.evaluation.results import RunComparison, RunResult
from seqsvm.explain.results import ItemExplanations, ModelExplanation
from seqsvm.metrics.entries import RunMetrics
from seqsvm.model.predictor import Predictor
from seqsvm.report.blocks import Block, Paragraph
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


def _output(heading: str, blocks: Iterable[Block], markup: Markup | None = None) -> str:
    return template("notebook.html").render(title=heading, blocks=blocks, markup=markup or "")

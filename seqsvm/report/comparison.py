"""The outcome of `seqsvm compare`, for a terminal or a notebook."""

from collections.abc import Iterator

from rich.console import Console

from seqsvm.core.wording import count
from seqsvm.evaluation.intervals import FEWEST_UNITS
from seqsvm.evaluation.results import RunComparison
from seqsvm.report.blocks import Block, Paragraph
from seqsvm.report.sections.summary import leads_table, paired_tests, scoreboard, verdict_in_words
from seqsvm.report.terminal import print_blocks


def print_comparison(result: RunComparison, console: Console) -> None:
    print_blocks(comparison_blocks(result), console)


def comparison_blocks(result: RunComparison) -> Iterator[Block]:
    task, models, comparison = result.task, result.metrics["models"], result.metrics["comparison"]
    items = count(result.test_items, "test item")
    yield Paragraph(f"{count(len(models), 'model')} of {result.runs} runs, on the same {items}.")
    yield scoreboard(task, models, comparison)
    titles = {name: name for name in models}
    for figure, test in paired_tests(task.leading, comparison).items():
        yield leads_table(figure, test, titles)
    tests = paired_tests(task.headlines, comparison)
    for figure, test in tests.items():
        yield Paragraph(verdict_in_words(figure, test, titles))
    if not tests:
        yield Paragraph(
            f"Error bars need at least {FEWEST_UNITS} items, groups or tasks with a defined score."
        )

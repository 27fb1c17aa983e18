"""The report's three formats, as text."""

import io
import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from seqsvm.report.blocks import plain
from seqsvm.report.terminal import print_report
from seqsvm.tasks.base import Target
from tests.report.made_up_runs import HOSTILE, KINDS, as_html, as_markdown, make_run

pytestmark = pytest.mark.filterwarnings("error")


def terminal_report(result, width=80):
    console = Console(file=io.StringIO(), width=width)
    print_report(result, console)
    return console.file.getvalue()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        if tag not in ("wbr", "text"):  # how many of these there are turns on where lines can break
            self.elements.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.texts.append(data)


def rendered_markdown(result):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(as_markdown(result))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("report", [terminal_report, as_markdown, as_html])
def test_every_format_leads_with_the_figure_that_suits_the_task(kind, report):
    result = make_run(kind, models=1 if kind == "saved model" else 3)
    entry = result.models[-1].metrics
    expected = {
        "multilabel": lambda: f"{100 * entry['micro']['break_even']:.1f}",
        "tasks": lambda: f"{entry['macro']['roc50']:.3f}",
        "regression": lambda: f"{entry['rmse']:.4f}",
        "clustering": lambda: f"{entry['adjusted_rand']:.3f}",
    }.get(kind, lambda: f"{100 * entry['accuracy']:.1f}")()
    text = report(result)
    assert expected in text
    assert not re.search(r"\b(nan|None)\b", text)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [3, 7])
def test_a_handful_of_items_is_reported_too(kind, size):
    result = make_run(kind, categories=2, size=size)
    for report in (terminal_report, as_markdown, as_html):
        assert "thing m1" in report(result)


@pytest.mark.parametrize("word", HOSTILE)
@pytest.mark.parametrize("report", [as_html, rendered_markdown])
def test_users_text_stays_text(word, report):
    letters = "a" * len(plain(word))
    tame, hostile = (Page(report(make_run("multiclass", (w, "~"), 60, word=w))) for w in (letters, word))
    assert hostile.elements == tame.elements
    assert "".join(hostile.texts).count(plain(word)) > 10


@pytest.mark.parametrize("word", HOSTILE)
def test_users_text_cannot_style_or_steer_the_terminal(word):
    text = terminal_report(make_run("multiclass", (word, "z"), 60, word=word), width=200)
    assert text.count(plain(word)[:20]) > 3
    assert "".join(text.splitlines()).isprintable()


@pytest.mark.parametrize("models", [6, 14])
def test_the_terminal_cuts_no_number_short(models):
    result = make_run("multilabel", 30, models=models, word="Linear SVM")
    lines = terminal_report(result).splitlines()
    shown = [word for line in lines if line.startswith("micro-average") for word in line.split()[1:]]
    assert shown == [f"{100 * model.metrics['micro']['break_even']:.1f}" for model in result.models]
    assert max(map(len, lines)) <= 80
    assert len([line for line in lines if re.match(r"c\d{3} ", line)]) % 10 == 5  # and the five weakest


def test_the_published_table_is_labelled_and_compared():
    result = make_run("multilabel")
    columns = {"m0": "Theirs", "absent": "Another"}
    published = {
        "source": "A book",
        "columns": columns,
        "rows": {"c002": [0.5, 0.25]},
        "micro": [0.125, 0.75],
    }
    text = as_markdown(replace(result, dataset=replace(result.dataset, published=published)))
    gap = 100 * result.models[0].metrics["micro"]["break_even"] - 12.5
    assert "### Published break-even %, not from this run" in text
    assert f"| micro-average | 12.5 ({gap:+.1f}) | 75.0 |" in text


def test_a_category_that_lies_all_in_one_fold_is_named():
    result = make_run("multiclass")
    assert "never saw" not in as_markdown(result)
    target = result.dataset.target
    members = target.values.copy()
    members[result.splits[0].train, 1] = False
    result = replace(
        result, dataset=replace(result.dataset, target=Target(target.task, target.categories, members))
    )
    assert "never saw them: c001." in as_markdown(result)


def test_training_is_accounted_for():
    text = as_markdown(make_run("multiclass"))
    assert "| thing m1 | k = 3, C = 1 | 4 of 240 | 1 of 2 |" in text
    assert "did not converge for thing." in text
    assert "| thing | 0.250 |\n| b | 0.750 |" in text
    assert "| k | C = 0.1 | C = 1 | C = inf |\n| :-- | --: | --: | --: |\n| 3 | 0.7800 | **0.8000** |" in text


def test_a_sampled_leakage_check_says_so():
    result = make_run("multiclass")
    result.metrics["leakage"].update(checked=9, duplicates=2, near_duplicates=7)
    text = as_markdown(result)
    assert (
        "Of a random 9 of the 240 test items, 2 have a duplicate among the training items, and another 7"
        in text
    )


def test_the_terminal_shortens_words_only_for_want_of_room():
    word = "a rather long title, which ends in its number"
    result = make_run("multiclass", word=word)
    assert f"\n{word} m0  " in terminal_report(result, width=140)
    assert "\na rather long title…ts number m0  " in terminal_report(result, width=80)

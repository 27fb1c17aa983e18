"""Whole results with every optional part, for testing reports without training."""

from dataclasses import replace

import numpy as np

from seqsvm.core.items import Items, Split
from seqsvm.data.dataset import Dataset
from seqsvm.data.reading import Reading
from seqsvm.data.settings import DataSettings
from seqsvm.evaluation.bands import describe_leakage
from seqsvm.evaluation.intervals import add_error_bars
from seqsvm.evaluation.learning_curve import LearningCurve
from seqsvm.evaluation.metrics import describe_data, measure
from seqsvm.evaluation.results import EigenMap, Leakage, ModelResult, RunResult, Surface, Trial, Tuning
from seqsvm.learners.machine import Summary
from seqsvm.report.html import html_report
from seqsvm.report.markdown import markdown_report
from seqsvm.report.outline import full_report
from seqsvm.tasks.folds import make_folds
from tests.evaluation.made_up import all_tested, make_target, per_category_splits, predict

KINDS = ["multiclass", "multilabel", "tasks", "regression", "clustering", "saved model"]
HOSTILE = (
    "</script><script>window.broken = true</script>",
    "<img src=x onerror='window.broken = true'>",
    '"><b>',
    "=SUM(A1)",
    "'=SUM(A1)",
    "[bold red]a[/]",
    "[link](x) *b* _c_ `d`",
    "a|b\\",
    "tab\tand\nline\x1b[2J\u202e",
    "{{ 7 * 7 }} $x$ &amp;",
    "-1",
)


def make_run(kind, categories=4, size=240, models=2, word="thing", seed=0, grouped=False):
    """`word` stands wherever users choose the text."""
    task = {"tasks": "per-category", "saved model": "multiclass"}.get(kind, kind)
    target, random = make_target(task, size, categories), np.random.default_rng(0)
    rows = np.arange(size)
    groups = rows // 4 if grouped else None
    splits = {
        "tasks": per_category_splits(target),
        "saved model": all_tested(target),
        "clustering": [Split("all", rows, rows)],
        "multilabel": [Split("test", rows[: size // 3], rows[size // 3 :])],
    }.get(kind) or make_folds(target, groups, 3, 0)
    dimensions = 1 if kind == "regression" else 2
    fields = {"text": [f"{word} text"] * size, "vector": random.normal(size=(size, dimensions))}
    items = Items([f"{word}{row}" for row in rows], fields)
    dataset = Dataset(
        items,
        target,
        "text",
        DataSettings(),
        Reading(kind="text", fields=tuple(fields)),
        groups=groups,
        hashes={word: "ab" * 32},
        notes=(word,),
        credit=word,
    )
    made = {
        f"m{number}": predict(target, splits, 1 + number / 2, seed + number, probabilities=number == 1)
        for number in range(models)
    }
    metrics = {
        "format": 1,
        "data": describe_data(target, splits),
        "models": {name: measure(target, one, splits) for name, one in made.items()},
    }
    add_error_bars(metrics, target, made, groups, 0)
    results = [
        ModelResult(name, f"{word} {name}", one, metrics["models"][name], size) for name, one in made.items()
    ]
    result = RunResult(word, dataset, tuple(splits), tuple(results), metrics, "", {})
    if kind == "saved model":
        return result
    tested = results[0].predictions.rows
    nearest = np.minimum(random.random(len(tested)) * 1.1, 1)
    leakage = Leakage("TF-IDF cosine", 0.9, tested, nearest, nearest == 1) if target.task.supervised else None
    if leakage:
        metrics["leakage"] = describe_leakage(leakage, target, made)
    return replace(
        result,
        models=(*results[:-1], _with_training(results[-1], word, dimensions, len(target.categories))),
        config=f"data:\n  train: {word}\n```\n",
        versions={"seqsvm": word},
        warnings=(word,),
        leakage=leakage,
        projection=EigenMap(word, rows, _apart(target, random)),
        learning_curve=LearningCurve(
            "m0", target.task.leading[0].name, 1, (20, 40, 80), (0.5, 0.6, 0.65), 99
        ),
        methods=f"The model was {word}.",
    )


def _apart(target, random):
    """Points on a map, where each label has a place of its own."""
    place = target.values if target.task.numeric else target.labels
    return place[:, None] + random.normal(scale=0.2, size=(len(target), 2))


def _with_training(model, word, dimensions, categories):
    grid = [(c, k) for k in (3, word) for c in (0.1, 1.0, float("inf"))]
    trials = [Trial({"k": k, "C": c}, 0.8 - abs(n - 1) / 50, 90.0 - n) for n, (c, k) in enumerate(grid)]
    axis = np.linspace(-3, 3, 30)
    values = np.sin(axis) if dimensions == 1 else (axis[:, None] * axis > 1).astype(float)
    return replace(
        model,
        kept=np.arange(categories or 3) % model.trained_on,
        summary=Summary([word, "b"], np.array([3, 4]), np.array([9, 9]), np.array([False, True])),
        tuning=Tuning("accuracy", tuple(trials), 1),
        kernel_weights={"both": {word: 0.25, "b": 0.75}},
        notes=(word,),
        surface=Surface((axis,) * dimensions, values),
    )


def with_predictions(result, predictions):
    """The run as it would be if its models had made these predictions."""
    target, made = result.dataset.target, {f"m{n}": one for n, one in enumerate(predictions)}
    entries = {name: measure(target, one, result.splits) for name, one in made.items()}
    metrics = {**result.metrics, "models": entries}
    add_error_bars(metrics, target, made, result.dataset.groups, 0)
    if result.leakage:
        metrics["leakage"] = describe_leakage(result.leakage, target, made)
    models = [replace(m, predictions=made[m.name], metrics=entries[m.name]) for m in result.models]
    return replace(result, models=tuple(models), metrics=metrics)


def as_html(result):
    return html_report(full_report(result))


def as_markdown(result):
    return markdown_report(full_report(result))

"""Targets and predictions of a chosen quality, with no training."""

from dataclasses import replace

import numpy as np

from seqsvm.core.items import Split
from seqsvm.evaluation.results import HeldOut
from seqsvm.metrics.marks import as_marks
from seqsvm.metrics.tables import AllScores
from seqsvm.tasks import PER_CATEGORY, TASKS
from seqsvm.tasks.base import Target


def make_target(name, size=200, categories=4, seed=0):
    """`name` is a task's, or "per-category"."""
    task, random = PER_CATEGORY if name == "per-category" else TASKS[name], np.random.default_rng(seed)
    if task.numeric:
        return Target(task, (), random.normal(size=size))
    names = tuple(f"c{c:03}" for c in range(categories)) if isinstance(categories, int) else categories
    if task.overlapping:
        return Target(task, names, random.random((size, len(names))) < np.geomspace(0.4, 0.1, len(names)))
    return Target(task, names, np.eye(len(names), dtype=bool)[random.integers(0, len(names), size)])


def held_out(rows, split, scores, chosen, probabilities=None):
    """From dense arrays."""
    marks = None if chosen is None else as_marks(chosen)
    return HeldOut(
        rows, split, AllScores(scores), marks, None if probabilities is None else AllScores(probabilities)
    )


def all_tested(target):
    return [Split("test", np.arange(0), np.arange(len(target)))]


def per_category_splits(target):
    """Each category trains on its own third of the items, and is tested on the next third."""
    third = np.arange(len(target)) % 3
    return [
        Split(name, np.flatnonzero(third == c % 3), np.flatnonzero(third == (c + 1) % 3), c)
        for c, name in enumerate(target.categories)
    ]


def predict(target, splits, skill=2.0, seed=0, probabilities=False):
    random = np.random.default_rng([seed, 1])
    rows = np.unique(np.concatenate([split.test for split in splits]))
    truth = target.values[rows]
    tested_by = np.full(len(rows), -1)
    scores = skill * (truth - 0.5) + random.normal(size=truth.shape)
    for number, split in enumerate(splits):
        if split.category is None:
            tested_by[np.isin(rows, split.test)] = number
        else:
            scores[~np.isin(rows, split.test), split.category] = np.nan
    if target.task.numeric:
        return held_out(rows, tested_by, (truth + random.normal(size=len(rows)) / skill)[:, None], None)
    odds = np.exp(skill * scores)
    if target.task.overlapping:
        chosen, chances = scores > 0, odds / (1 + odds)
    else:
        chosen, chances = scores == scores.max(axis=1, keepdims=True), odds / odds.sum(axis=1, keepdims=True)
    return held_out(rows, tested_by, scores, chosen, chances if probabilities else None)


def with_fold_scaled(predictions):
    """The same predictions, with the first fold's scores multiplied by ten."""
    factors = np.where(predictions.split == 0, 10, 1)[:, None]
    return replace(predictions, scores=AllScores(predictions.scores.dense() * factors))

"""What a model would score if it never looked at the items, which gives the verdict its scale."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.metrics.figures import ACCURACY, ADJUSTED_RAND, BREAK_EVEN, RMSE, ROC, SPEARMAN, Figure
from seqsvm.metrics.marks import per_category
from seqsvm.report.sections.run import RunView


class Guess(NamedTuple):
    how: str
    """The subject of a sentence, such as "guessing"."""
    value: float


def guess(run: RunView, figure: Figure) -> Guess | None:
    """None for a figure that has no such rule."""
    return _RULES[figure](run) if figure in _RULES else None


def _sides(run: RunView) -> Iterator[tuple[Indices, Indices]]:
    """The rows that each guess learns from, and those that test it. An evaluation has only the latter."""
    for split in run.result.splits:
        yield split.train if len(split.train) else split.test, split.test


def _majority(run: RunView) -> Guess:
    labels, none = run.target.labels, len(run.target.categories)
    answers = [(np.bincount(labels[train]).argmax(), test) for train, test in _sides(run)]
    right = sum(np.count_nonzero(labels[test] == answer) for answer, test in answers)
    how = "always giving the commonest category"
    if all(answer == none for answer, _ in answers):
        how = "never giving a label"
    return Guess(how, right / len(run.rows))


def _largest_first(run: RunView) -> Guess | None:
    """All items get the largest category, then the next, until there are as many labels as true ones."""
    hits = wanted = 0.0
    for train, test in _sides(run):
        order = np.argsort(-per_category(run.target.members[train]), kind="stable")
        members = per_category(run.target.members[test])[order]
        hits += members @ np.clip(members.sum() / len(test) - np.arange(len(order)), 0, 1)
        wanted += members.sum()
    return Guess("always giving the commonest categories", hits / wanted) if wanted else None


def _mean_value(run: RunView) -> Guess:
    values = run.target.values
    errors = np.concatenate([values[test] - values[train].mean() for train, test in _sides(run)])
    return Guess("always predicting the mean", float(np.sqrt(np.mean(errors**2))))


_RULES: dict[Figure, Callable[[RunView], Guess | None]] = {
    ACCURACY: _majority,
    BREAK_EVEN: _largest_first,
    RMSE: _mean_value,
    ROC: lambda _: Guess("guessing", 0.5),
    SPEARMAN: lambda _: Guess("guessing", 0.0),
    ADJUSTED_RAND: lambda _: Guess("guessing", 0.0),
}

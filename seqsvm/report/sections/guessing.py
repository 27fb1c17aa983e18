"""What a model would score if it never looked at the items, which gives the verdict its scale."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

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


def _majority(run: RunView) -> Guess:
    """The commonest class, chosen once for all the folds.

    Choosing it in each fold would understate the figure: the more of a class a fold tests, the less of it
    is left to train on.
    """
    labels, none = run.target.labels, len(run.target.categories)
    answer = np.bincount(labels[run.training_rows]).argmax()
    how = "never giving a label" if answer == none else "always giving the commonest category"
    return Guess(how, float(np.mean(labels[run.rows] == answer)))


def _largest_first(run: RunView) -> Guess | None:
    """All items get the largest category, then the next, until there are as many labels as true ones."""
    order = np.argsort(-run.training_sizes, kind="stable")
    members = per_category(run.truth)[order]
    hits = members @ np.clip(members.sum() / len(run.rows) - np.arange(len(order)), 0, 1)
    return Guess("always giving the commonest categories", hits / members.sum()) if members.any() else None


def _mean_value(run: RunView) -> Guess:
    values = run.target.values
    errors = values[run.rows] - values[run.training_rows].mean()
    return Guess("always predicting the mean", float(np.sqrt(np.mean(errors**2))))


_RULES: dict[Figure, Callable[[RunView], Guess | None]] = {
    ACCURACY: _majority,
    BREAK_EVEN: _largest_first,
    RMSE: _mean_value,
    ROC: lambda _: Guess("guessing", 0.5),
    SPEARMAN: lambda _: Guess("guessing", 0.0),
    ADJUSTED_RAND: lambda _: Guess("guessing", 0.0),
}

"""Choosing settings by inner cross-validation."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from seqsvm.core.arrays import Floats, Mask
from seqsvm.core.items import Target
from seqsvm.evaluation.ranking import break_even, roc_auc
from seqsvm.evaluation.results import Trial, Tuning
from seqsvm.model.graph import Node
from seqsvm.training.out_of_fold import OutOfFold
from seqsvm.training.recipe import Labelling, Recipe
from seqsvm.training.routes import learner_of
from seqsvm.training.thresholds import category_cuts

CrossValidate = Callable[[Node, Sequence[Any] | None], Iterator[OutOfFold]]
"""A model's out-of-fold scores at each rising value of its path setting, or just once for None."""


def search(
    recipe: Recipe, target: Target, cross_validate: CrossValidate
) -> tuple[Node, Tuning | None, OutOfFold]:
    """The model at its best grid point, every trial, and the best one's out-of-fold scores.

    A tie goes to the point tried first: the first values listed, and the smallest along the path.
    """
    model, grid = recipe.node, recipe.tune
    if not grid:
        return model, None, next(cross_validate(model, None))
    along = learner_of(model).path or ""
    path = sorted(grid[along]) if along in grid else None
    # Settings of other stages change slowest, so that each of their matrices is computed once.
    others = sorted((key for key in grid if key != along), key=lambda key: "." not in key)
    metric, score, sign = _metric(target, recipe.labelling)
    trials: list[Trial] = []
    best: tuple[int, OutOfFold] | None = None
    for values in product(*(grid[key] for key in others)):
        settings = dict(zip(others, values, strict=True))
        for position, held_out in enumerate(cross_validate(model.changed(settings), path)):
            point = settings | ({along: path[position]} if path else {})
            trials.append(Trial({key: point[key] for key in grid}, score(held_out.scores), held_out.vectors))
            if best is None or sign * trials[-1].score > sign * trials[best[0]].score:
                best = len(trials) - 1, held_out
    assert best is not None
    return model.changed(trials[best[0]].settings), Tuning(metric, tuple(trials), best[0]), best[1]


def _metric(target: Target, labelling: Labelling) -> tuple[str, Callable[[Floats], float], int]:
    """Its name, its function of the scores, and 1 if higher is better or -1 if lower is."""
    truth = target.values
    if target.task == "regression":
        return "RMSE", lambda scores: float(np.sqrt(np.mean((scores[:, 0] - truth) ** 2))), -1
    if target.task == "multiclass":
        return "accuracy", lambda scores: float(truth[np.arange(len(truth)), scores.argmax(axis=1)].mean()), 1
    if len(target.categories) == 1:
        return "ROC", lambda scores: roc_auc(truth[:, 0], scores[:, 0]) or 0.0, 1
    if labelling.threshold == "f1":  # pooled break-even would favour scores that need no thresholds
        return "micro F1", lambda scores: _f1_at_best_cuts(truth, scores), 1
    return "break-even", lambda scores: break_even(truth.ravel(), scores.ravel()) or 0.0, 1


def _f1_at_best_cuts(truth: Mask, scores: Floats) -> float:
    chosen = scores > [cut.threshold for cut in category_cuts(truth, scores, None)[0]]
    return float(2 * (chosen & truth).sum() / (chosen.sum() + truth.sum()))

"""Choosing settings by inner cross-validation."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

from seqsvm.core.items import Split
from seqsvm.evaluation.results import Trial, Tuning
from seqsvm.model.graph import Node
from seqsvm.tasks.base import Target
from seqsvm.training.criterion import tuning_criterion
from seqsvm.training.out_of_fold import OutOfFold
from seqsvm.training.routes import learner_of
from seqsvm.training.spec import ModelSpec

CrossValidate = Callable[[Node, Sequence[Any] | None], Iterator[OutOfFold]]
"""A model's out-of-fold scores at each rising value of its path setting, or just once for None."""


def search(
    spec: ModelSpec, target: Target, folds: Sequence[Split], cross_validate: CrossValidate
) -> tuple[Node, Tuning | None, OutOfFold]:
    """The model at its best grid point, every trial, and the best one's out-of-fold scores.

    A tie goes to the point tried first: the first values listed, and the smallest along the path.
    """
    model, grid = spec.node, spec.tune
    if not grid:
        return model, None, next(cross_validate(model, None))
    along = learner_of(model).warm_start_setting or ""
    path = sorted(grid[along]) if along in grid else None
    # Settings of other stages change slowest, so that each of their matrices is computed once.
    others = sorted((key for key in grid if key != along), key=lambda key: "." not in key)
    criterion = tuning_criterion(target, folds, spec.labelling)
    metric, score, sign = criterion.name, criterion.of, criterion.sign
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

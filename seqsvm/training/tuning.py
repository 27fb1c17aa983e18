"""Choosing settings by inner cross-validation."""

import math
from collections.abc import Iterator
from itertools import product

from seqsvm.core.errors import Error
from seqsvm.evaluation.results import Trial, Tuning
from seqsvm.model.graph import Node
from seqsvm.training.inputs import Inputs
from seqsvm.training.out_of_fold import OutOfFold, cross_validate
from seqsvm.training.spec import ModelSpec
from seqsvm.training.training_set import TrainingSet

_CLEAR_GAIN = 0.002  # as a share of the score; a smaller one is not worth a longer list


def tune(spec: ModelSpec, training_set: TrainingSet, inputs: Inputs) -> tuple[Node, Tuning | None, OutOfFold]:
    """The model at its best grid point, every trial, and the best one's out-of-fold scores.

    A tie goes to the point tried first: the first values listed, and the smallest along a warm start.
    """
    if not spec.tune:
        return spec.node, None, next(cross_validate(spec.node, None, training_set, inputs))
    target = training_set.scored_target
    criterion = target.task.criterion(target, training_set.scored_folds, spec.labelling.threshold == "f1")
    trials: list[Trial] = []
    best, best_scores = 0, None
    for settings, out_of_fold in _try_each_point(spec, training_set, inputs):
        trials.append(Trial(settings, criterion.of(out_of_fold.scores), out_of_fold.vectors))
        if best_scores is None or criterion.sign * trials[-1].score > criterion.sign * trials[best].score:
            best, best_scores = len(trials) - 1, out_of_fold
    assert best_scores is not None
    tuning = Tuning(criterion.name, tuple(trials), best, training_set.scheme)
    return spec.node.changed(trials[best].settings), tuning, best_scores


def _try_each_point(
    spec: ModelSpec, training_set: TrainingSet, inputs: Inputs
) -> Iterator[tuple[dict[str, object], OutOfFold]]:
    grid, warm = spec.tune, spec.node.learner.warm_start_setting or ""
    path = sorted(_numbers(grid[warm])) if warm in grid else None
    # Settings of other stages change slowest, so that each of their matrices is computed once.
    others = sorted((key for key in grid if key != warm), key=lambda key: "." not in key)
    for values in product(*(grid[key] for key in others)):
        settings = dict(zip(others, values, strict=True))
        model = spec.node.changed(settings)
        for position, out_of_fold in enumerate(cross_validate(model, path, training_set, inputs)):
            point = settings | {warm: path[position]} if path else settings
            yield {key: point[key] for key in grid}, out_of_fold


def edge_remarks(spec: ModelSpec, tuning: Tuning) -> list[str]:
    """A sentence for each number whose score was still improving at the end of its list."""
    best, remarks = tuning.trials[tuning.best], []
    for key, values in spec.tune.items():
        ordered = sorted(_numbers(values))
        if len(ordered) != len(values) or len(ordered) < 2:
            continue
        for side, edge, inner in [
            ("smallest", ordered[0], ordered[1]),
            ("largest", ordered[-1], ordered[-2]),
        ]:
            if best.settings[key] != edge or not _allows_beyond(spec.node, key, edge, inner):
                continue
            beside = next(trial for trial in tuning.trials if trial.settings == {**best.settings, key: inner})
            if abs(best.score - beside.score) > _CLEAR_GAIN * abs(best.score):
                remarks.append(
                    f"The best {key}, {edge:g}, is the {side} that was tried; extend its list under ‘tune’ "
                    "to see whether going further helps."
                )
    return remarks


def _allows_beyond(model: Node, key: str, edge: float, inner: float) -> bool:
    """Whether the setting has any value past `edge`. Nothing lies below k = 1, for example."""
    if math.isinf(edge):
        return False
    step = 1 if isinstance(edge, int) else max(abs(edge) / 100, 1e-9)
    beyond = edge + step if edge > inner else edge - step
    try:
        model.changed({key: beyond})
    except Error:
        return False
    return True


def _numbers(values: tuple[object, ...]) -> list[float]:
    return [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]

"""A model's learning curve: its inner folds again, with a half, a quarter and an eighth of their items.

Tuning has already scored the whole folds, and the Gram matrix is at hand. So the curve costs less than one
more training.
"""

from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.executor import running_on
from seqsvm.core.items import Split
from seqsvm.core.progress import step, unheard
from seqsvm.evaluation.learning_curve import LearningCurve
from seqsvm.metrics.tables import ScoreTable
from seqsvm.model.graph import Node
from seqsvm.training.calls import FoldScores
from seqsvm.training.inputs import Inputs
from seqsvm.training.out_of_fold import cross_validate
from seqsvm.training.training_set import TrainingSet

_DIVISORS = (8, 4, 2)
_ENOUGH_TESTED = 1000
_FEWEST_TRAINED, _FEWEST_POINTS = 10, 3
_MOST_WITHOUT_SCORES = 2000  # items; with more, training on a whole fold just for the curve would be felt


def learning_curve(
    model: Node, training_set: TrainingSet, inputs: Inputs, held_out: FoldScores | None
) -> LearningCurve | None:
    """The curve at the model's final settings. `held_out` has any out-of-fold scores that there are at those.

    None if the items are too few to show anything, or if it would cost much beside the model's own training.
    """
    task = training_set.target.task
    if not task.supervised or task.per_category:
        return None
    if held_out is None and len(training_set.rows) > _MOST_WITHOUT_SCORES:
        return None
    folded = training_set if held_out is None else held_out.training_set
    whole = replace(folded, given_folds=folded.folds, enough_scored=_ENOUGH_TESTED)
    parts = list(filter(_can_be_learned, (_thinned(whole, divisor) for divisor in _DIVISORS)))
    if len(parts) + 1 < _FEWEST_POINTS:
        return None

    def scores_of(part: TrainingSet) -> ScoreTable:
        if part is whole and held_out is not None:
            return held_out.scores.take(np.searchsorted(folded.scored, whole.scored))
        return next(cross_validate(model, None, part, inputs)).scores

    criterion = task.criterion(whole.scored_target, whole.scored_folds, f1_thresholds=False)
    # The trainings are too short to be worth sending the matrix to a cluster.
    with step(f"{model.name}: learning curve"), unheard(), running_on(None):
        figures = tuple(criterion.of(scores_of(part)) for part in [*parts, whole])
    sizes = tuple(round(np.mean([len(fold.train) for fold in part.folds])) for part in [*parts, whole])
    return LearningCurve(model.name, criterion.name, criterion.sign, sizes, figures, len(whole.scored))


def _thinned(training_set: TrainingSet, divisor: int) -> TrainingSet:
    """The same folds, each training on only a part of its items. A smaller part lies within a larger.

    Groups go in whole, since new labels would be of new groups.
    """
    groups = training_set.groups if training_set.groups is not None else np.arange(len(training_set.rows))
    turns = np.random.default_rng(training_set.seed).permutation(groups.max() + 1)[groups]

    def part_of(fold: Split) -> Indices:
        in_turn = fold.train[np.argsort(turns[fold.train], kind="stable")]
        return np.sort(in_turn[: len(in_turn) // divisor])

    folds = [replace(fold, train=part_of(fold)) for fold in training_set.folds]
    return replace(training_set, given_folds=folds)


def _can_be_learned(training_set: TrainingSet) -> bool:
    """Whether every fold has enough items to train on, and of classes, more than one."""
    target = training_set.target

    def has_enough(rows: Indices) -> bool:
        is_one_class = target.task.classifies and len(np.unique(target.labels[rows])) < 2
        return len(rows) >= _FEWEST_TRAINED and not is_one_class

    return bool(training_set.folds) and all(has_enough(fold.train) for fold in training_set.folds)

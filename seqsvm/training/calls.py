"""The labels that a model's rule gives to training items from their out-of-fold scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from seqsvm.core.arrays import Array, Floats, Indices, Mask
from seqsvm.core.items import Split
from seqsvm.core.threads import strips
from seqsvm.learners.learned import Learned
from seqsvm.metrics.tables import ScoreTable
from seqsvm.metrics.tables.base import WeightedRows
from seqsvm.model.graph import Node
from seqsvm.training.inputs import Inputs
from seqsvm.training.out_of_fold import cross_validate
from seqsvm.training.training_set import TrainingSet

_CELLS_AT_ONCE = 2**20
_ENOUGH_FOR_A_SPOT_CHECK = 500
_MOST_ITEMS, _MOST_SCORES = 20_000, 3_000_000  # beyond these, a spot check would be a wait


@dataclass(frozen=True, eq=False)
class Calls:
    """All that familiarity and a promised precision are learned from. It is small, unlike the scores."""

    folds: Sequence[Split]
    positions: Indices
    """Where the items that the `folds` test lie in the training set. The next five have an entry for each."""
    is_answered: Mask
    best: Indices
    """The likeliest category."""
    best_is_right: Mask
    top_scores: Floats
    best_wrong_scores: Floats
    labels: Indices
    """The category of each label given. The next two have an entry for each."""
    confidences: Floats
    right: Mask


class FoldScores(NamedTuple):
    """Out-of-fold scores, with a row for each of a training set's `scored` items."""

    scores: ScoreTable
    training_set: TrainingSet


def calls_of(learned: Learned, scores: ScoreTable, training_set: TrainingSet) -> Calls:
    """`scores` has a row for each of the training set's `scored` items. The rule has no record yet."""
    members, parts = training_set.scored_target.members, []
    for strip in strips(*scores.shape, cells=_CELLS_AT_ONCE):
        rows = scores.take(strip).weighted_rows()
        parts.append(_call(learned, rows, np.take_along_axis(members[strip].toarray(), rows.categories, 1)))
    return Calls(training_set.folds, training_set.scored, *map(np.concatenate, zip(*parts, strict=True)))


def spot_check(model: Node, training_set: TrainingSet, inputs: Inputs) -> FoldScores | None:
    """For a model that asked for no inner folds: the scores of one fold, or of a few if they are small.

    One costs less than the model's own training. Familiarity has no use for it in multilabel data, while
    lineages need it at any size.
    """
    target = training_set.stands_for or training_set.target
    size = len(target)
    is_large = size > _MOST_ITEMS or size * len(target.categories) > _MOST_SCORES
    if not target.task.exclusive or (is_large and not target.task.joiner):
        return None
    checked = replace(training_set, enough_scored=_ENOUGH_FOR_A_SPOT_CHECK * len(training_set.rows) // size)
    if not checked.folds:
        return None
    return FoldScores(next(cross_validate(model, None, checked, inputs)).scores, checked)


def _call(learned: Learned, rows: WeightedRows, truth: Mask) -> tuple[Array, ...]:
    """The arrays of `Calls`, for some items. `truth` is laid out as their scores are."""
    scores, items = rows.scores.astype(np.float64), np.arange(len(truth))
    decision, is_known = learned.decision, np.isfinite(scores)
    is_answered = ~learned.machine.unanswered(np.where(is_known, scores, 0))
    probabilities = None
    if decision.calibration is not None and decision.is_calibrated_by_category:
        calibration = decision.calibration.for_columns(rows.categories)
        if decision.is_multilabel:
            probabilities = calibration.probabilities(scores, scores, exclusive=False)
        else:
            probabilities = calibration.shares(scores, rows.weights)
    if decision.thresholds is not None and decision.is_multilabel:
        decision = replace(decision, thresholds=decision.thresholds[rows.categories])
    given = decision.choose(scores, probabilities) & is_known & is_answered[:, None]
    if learned.last_is_none:  # that answer is no label, and must not count towards a precision
        given &= rows.categories != len(learned.categories) - 1
    best = decision.likeliest(scores, probabilities)
    return (
        is_answered,
        rows.categories[items, best],
        truth[items, best],
        scores.max(axis=1),
        np.where(truth, -np.inf, scores).max(axis=1),
        rows.categories[given],
        decision.confidences(scores, probabilities)[given],
        truth[given],
    )

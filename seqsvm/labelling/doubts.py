"""Which training labels are probably wrong.

A model agrees with nearly every label that it trained on. So each item is scored by a model with the same
settings that trained on the other folds, and the scores are calibrated on those same labels.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Mask, Sparse
from seqsvm.core.items import Split
from seqsvm.core.lineages import NO_NODE, Tree
from seqsvm.core.progress import step
from seqsvm.core.threads import strips
from seqsvm.core.wording import count
from seqsvm.data.dataset import Dataset
from seqsvm.learners.decision import Calibration
from seqsvm.metrics.marks import categories_of, marks_at
from seqsvm.metrics.tables import ScoreTable
from seqsvm.model.graph import Node
from seqsvm.tasks.base import Target
from seqsvm.training.calibration import calibrate, with_softmax
from seqsvm.training.gram_store import GramStore
from seqsvm.training.inputs import ComputedInputs
from seqsvm.training.out_of_fold import cross_validate
from seqsvm.training.plan import plan_routes
from seqsvm.training.spec import Evaluation, ModelSpec
from seqsvm.training.splits import training_set_of
from seqsvm.training.stage_results import StageResults

EVEN_ODDS = 0.5
_CELLS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class Doubts:
    """What the other items say of each training item's label."""

    doubts: Floats
    """From 0 to 1. Above `EVEN_ODDS` the suggestion differs from the label. NaN if it cannot be judged."""
    suggested: Sparse
    """Marks on (items, categories). A class for "none" is last, and is not among `classes`."""
    classes: tuple[str, ...]

    def suggestion(self, item: int) -> list[str]:
        columns = categories_of(self.suggested, item)
        return [self.classes[column] for column in columns if column < len(self.classes)]


def doubt_labels(
    model: Node, dataset: Dataset, training: int, rows: Indices, evaluation: Evaluation, seed: int
) -> Doubts:
    """For these of the dataset's first `training` items. The others are there so that the cache serves."""
    _, training_set = training_set_of(dataset, Split("all", rows, rows[:0]), evaluation, seed)
    # An item's relatives are the best evidence on its label, so groups and times are set aside. A shuffle
    # stays with its source, though, since it would always speak against it.
    groups = training_set.groups if dataset.settings.negatives else None
    training_set = replace(training_set, groups=groups, times=None, enough_scored=None)
    spec, results = ModelSpec(model, model.name), StageResults(dataset.items, training)
    (route,) = plan_routes([[spec]], results)
    model, target = spec.with_learner(route.learner).node, training_set.target
    inputs = ComputedInputs(route, results, GramStore())
    with step(f"{model.name}: cross-validating {count(len(rows), 'label')}"):
        held_out = next(cross_validate(model, None, training_set, inputs))
        calibration = calibrate(held_out, target.members, pairs=None)
        if target.task.exclusive:
            calibration = with_softmax(calibration, held_out.scores, target.members)
    return doubts_from(held_out.scores, target, calibration, inputs.blank(model)[rows])


def doubts_from(scores: ScoreTable, target: Target, calibration: Calibration, blank: Mask) -> Doubts:
    """From out-of-fold scores. The `blank` items have no features, so they get no doubt or suggestion."""
    joiner, doubts, suggested = target.task.joiner, [], []
    paths = Tree(target.categories, joiner).paths if joiner else np.arange(len(target.categories))[:, None]
    for strip in strips(*scores.shape, cells=_CELLS_AT_ONCE):
        rows = scores.take(strip).weighted_rows()
        categories, values = rows.categories, rows.scores.astype(np.float64)
        truth = np.take_along_axis(target.members[strip].toarray(), categories, 1)
        if target.task.exclusive:
            is_rival = _contradicts(paths[categories], paths[target.labels[strip], None])
            doubt, chosen = _of_one_label(values, categories, truth, is_rival, calibration)
        else:
            doubt, chosen = _of_several_labels(values, truth, calibration.for_columns(categories))
        items, places = np.nonzero(chosen & ~blank[strip, None])
        doubts.append(np.where(blank[strip], np.nan, doubt))
        suggested.append(marks_at(items, categories[items, places], (len(doubt), scores.shape[1])))
    classes = target.categories[:-1] if target.last_is_none else target.categories
    return Doubts(np.concatenate(doubts), scipy.sparse.vstack(suggested, format="csr"), classes)


def _contradicts(paths: Indices, own: Indices) -> Mask:
    """Whether two lineages name different things at some rank. A flat class is a lineage of one rank."""
    differs: Mask = ((paths != own) & (paths != NO_NODE) & (own != NO_NODE)).any(axis=-1)
    return differs


def _of_one_label(
    scores: Floats, categories: Indices, truth: Mask, is_rival: Mask, calibration: Calibration
) -> tuple[Floats, Mask]:
    """The doubt is `p(rival) / (p(rival) + p(label))`, for the likeliest class that contradicts the label."""
    log_odds = calibration.for_columns(categories).log_odds(scores)
    rival, own = (np.where(among, log_odds, -np.inf) for among in (is_rival, ~is_rival))
    pair = np.column_stack([rival.argmax(axis=1), own.argmax(axis=1)])
    has_rival, is_known = np.isfinite(rival.max(axis=1)), np.isfinite(own.max(axis=1))
    pair_scores = np.where((has_rival & is_known)[:, None], np.take_along_axis(scores, pair, 1), 0.0)
    shares = calibration.for_columns(np.take_along_axis(categories, pair, 1)).shares(pair_scores)
    doubt = np.where(is_known, np.where(has_rival, shares[:, 0], 0.0), np.nan)
    is_changed = has_rival & (~is_known | (doubt > EVEN_ODDS))
    return doubt, np.where(is_changed[:, None], np.arange(scores.shape[1]) == pair[:, :1], truth)


def _of_several_labels(scores: Floats, truth: Mask, calibration: Calibration) -> tuple[Floats, Mask]:
    """The doubt is the highest probability that any one label is wrongly given, or wrongly left out."""
    is_known = np.isfinite(scores)
    finite = np.where(is_known, scores, 0.0)
    wrong = np.where(is_known, np.abs(truth - calibration.probabilities(finite, finite, exclusive=False)), 0)
    return wrong.max(axis=1), truth ^ (wrong > EVEN_ODDS)

"""Scores for training items from machines that did not train on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.items import Split
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Machine
from seqsvm.tasks import CLUSTERING
from seqsvm.tasks.base import Target


@dataclass(frozen=True, eq=False)
class OutOfFold:
    scores: Floats
    """(items, categories) in float32; -inf for a category that the item's fold never saw."""
    duels: Floats | None
    """For one-vs-one, the raw value of each item's own category against each other one; else None."""
    vectors: float | None
    """The mean number of training items kept."""


@dataclass(frozen=True, eq=False)
class FoldJob:
    learner: Learner
    path: Sequence[Any] | None
    """Rising values for the learner's `path` setting, if it is being tuned."""
    rows: Indices
    target: Target
    """One entry for each of `rows`, which `fold` indexes in turn."""
    fold: Split


def present(target: Target) -> Indices:
    """The categories that have a member."""
    return np.flatnonzero(target.values.any(axis=0)) if target.categories else np.zeros(0, int)


def trainable(target: Target) -> Target:
    """The target less its empty categories. A clustering machine gets no labels at all."""
    if target.task == "clustering":
        return Target(CLUSTERING, (), np.zeros((len(target), 0), bool))
    return target.only(present(target)) if target.categories else target


def _widened(scores: Floats, columns: Indices, width: int) -> Floats:
    """Columns put back in their places among all the categories."""
    if len(columns) == width:
        return scores
    out = np.full((len(scores), width), -np.inf, scores.dtype)
    out[:, columns] = scores
    return out


def score_fold(inputs: Any, job: FoldJob) -> list[OutOfFold]:
    """One fold's held-out scores, for each value of the path."""
    known = job.target.take(job.fold.train)
    train, test = job.rows[job.fold.train], job.rows[job.fold.test]
    columns, width = present(known), len(known.categories)
    if width and not len(columns):  # multilabel data, with every labelled item held out
        unseen = OutOfFold(np.full((len(test), width), -np.inf, np.float32), None, None)
        return [unseen] * len(job.path or [None])
    if job.path is None:
        machines: Sequence[Machine] = [job.learner.train(inputs, train, trainable(known))]
    else:
        machines = job.learner.train_path(job.path, inputs, train, trainable(known))
    results = []
    for machine in machines:
        outputs = machine.outputs(inputs, test)
        scores = _widened(machine.scores(outputs).astype(np.float32 if width else float), columns, width)
        pairs, kept = machine.pairs(), machine.columns()
        duels = None if pairs is None else _duels(outputs, columns[pairs], job.target.values[job.fold.test])
        results.append(OutOfFold(scores, duels, None if kept is None else len(kept)))
    return results


def _duels(outputs: Floats, pairs: Indices, truth: Any) -> Floats:
    duels = np.full(truth.shape, np.nan, np.float32)
    for side, sign in ((0, 1), (1, -1)):
        items, problems = np.nonzero(truth[:, pairs[:, side]])
        duels[items, pairs[problems, 1 - side]] = sign * outputs[items, problems]
    return duels


def pooled(parts: Sequence[OutOfFold], folds: Sequence[Split]) -> OutOfFold:
    """The folds' results, back in the order of the items."""
    size = sum(len(fold.test) for fold in folds)
    scores = np.empty((size, parts[0].scores.shape[1]), parts[0].scores.dtype)
    duels = np.full_like(scores, np.nan) if any(part.duels is not None for part in parts) else None
    for part, fold in zip(parts, folds, strict=True):
        scores[fold.test] = part.scores
        if duels is not None and part.duels is not None:
            duels[fold.test] = part.duels
    kept = [part.vectors for part in parts if part.vectors is not None]
    return OutOfFold(scores, duels, float(np.mean(kept)) if kept else None)

"""Scores for training items from machines that did not train on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask, Sparse
from seqsvm.core.executor import spread
from seqsvm.core.items import Split
from seqsvm.core.memory import reserve
from seqsvm.core.threads import spans
from seqsvm.learners.base import Learner
from seqsvm.learners.learned import items_per_batch
from seqsvm.learners.machine import LearnerInput, Machine
from seqsvm.metrics.marks import no_marks
from seqsvm.metrics.tables import Keeping, ScoreTable
from seqsvm.model.graph import Node
from seqsvm.tasks.base import Target
from seqsvm.training.inputs import Inputs
from seqsvm.training.kernel_weights import aligned_weights, alignment_sample, open_sums, with_weights
from seqsvm.training.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class OutOfFold:
    scores: ScoreTable
    """In float32, unless they are a regression's. -inf is for a category that the item's fold never saw."""
    pairwise_scores: Floats | None
    """For one-vs-one, the raw value of each item's own category against each other one; else None."""
    vectors: float | None
    """The mean number of training items kept."""


@dataclass(frozen=True, eq=False)
class _FoldJob:
    learner: Learner
    path: Sequence[float] | None
    rows: Indices
    target: Target
    """One entry for each of `rows`, which `fold` indexes in turn."""
    fold: Split
    keeping: Keeping


def cross_validate(
    model: Node, path: Sequence[float] | None, training_set: TrainingSet, inputs: Inputs
) -> Iterator[OutOfFold]:
    """A model's out-of-fold scores at each rising value in `path` of its warm-start setting, or just once."""
    rows, target, folds = training_set.rows, training_set.target, training_set.folds
    keeping = Keeping.for_tuning(target.members) if target.categories else Keeping.everything(1)
    tables = (len(path) if path else 1) + 2  # the folds' own, one put together, and the best so far
    reserve(
        keeping.nbytes(len(rows)) * tables,
        f"{model.name}: keeping its out-of-fold scores",
        "tune fewer values",
    )
    jobs = [_FoldJob(model.learner, path, rows, target, fold, keeping) for fold in folds]
    if open_sums(model):  # each fold learns its own weights, and so has its own kernel
        by_fold = []
        for job in jobs:
            train = job.fold.train
            weighted = with_learned_weights(model, inputs, rows[train], target.take(train), training_set.seed)
            by_fold.append(_score_fold(inputs.of(weighted), job))
    elif inputs.route.runs_folds_at_once(len(target.categories)):
        by_fold = spread(_score_fold, inputs.of(model), jobs)
    else:
        shared = inputs.of(model)
        by_fold = [_score_fold(shared, job) for job in jobs]
    while by_fold[0]:
        yield _in_item_order([results.pop(0) for results in by_fold], training_set.scored_folds, keeping)


def with_learned_weights(model: Node, inputs: Inputs, rows: Indices, target: Target, seed: int) -> Node:
    """The model with numbers in place of every `weights: auto`. `target` has an entry for each of `rows`."""
    while sums := open_sums(model):
        inner, sample = sums[0], alignment_sample(len(rows), seed)
        reserve(
            8 * len(inner.inputs) * len(sample) ** 2, f"learning the weights of {inner.name}", "give them"
        )
        blocks = [inputs.kernel_for(model, part).block(rows[sample], rows[sample]) for part in inner.inputs]
        model = with_weights(model, {inner.name: aligned_weights(blocks, target.take(sample).values)})
    return model


def _score_fold(inputs: LearnerInput, job: _FoldJob) -> list[OutOfFold]:
    """One fold's held-out scores, for each value of the path."""
    known = job.target.take(job.fold.train)
    train, test = job.rows[job.fold.train], job.rows[job.fold.test]
    truth, columns = job.target.members[job.fold.test], known.present()
    if not known.categories:
        columns, truth = np.arange(1), no_marks(len(test), 1)
    elif not len(columns):  # multilabel data, with every labelled item held out
        unseen = job.keeping.keep(np.zeros((len(test), 0)), columns, truth, job.fold.test)
        return [OutOfFold(unseen, None, None)] * (len(job.path) if job.path else 1)
    target = known.task.training_target(known)
    if job.path is None:
        machines = [job.learner.train(inputs, train, target)]
    else:
        machines = list(job.learner.train_path(job.path, inputs, train, target))
    return [_score_items(machine, inputs, job, columns, truth) for machine in machines]


def _score_items(
    machine: Machine, inputs: LearnerInput, job: _FoldJob, columns: Indices, truth: Sparse
) -> OutOfFold:
    """A fold's held-out items, a batch at a time. The machine knows the categories in `columns`."""
    test, pairs, support = job.fold.test, machine.pairs(), machine.columns()
    parts, pairwise = [], []
    for batch in spans(len(test), items_per_batch(machine, len(columns))):
        outputs = machine.outputs(inputs, job.rows[test[batch]])
        table = job.keeping.keep(machine.scores(outputs), columns, truth[batch], test[batch])
        parts.append((np.arange(batch.start, batch.stop), table))
        if pairs is not None:
            pairwise.append(_pairwise_scores(outputs, columns[pairs], truth[batch].toarray()))
    return OutOfFold(
        job.keeping.join(parts),
        np.concatenate(pairwise) if pairwise else None,
        None if support is None else len(support),
    )


def _pairwise_scores(outputs: Floats, pairs: Indices, truth: Mask) -> Floats:
    pairwise = np.full(truth.shape, np.nan, np.float32)
    for side, sign in ((0, 1), (1, -1)):
        items, problems = np.nonzero(truth[:, pairs[:, side]])
        pairwise[items, pairs[problems, 1 - side]] = sign * outputs[items, problems]
    return pairwise


def _in_item_order(parts: Sequence[OutOfFold], folds: Sequence[Split], keeping: Keeping) -> OutOfFold:
    scores = keeping.join([(fold.test, part.scores) for part, fold in zip(parts, folds, strict=True)])
    has_pairs = any(part.pairwise_scores is not None for part in parts)
    pairwise = np.full(scores.shape, np.nan, np.float32) if has_pairs else None
    for part, fold in zip(parts, folds, strict=True):
        if pairwise is not None and part.pairwise_scores is not None:
            pairwise[fold.test] = part.pairwise_scores
    vectors = [part.vectors for part in parts if part.vectors is not None]
    return OutOfFold(scores, pairwise, float(np.mean(vectors)) if vectors else None)

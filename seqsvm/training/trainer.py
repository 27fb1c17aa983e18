"""Training one model on one training set, with every choice made inside that set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from seqsvm.core.arrays import Indices
from seqsvm.core.executor import current_cluster, spread
from seqsvm.core.items import Split
from seqsvm.core.memory import reserve
from seqsvm.evaluation.results import Tuning
from seqsvm.gram.sources import GramSource, LazyGram
from seqsvm.learners.decision import Decision
from seqsvm.learners.machine import Machine
from seqsvm.model.graph import Node
from seqsvm.tasks.base import Target
from seqsvm.tasks.folds import make_folds
from seqsvm.training.kernel_weights import learn_weights, open_sums
from seqsvm.training.labelling import Remarks, learn_decision
from seqsvm.training.out_of_fold import FoldJob, OutOfFold, pooled, score_fold
from seqsvm.training.routes import learner_of
from seqsvm.training.spec import ModelSpec
from seqsvm.training.tuning import search

_FEW_CATEGORIES = 8


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """A training set. The labels of other items are not in it, so nothing can be learned from them."""

    rows: Indices
    target: Target
    """One entry for each of `rows`, and only categories that have a member."""
    groups: Indices | None
    positive: str | None
    inner_folds: int
    seed: int

    @cached_property
    def folds(self) -> list[Split]:
        return make_folds(self.target, self.groups, self.inner_folds, self.seed)


@dataclass(frozen=True, eq=False)
class Trained:
    node: Node
    """With the settings that tuning chose, and learned weights."""
    machine: Machine
    decision: Decision
    tuning: Tuning | None
    remarks: Remarks


def side_by_side(model: Node, inputs: Any, categories: int) -> bool:
    """Whether folds should run at once. Many categories fill the cores already, in less memory."""
    if current_cluster():
        return True
    return (
        categories <= _FEW_CATEGORIES
        and not isinstance(inputs, LazyGram)
        and not learner_of(model).needs().own_matrices
    )


@dataclass(frozen=True, eq=False)
class Trainer:
    spec: ModelSpec
    lesson: TrainingSet
    inputs_of: Callable[[Node], Any]
    """A model's Gram source or features."""
    source_of: Callable[[Node], GramSource]
    """Any kernel's Gram source, for learning the weights of a sum."""

    def train(self) -> Trained:
        spec, lesson, remarks = self.spec, self.lesson, Remarks()
        node, tuning, held_out = spec.node, None, None
        if spec.needs_inner_folds and len(lesson.folds) > 1:
            node, tuning, held_out = search(spec, lesson.target, lesson.folds, self._cross_validate)
        elif spec.needs_inner_folds:
            remarks.warnings.append(
                "its training items are all of one group and cannot be split again, so it has no tuning, "
                "learned thresholds or probabilities"
            )
        node = learn_weights(node, self.source_of, lesson.rows, lesson.target, lesson.seed)
        machine = learner_of(node).train(self.inputs_of(node), lesson.rows, lesson.target)
        if (summary := machine.training_summary()) and summary.advice:
            remarks.warnings.append(summary.advice)
        pairs = machine.pairs()
        decision = learn_decision(spec.labelling, lesson.target, lesson.positive, held_out, pairs, remarks)
        return Trained(node, machine, decision, tuning, remarks)

    def _cross_validate(self, model: Node, path: Sequence[Any] | None) -> Iterator[OutOfFold]:
        lesson = self.lesson
        size = 4 * lesson.target.values.size * (len(path or [None]) + 2)
        reserve(size, f"{model.name}: keeping its out-of-fold scores", "tune fewer values")
        jobs = [FoldJob(learner_of(model), path, lesson.rows, lesson.target, fold) for fold in lesson.folds]
        if open_sums(model):
            results = [score_fold(self.inputs_of(self._weighted(model, job.fold)), job) for job in jobs]
        elif side_by_side(model, inputs := self.inputs_of(model), len(lesson.target.categories)):
            results = spread(score_fold, inputs, jobs)
        else:
            results = [score_fold(inputs, job) for job in jobs]
        while results[0]:
            yield pooled([result.pop(0) for result in results], lesson.folds)

    def _weighted(self, model: Node, fold: Split) -> Node:
        rows, target = self.lesson.rows[fold.train], self.lesson.target.take(fold.train)
        return learn_weights(model, self.source_of, rows, target, self.lesson.seed)

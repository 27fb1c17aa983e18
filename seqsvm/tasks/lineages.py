"""One lineage for each item: classes that are paths in a tree, and answers that may stop part way."""

from collections.abc import Collection, Sequence

import numpy as np

from seqsvm.core.items import Split
from seqsvm.core.lineages import NO_NODE, Tree
from seqsvm.core.wording import count
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.figures import ACCURACY
from seqsvm.metrics.lineages import measure_lineages
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.tables import ScoreTable
from seqsvm.tasks.base import Criterion, Target, Topic
from seqsvm.tasks.multiclass import Multiclass


class Lineages(Multiclass):
    """The task when `data.labels.levels` is set. To learners and in files it is multiclass."""

    topics = Topic.CATEGORIES | Topic.RANKS | Topic.SAVED_MODELS
    joiner: str

    def __init__(self, joiner: str) -> None:
        self.joiner = joiner

    def with_every_answer(self, target: Target) -> Target:
        return target.among({*target.categories, *self._answers(target.categories)})

    def in_model_terms(self, target: Target, categories: Sequence[str]) -> Target:
        """A lineage that the model lacks is no fault, since it can still name the upper ranks."""
        answers = self._answers(categories)
        if answers.isdisjoint(self._answers(target.categories)):
            return super().in_model_terms(target, sorted(answers))
        return Target(self, target.categories, target.members).among(answers.union(target.categories))

    def _answers(self, lineages: Sequence[str]) -> set[str]:
        """All that a model of these lineages may answer: each of them, cut at any rank."""
        return set(Tree(lineages, self.joiner).labels) - {""}

    def labelling_problems(self, asked: Collection[str], categories: Sequence[str]) -> dict[str, str]:
        problems = super().labelling_problems(asked, categories)
        if "threshold" in asked:
            problems["threshold"] = "lineages have no threshold; see precision"
        return problems

    def criterion(self, target: Target, folds: Sequence[Split], f1_thresholds: bool) -> Criterion[ScoreTable]:
        """A class is right if it has every name that the item's own lineage has."""
        paths = Tree(target.categories, self.joiner).paths
        truth = paths[target.labels]

        def accuracy(scores: ScoreTable) -> float:
            best, _ = scores.best(1)
            return float(np.mean(((paths[best[:, 0]] == truth) | (truth == NO_NODE)).all(axis=1)))

        return Criterion(ACCURACY.name, accuracy)

    def measure_labels(self, items: ScoredItems) -> Figures:
        return super().measure_labels(items) | measure_lineages(items, self.joiner)

    def _count_classes(self, target: Target) -> str:
        ranks = count(Tree(target.categories, self.joiner).ranks, "rank")
        return f"{count(len(target.present()), 'lineage')} of up to {ranks}"

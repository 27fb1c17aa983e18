"""One class for each item, or none."""

from collections.abc import Collection, Sequence

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.core.wording import count
from seqsvm.metrics.agreement import multiclass_mcc
from seqsvm.metrics.bootstrap import Resamples
from seqsvm.metrics.categories import exact_match
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.figures import ACCURACY, MACRO_F1, ROC
from seqsvm.metrics.marks import per_item, same_labels, with_column_for_none
from seqsvm.metrics.ranking import Ranked, roc_auc
from seqsvm.metrics.resampling import Draws, resample_f1
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.smooth import true_class_probability
from seqsvm.metrics.tables import ScoreTable
from seqsvm.tasks.base import NONE, Criterion, Target
from seqsvm.tasks.classification import Classification


class Multiclass(Classification):
    name = "multiclass"
    exclusive = True
    headlines = (ACCURACY, MACRO_F1)
    leading = (ACCURACY,)
    subset_figure = ACCURACY

    def with_class_for_none(self, target: Target) -> Target:
        if not target.non_members:
            return target
        return Target(
            self, (*target.categories, NONE), with_column_for_none(target.members), last_is_none=True
        )

    def in_model_terms(self, target: Target, categories: Sequence[str]) -> Target:
        target = super().in_model_terms(target, categories)
        if (per_item(target.members) > 1).any():
            raise Error("the model gives one label per item, but some of these items have several")
        return target

    def labelling_problems(self, asked: Collection[str], categories: Sequence[str]) -> dict[str, str]:
        problems = {}
        if "threshold" in asked and len(categories) > 2:
            problems["threshold"] = (
                f"with {len(categories)} exclusive classes the best one is chosen, so there is no "
                "threshold; see abstain_below"
            )
        if "at_least_one" in asked:
            problems["at_least_one"] = "this is for multilabel data; here each item gets one label already"
        return problems | super().labelling_problems(asked, categories)

    def thresholded(self, categories: Sequence[str], positive: str | None) -> list[int]:
        return [column for column, category in enumerate(categories) if category == positive]

    def criterion(self, target: Target, folds: Sequence[Split], f1_thresholds: bool) -> Criterion[ScoreTable]:
        def accuracy(scores: ScoreTable) -> float:
            best, _ = scores.best(1)
            return float(np.mean(best[:, 0] == target.labels))

        return Criterion(ACCURACY.name, accuracy)

    def smooth_criterion(self, target: Target) -> Criterion[Floats]:
        truth = target.values
        if len(target.categories) == 2:
            return Criterion(ROC.name, lambda scores: roc_auc(Ranked(truth[:, 0], scores[:, 0])) or 0.0)
        return Criterion("true-class probability", lambda scores: true_class_probability(truth, scores))

    def measure_labels(self, items: ScoredItems) -> Figures:
        truth, chosen = items.truth, items.chosen
        return {"accuracy": exact_match(truth, chosen), "mcc": multiclass_mcc(truth, chosen)}

    def measure_subset(self, items: ScoredItems, rows: Indices) -> float | None:
        return exact_match(items.truth[rows], items.chosen[rows])

    def resample(self, items: ScoredItems, figures: Figures, resamples: Resamples) -> Draws:
        right = same_labels(items.truth, items.chosen)
        return {ACCURACY: resamples.mean(right)} | resample_f1(items.truth, items.chosen, resamples)

    def describe(self, items: str, target: Target) -> str:
        classes = self._count_classes(target)
        if not target.non_members:
            return f"{items}, each in one of {classes}."
        members = len(target) - target.non_members
        return f"{items}: {members:,} in {classes}, and {target.non_members:,} that should get no label."

    def _count_classes(self, target: Target) -> str:
        return count(len(target.categories), "category", "categories")

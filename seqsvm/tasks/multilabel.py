"""Any number of categories for each item."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.items import Split
from seqsvm.core.wording import count
from seqsvm.metrics.arithmetic import ratio
from seqsvm.metrics.bootstrap import Resamples
from seqsvm.metrics.categories import exact_match, micro_f1
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.figures import BREAK_EVEN, MACRO_F1, MICRO_F1, ROC, Figure
from seqsvm.metrics.ranking import Ranked, average_precision, break_even, roc_auc, within_folds
from seqsvm.metrics.resampling import Draws, resample_break_even, resample_f1
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.tables import ScoreTable
from seqsvm.metrics.thresholds import category_cuts
from seqsvm.tasks.base import Criterion, Target
from seqsvm.tasks.classification import Classification


class Multilabel(Classification):
    name = "multilabel"
    overlapping = True
    headlines: ClassVar[tuple[Figure, ...]] = (BREAK_EVEN, MICRO_F1, MACRO_F1)
    leading = (BREAK_EVEN,)
    subset_figure = MICRO_F1

    def thresholded(self, categories: Sequence[str], positive: str | None) -> list[int]:
        return list(range(len(categories)))

    def criterion(self, target: Target, folds: Sequence[Split], f1_thresholds: bool) -> Criterion[ScoreTable]:
        truth = target.members

        def ranking(figure: Callable[[Ranked], float | None], scores: ScoreTable) -> float:
            rankings = (scores.take(fold.test).pooled(truth[fold.test]) for fold in folds)
            return within_folds(figure, rankings) or 0.0

        def f1_at_best_cuts(scores: ScoreTable) -> float:
            cuts, _ = category_cuts(truth, scores, None)
            thresholds = np.array([cut.threshold for cut in cuts])
            hits = np.count_nonzero(scores.of_members(truth) > thresholds[truth.indices])
            return ratio(2 * int(hits), truth.nnz + float(scores.count_above(thresholds).sum())) or 0.0

        if len(target.categories) == 1:
            return Criterion(ROC.name, lambda scores: ranking(roc_auc, scores))
        if f1_thresholds:  # break-even has one cut for all categories, and would favour scores that suit it
            return Criterion(MICRO_F1.name, f1_at_best_cuts)
        return Criterion(BREAK_EVEN.name, lambda scores: ranking(break_even, scores))

    def smooth_criterion(self, target: Target) -> Criterion[Floats]:
        truth = target.values.ravel()
        return Criterion(
            "average precision", lambda scores: average_precision(Ranked(truth, scores.ravel())) or 0.0
        )

    def measure_labels(self, items: ScoredItems) -> Figures:
        return {"accuracy": exact_match(items.truth, items.chosen)}

    def measure_subset(self, items: ScoredItems, rows: Indices) -> float | None:
        return micro_f1(items.truth[rows], items.chosen[rows])

    def resample(self, items: ScoredItems, figures: Figures, resamples: Resamples) -> Draws:
        f1 = resample_f1(items.truth, items.chosen, resamples)
        return {BREAK_EVEN: resample_break_even(items, resamples)} | f1

    def describe(self, items: str, target: Target) -> str:
        return f"{items}, each in any number of {count(len(target.categories), 'category', 'categories')}."

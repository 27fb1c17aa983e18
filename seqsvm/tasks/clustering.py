"""Groups of similar items, found without labels."""

from collections.abc import Sequence

import numpy as np

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.metrics.agreement import measure_agreement
from seqsvm.metrics.arithmetic import mean
from seqsvm.metrics.bootstrap import Resamples
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.figures import ADJUSTED_RAND, MUTUAL_INFORMATION, PURITY
from seqsvm.metrics.marks import per_category
from seqsvm.metrics.resampling import Draws
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.tables import ScoreTable
from seqsvm.tasks.base import Criterion, Target, Task, Topic


class Clustering(Task):
    """Any labels serve only to measure agreement: they shape neither the clusters nor the folds."""

    name = "clustering"
    supervised = False
    exclusive = True
    headlines = (ADJUSTED_RAND, MUTUAL_INFORMATION, PURITY)
    leading = (ADJUSTED_RAND,)
    subset_figure = PURITY
    topics = Topic.CLUSTERS

    def output_names(self, categories: tuple[str, ...], width: int) -> list[str]:
        digits = len(str(width))  # padded, so that the names sort as text
        return [f"cluster {number:0{digits}}" for number in range(1, width + 1)]

    def training_target(self, target: Target) -> Target:
        return Target(self, (), np.zeros((len(target), 0), bool))

    def strata(self, target: Target, folds: int) -> Sparse:
        return self.training_target(target).members

    def criterion(self, target: Target, folds: Sequence[Split], f1_thresholds: bool) -> Criterion[ScoreTable]:
        raise Error("`tune` learns from labels, which clustering does not use")

    def measure(self, items: ScoredItems) -> Figures:
        sizes: Figures = {"clusters": items.chosen.shape[1], "sizes": per_category(items.chosen).tolist()}
        return sizes | measure_agreement(items.truth, items.chosen) if items.categories else sizes

    def combine_folds(self, items: ScoredItems, folds: Sequence[Figures]) -> Figures:
        """Each fold numbers its clusters afresh, so their agreement can be averaged but not pooled."""
        combined: Figures = {"clusters": folds[0]["clusters"], "sizes": None}
        if items.categories:
            combined["adjusted_rand"] = mean(map(ADJUSTED_RAND.of, folds))
            combined["normalized_mutual_information"] = mean(map(MUTUAL_INFORMATION.of, folds))
            combined["purity"] = mean(map(PURITY.of, folds))
        return combined

    def measure_subset(self, items: ScoredItems, rows: Indices) -> float | None:
        return PURITY.of(self.measure(items.take(rows)))

    def resampling_units(self, groups: Indices, models: Sequence[Figures]) -> None:
        return None

    def resample(self, items: ScoredItems, figures: Figures, resamples: Resamples) -> Draws:
        return {}

    def describe(self, items: str, target: Target) -> str:
        return f"{items}, clustered without labels."

    def describe_splits(self, splits: Sequence[Split], grouped: bool) -> str:
        if len(splits) > 1:
            return super().describe_splits(splits, grouped)
        train, test = splits[0].train, splits[0].test
        if not len(train) or np.array_equal(train, test):
            return ""
        return f"The clusters were found in {len(train):,} and tested on {len(test):,}."

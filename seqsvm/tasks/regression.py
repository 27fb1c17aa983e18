"""A number for each item."""

from collections.abc import Sequence

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.items import Split
from seqsvm.metrics.bootstrap import Resamples
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.figures import MAE, R2, RMSE, SPEARMAN
from seqsvm.metrics.marks import marks_at
from seqsvm.metrics.regression import measure_values, rmse
from seqsvm.metrics.resampling import Draws, resample_errors, resample_spearman
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.smooth import explained_variance
from seqsvm.metrics.tables import ScoreTable
from seqsvm.tasks.base import Criterion, Target, Task, Topic

_MOST_QUANTILES = 20


class Regression(Task):
    """Every fold's model predicts in the target's own units, so the folds' predictions are pooled."""

    name = "regression"
    numeric = True
    headlines = (SPEARMAN, RMSE, MAE, R2)
    leading = (SPEARMAN, RMSE)
    subset_figure = RMSE
    topics = Topic.RESIDUALS | Topic.SAVED_MODELS

    def strata(self, target: Target, folds: int) -> Sparse:
        """Quantiles of the values, each large enough to give every fold an item."""
        size = len(target)
        quantiles = min(size // folds, _MOST_QUANTILES)
        in_order = np.argsort(target.values, kind="stable")
        return marks_at(in_order, np.arange(size) * quantiles // size, (size, quantiles))

    def criterion(self, target: Target, folds: Sequence[Split], f1_thresholds: bool) -> Criterion[ScoreTable]:
        return Criterion(RMSE.name, lambda scores: rmse(target.values, scores.dense()[:, 0]), sign=-1)

    def smooth_criterion(self, target: Target) -> Criterion[Floats]:
        return Criterion(R2.name, lambda scores: explained_variance(target.values, scores[:, 0]))

    def measure(self, items: ScoredItems) -> Figures:
        return measure_values(*items.values())

    def measure_subset(self, items: ScoredItems, rows: Indices) -> float | None:
        return rmse(*items.take(rows).values())

    def resample(self, items: ScoredItems, figures: Figures, resamples: Resamples) -> Draws:
        truth, predicted = items.values()
        errors = resample_errors(truth, predicted, resamples)
        return {SPEARMAN: resample_spearman(truth, predicted, resamples)} | errors

    def describe(self, items: str, target: Target) -> str:
        return f"{items}, each with a value to predict."

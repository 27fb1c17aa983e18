"""The figure by which tuning compares settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats, Mask
from seqsvm.core.items import Split
from seqsvm.evaluation.ranking import break_even, roc_auc
from seqsvm.tasks.base import Target
from seqsvm.training.spec import Labelling
from seqsvm.training.thresholds import category_cuts


@dataclass(frozen=True)
class Criterion:
    """A figure of out-of-fold scores."""

    name: str
    of: Callable[[Floats], float]
    sign: int
    """1 if higher is better, and -1 if lower is."""


def tuning_criterion(target: Target, folds: Sequence[Split], labelling: Labelling) -> Criterion:
    truth = target.values
    if target.task == "regression":
        return Criterion("RMSE", lambda scores: float(np.sqrt(np.mean((scores[:, 0] - truth) ** 2))), -1)
    if target.task == "multiclass":
        return Criterion(
            "accuracy", lambda scores: float(truth[np.arange(len(truth)), scores.argmax(axis=1)].mean()), 1
        )
    if len(target.categories) == 1:
        return Criterion("ROC", lambda scores: roc_auc(truth[:, 0], scores[:, 0]) or 0.0, 1)
    if labelling.threshold == "f1":  # pooled break-even would favour scores that need no thresholds
        return Criterion("micro F1", lambda scores: _f1_at_best_cuts(truth, scores), 1)
    return Criterion("break-even", lambda scores: break_even(truth.ravel(), scores.ravel()) or 0.0, 1)


def _f1_at_best_cuts(truth: Mask, scores: Floats) -> float:
    chosen = scores > [cut.threshold for cut in category_cuts(truth, scores, None)[0]]
    return float(2 * (chosen & truth).sum() / (chosen.sum() + truth.sum()))

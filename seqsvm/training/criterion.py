"""The figure by which tuning compares settings."""

from collections.abc import Sequence

from seqsvm.core.items import Split
from seqsvm.tasks.base import Criterion, Target
from seqsvm.training.spec import Labelling


def tuning_criterion(target: Target, folds: Sequence[Split], labelling: Labelling) -> Criterion:
    """The task's criterion for out-of-fold scores from `folds`, which index `target`."""
    return target.task.criterion(target, folds, f1_thresholds=labelling.threshold == "f1")

"""Which of a run's models keep their training items."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seqsvm.data.dataset import Dataset
from seqsvm.model.predictor import Predictor
from seqsvm.model.training_items import remember_items
from seqsvm.training.experiment import ModelRun


def with_training_items(model_runs: Sequence[ModelRun], dataset: Dataset, training: int) -> list[Predictor]:
    """The models to save. Those whose `keep_items` calls for it get the dataset's first `training` items."""
    keepers = [each for each in model_runs if _keeps_items(each)]
    rows, kept = np.arange(training), None
    if keepers:
        kept = remember_items(dataset.items.take(rows), dataset.target.take(rows), dataset.kind)
    return [replace(each.predictor, training_items=kept if each in keepers else None) for each in model_runs]


def _keeps_items(model_run: ModelRun) -> bool:
    """Unasked, a file that would hold no training item is not given any."""
    if model_run.spec.keep_items is not None:
        return model_run.spec.keep_items
    predictor = model_run.predictor
    return bool(replace(predictor, learned=predictor.learned.smallest()).items_held())

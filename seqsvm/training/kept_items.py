"""Which of a run's models keep their training items."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seqsvm.data.dataset import Dataset
from seqsvm.model.predictor import Predictor
from seqsvm.model.training_items import remember_items
from seqsvm.training.experiment import ModelRun

MOST_LETTERS_KEPT = 30_000_000
"""Of training items, unless a pipeline asks for them. More would make a model slow to open."""


def with_training_items(model_runs: Sequence[ModelRun], dataset: Dataset, training: int) -> list[Predictor]:
    """The models to save. Those whose `keep_items` calls for it get the dataset's first `training` items."""
    rows, kept = np.arange(training), None
    items = dataset.items.take(rows)
    are_few = items.letters() <= MOST_LETTERS_KEPT
    keepers = [each for each in model_runs if _keeps_items(each, are_few)]
    if keepers:
        kept = remember_items(items, dataset.target.take(rows), dataset.kind)
    return [replace(each.predictor, training_items=kept if each in keepers else None) for each in model_runs]


def _keeps_items(model_run: ModelRun, are_few: bool) -> bool:
    """Unasked, a file that would hold no training item is not given any."""
    if model_run.spec.keep_items is not None:
        return model_run.spec.keep_items
    predictor = model_run.predictor
    return are_few and bool(replace(predictor, learned=predictor.learned.smallest()).items_held())

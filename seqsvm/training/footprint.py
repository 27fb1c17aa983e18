"""The memory that scores take, from tuning to the writing of the run folder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seqsvm.core.items import Split
from seqsvm.learners.learned import BYTES_PER_BATCH_CELL, CELLS_PER_BATCH
from seqsvm.metrics.tables import Keeping
from seqsvm.tasks.base import Target
from seqsvm.training.held_out import keeping_of_tests
from seqsvm.training.spec import ModelSpec

_BYTES_PER_TESTED_ITEM = 100  # its row, fold and labels, and their copies while it is measured
_BYTES_PER_CATEGORY = 3000  # its figures in each fold, as Python objects and then as JSON
_BYTES_FOR_BOOTSTRAP = 80 * 10**6
_BYTES_PER_RESAMPLED_ITEM = 30_000  # or category, while they are few enough to be resampled all at once
_COPIES_TO_RANK = 2.5  # of a fold's scores: its own, a sorted one, and masks


@dataclass(frozen=True)
class ScoringBytes:
    """What one model's scores take at their most."""

    tuning: int
    """Out-of-fold scores, while it trains on one split."""
    batch: int
    """Whole rows of scores, for each thread that is scoring a fold or a split."""
    held: int
    """Held-out scores and their figures, from its first split to the end of the run."""
    reporting: int
    """Further, while its figures, intervals and files are made."""
    tested: int
    kept: int
    """Not bytes: how many items are `tested`, and how many of their scores are kept."""


def scoring_bytes(spec: ModelSpec, target: Target, splits: Sequence[Split]) -> ScoringBytes:
    """For a model of a run on these splits. `target` is the whole dataset's."""
    width = max(len(target.categories), 1)
    tested = np.unique(np.concatenate([split.test for split in splits]))
    largest_test = max(len(split.test) for split in splits)
    keeping = keeping_of_tests(target, tested) or Keeping.everything(width)
    tables = 2 if spec.labelling.probabilities else 1
    held = tables * keeping.nbytes(len(tested))
    tuning = 0
    if spec.needs_inner_folds:
        path = spec.tune.get(spec.node.learner.warm_start_setting or "", ())
        # A fold has fewer items than the saved model, and so may keep all its scores where that does not.
        sizes = [np.arange(len(target)), splits[0].train] if len(splits) > 1 else [splits[0].train]
        table = max(Keeping.for_tuning(target.members[rows]).nbytes(len(rows)) for rows in sizes)
        tuning = (max(len(path), 1) + 3) * max(table, 8 * len(target))
    return ScoringBytes(
        tuning=tuning,
        batch=BYTES_PER_BATCH_CELL * min(CELLS_PER_BATCH, max(largest_test, len(target) // 4) * width),
        held=held + _BYTES_PER_TESTED_ITEM * len(tested) + _BYTES_PER_CATEGORY * width,
        # Joining the splits' parts holds one table twice over.
        reporting=max(keeping.nbytes(len(tested)), int(_COPIES_TO_RANK * keeping.nbytes(largest_test)))
        + min(_BYTES_FOR_BOOTSTRAP, _BYTES_PER_RESAMPLED_ITEM * (len(tested) + width)),
        tested=len(tested),
        kept=keeping.nbytes(len(tested)) // keeping.dtype.itemsize,
    )

"""What the kernel machines other than the SVM share."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint
from seqsvm.gram.sources import GramSource
from seqsvm.tasks.base import Target


def wanted_outputs(target: Target) -> Floats:
    """(items, outputs): the values, or +1 and -1 for each category."""
    if target.task.numeric:
        return target.values.astype(np.float64)[:, None]
    return np.where(target.values, 1.0, -1.0)


def problem_names(target: Target) -> list[str]:
    """What the training summary calls each output."""
    return list(target.categories) or ["value"]


def kernel_columns(inputs: GramSource, rows: Indices, columns: Indices, ones: int = 0) -> Floats:
    """The block of kernel values in float64, followed by `ones` columns of ones."""
    shape = (len(rows), len(columns) + ones)
    reserve(8 * shape[0] * shape[1], f"a {shape[0]:,} × {shape[1]:,} matrix of kernel values")
    out = np.ones(shape)
    for strip, block in inputs.strips(rows, columns):
        checkpoint()
        out[strip, : len(columns)] = block
    return out


def with_features(inputs: GramSource, rows: Indices) -> Indices:
    """The places in `rows` of the items that have features, or of all if none has.

    An item with none lies at the origin, which is nearer to most items than their relatives are.
    """
    every_blank = inputs.diagonal == 0 if inputs.points is None else inputs.points.blank()
    blank = every_blank[rows]
    return np.arange(len(rows)) if blank.all() else np.flatnonzero(~blank)

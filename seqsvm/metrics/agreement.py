"""Figures of the table that crosses each item's true class with its given label or cluster."""

import math

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.metrics.arithmetic import ratio
from seqsvm.metrics.entries import Figures


def first_label(marks: Mask) -> Indices:
    """Each row's first marked column, or the number of columns for a row with none."""
    first: Indices = np.column_stack([marks, np.ones(len(marks), bool)]).argmax(axis=1)
    return first


def cross_table(truth: Mask, chosen: Mask) -> Indices:
    """Items by true category (rows) and given label or cluster. The last row and column are for none."""
    height, width = truth.shape[1] + 1, chosen.shape[1] + 1
    cells = first_label(truth) * width + first_label(chosen)
    return np.bincount(cells, minlength=height * width).reshape(height, width)


def multiclass_mcc(truth: Mask, chosen: Mask) -> float | None:
    """Gorodkin's correlation over all the classes, with "no label" as one more."""
    table = cross_table(truth, chosen).astype(float)
    size, actual, given = table.sum(), table.sum(axis=1), table.sum(axis=0)
    spread = math.sqrt((size**2 - actual @ actual) * (size**2 - given @ given))
    return ratio(table.trace() * size - actual @ given, spread)


def measure_agreement(truth: Mask, clusters: Mask) -> Figures:
    """How well clusters match the classes of the items that have one."""
    table = cross_table(truth, clusters)[:-1].astype(float)
    size, class_sizes, cluster_sizes = table.sum(), table.sum(axis=1), table.sum(axis=0)
    in_both, in_class, in_cluster = _pairs(table), _pairs(class_sizes), _pairs(cluster_sizes)
    by_chance = ratio(in_class * in_cluster, size * (size - 1)) or 0.0
    entropies = _entropy(class_sizes) + _entropy(cluster_sizes)
    mutual_information = max(entropies - _entropy(table), 0.0)
    return {
        "adjusted_rand": ratio(in_both - by_chance, (in_class + in_cluster) / 2 - by_chance),
        "normalized_mutual_information": ratio(mutual_information, entropies / 2),
        "purity": ratio(table[:, :-1].max(axis=0).sum(), size),
    }


def _pairs(counts: Floats) -> float:
    """How many ordered pairs of items share a cell."""
    return float((counts * (counts - 1)).sum())


def _entropy(counts: Floats) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())

"""Figures of the table that crosses each item's true class with its given label or cluster."""

import math

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.metrics.arithmetic import ratio
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.marks import first_label


def multiclass_mcc(truth: Sparse, chosen: Sparse) -> float | None:
    """Gorodkin's correlation over all the classes, with "no label" as one more."""
    true, given_as = first_label(truth), first_label(chosen)
    actual, given = (
        np.bincount(each, minlength=truth.shape[1] + 1).astype(float) for each in (true, given_as)
    )
    size, right = float(len(true)), float(np.count_nonzero(true == given_as))
    spread = math.sqrt((size**2 - actual @ actual) * (size**2 - given @ given))
    return ratio(right * size - actual @ given, spread)


def _cross_table(truth: Sparse, clusters: Sparse) -> Indices:
    """Items by true category (rows) and cluster. The last row and column are for none."""
    height, width = truth.shape[1] + 1, clusters.shape[1] + 1
    cells = first_label(truth) * width + first_label(clusters)
    return np.bincount(cells, minlength=height * width).reshape(height, width)


def measure_agreement(truth: Sparse, clusters: Sparse) -> Figures:
    """How well clusters match the classes of the items that have one."""
    table = _cross_table(truth, clusters)[:-1].astype(float)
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

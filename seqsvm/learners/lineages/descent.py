"""Choosing an item's path down the tree of lineages, and gathering the evidence for each step."""

from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.lineages import NO_NODE
from seqsvm.metrics.tables.keeping import BEST
from seqsvm.solvers.softmax import softmax

SHORTLIST = BEST
"""How many of an item's best classes are read. Large tables of out-of-fold scores keep no more."""

_LEAST_SHARE = 1e-4  # added to both sides of the odds, to keep their logarithm finite


@dataclass(frozen=True, eq=False)
class Descent:
    """Some items' ways down the tree. Each array is (items, ranks), with 0 past the end of a path."""

    paths: Indices
    log_odds: Floats
    """A node's share is the sum of its classes' softmax shares. This is the log of that over its rivals'."""
    top_scores: Floats
    """The best raw score below a node. Shares always add up to 1, so only this shows that an item belongs
    to none of the classes."""
    is_optional: Mask
    """Whether the item's best class has ended above the node."""


def descend(paths: Indices, scores: Floats, sharpness: float) -> Descent:
    """Follow each item's best class and, where that ends, the best class that goes on from there.

    `paths` are the (items, classes, ranks) of the items' shortlists. A class's share goes by
    `exp(sharpness · score)`, and one that is absent scores -inf. Following the largest sum of shares would be
    right less often: it favours the branches with many classes.

    >>> descent = descend(np.array([[[0, 1], [0, 2], [3, 4]]]), np.log([[3, 2, 1]]), 1.0)
    >>> descent.paths.tolist(), np.exp(descent.log_odds).round(1).tolist()
    ([[0, 1]], [[5.0, 1.0]])
    """
    size, _, ranks = paths.shape
    items, shares = np.arange(size), softmax(sharpness * scores)
    found, (log_odds, top_scores) = np.full((size, ranks), NO_NODE), np.zeros((2, size, ranks))
    is_below = np.isfinite(scores)  # of the node that each item has reached
    for rank in range(ranks):
        nodes = paths[:, :, rank]
        is_named = nodes != NO_NODE  # a class that has ended says nothing of this rank, so it is no rival
        best = np.where(is_below & is_named, scores, -np.inf).argmax(axis=1)
        is_below &= is_named & (nodes == nodes[items, best, None])
        goes_on = is_below.any(axis=1)
        own, rivals = ((shares * among).sum(axis=1) for among in (is_below, is_named & ~is_below))
        found[goes_on, rank] = nodes[items, best][goes_on]
        log_odds[goes_on, rank] = np.log((own + _LEAST_SHARE) / (rivals + _LEAST_SHARE))[goes_on]
        top_scores[goes_on, rank] = scores[items, best][goes_on]
    return Descent(found, log_odds, top_scores, paths[items, scores.argmax(axis=1)] == NO_NODE)

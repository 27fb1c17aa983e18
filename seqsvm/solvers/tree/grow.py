"""The shape of a tree, whichever way its best splits are found."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from seqsvm.core.arrays import Array, Floats, Indices
from seqsvm.core.threads import checkpoint

_LEAF = (-1, 0.0, 0, 0)  # a node is its feature, its threshold and its two children


class Branch(Protocol):
    """The training items that reach one node."""

    @property
    def members(self) -> Indices: ...

    def divide(self) -> "Division | None":
        """The best split, if any leaves enough items on both sides. It may be asked for only once."""


@dataclass(frozen=True, eq=False)
class Division:
    """A threshold on a feature, which sets some items that hold the feature apart from the rest."""

    feature: int
    threshold: float
    above: bool
    """Whether those set apart lie above the threshold."""
    rest: Branch
    apart: Branch


@dataclass(frozen=True, eq=False)
class GrownTree:
    """A node sends an item to its first child if `x[feature] <= threshold`. A leaf's `feature` is -1."""

    feature: Indices
    threshold: Floats
    children: Indices
    leaves: Indices
    """The node where each training item ends."""


def grow(root: Branch, answers: Array, min_leaf: int, max_depth: int | None) -> GrownTree:
    """Divide branches until their items agree in `answers`, or are too few or too deep."""
    leaves, nodes, pending = np.zeros(len(answers), np.int64), [_LEAF], [(0, 0, root)]
    while pending:
        checkpoint()
        node, depth, branch = pending.pop()
        leaves[branch.members] = node
        own = answers[branch.members]
        if depth == max_depth or len(own) < 2 * min_leaf or (own == own[0]).all():
            continue
        if (division := branch.divide()) is None:
            continue
        rest, apart = len(nodes), len(nodes) + 1
        pending += [(rest, depth + 1, division.rest), (apart, depth + 1, division.apart)]
        low, high = (rest, apart) if division.above else (apart, rest)
        nodes[node] = (division.feature, division.threshold, low, high)
        nodes += [_LEAF, _LEAF]
    features, thresholds, *children = map(np.array, zip(*nodes, strict=True))
    return GrownTree(features, thresholds, np.column_stack(children), leaves)

"""Folds that hold out whole branches, to show how a model scores an item of a new genus or family.

Masking an item's own branch in its ordinary out-of-fold scores would cost nothing, but would mislead: the
neighbouring classes were trained to refuse that branch, and so score it lower than a real stranger.
"""

from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Indices, Mask
from seqsvm.core.items import Split
from seqsvm.core.lineages import NO_NODE, Tree
from seqsvm.model.graph import Node
from seqsvm.training.calls import FoldScores
from seqsvm.training.inputs import Inputs
from seqsvm.training.out_of_fold import cross_validate
from seqsvm.training.training_set import TrainingSet

_HELD_OUT_SHARE = 1 / 3  # of the branches in one fold, over all the ranks together
_LARGEST_BRANCH = 0.4  # as a share of the items; without a larger one, the model would be another model
_TESTED_PER_BRANCH = 10
_ENOUGH_TESTED, _MOST_FOLDS = 500, 5


def score_strangers(model: Node, training_set: TrainingSet, inputs: Inputs) -> FoldScores | None:
    """None if no branch can be spared."""
    target = training_set.target
    assert target.task.joiner is not None
    paths = Tree(target.categories, target.task.joiner).paths_of(target.labels)
    if not (folds := stranger_folds(paths, training_set.seed)):
        return None
    estranged = replace(training_set, given_folds=folds)
    return FoldScores(next(cross_validate(model, None, estranged, inputs)).scores, estranged)


def stranger_folds(paths: Indices, seed: int) -> list[Split]:
    """From each item's path. A fold lacks some nodes of every rank, and tests a few items of each.

    >>> paths = np.array([[0, 1], [0, 2], [3, 4], [3, 5]])
    >>> [len(fold.train) for fold in stranger_folds(paths, seed=0)]
    [3, 3, 3, 3]
    """
    random, (size, ranks) = np.random.default_rng(seed), paths.shape
    by_rank = [random.permutation(_small_nodes(nodes)) for nodes in paths.T]
    stride = max(round(ranks / _HELD_OUT_SHARE), _MOST_FOLDS)
    folds: list[Split] = []
    was_tested = np.zeros(size, bool)
    for number in range(_MOST_FOLDS):
        is_removed, is_tested = np.zeros((2, size), bool)
        for nodes, candidates in zip(paths.T, by_rank, strict=True):
            is_in_branch = np.isin(nodes, candidates[number::stride])
            is_removed |= is_in_branch
            is_tested |= _few_of_each(nodes, is_in_branch & ~was_tested, random)
        if is_tested.any() and len(np.unique(paths[~is_removed], axis=0)) > 1:
            folds.append(Split(str(number + 1), np.flatnonzero(~is_removed), np.flatnonzero(is_tested)))
            was_tested |= is_tested
        if was_tested.sum() >= _ENOUGH_TESTED:
            break
    return folds


def _small_nodes(nodes: Indices) -> Indices:
    distinct, sizes = np.unique(nodes[nodes != NO_NODE], return_counts=True)
    return distinct[sizes <= _LARGEST_BRANCH * len(nodes)]


def _few_of_each(nodes: Indices, among: Mask, random: np.random.Generator) -> Mask:
    """Marks a sample of each node's items, so that no large branch speaks for all strangers."""
    rows = random.permutation(np.flatnonzero(among))
    rows = rows[np.argsort(nodes[rows], kind="stable")]
    place_in_node = np.arange(len(rows)) - np.searchsorted(nodes[rows], nodes[rows])
    chosen = np.zeros(len(nodes), bool)
    chosen[rows[place_in_node < _TESTED_PER_BRANCH]] = True
    return chosen

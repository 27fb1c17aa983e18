"""Folds for cross-validation that keep groups whole and give each category its share.

One method serves every task. Groups are placed first, largest first. Lone items then fill the gaps,
rarest category first, which is the iterative stratification of Sechidis, Tsoumakas and Vlahavas.
"""

import numpy as np

from seqsvm.core.arrays import Indices, Mask
from seqsvm.core.items import Split
from seqsvm.tasks.base import Target


def make_folds(target: Target, groups: Indices | None, count: int, seed: int) -> list[Split]:
    """`count` folds, or one per item or group if those are fewer. A single item or group gives none."""
    size = len(target)
    group = np.arange(size) if groups is None else np.unique(groups, return_inverse=True)[1]
    group_sizes = np.bincount(group)
    count = min(count, len(group_sizes))
    if count < 2:
        return []
    random = np.random.default_rng(seed)
    # Shuffling once, here, breaks every later tie at random.
    order = random.permutation(size)
    folds = _Folds(target.task.strata(target, count)[order], count)
    folds.place_groups(group[order])
    folds.place_lone_items(random)
    fold = np.empty(size, np.intp)
    fold[order] = folds.of_item
    return [Split(str(f + 1), np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in range(count)]


class _Folds:
    """Folds as they fill."""

    def __init__(self, strata: Mask, count: int) -> None:
        # A last stratum of all the items evens out the folds' sizes, and takes in items with no label.
        self.strata = np.column_stack([strata, np.ones(len(strata), bool)])
        self.totals = self.strata.sum(axis=0)
        self.held = np.zeros((count, self.strata.shape[1]))
        self.of_item = np.full(len(strata), -1)

    def place_groups(self, group: Indices) -> None:
        """Put each group where it adds least to `Σ held² / total`, over folds and strata."""
        _, first, sizes = np.unique(group, return_index=True, return_counts=True)
        by_group, ends = np.argsort(group, kind="stable"), np.cumsum(sizes)
        weights = 1 / np.maximum(self.totals, 1)
        for number in np.lexsort((first, -sizes))[: np.count_nonzero(sizes > 1)]:
            members = by_group[ends[number] - sizes[number] : ends[number]]
            brought = self.strata[members].sum(axis=0)
            fold = (self.held * (brought * weights)).sum(axis=1).argmin()
            self.of_item[members] = fold
            self.held[fold] += brought

    def place_lone_items(self, random: np.random.Generator) -> None:
        count, width = self.held.shape
        by_stratum = np.ascontiguousarray(self.strata.T)
        waiting = self.totals - self.held.sum(axis=0)
        while waiting[-1]:
            stratum = int(np.where(waiting > 0, waiting, np.inf).argmin())
            members = np.flatnonzero(by_stratum[stratum] & (self.of_item < 0))
            # Items with the same labels are dealt in a row, so their other labels spread evenly too.
            members = members[np.lexsort(np.packbits(self.strata[members], axis=1).T)]
            # Slot j of a fold would be its (held + j)th member: take the lowest slots, small folds first.
            preferred = np.lexsort((random.random(count), self.held[:, -1]))
            slots = self.held[preferred, stratum, None] + np.arange(len(members))
            fold = preferred[np.argsort(slots, axis=None, kind="stable")[: len(members)] // len(members)]
            self.of_item[members] = fold
            item, label = np.nonzero(self.strata[members])
            added = np.bincount(fold[item] * width + label, minlength=count * width).reshape(count, width)
            self.held += added
            waiting -= added.sum(axis=0)

"""Folds for cross-validation that keep groups whole and give each category its share.

One method serves every task. Groups are placed first, largest first. Lone items then fill the gaps,
rarest category first, which is the iterative stratification of Sechidis, Tsoumakas and Vlahavas.
"""

from itertools import pairwise

import numpy as np

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.items import Split
from seqsvm.metrics.marks import categories_of, marks_at, pairs_of, per_category, per_item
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

    def __init__(self, strata: Sparse, count: int) -> None:
        # A last stratum of all the items evens out the folds' sizes, and takes in items with no label.
        (size, width), (items, labels) = strata.shape, pairs_of(strata)
        self.strata = marks_at(
            np.append(items, np.arange(size)), np.append(labels, np.full(size, width)), (size, width + 1)
        )
        self.totals = per_category(self.strata)
        self.held = np.zeros((count, width + 1))
        """(folds, strata): how many members each fold has so far."""
        self.of_item = np.full(size, -1)
        """Each item's fold, or -1 until it is placed."""

    def place_groups(self, group: Indices) -> None:
        """Put each group where it adds least to `Σ held² / total`, over folds and strata."""
        _, first, sizes = np.unique(group, return_index=True, return_counts=True)
        by_group, ends = np.argsort(group, kind="stable"), np.cumsum(sizes)
        weights = 1 / np.maximum(self.totals, 1)
        for number in np.lexsort((first, -sizes))[: np.count_nonzero(sizes > 1)]:
            members = by_group[ends[number] - sizes[number] : ends[number]]
            brought = np.bincount(self._labels_of(members)[1], minlength=len(weights))
            fold = (self.held * (brought * weights)).sum(axis=1).argmin()
            self.of_item[members] = fold
            self.held[fold] += brought

    def place_lone_items(self, random: np.random.Generator) -> None:
        """Deal out the items that are in no group, starting with the stratum that has the fewest waiting."""
        count = len(self.held)
        # Items with the same labels are dealt in a row, so their other labels spread evenly too.
        order = _sorted_by_strata(self.strata)
        by_stratum = self.strata[order].T.tocsr()
        waiting = self.totals - self.held.sum(axis=0)
        waiting[waiting == 0] = np.inf
        while waiting[-1] < np.inf:
            stratum = int(waiting.argmin())
            members = order[categories_of(by_stratum, stratum)]
            members = members[self.of_item[members] < 0]
            # Slot j of a fold would be its (held + j)th member: take the lowest slots, small folds first.
            preferred = np.lexsort((random.random(count), self.held[:, -1]))
            slots = self.held[preferred, stratum, None] + np.arange(len(members))
            fold = preferred[slots.argsort(axis=None, kind="stable")[: len(members)] // len(members)]
            self.of_item[members] = fold
            member, label = self._labels_of(members)
            np.add.at(self.held, (fold[member], label), 1.0)
            np.subtract.at(waiting, label, 1.0)
            waiting[label[waiting[label] == 0]] = np.inf

    def _labels_of(self, items: Indices) -> tuple[Indices, Indices]:
        """The same as `pairs_of(self.strata[items])`, and ten times as quick on a few items."""
        starts = self.strata.indptr[items]
        counts = self.strata.indptr[items + 1] - starts
        item = np.arange(len(items)).repeat(counts)
        return item, self.strata.indices[(starts + counts - counts.cumsum())[item] + np.arange(len(item))]


def _sorted_by_strata(strata: Sparse) -> Indices:
    """The items in an order that puts those with the same set of strata side by side.

    Any such order would do, but a seed must keep giving the same folds. So each set is read as a binary
    number in which stratum s is bit `s ^ 7`, which is its `numpy.packbits` with the last byte leading.
    """
    size = strata.shape[0]
    if per_item(strata).max() <= 2:  # within any stratum but the last, all the items are alike
        return np.arange(size)
    items, labels = pairs_of(strata)
    bits = labels ^ 7
    highest_first = bits[np.lexsort((-bits, items))].astype(">u4").tobytes()
    keys = [highest_first[start:end] for start, end in pairwise((4 * strata.indptr).tolist())]
    return np.array(sorted(range(size), key=keys.__getitem__))

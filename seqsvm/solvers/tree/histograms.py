"""Finding the best split for a rare category from counts, without visiting every value.

A bin is one value of one feature, and the bins are in the order of `sorted_values.py`. The splits that a
rare category takes set a few items apart from many. So a node's count in each bin comes from the rows of
its few items, or else from those of the few that it lacks. The splits are those that `sorted_values.py`
finds.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.compiled import compiled
from seqsvm.solvers.tree.grow import Division
from seqsvm.solvers.tree.sorted_values import SortedValues, n_log_n_table, split_rule


class Bins(NamedTuple):
    """What the trees of all the categories share."""

    keys: Indices
    starts: Indices
    """Where each bin's stretch of `items` starts."""
    items: Indices
    first_of_feature: Indices
    """Each feature's first bin."""
    row_starts: Indices
    row_bins: Indices
    """The bins of each item's values, item by item."""
    n_log_n: Floats

    @classmethod
    def of(cls, columns: SortedValues) -> "Bins":
        keys, (count, width) = columns.keys, columns.shape
        is_first = np.ones(len(keys) + 1, np.bool_)
        is_first[1:-1] = keys[1:] != keys[:-1]
        starts = np.flatnonzero(is_first)
        bin_keys = keys[starts[:-1]]
        marks = np.ones(len(keys), np.bool_), columns.items.view(np.int32), starts
        by_row = scipy.sparse.csc_array(marks, (count, len(bin_keys))).tocsr()
        first_of_feature = bin_keys.searchsorted(np.arange(width + 1, dtype=np.int64) << 32)
        row_starts, row_bins = by_row.indptr.astype(np.int64), by_row.indices.astype(np.uint32)
        return cls(
            bin_keys, starts, columns.items, first_of_feature, row_starts, row_bins, n_log_n_table(count)
        )


@dataclass(frozen=True, eq=False)
class CountedBranch:
    """A node of one category's tree. Between equally good splits, the feature of lowest rank wins."""

    bins: Bins
    features: Indices
    """Those that the tree may use, in order."""
    in_category: Mask
    min_leaf: int
    ranks: Indices
    members: Indices

    def divide(self) -> Division | None:
        bins, counts = self.bins, np.empty(len(self.bins.keys), np.int32)
        reached = np.zeros(len(self.in_category), np.bool_)
        reached[self.members] = True
        start, stop = _best_split(
            bins, self.features, reached, self.in_category, self.min_leaf, self.ranks, counts
        )
        if start == stop:
            return None
        feature = bins.keys[start] >> 32
        first, last = bins.first_of_feature[feature : feature + 2]
        keys = np.repeat(bins.keys[first:last], counts[first:last])
        rule = split_rule(keys, counts[first:start].sum(), counts[first:stop].sum(), len(self.members))
        reached[bins.items[bins.starts[start] : bins.starts[stop]]] = False
        staying = reached[self.members]
        return Division(*rule, rest=self._with(staying), apart=self._with(~staying))

    def _with(self, kept: Mask) -> Self:
        return replace(self, members=self.members[kept])


@compiled()
def _best_split(
    bins: Bins, features: Indices, reached: Mask, in_category: Mask, min_leaf: int, ranks: Indices,
    counts: Indices,
) -> tuple[int, int]:  # fmt: skip
    """The bins whose items are best set apart from those that `reached` a node, which may be none.

    It leaves in `counts` the node's items in each bin of the `features`.
    """
    keys, first_of_feature, n_log_n = bins.keys, bins.first_of_feature, bins.n_log_n
    positive_counts = np.empty_like(counts)
    members, positives = _count(bins, features, reached, in_category, counts, positive_counts)
    best, best_start, best_stop, best_rank = -np.inf, 0, 0, 0
    for feature in features:
        start, size, taken = first_of_feature[feature], 0, 0
        for place in range(first_of_feature[feature], first_of_feature[feature + 1]):
            if keys[place] >> 31 != keys[start] >> 31:  # the run of negative values starts here
                start, size, taken = place, 0, 0
            size, taken = size + counts[place], taken + positive_counts[place]
            if not counts[place] or size < min_leaf or size > members - min_leaf:
                continue
            rest, left = members - size, positives - taken
            gain = n_log_n[taken] + n_log_n[size - taken] - n_log_n[size]
            gain += n_log_n[left] + n_log_n[rest - left] - n_log_n[rest]
            if gain > best or (gain == best and ranks[feature] < best_rank):
                best, best_start, best_stop, best_rank = gain, start, place + 1, ranks[feature]
    return best_start, best_stop


@compiled()
def _count(
    bins: Bins, features: Indices, reached: Mask, in_category: Mask, counts: Indices, positive_counts: Indices
) -> tuple[int, int]:
    """Count a node's items, and the category's among them: in all, and in each bin of the `features`."""
    _, starts, _, first_of_feature, row_starts, row_bins, _ = bins
    members, positives = 0, 0
    for item in range(len(reached)):
        members += reached[item]
    adds = 2 * members < len(reached)  # or else it subtracts the other items from the totals
    for feature in features:
        for place in range(first_of_feature[feature], first_of_feature[feature + 1]):
            counts[place], positive_counts[place] = 0 if adds else starts[place + 1] - starts[place], 0
    for item in range(len(reached)):
        if reached[item] == adds:
            for entry in range(row_starts[item], row_starts[item + 1]):
                counts[row_bins[entry]] += 1 if adds else -1
        if reached[item] and in_category[item]:
            positives += 1
            for entry in range(row_starts[item], row_starts[item + 1]):
                positive_counts[row_bins[entry]] += 1
    return members, positives

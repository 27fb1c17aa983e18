"""Finding a node's best split from the sorted values of its items.

The values that are not zero are sorted once: by feature, then by sign, and then by falling magnitude. Call
the values of one feature and sign a run. Any threshold on a feature separates the first few items of one of
its two runs from all the other items, so one pass over a node's values tries every split and never visits a
zero. A node owns a stretch of the sorted values, which it divides between its children in order.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Floats, Indices, Mask, Matrix
from seqsvm.core.compiled import compiled
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint, spans
from seqsvm.solvers.tree.grow import Division

_VALUES_PER_SORT = 2**20
_UNIT = 2.0**20  # entropies are whole numbers of 1 / _UNIT, so that equally good splits tie exactly
_MAGNITUDE_BITS = 2**31 - 1  # all of a float32 but its sign


@dataclass(frozen=True, eq=False)
class SortedValues:
    """A matrix's values that are not zero, sorted as the module describes."""

    keys: Indices
    """From the top, the 64 bits hold the feature (32), the sign (1) and the float32 magnitude, inverted."""
    items: Indices
    """Each value's row."""
    shape: tuple[int, int]

    @classmethod
    def of(cls, features: Matrix) -> Self:
        stored = features.size  # which for a sparse matrix counts only its stored values
        reserve(32 * stored, "the decision tree", "use fewer items or features")
        by_column = scipy.sparse.csc_array(features.astype(np.float32, copy=False))
        by_column.sum_duplicates()
        by_column.eliminate_zeros()
        keys, items = np.empty(by_column.nnz, np.int64), by_column.indices.astype(np.uint32)
        features_per_sort = _VALUES_PER_SORT * features.shape[1] // (stored + 1) + 1
        for part in spans(features.shape[1], features_per_sort):
            checkpoint()
            ends = by_column.indptr[part.start : part.stop + 1]
            stretch = slice(ends[0], ends[-1])
            unsorted = np.repeat(np.arange(part.start, part.stop, dtype=np.int64) << 32, np.diff(ends))
            unsorted |= by_column.data[stretch].view(np.uint32) ^ _MAGNITUDE_BITS
            order = np.argsort(unsorted)
            keys[stretch], items[stretch] = unsorted[order], items[stretch][order]
        return cls(keys, items, features.shape)

    def only(self, features: Indices) -> Self:
        """A copy with just these features, which are sorted and keep their numbers."""
        shifted = features.astype(np.int64) << 32
        starts, stops = self.keys.searchsorted(shifted), self.keys.searchsorted(shifted + 2**32)
        lengths = stops - starts
        # Every position from each start to its stop, without a loop.
        kept = np.repeat(stops - lengths.cumsum(), lengths)
        kept += np.arange(len(kept))
        return replace(self, keys=self.keys[kept], items=self.items[kept])


def n_log_n_table(count: int) -> Floats:
    sizes = np.arange(count + 1)
    table: Floats = np.round(_UNIT * sizes * np.log(np.maximum(sizes, 1)))
    return table


@dataclass(frozen=True, eq=False)
class _Shared:
    """What the nodes of one tree share. The last four are room to work in."""

    answers: Array
    classes: Indices
    n_log_n: Floats
    min_leaf: int
    ranks: Indices
    residuals: Floats
    apart: Mask
    spare_keys: Indices
    spare_items: Indices


@dataclass(frozen=True, eq=False)
class SortedBranch:
    """A node, with its items' stretch of the sorted values."""

    shared: _Shared
    members: Indices
    keys: Indices
    items: Indices

    @classmethod
    def root(cls, columns: SortedValues, answers: Array, min_leaf: int, ranks: Indices) -> Self:
        """`answers` are class numbers, or floats to regress on. Growing leaves `columns` in disorder.

        Between equally good splits, the feature with the lowest of the `ranks` wins.
        """
        count, regression = columns.shape[0], answers.dtype.kind == "f"
        classes = np.zeros(count, np.uint32) if regression else answers.astype(np.uint32)
        residuals, apart = np.zeros(count if regression else 0), np.zeros(count, np.bool_)
        spare = np.empty_like(columns.keys), np.empty_like(columns.items)
        shared = _Shared(answers, classes, n_log_n_table(count), min_leaf, ranks, residuals, apart, *spare)
        return cls(shared, np.arange(count), columns.keys, columns.items)

    def divide(self) -> Division | None:
        shared, members, keys, items = self.shared, self.members, self.keys, self.items
        if len(shared.residuals):
            own = shared.answers[members]
            shared.residuals[members] = own - own.mean()
        totals = np.bincount(shared.classes[members])
        start, stop = _best_split(
            keys,
            items,
            shared.classes,
            totals,
            shared.n_log_n,
            shared.residuals,
            shared.min_leaf,
            shared.ranks,
        )
        if start == stop:
            return None
        rule = split_rule(keys, start, stop, len(members))
        shared.apart[items[start:stop]] = True
        cut = _partition(keys, items, shared.apart, shared.spare_keys, shared.spare_items)
        leaving = shared.apart[members]
        shared.apart[members] = False
        return Division(
            *rule,
            rest=SortedBranch(shared, members[~leaving], keys[:cut], items[:cut]),
            apart=SortedBranch(shared, members[leaving], keys[cut:], items[cut:]),
        )


def split_rule(keys: Indices, start: int, stop: int, members: int) -> tuple[int, float, bool]:
    """The feature and threshold that set `keys[start:stop]` apart, and whether those lie above it."""
    feature = int(keys[start]) >> 32
    first, last = keys.searchsorted([feature << 32, (feature + 1) << 32])
    values = (keys[first:last].astype(np.uint32) ^ _MAGNITUDE_BITS).view(np.float32).astype(np.float64)
    edge = values[stop - 1 - first]
    others = np.concatenate([values[: start - first], values[stop - first :]])
    if len(values) < members:  # the members with no stored value have 0
        others = np.append(others, 0.0)
    above = bool(edge > 0)
    nearest_other = others.max() if above else others.min()
    return feature, float(edge + nearest_other) / 2, above


@compiled()
def _best_split(
    keys: Indices, items: Indices, classes: Indices, totals: Indices, n_log_n: Floats, residuals: Floats,
    min_leaf: int, ranks: Indices,
) -> tuple[int, int]:  # fmt: skip
    """The stretch of `keys` whose items are best set apart, which is empty if none may be.

    With `residuals`, the answers less the node's mean, the gain is in squared error. Without, it is in
    entropy, less a constant: `Σ n log n` over each side's classes, less that over the two sides.
    """
    members = totals.sum()
    taken = np.zeros(len(totals), np.int64)  # each class's items so far in this run
    best, best_start, best_stop, best_rank = -np.inf, 0, 0, 0
    one = np.uint64(1)
    start, total = 0, 0.0
    for place in range(len(keys)):
        item = items[place]
        if len(residuals):
            total += residuals[item]
        else:
            label = classes[item]
            here, there = np.uint64(taken[label]), np.uint64(totals[label] - taken[label] - 1)
            total += (n_log_n[here + one] - n_log_n[here]) - (n_log_n[there + one] - n_log_n[there])
            taken[label] += 1
        following = keys[place + 1] if place + 1 < len(keys) else -1
        if following == keys[place]:  # no threshold lies between equal values
            continue
        size = place + 1 - start
        if min_leaf <= size <= members - min_leaf:
            rest = members - size
            gain = total * total / (size * rest) if len(residuals) else total - n_log_n[size] - n_log_n[rest]
            if gain > best or (gain == best and ranks[keys[place] >> 32] < best_rank):
                best, best_start, best_stop, best_rank = gain, start, place + 1, ranks[keys[place] >> 32]
        if following >> 31 != keys[place] >> 31:  # the run ends here
            if size < len(taken):  # its counts are cleared by item or by class, whichever are fewer
                for earlier in range(start, place + 1):
                    taken[classes[items[earlier]]] = 0
            else:
                for other in range(len(taken)):
                    taken[other] = 0
            start, total = place + 1, 0.0
    return best_start, best_stop


@compiled()
def _partition(keys: Indices, items: Indices, apart: Mask, spare_keys: Indices, spare_items: Indices) -> int:
    """Move the values of the items set `apart` to the end, keeping their order, and give their start."""
    kept, moved = np.uint64(0), np.uint64(0)
    for place in range(len(keys)):  # writing to both sides and advancing one avoids an unpredictable branch
        key, item = keys[place], items[place]
        keys[kept], items[kept], spare_keys[moved], spare_items[moved] = key, item, key, item
        kept += np.uint64(not apart[item])
        moved += np.uint64(apart[item])
    for other in range(moved):
        keys[kept + other], items[kept + other] = spare_keys[other], spare_items[other]
    return int(np.int64(kept))

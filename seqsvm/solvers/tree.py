"""Growing a decision tree greedily, by entropy or squared error (Breiman, Friedman, Olshen and Stone 1984).

The values that are not zero are sorted once, by feature, by sign, and then from the largest size down. Every
split then sets the start of one such run against all the other items, so one pass over a node's values tries
them all. A node owns a stretch of the values, and hands it on to its children in order.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Floats, Indices, Mask, Matrix
from seqsvm.core.compiled import compiled
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint, spans

_VALUES_PER_SORT = 2**20
_UNIT = 2.0**20  # entropies are whole numbers of 1 / _UNIT, so that equally good splits tie exactly
_SIZE = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Columns:
    """Sorted values. From the top, a key's bits hold the feature, the sign, and the float32 size inverted."""

    keys: Array
    items: Array
    shape: tuple[int, int]

    @classmethod
    def of(cls, features: Matrix) -> "Columns":
        stored = features.nnz if scipy.sparse.issparse(features) else features.size
        reserve(32 * stored, "the decision tree", "use fewer items or features")
        by_column = scipy.sparse.csc_array(features.astype(np.float32, copy=False))
        by_column.sum_duplicates()
        by_column.eliminate_zeros()
        keys, items = np.empty(by_column.nnz, np.int64), by_column.indices.astype(np.uint32)
        for part in spans(features.shape[1], _VALUES_PER_SORT * features.shape[1] // (stored + 1) + 1):
            checkpoint()
            ends = by_column.indptr[part.start : part.stop + 1]
            stretch = slice(ends[0], ends[-1])
            unsorted = np.repeat(np.arange(part.start, part.stop, dtype=np.int64) << 32, np.diff(ends))
            unsorted |= by_column.data[stretch].view(np.uint32) ^ _SIZE
            order = np.argsort(unsorted)
            keys[stretch], items[stretch] = unsorted[order], items[stretch][order]
        return cls(keys, items, features.shape)

    def only(self, features: Indices) -> "Columns":
        """A copy with just these features, which are sorted and keep their numbers."""
        shifted = features.astype(np.int64) << 32
        starts, stops = (self.keys.searchsorted(edge) for edge in (shifted, shifted + 2**32))
        lengths = stops - starts
        kept = np.repeat(stops - lengths.cumsum(), lengths)
        kept += np.arange(len(kept))
        return Columns(self.keys[kept], self.items[kept], self.shape)


@dataclass(frozen=True, eq=False)
class Grown:
    """A node sends an item to its first child if `x[feature] <= threshold`. A leaf's `feature` is -1."""

    feature: Indices
    threshold: Floats
    children: Indices
    leaves: Indices
    """The node where each training item ends."""


def grow(columns: Columns, answers: Array, min_leaf: int, max_depth: int | None, ranks: Indices) -> Grown:
    """`answers` are class numbers, or floats to regress on. `columns` is left in disorder.

    Between equally good splits, the feature with the lowest of the `ranks` wins.
    """
    count, regression = columns.shape[0], answers.dtype.kind == "f"
    classes = np.zeros(count, np.uint32) if regression else answers.astype(np.uint32)
    offsets = np.zeros(count if regression else 0)
    sizes = np.arange(count + 1)
    n_log_n = np.round(_UNIT * sizes * np.log(np.maximum(sizes, 1)))
    spare = np.empty_like(columns.keys), np.empty_like(columns.items)
    leaves, apart = np.zeros(count, np.int64), np.zeros(count, np.bool_)
    nodes = [(-1, 0.0, 0, 0)]
    pending = [(0, 0, np.arange(count), columns.keys, columns.items)]
    while pending:
        checkpoint()
        node, depth, members, keys, items = pending.pop()
        leaves[members], own = node, answers[members]
        if depth == max_depth or len(members) < 2 * min_leaf or (own == own[0]).all():
            continue
        if regression:
            offsets[members] = own - own.mean()
        totals = np.bincount(classes[members])
        start, stop = _best_split(keys, items, classes, totals, n_log_n, offsets, min_leaf, ranks)
        if start == stop:
            continue
        feature, threshold, above = _question(keys, start, stop, len(members))
        apart[items[start:stop]] = True
        cut, leaving = _partition(keys, items, apart, *spare), apart[members]
        apart[members] = False
        pending.append((len(nodes), depth + 1, members[~leaving], keys[:cut], items[:cut]))
        pending.append((len(nodes) + 1, depth + 1, members[leaving], keys[cut:], items[cut:]))
        nodes[node] = (feature, threshold, len(nodes) + (not above), len(nodes) + above)
        nodes += [(-1, 0.0, 0, 0)] * 2
    features, thresholds, *children = map(np.array, zip(*nodes, strict=True))
    return Grown(features, thresholds, np.column_stack(children), leaves)


def _question(keys: Array, start: int, stop: int, members: int) -> tuple[int, float, bool]:
    """The feature and threshold that set `keys[start:stop]` apart, and whether those lie above it."""
    feature = int(keys[start]) >> 32
    first, last = keys.searchsorted([feature << 32, (feature + 1) << 32])
    values = (keys[first:last].astype(np.uint32) ^ _SIZE).view(np.float32).astype(np.float64)
    edge = values[stop - 1 - first]
    zero = np.zeros(int(len(values) < members))
    others = np.concatenate([values[: start - first], values[stop - first :], zero])
    return feature, float(edge + (others.max() if edge > 0 else others.min())) / 2, bool(edge > 0)


@compiled()
def _best_split(
    keys: Array, items: Array, classes: Array, totals: Indices, n_log_n: Floats, offsets: Floats,
    min_leaf: int, ranks: Indices,
) -> tuple[int, int]:  # fmt: skip
    """The stretch of `keys` whose items are best set apart, which is empty if none may be.

    With `offsets`, the answers less the node's mean, the gain is in squared error. Without, it is in
    entropy, less a constant: `Σ n log n` over each side's classes, less that over the two sides.
    """
    members, taken = 0, np.empty(len(totals), np.int64)
    for label in range(len(totals)):
        members, taken[label] = members + totals[label], 0
    best, best_start, best_stop, best_rank = -np.inf, 0, 0, 0
    one = np.uint64(1)
    start, total = 0, 0.0
    for place in range(len(keys)):
        item = items[place]
        if len(offsets):
            total += offsets[item]
        else:
            label = classes[item]
            here, there = np.uint64(taken[label]), np.uint64(totals[label] - taken[label] - 1)
            total += (n_log_n[here + one] - n_log_n[here]) - (n_log_n[there + one] - n_log_n[there])
            taken[label] += 1
        following = keys[place + 1] if place + 1 < len(keys) else -1
        if following == keys[place]:
            continue
        size = place + 1 - start
        if min_leaf <= size <= members - min_leaf:
            if len(offsets):
                gain = total * total / (size * (members - size))
            else:
                gain = total - n_log_n[size] - n_log_n[members - size]
            if gain > best or (gain == best and ranks[keys[place] >> 32] < best_rank):
                best, best_start, best_stop, best_rank = gain, start, place + 1, ranks[keys[place] >> 32]
        if following >> 31 != keys[place] >> 31:
            if size < len(taken):
                for earlier in range(start, place + 1):
                    taken[classes[items[earlier]]] = 0
            else:
                for other in range(len(taken)):
                    taken[other] = 0
            start, total = place + 1, 0.0
    return best_start, best_stop


@compiled()
def _partition(keys: Array, items: Array, apart: Mask, spare_keys: Array, spare_items: Array) -> int:
    """Move the values of the items set `apart` to the end, keeping their order, and give their start."""
    kept, moved = np.uint64(0), np.uint64(0)
    for place in range(len(keys)):
        key, item = keys[place], items[place]
        keys[kept], items[kept], spare_keys[moved], spare_items[moved] = key, item, key, item
        kept += np.uint64(not apart[item])
        moved += np.uint64(apart[item])
    for other in range(moved):
        keys[kept + other], items[kept + other] = spare_keys[other], spare_items[other]
    return int(np.int64(kept))

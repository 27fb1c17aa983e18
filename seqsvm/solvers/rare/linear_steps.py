"""A compiled round for rare categories on feature rows, in the notation of `solvers/linear/steps.py`.

Between rounds a problem keeps only its working set. A round copies the set's rows and numbers their columns
afresh, so that they and the weights fit in the processor's cache however many features there are.
"""

from typing import NamedTuple

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.compiled import compiled
from seqsvm.core.intrinsics import LANES, dot_in_lanes, prefetch
from seqsvm.solvers.dual import AgainstRest
from seqsvm.solvers.linear import steps
from seqsvm.solvers.linear.index import MOST_COMMON, Lists, ScoringIndex
from seqsvm.solvers.rare import negatives

PER_PASS = 2 * LANES

_CAPACITY = 4096  # of a working set
_FEWEST_ADMITTED = 160  # or as many as there are support vectors, if that is more
_ROUNDING = 1e-5  # the check is in float32, which hides less than this of a violation
_EFFORT = 1e8  # for one problem's round, in stored values read: about a tenth of a second
_SWEEPS_TO_STALL = 30
_ROWS_PER_BLOCK = 256


class Rows(NamedTuple):
    """The arrays of `FeatureRows`."""

    starts: Indices
    columns: Indices
    values: Floats
    squared_norms: Floats


class WorkingSets(NamedTuple):
    """Each array is indexed by problem. A set begins with the category's members."""

    sizes: Indices
    items: Indices
    alpha: Floats
    bias: Floats
    squared_norm: Floats
    """`|w|² + (Σ β_i)²`."""
    violation: Floats
    updates: Indices
    bounded: Mask
    """Whether any α is at its upper bound."""
    given_up: Mask

    @classmethod
    def of_members(cls, problems: AgainstRest) -> "WorkingSets":
        sizes = np.diff(problems.starts)
        count, widest = len(sizes), int(sizes.max())
        items, alpha = np.empty((count, _CAPACITY), np.int64), np.zeros((count, _CAPACITY))
        items[:, :widest][np.arange(widest) < sizes[:, None]] = problems.members
        bias, squared_norm = np.zeros((2, count))
        bounded, given_up = np.zeros((2, count), np.bool_)
        violation, updates = np.full(count, np.inf), np.zeros(count, np.int64)
        return cls(sizes, items, alpha, bias, squared_norm, violation, updates, bounded, given_up)


class Pass(NamedTuple):
    """Room for the problems that share a pass, one in each lane."""

    renumbered: Indices
    """Each column's number within the working set being copied, or -1."""
    table: Floats
    """(common columns, lanes): the weights."""
    products: Floats
    """(lanes, items): `w·x`."""

    @classmethod
    def empty(cls, width: int, items: int) -> "Pass":
        table = np.empty((MOST_COMMON, PER_PASS), np.float32)
        return cls(np.full(width, -1, np.int32), table, np.empty((PER_PASS, items), np.float32))


@compiled()
def take_round(
    rows: Rows, index: ScoringIndex, problems: AgainstRest, together: Indices, cost: float, coupling: float,
    tolerance: float, sets: WorkingSets, space: Pass,
) -> None:  # fmt: skip
    """Solve some problems within their working sets, check all the other items, and admit the worst."""
    space.table.fill(0)
    for lane in range(len(together)):
        problem = together[lane]
        own_rows, columns = _copy_rows(rows, sets.items[problem, : sets.sizes[problem]], space.renumbered)
        weights = np.zeros(len(columns))
        _optimise(own_rows, problems, problem, cost, coupling, 0.7 * tolerance, sets, weights)
        _spread_weights(index, columns, weights, space.table, lane, space.products[lane])
    _add_common_columns(index.common, space.table, space.products[: len(together)])
    for lane in range(len(together)):
        _check(sets, together[lane], space.products[lane], tolerance)


@compiled()
def _copy_rows(rows: Rows, items: Indices, renumbered: Indices) -> tuple[Rows, Indices]:
    """Some rows with only the columns that they use, and which those are."""
    all_starts, all_columns, all_values, all_norms = rows
    starts, squared_norms = np.zeros(len(items) + 1, np.uint64), np.empty(len(items))
    for i in range(len(items)):
        starts[i + 1] = starts[i] + all_starts[items[i] + 1] - all_starts[items[i]]
        squared_norms[i] = all_norms[items[i]]
        prefetch(all_columns, np.int64(all_starts[items[i]]))
        prefetch(all_values, np.int64(all_starts[items[i]]))
    stored = int(np.int64(starts[-1]))
    columns, values = np.empty(stored, np.uint32), np.empty(stored, all_values.dtype)
    for i in range(len(items)):
        shift = all_starts[items[i]] - starts[i]
        for k in range(starts[i], starts[i + 1]):
            columns[k], values[k] = all_columns[k + shift], all_values[k + shift]
    used, width = np.empty(stored, np.uint32), 0
    for k in range(stored):  # writing every column and keeping only some avoids an unpredictable branch
        prefetch(renumbered, columns[min(k + 32, stored - 1)])
        column, is_new = columns[k], renumbered[columns[k]] < 0
        number = renumbered[column] + is_new * (width + 1)
        used[width], renumbered[column], columns[k] = column, number, number
        width += is_new
    for column in used[:width]:
        renumbered[column] = -1
    return Rows(starts, columns, values, squared_norms), used[:width]


@compiled()
def _optimise(
    rows: Rows, problems: AgainstRest, problem: int, cost: float, coupling: float, goal: float,
    sets: WorkingSets, weights: Floats,
) -> None:  # fmt: skip
    """Solve one problem on the `rows` of its working set. Negatives far outside the margin then leave it."""
    starts, columns, values, squared_norms = rows
    size, members = sets.sizes[problem], problems.starts[problem + 1] - problems.starts[problem]
    alpha, items, every = sets.alpha[problem], sets.items[problem], np.arange(size)
    y, upper, products, active = np.empty(size), np.empty(size), np.empty((1, size)), np.empty(size, np.int64)
    bias, beta_sum, item_weights = sets.bias[problem], 0.0, problems.item_weights
    member_cost, rest_cost = cost * problems.member_weights[problem], cost * problems.rest_weights[problem]
    for i in range(size):
        y[i], upper[i] = (1.0, member_cost) if i < members else (-1.0, rest_cost * item_weights[items[i]])
        if alpha[i] > (1 - 1e-12) * upper[i]:  # a warm start's rounding leaves it beside its bound
            alpha[i] = upper[i]
        if alpha[i] > 0:
            beta_sum += y[i] * alpha[i]
            for k in range(starts[i], starts[i + 1]):
                weights[columns[k]] += y[i] * alpha[i] * values[k]

    random_state, effort = np.full(1, size, np.uint64), _EFFORT
    effort_per_sweep = len(values) + steps.EFFORT_PER_VISIT * size
    effort_per_call = _SWEEPS_TO_STALL * effort_per_sweep
    while True:
        steps.products(starts, columns, values, weights.reshape(-1, 1), every, every[0], size, products)
        count, violation = steps.select_active(
            products[0], y, upper, alpha[:size], bias, beta_sum, random_state, size, active
        )
        if violation <= goal or effort <= 0:
            break
        _, violation, bias, beta_sum, updates, spent = steps.sweep(
            starts, columns, values, squared_norms, every, weights, y, upper, alpha, bias, beta_sum,
            random_state, active[:count], coupling, violation, 0.7 * goal, effort_per_call,
        )  # fmt: skip
        if violation > goal:
            coupling = min(1.5 * coupling, 1.0)
        sets.updates[problem] += updates
        effort -= spent + effort_per_sweep

    kept, squared_norm, bounded = 0, beta_sum**2, False
    for i in range(size):
        squared_norm += y[i] * alpha[i] * products[0, i]
        bounded |= alpha[i] == upper[i]
        if i < members or alpha[i] > 0 or 1 + products[0, i] + bias > -negatives.SLACK:
            items[kept], alpha[kept] = items[i], alpha[i]
            kept += 1
    sets.sizes[problem], sets.bias[problem], sets.squared_norm[problem] = kept, bias, squared_norm
    sets.violation[problem], sets.bounded[problem], sets.given_up[problem] = violation, bounded, effort <= 0


@compiled(fastmath={"contract"})
def _spread_weights(
    index: ScoringIndex, columns: Indices, weights: Floats, table: Floats, lane: int, products: Floats
) -> None:
    """Put the weights of common `columns` in a lane of `table`. The others make up `products`."""
    slots, _, (starts, rows, values) = index
    products.fill(0)
    kept = 0
    for k in range(len(columns)):
        columns[kept], weights[kept] = columns[k], weights[k]
        kept += abs(weights[k]) > 1e-14  # an item that was tried and let go leaves a trace of rounding
    for k in range(kept):
        # Lists are short and far apart, so without this most of the time goes in waiting for them.
        far, near = columns[min(k + 16, kept - 1)], np.int64(starts[columns[min(k + 8, kept - 1)]])
        prefetch(starts, far)
        prefetch(slots, far)
        prefetch(rows, near)
        prefetch(values, near)
        column, weight = columns[k], np.float32(weights[k])
        if slots[column] >= 0:
            table[slots[column], lane] = weight
        for entry in range(starts[column], starts[column + 1]):
            products[rows[entry]] += weight * values[entry]


@compiled(fastmath={"contract"})
def _add_common_columns(common: Lists, table: Floats, products: Floats) -> None:
    starts, columns, values = common
    block = np.empty((_ROWS_PER_BLOCK, PER_PASS), np.float32)
    for first in range(0, products.shape[1], _ROWS_PER_BLOCK):
        count = min(_ROWS_PER_BLOCK, products.shape[1] - first)
        for row in range(count):
            dot_in_lanes(columns, values, starts[first + row], starts[first + row + 1], table, block[row])
        for lane in range(len(products)):
            own = products[lane, first : first + count]
            for row in range(count):
                own[row] += block[row, lane]


@compiled()
def _check(sets: WorkingSets, problem: int, products: Floats, tolerance: float) -> None:
    """Count the items outside a working set in its violation, and admit the worst if that is too high."""
    size, items, alpha = sets.sizes[problem], sets.items[problem], sets.alpha[problem]
    vectors = 0
    for i in range(size):
        products[items[i]] = -np.inf
        vectors += alpha[i] > 0
    quota = max(_FEWEST_ADMITTED, vectors)
    scores, positions = np.empty(quota), np.empty(quota, np.int64)
    offset = 1 + sets.bias[problem]  # a negative's gradient is its product plus this
    worst = negatives.find_highest(products, -offset - negatives.SLACK, scores, positions)
    sets.violation[problem] += max(worst + offset + _ROUNDING, 0.0)
    if sets.violation[problem] <= tolerance:
        return
    if size + quota > _CAPACITY:
        sets.given_up[problem] = True
        return
    sets.sizes[problem] = negatives.admit(positions, items, size)
    alpha[size : sets.sizes[problem]] = 0

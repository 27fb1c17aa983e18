"""The compiled steps of dual coordinate descent. `linear.py` drives them.

A variable's slope is `1 − y f(x)`. At the optimum it is 0, or points out of the variable's range.
`bias` holds the bias, and then the `Σ β_i` that it follows.
"""

from typing import Any

import numpy as np

from seqsvm.core.arrays import Array, Floats, Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.intrinsics import LANES as LANES
from seqsvm.core.intrinsics import dot_in_lanes, prefetch

VISIT_OVERHEAD = 20

_SLACK = 0.25  # a variable at a bound is active while it is within this share of the violation
_OVERSHOOT = 1.5  # going past each variable's own optimum saves sweeps, and any factor under 2 still gains
_BINS = 256


@compiled()
def squares(starts: Array, values: Floats, totals: Floats) -> None:
    for row in range(len(totals)):
        total = 0.0
        for k in range(starts[row], starts[row + 1]):
            total += np.float64(values[k]) * values[k]
        totals[row] = total


@compiled(fastmath={"contract"})
def _dot(columns: Array, values: Floats, first: Any, last: Any, weights: Floats) -> float:
    """Two sums, so that neither waits for the other."""
    even, odd, one = 0.0, 0.0, np.uint64(1)
    while first + one < last:
        even += weights[columns[first]] * values[first]
        odd += weights[columns[first + one]] * values[first + one]
        first += np.uint64(2)
    if first < last:
        even += weights[columns[first]] * values[first]
    return even + odd


@compiled()
def products(
    starts: Array, columns: Array, values: Floats, table: Floats, items: Indices, start: int, stop: int,
    out: Floats,
) -> None:  # fmt: skip
    """Fill `out[:, start:stop]` with those items' rows times `table`, which is 1 or `LANES` wide."""
    sums, flat = np.empty(LANES), table.reshape(-1)
    for v in range(start, stop):
        first, last = starts[items[v]], starts[items[v] + 1]
        if table.shape[1] == LANES:
            dot_in_lanes(columns, values, first, last, table, sums)
        else:
            sums[0] = _dot(columns, values, first, last, flat)
        for lane in range(len(out)):
            out[lane, v] = sums[lane]


@compiled(inline="always")
def _draw(state: Any, count: int) -> tuple[Any, Any]:
    """A random generator's next state, and a number below `count`."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, ((state >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)


@compiled()
def survey(
    products: Floats, signs: Floats, limits: Floats, alpha: Floats, bias: Floats, random: Array,
    fewest: int, active: Indices,
) -> tuple[int, float]:  # fmt: skip
    """List the `active` variables. Gives their number, and the slopes' spread or else the bias's lag.

    The free ones are all taken. Of those at a bound, the most eager come first, as a histogram tells.
    """
    eagerness, highest, lowest, support = np.empty(len(alpha)), 0.0, 0.0, 0
    for v in range(len(alpha)):
        slope = 1.0 - signs[v] * (products[v] + bias[0])
        highest = max(highest, slope if alpha[v] < limits[v] else 0.0)
        lowest = min(lowest, slope if alpha[v] > 0 else 0.0)
        eagerness[v] = slope if alpha[v] == 0 else -slope if alpha[v] == limits[v] else np.inf
        support += alpha[v] > 0
    violation = max(highest - lowest, abs(bias[1] - bias[0]))
    edge, found = -_SLACK * violation, 0
    for v in range(len(alpha)):
        active[found] = v
        found += eagerness[v] > edge

    # A random share of each side's last bin is taken, since at the start every variable is in it.
    per_bin, counts = (_BINS - 2) / (violation - edge), np.zeros((2, _BINS), np.int64)
    bins = np.empty(found, np.int64)
    for c in range(found):
        place = (eagerness[active[c]] - edge) * per_bin
        bins[c] = int(place) if place < _BINS - 1 else _BINS - 1
        counts[int(signs[active[c]] > 0), bins[c]] += 1
    cuts, quotas = np.empty(2, np.int64), np.empty(2, np.int64)
    for side in range(2):
        cut, quota = _BINS - 2, max(fewest, support)
        while cut > 0 and counts[side, cut] < quota:
            quota -= counts[side, cut]
            cut -= 1
        cuts[side], quotas[side] = cut, quota
    kept, state = 0, random[0]
    for c in range(found):
        side = int(signs[active[c]] > 0)
        state, lot = _draw(state, counts[side, bins[c]])
        active[kept] = active[c]
        kept += (bins[c] > cuts[side]) | ((bins[c] == cuts[side]) & (np.int64(lot) < quotas[side]))
    random[0] = state
    return kept, violation


@compiled(fastmath={"contract"})
def sweep(
    starts: Array, columns: Array, values: Floats, squares: Floats, items: Indices, weights: Floats,
    signs: Floats, limits: Floats, alpha: Floats, bias: Floats, random: Array,
    active: Indices, coupling: float, violation: float, goal: float, effort: int,
) -> tuple[int, float, int, int]:  # fmt: skip
    """Move each active variable in turn, until their violation meets `goal` or `effort` is spent.

    Gives how many are still active, the last sweep's violation, the moves made and the effort spent.
    """
    count, moves, spent, level, total, state = len(active), 0, 0, bias[0], bias[1], random[0]
    while True:
        for place in range(count - 1, 0, -1):  # a fixed order converges far more slowly than a shuffled one
            state, other = _draw(state, place + 1)
            active[place], active[other] = active[other], active[place]
        level += coupling * (total - level)
        highest, lowest, kept = 0.0, 0.0, 0
        for place in range(count):
            coming = np.int64(starts[items[active[min(place + 2, count - 1)]]])
            for line in range(0, 64, 16):
                prefetch(columns, coming + line)
                prefetch(values, coming + line)
            v = active[place]
            first, last = starts[items[v]], starts[items[v] + 1]
            slope = 1.0 - signs[v] * (_dot(columns, values, first, last, weights) + level)
            spent += int(np.int64(last - first)) + VISIT_OVERHEAD
            if (alpha[v] == 0 and slope <= 0) or (alpha[v] == limits[v] and slope >= 0):
                if abs(slope) > _SLACK * violation:
                    continue
            else:
                highest, lowest = max(highest, slope), min(lowest, slope)
                moved = alpha[v] + _OVERSHOOT * slope / (squares[items[v]] + coupling)
                moved = min(max(moved, 0.0), limits[v])
                change, alpha[v] = signs[v] * (moved - alpha[v]), moved
                for k in range(first, last):
                    weights[columns[k]] += change * values[k]
                level, total, moves = level + coupling * change, total + change, moves + 1
            active[kept] = v
            kept += 1
        count, violation, spent = kept, max(highest - lowest, abs(total - level)), spent + VISIT_OVERHEAD
        if violation <= goal or spent >= effort:
            bias[0], bias[1], random[0] = level, total, state
            return count, violation, moves, spent

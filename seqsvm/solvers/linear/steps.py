"""The compiled steps of dual coordinate descent, which `solver.py` drives.

The names follow Hsieh and others 2008. They minimise where we maximise, so our gradient is minus theirs:

    here                            in the paper
    gradient  1 − y_i (w·x_i + b)   −G
    upper     C_i                   U
    highest − lowest                M − m, the spread of the projected gradient

An update adds `gradient / Q_ii` to α_i, where `Q_ii = x_i·x_i + coupling`, and clips α_i to its bounds.
At the optimum each gradient is 0, or points out of its variable's range, and the bias equals `beta_sum`,
which is `Σ y_i α_i`. The violation is the larger of the spread and the gap between those two.
"""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.intrinsics import LANES, dot_in_lanes, prefetch

EFFORT_PER_VISIT = 20
"""What it costs to visit a variable, beside reading its row, in stored values read."""

_SLACK = 0.25  # a variable at a bound stays active while its gradient is within this share of the violation
_OVER_RELAXATION = 1.5  # going past a variable's own optimum saves sweeps, and any factor under 2 still gains
_LOOK_AHEAD = 4  # visits
_BINS = 256
_FREE_BIN = _BINS - 1


@compiled()
def squared_norms(starts: Indices, values: Floats, out: Floats) -> None:
    for row in range(len(out)):
        total = 0.0
        for k in range(starts[row], starts[row + 1]):
            total += np.float64(values[k]) * values[k]
        out[row] = total


@compiled()
def copy_rows(
    starts: Indices,
    columns: Indices,
    values: Floats,
    items: Indices,
    to_columns: Indices,
    to_values: Floats,
) -> None:
    place = np.uint64(0)
    for item in items:
        for k in range(starts[item], starts[item + 1]):
            to_columns[place], to_values[place] = columns[k], values[k]
            place += np.uint64(1)


@compiled(fastmath={"contract"})
def _dot(columns: Indices, values: Floats, start: np.uint64, stop: np.uint64, weights: Floats) -> float:
    """One sparse row times `weights`. It keeps two sums, so that neither addition waits for the other."""
    even, odd, one = 0.0, 0.0, np.uint64(1)
    while start + one < stop:
        even += weights[columns[start]] * values[start]
        odd += weights[columns[start + one]] * values[start + one]
        start += np.uint64(2)
    if start < stop:
        even += weights[columns[start]] * values[start]
    return even + odd


@compiled()
def products(
    starts: Indices, columns: Indices, values: Floats, table: Floats, items: Indices, first: int, last: int,
    out: Floats,
) -> None:  # fmt: skip
    """Fill `out[:, first:last]` with those items' rows times `table`, which is 1 or `LANES` wide."""
    sums, flat = np.empty(LANES), table.reshape(-1)
    for i in range(first, last):
        start, stop = starts[items[i]], starts[items[i] + 1]
        if table.shape[1] == LANES:
            dot_in_lanes(columns, values, start, stop, table, sums)
        else:
            sums[0] = _dot(columns, values, start, stop, flat)
        for lane in range(len(out)):
            out[lane, i] = sums[lane]


@compiled(inline="always")
def _random_below(state: np.uint64, count: int) -> tuple[np.uint64, np.uint64]:
    """A linear congruential generator's next state, and a number below `count`."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, ((state >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)


@compiled()
def select_active(
    products: Floats, y: Floats, upper: Floats, alpha: Floats, bias: float, beta_sum: float,
    random_state: Indices, fewest: int, active: Indices,
) -> tuple[int, float]:  # fmt: skip
    """List the active set in `active`. Gives its size, and the violation.

    Every free variable is active. A variable at a bound is ranked by its gradient away from that bound.
    """
    priority, highest, lowest, support = np.empty(len(alpha)), 0.0, 0.0, 0
    for i in range(len(alpha)):
        gradient = 1.0 - y[i] * (products[i] + bias)
        highest = max(highest, gradient if alpha[i] < upper[i] else 0.0)
        lowest = min(lowest, gradient if alpha[i] > 0 else 0.0)
        if alpha[i] == 0:
            priority[i] = gradient
        elif alpha[i] == upper[i]:
            priority[i] = -gradient
        else:
            priority[i] = np.inf
        support += alpha[i] > 0
    violation = max(highest - lowest, abs(beta_sum - bias))
    threshold, found = -_SLACK * violation, 0
    for i in range(len(alpha)):  # writing every one and keeping only some avoids an unpredictable branch
        active[found] = i
        found += priority[i] > threshold
    quota = max(fewest, support)
    return _keep_highest(active[:found], priority, y, threshold, violation, quota, random_state), violation


@compiled()
def _keep_highest(
    active: Indices, priority: Floats, y: Floats, lowest: float, highest: float, quota: int,
    random_state: Indices,
) -> int:  # fmt: skip
    """Move to the front the free variables, and about `quota` others of each class. Gives their number.

    A histogram of the priorities finds each class's cut-off, which saves sorting them. The bin at the
    cut-off is sampled at random, since at the start it holds every variable.
    """
    bins_per_unit = (_BINS - 2) / (highest - lowest)
    bins, counts = np.empty(len(active), np.int64), np.zeros((2, _BINS), np.int64)
    for c in range(len(active)):
        place = (priority[active[c]] - lowest) * bins_per_unit
        bins[c] = int(place) if place < _FREE_BIN else _FREE_BIN
        counts[int(y[active[c]] > 0), bins[c]] += 1
    last_bins, wanted_from_last = np.empty(2, np.int64), np.empty(2, np.int64)
    for side in range(2):
        last_bin, wanted = _FREE_BIN - 1, quota
        while last_bin > 0 and counts[side, last_bin] < wanted:
            wanted -= counts[side, last_bin]
            last_bin -= 1
        last_bins[side], wanted_from_last[side] = last_bin, wanted
    kept, state = 0, random_state[0]
    for c in range(len(active)):
        side = int(y[active[c]] > 0)
        state, draw = _random_below(state, counts[side, bins[c]])
        drawn = (bins[c] == last_bins[side]) & (np.int64(draw) < wanted_from_last[side])
        active[kept] = active[c]
        kept += (bins[c] > last_bins[side]) | drawn
    random_state[0] = state
    return kept


@compiled(fastmath={"contract"})
def sweep(
    starts: Indices, columns: Indices, values: Floats, squared_norms: Floats, items: Indices, weights: Floats,
    y: Floats, upper: Floats, alpha: Floats, bias: float, beta_sum: float, random_state: Indices,
    active: Indices, coupling: float, violation: float, goal: float, effort: int,
) -> tuple[int, float, float, float, int, int]:  # fmt: skip
    """Update each active variable in turn, until their violation meets `goal` or `effort` is spent.

    Variables that settle at a bound are shrunk out of `active`. Gives how many are left, the last sweep's
    violation, the new `bias` and `beta_sum`, the number of updates and the effort spent.
    """
    count, updates, spent, state = len(active), 0, 0, random_state[0]
    while True:
        for place in range(count - 1, 0, -1):  # a fixed order converges far more slowly than a shuffled one
            state, other = _random_below(state, place + 1)
            active[place], active[other] = active[other], active[place]
        bias += coupling * (beta_sum - bias)
        highest, lowest, kept = 0.0, 0.0, 0
        for place in range(count):
            # The processor cannot foresee a shuffled order, so we ask now for what later visits will read.
            # That takes three stages, because each one's addresses come from what the one before loaded.
            far = active[min(place + 3 * _LOOK_AHEAD, count - 1)]
            prefetch(items, far)
            prefetch(y, far)
            prefetch(upper, far)
            prefetch(alpha, far)
            nearer = items[active[min(place + 2 * _LOOK_AHEAD, count - 1)]]
            prefetch(starts, nearer)
            prefetch(squared_norms, nearer)
            nearest = items[active[min(place + _LOOK_AHEAD, count - 1)]]
            first, last = np.int64(starts[nearest]), np.int64(starts[nearest + 1]) - 1
            for offset in range(0, 64, 16):
                prefetch(columns, min(first + offset, last))
                prefetch(values, min(first + offset, last))
            i = active[place]
            start, stop = starts[items[i]], starts[items[i] + 1]
            gradient = 1.0 - y[i] * (_dot(columns, values, start, stop, weights) + bias)
            spent += int(np.int64(stop - start)) + EFFORT_PER_VISIT
            if (alpha[i] == 0 and gradient <= 0) or (alpha[i] == upper[i] and gradient >= 0):
                if abs(gradient) > _SLACK * violation:
                    continue
            else:
                highest, lowest = max(highest, gradient), min(lowest, gradient)
                new_alpha = alpha[i] + _OVER_RELAXATION * gradient / (squared_norms[items[i]] + coupling)
                new_alpha = min(max(new_alpha, 0.0), upper[i])
                change = y[i] * (new_alpha - alpha[i])
                alpha[i] = new_alpha
                for k in range(start, stop):
                    weights[columns[k]] += change * values[k]
                bias += coupling * change
                beta_sum += change
                updates += 1
            active[kept] = i
            kept += 1
        count = kept
        violation = max(highest - lowest, abs(beta_sum - bias))
        spent += EFFORT_PER_VISIT
        if violation <= goal or spent >= effort:
            random_state[0] = state
            return count, violation, bias, beta_sum, updates, spent

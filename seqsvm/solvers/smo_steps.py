"""The compiled steps of SMO. `smo.py` drives them.

`gradient` is `g = t − Kβ`. A variable can rise if it is below its upper bound and fall if it is above
its lower one. At the optimum, no variable that can rise has a larger `g` than one that can fall.
"""

from typing import Any

import numpy as np

from seqsvm.core.arrays import Array, Floats, Indices, Mask
from seqsvm.core.compiled import compiled

# An arg-max does not vectorise but an integer max does, so a value's float32 bits carry its position in
# their lowest places. That blurs the choice of a pair by 1 part in 4,000, and never the step taken.
LARGEST_SET = 2048
_POSITION = LARGEST_SET - 1
_BINS = 256
_LEAST_CURVATURE = 1e-12  # of the largest K_ii; duplicates and indefinite kernels have none


@compiled()
def survey(
    gradient: Floats, beta: Floats, lower: Floats, upper: Floats
) -> tuple[int, int, float, float, int]:
    """The worst pair (to rise, to fall), its violation, the bias and the number of free variables."""
    top, bottom, riser, faller = -np.inf, np.inf, -1, -1
    total, free = 0.0, 0
    for t in range(len(beta)):
        value, rises, falls = gradient[t], beta[t] < upper[t], beta[t] > lower[t]
        if (value > top) & rises:
            top, riser = value, t
        if (value < bottom) & falls:
            bottom, faller = value, t
        if rises & falls:
            total += value
            free += 1
    if riser < 0 or faller < 0:  # one class only
        return riser, faller, 0.0, top if faller < 0 else bottom, 0
    return riser, faller, top - bottom, total / free if free else (top + bottom) / 2, free


@compiled()
def admit(
    gradient: Floats, beta: Floats, bound: Floats, worst: int, side: float, edge: float, quota: int,
    inside: Mask, members: Indices, size: int,
) -> int:  # fmt: skip
    """Append to `members` up to `quota` outsiders that can move towards `bound`, and give the new size.

    `side` is 1 to rise and −1 to fall. Those whose gradient is furthest beyond `edge` come first, and
    `worst` is the furthest of all. A histogram finds the cut, which needs no sort.
    """
    if not inside[worst]:
        inside[worst], members[size] = True, worst
        size += 1
        quota -= 1
    per_bin = (_BINS - 1) / (gradient[worst] - edge)
    candidates, bins = np.empty(len(beta), np.int64), np.empty(len(beta), np.int64)
    counts = np.zeros(_BINS, np.int64)
    found = 0
    for t in range(len(beta)):
        candidates[found] = t
        found += (side * (gradient[t] - edge) > 0) & (beta[t] != bound[t]) & (not inside[t])
    for c in range(found):
        bins[c] = max(min(int((gradient[candidates[c]] - edge) * per_bin), _BINS - 1), 0)
        counts[bins[c]] += 1
    cut = _BINS - 1
    while cut > 0 and counts[cut] < quota:
        quota -= counts[cut]
        cut -= 1
    for c in range(found):
        if bins[c] > cut or (bins[c] == cut and quota > 0):
            quota -= bins[c] == cut
            inside[candidates[c]], members[size] = True, candidates[c]
            size += 1
    return size


@compiled(inline="always")
def _bits(value: Any) -> np.int32:
    return np.float32(value).view(np.int32)


@compiled(inline="always")
def _tagged(bits: np.int32, position: int) -> np.int32:
    return np.int32((bits & ~_POSITION) | position)


@compiled(fastmath={"contract"})
def _step_and_choose_riser(
    gradient: Array, first: Array, second: Array, step: Any, level: Any, no_rise: Array
) -> int:
    """Update the gradient, and find its largest value among the variables that can rise."""
    best = np.int32(-(2**31))
    for t in range(len(gradient)):
        value = gradient[t] - step * (first[t] - second[t])
        gradient[t] = value
        bits = _bits(value - level + no_rise[t])  # the blur is least near `level`, the last maximum
        ordered = np.int32(bits ^ 0x7FFFFFFF) if bits < 0 else bits  # negatives sort backwards
        best = max(best, _tagged(ordered, t))
    return int(best & _POSITION)


@compiled(fastmath={"contract"})
def _choose_faller(
    gradient: Array, row: Array, diagonal: Array, riser: int, unit: Any, no_fall: Array
) -> tuple[int, float]:
    """The partner that gains most, `slope² / curvature`, and the steepest slope."""
    top, own, floor = gradient[riser], diagonal[riser], np.float32(_LEAST_CURVATURE)
    best, steepest = np.int32(0), np.int32(0)
    for t in range(len(gradient)):
        slope = np.float32(top - gradient[t] + no_fall[t])
        curvature = np.float32(((own - row[t]) + (diagonal[t] - row[t])) * unit)
        gain = slope * abs(slope) / (curvature if curvature > floor else floor)
        best = max(best, _tagged(_bits(gain), t))
        steepest = max(steepest, _bits(slope))
    return int(best & _POSITION), float(np.int32(steepest).view(np.float32))


@compiled()
def _row(matrix: Floats, places: Array, kernel: Floats, filled: Indices, member: int) -> Floats:
    """A member's kernel values against the working set, copying only those not yet in `kernel`."""
    row: Floats = kernel[member, : len(places)]
    if filled[member] < len(places):
        whole = matrix[places[member]]
        for t in range(np.uint64(filled[member]), np.uint64(len(places))):
            row[t] = whole[places[t]]
        filled[member] = len(places)
    return row


@compiled()
def optimise(
    matrix: Floats, items: Indices, diagonals: Floats, members: Indices, kernel: Floats, filled: Indices,
    gradient: Floats, beta: Floats, lower: Floats, upper: Floats,
    level: float, scale: float, tolerance: float, limit: int, moved: Indices, changes: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Run SMO over `members` alone, changing `beta` but not `gradient`.

    Gives the iterations and how many coefficients changed, whose items and `changes` it lists. It works
    in the matrix's own precision, on the gradient less `level`, which is small where it matters.
    """
    size = len(members)
    places, before = np.empty(size, np.uint64), np.empty(size)
    work = np.empty((4, size), kernel.dtype)
    local, diagonal, no_rise, no_fall = work[0], work[1], work[2], work[3]
    for t in range(size):
        v = members[t]
        places[t], before[t], diagonal[t], local[t] = items[v], beta[v], diagonals[v], gradient[v] - level
        no_rise[t] = 0.0 if beta[v] < upper[v] else -np.inf
        no_fall[t] = 0.0 if beta[v] > lower[v] else -np.inf

    real = kernel.dtype.type
    i = _step_and_choose_riser(local, diagonal, diagonal, real(0), real(0), no_rise)
    iterations = 0
    while iterations < limit:
        first = _row(matrix, places, kernel, filled, i)
        j, steepest = _choose_faller(local, first, diagonal, i, real(1 / scale), no_fall)
        slope = np.float64(local[i]) - np.float64(local[j])
        u, v = members[i], members[j]
        headroom, legroom = upper[u] - beta[u], beta[v] - lower[v]
        if not (steepest > tolerance and slope > 0 and headroom > 0 and legroom > 0):
            break
        second = _row(matrix, places, kernel, filled, j)
        curvature = np.float64(diagonal[i] - first[j]) + np.float64(diagonal[j] - first[j])
        step = min(slope / max(curvature, _LEAST_CURVATURE * scale), headroom, legroom)
        beta[u] = upper[u] if step == headroom else min(beta[u] + step, upper[u])
        beta[v] = lower[v] if step == legroom else max(beta[v] - step, lower[v])
        no_rise[i], no_fall[i] = 0.0 if beta[u] < upper[u] else -np.inf, 0.0
        no_fall[j], no_rise[j] = 0.0 if beta[v] > lower[v] else -np.inf, 0.0
        i = _step_and_choose_riser(local, first, second, real(step), local[i], no_rise)
        iterations += 1

    count = 0
    for t in range(size):
        moved[count], changes[count] = items[members[t]], beta[members[t]] - before[t]
        count += changes[count] != 0
    return iterations, count


@compiled(fastmath={"contract"})
def add_rows(matrix: Floats, rows: Indices, weights: Floats, start: int, total: Floats) -> None:
    """`total += weights @ matrix[rows, start : start + len(total)]`, in float64 and in order.

    Memory is the limit here, and reading eight rows at once keeps more of it in flight.
    """
    stop, grouped = start + len(total), len(rows) - len(rows) % 8
    for k in range(0, grouped, 8):
        a, b = matrix[rows[k], start:stop], matrix[rows[k + 1], start:stop]
        c, d = matrix[rows[k + 2], start:stop], matrix[rows[k + 3], start:stop]
        e, f = matrix[rows[k + 4], start:stop], matrix[rows[k + 5], start:stop]
        g, h = matrix[rows[k + 6], start:stop], matrix[rows[k + 7], start:stop]
        wa, wb, wc, wd = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        we, wf, wg, wh = weights[k + 4], weights[k + 5], weights[k + 6], weights[k + 7]
        for t in range(len(total)):
            half = total[t] + wa * a[t] + wb * b[t] + wc * c[t] + wd * d[t]
            total[t] = half + we * e[t] + wf * f[t] + wg * g[t] + wh * h[t]
    for k in range(grouped, len(rows)):
        a, wa = matrix[rows[k], start:stop], weights[k]
        for t in range(len(total)):
            total[t] += wa * a[t]


@compiled()
def refresh(gradient: Floats, targets: Floats, values: Floats, items: Indices, start: int) -> None:
    """`gradient = targets − values[items − start]`."""
    for t in range(len(gradient)):
        gradient[t] = targets[t] - values[np.uint64(items[t] - start)]

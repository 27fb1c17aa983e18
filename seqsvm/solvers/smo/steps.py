"""The compiled steps of SMO, which `solver.py` drives.

The names are those of LIBSVM and of Fan, Chen and Lin 2005, for the variables `β_t = y_t α_t`:

    here                        in the paper
    gradient  g = t − Kβ        −y_t ∇f(α)_t
    I_up      β_t < upper_t     I_up: the variables that can increase
    I_low     β_t > lower_t     I_low: those that can decrease. A free variable is in both
    slope     g_i − g_j         b_ij
    curvature                   a_ij = K_ii + K_jj − 2 K_ij
    violation                   m(α) − M(α): the largest g in I_up, less the smallest in I_low

A step takes the `i` in I_up with the largest g, and the `j` in I_low with a positive slope that gains the
most, `slope² / curvature`. It moves `slope / curvature` from β_j to β_i, or as much of that as the bounds
allow. At the optimum the violation is at most 0.
"""

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.compiled import compiled

# An arg-max does not vectorise but an integer max does. So a value is compared by its float32 bits, with its
# position written over the lowest 11 of them, which limits the working set to 2¹¹ members. That blurs the
# choice of a pair by 1 part in 4,000, and never the step taken.
LARGEST_SET = 2048
_POSITION_BITS = LARGEST_SET - 1
_BINS = 256
# The least curvature, as a share of the largest K_ii. Duplicates have none, and indefinite kernels less.
_TAU = 1e-12


@compiled()
def maximal_violating_pair(
    gradient: Floats, beta: Floats, lower: Floats, upper: Floats
) -> tuple[int, int, float, float, int]:
    """The `i` and `j` with the largest violation; that violation; the bias; and how many variables are free.

    The bias is the mean gradient of the free variables or, with none, the middle of its feasible range.
    """
    g_max, g_min, i, j = -np.inf, np.inf, -1, -1
    free_total, free = 0.0, 0
    for t in range(len(beta)):
        g, in_I_up, in_I_low = gradient[t], beta[t] < upper[t], beta[t] > lower[t]
        if (g > g_max) & in_I_up:
            g_max, i = g, t
        if (g < g_min) & in_I_low:
            g_min, j = g, t
        if in_I_up & in_I_low:
            free_total += g
            free += 1
    if i < 0 or j < 0:  # there is one class only
        return i, j, 0.0, g_max if j < 0 else g_min, 0
    bias = free_total / free if free else (g_max + g_min) / 2
    return i, j, g_max - g_min, bias, free


@compiled()
def admit(
    gradient: Floats, beta: Floats, bound: Floats, worst: int, direction: float, threshold: float, quota: int,
    is_member: Mask, members: Indices, size: int,
) -> int:  # fmt: skip
    """Append up to `quota` variables to the working set's `members`, and give its new size.

    `direction` is 1 to take them from I_up, with the upper `bound`, and −1 for I_low, with the lower one.
    Those whose gradient lies furthest beyond `threshold` come first, and `worst` is the furthest of all.
    A histogram finds the cut-off, which saves sorting them.
    """
    if not is_member[worst]:
        is_member[worst], members[size] = True, worst
        size += 1
        quota -= 1
    bins_per_unit = (_BINS - 1) / (gradient[worst] - threshold)
    candidates, bins = np.empty(len(beta), np.int64), np.empty(len(beta), np.int64)
    counts = np.zeros(_BINS, np.int64)
    found = 0
    for t in range(len(beta)):  # writing every one and keeping only some avoids an unpredictable branch
        candidates[found] = t
        found += (direction * (gradient[t] - threshold) > 0) & (beta[t] != bound[t]) & (not is_member[t])
    for c in range(found):
        bins[c] = max(min(int((gradient[candidates[c]] - threshold) * bins_per_unit), _BINS - 1), 0)
        counts[bins[c]] += 1
    last_bin = _BINS - 1
    while last_bin > 0 and counts[last_bin] < quota:
        quota -= counts[last_bin]
        last_bin -= 1
    for c in range(found):
        if bins[c] > last_bin or (bins[c] == last_bin and quota > 0):
            quota -= bins[c] == last_bin
            is_member[candidates[c]], members[size] = True, candidates[c]
            size += 1
    return size


@compiled(inline="always")
def _bits(value: float | np.floating) -> np.int32:
    return np.float32(value).view(np.int32)


@compiled(inline="always")
def _with_position(bits: np.int32, position: int) -> np.int32:
    return np.int32((bits & ~_POSITION_BITS) | position)


@compiled(fastmath={"contract"})
def _step_and_select_i(
    gradient: Floats, K_i: Floats, K_j: Floats, step: np.floating, last_max: np.floating, I_up_mask: Floats
) -> int:
    """Update the gradient for a step from `j` to `i`, and in the same pass select the next `i`."""
    best = np.int32(-(2**31))
    for t in range(len(gradient)):
        g = gradient[t] - step * (K_i[t] - K_j[t])
        gradient[t] = g
        bits = _bits(g - last_max + I_up_mask[t])  # the blur is least near 0, so the likely winners go there
        ordered = np.int32(bits ^ 0x7FFFFFFF) if bits < 0 else bits  # negative floats' bits sort backwards
        best = max(best, _with_position(ordered, t))
    return int(best & _POSITION_BITS)


@compiled(fastmath={"contract"})
def _select_j(
    gradient: Floats, K_i: Floats, diagonal: Floats, i: int, inverse_scale: np.floating, I_low_mask: Floats
) -> tuple[int, float]:
    """The partner of `i` that gains the most, and the largest slope, which is the violation."""
    g_i, K_ii, tau = gradient[i], diagonal[i], np.float32(_TAU)
    best, largest_slope = np.int32(0), np.int32(0)
    for t in range(len(gradient)):
        slope = np.float32(g_i - gradient[t] + I_low_mask[t])
        curvature = np.float32(((K_ii - K_i[t]) + (diagonal[t] - K_i[t])) * inverse_scale)
        gain = slope * abs(slope) / (curvature if curvature > tau else tau)
        best = max(best, _with_position(_bits(gain), t))
        largest_slope = max(largest_slope, _bits(slope))
    return int(best & _POSITION_BITS), float(np.int32(largest_slope).view(np.float32))


@compiled()
def _kernel_row(matrix: Floats, items: Indices, kernel: Floats, filled: Indices, member: int) -> Floats:
    """A member's kernel values against the working set. Those not yet in `kernel` come from `matrix`."""
    row: Floats = kernel[member, : len(items)]
    if filled[member] < len(items):
        whole = matrix[items[member]]
        for t in range(np.uint64(filled[member]), np.uint64(len(items))):
            row[t] = whole[items[t]]
        filled[member] = len(items)
    return row


@compiled()
def optimise(
    matrix: Floats, items: Indices, diagonal: Floats, members: Indices, kernel: Floats, filled: Indices,
    gradient: Floats, beta: Floats, lower: Floats, upper: Floats,
    centre: float, scale: float, tolerance: float, max_steps: int, changed_items: Indices, changes: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Take SMO steps within the working set's `members`, changing `beta` but not `gradient`.

    Gives the numbers of steps and of changed variables, which it lists in `changed_items` and `changes`.
    `scale` is the largest K_ii. The steps use a copy of the gradient in the matrix's own precision, which
    may be float32. `centre` is subtracted from the copy, so that the values that matter are near 0.
    """
    size = len(members)
    member_items, old_beta = np.empty(size, np.uint64), np.empty(size)
    work = np.empty((4, size), kernel.dtype)
    # A mask is 0 for the members of its set and −∞ for the others, so adding it rules them out of a max.
    g, K_diagonal, I_up_mask, I_low_mask = work[0], work[1], work[2], work[3]
    for t in range(size):
        variable = members[t]
        member_items[t], old_beta[t] = items[variable], beta[variable]
        K_diagonal[t], g[t] = diagonal[variable], gradient[variable] - centre
        I_up_mask[t] = 0.0 if beta[variable] < upper[variable] else -np.inf
        I_low_mask[t] = 0.0 if beta[variable] > lower[variable] else -np.inf

    real = kernel.dtype.type
    i = _step_and_select_i(g, K_diagonal, K_diagonal, real(0), real(0), I_up_mask)  # a step of 0 only selects
    steps_taken = 0
    while steps_taken < max_steps:
        K_i = _kernel_row(matrix, member_items, kernel, filled, i)
        j, violation = _select_j(g, K_i, K_diagonal, i, real(1 / scale), I_low_mask)
        slope = np.float64(g[i]) - np.float64(g[j])
        v_i, v_j = members[i], members[j]  # `i` and `j` count within the working set, and these among all
        room_i, room_j = upper[v_i] - beta[v_i], beta[v_j] - lower[v_j]
        if not (violation > tolerance and slope > 0 and room_i > 0 and room_j > 0):
            break
        K_j = _kernel_row(matrix, member_items, kernel, filled, j)
        curvature = np.float64(K_diagonal[i] - K_i[j]) + np.float64(K_diagonal[j] - K_i[j])
        step = min(slope / max(curvature, _TAU * scale), room_i, room_j)
        # A variable that reaches its bound is set to it exactly, or rounding would leave it free.
        beta[v_i] = upper[v_i] if step == room_i else min(beta[v_i] + step, upper[v_i])
        beta[v_j] = lower[v_j] if step == room_j else max(beta[v_j] - step, lower[v_j])
        I_up_mask[i] = 0.0 if beta[v_i] < upper[v_i] else -np.inf
        I_low_mask[i] = 0.0
        I_low_mask[j] = 0.0 if beta[v_j] > lower[v_j] else -np.inf
        I_up_mask[j] = 0.0
        i = _step_and_select_i(g, K_i, K_j, real(step), g[i], I_up_mask)
        steps_taken += 1

    changed = 0
    for t in range(size):
        changed_items[changed], changes[changed] = items[members[t]], beta[members[t]] - old_beta[t]
        changed += changes[changed] != 0
    return steps_taken, changed


@compiled(fastmath={"contract"})
def add_rows(matrix: Floats, rows: Indices, weights: Floats, start: int, total: Floats) -> None:
    """`total += weights @ matrix[rows, start : start + len(total)]`, in float64 and in order.

    This loop waits for memory and not for arithmetic, and reading eight rows at once overlaps the waits.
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
def set_gradient(gradient: Floats, targets: Floats, k_beta: Floats, items: Indices, start: int) -> None:
    """`g = t − Kβ`, where `k_beta` holds Kβ for the columns from `start` on."""
    for t in range(len(gradient)):
        gradient[t] = targets[t] - k_beta[np.uint64(items[t] - start)]

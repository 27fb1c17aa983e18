"""The recurrence of `lanes.py` for one pair, in numbers that cannot overflow or underflow.

A number is a pair `(fraction, level)` that stands for `fraction × 2^(512 level)`, with the fraction kept
near 1. Rescaling whole rows would be quicker, but would lose a weak alignment that later becomes the best.
"""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.threads import checkpoint, spans

_CELLS_PER_CALL = 2**24
_LEVEL, _HIGH, _LOW = 2.0**512, 2.0**256, 2.0**-256
_LOG_LEVEL = 512 * np.log(2)
_ZERO, _ONE = (1.0, -1e15), (1.0, 0.0)

Wide = tuple[float, float]


def wide(logarithms: Floats) -> Floats:
    """Numbers, from their logarithms, with a last axis of fraction and level."""
    levels = np.round(logarithms / _LOG_LEVEL)
    return np.stack([np.exp(logarithms - levels * _LOG_LEVEL), levels], axis=-1)


def log_one_plus_sum(x: Indices, y: Indices, factors: Floats, penalties: Floats) -> float:
    """`factors` holds each `e`, and `penalties` holds `o` and `g`, as `wide` gives them."""
    edge, total = np.tile(_ZERO * 2, (len(y), 1)), np.array(_ZERO)
    for rows in spans(len(x), _CELLS_PER_CALL // (len(y) + 1) + 1):
        checkpoint()
        _fill(x[rows], y, factors, penalties, edge, total)
    return float(np.logaddexp(0, np.log(total[0]) + total[1] * _LOG_LEVEL))


@compiled(forceinline=True)
def _times(a: Wide, b: Wide) -> Wide:
    fraction, level = a[0] * b[0], a[1] + b[1]
    if fraction > _HIGH:
        return fraction / _LEVEL, level + 1
    if fraction < _LOW:
        return fraction * _LEVEL, level - 1
    return fraction, level


@compiled(forceinline=True)
def _plus(a: Wide, b: Wide) -> Wide:
    if a[1] == b[1]:
        return a[0] + b[0], a[1]
    if a[1] < b[1]:
        a, b = b, a
    return (a[0] + b[0] / _LEVEL, a[1]) if a[1] == b[1] + 1 else a


@compiled()
def _fill(
    rows: Indices, columns: Indices, factors: Floats, penalties: Floats, edge: Floats, sums: Floats
) -> None:
    """Carry on from `edge`, which holds the last row's `T` and `X`, and add to `sums`."""
    o, g = (penalties[0, 0], penalties[0, 1]), (penalties[1, 0], penalties[1, 1])
    total, plain_gaps = (sums[0], sums[1]), o[1] == g[1] == 0
    for letter in rows:
        corner = y = _ZERO
        for j in range(len(columns)):
            e, x = (factors[letter, columns[j], 0], factors[letter, columns[j], 1]), (edge[j, 2], edge[j, 3])
            above, level = (edge[j, 0], edge[j, 1]), corner[1]
            if x[1] == level and y[1] == level and level >= 0 and e[1] == 0 and plain_gaps:
                # Nearly every cell is on the same level as its neighbours, and needs only plain arithmetic.
                match = e[0] * (corner[0] + (1.0 if level == 0 else 1 / _LEVEL if level == 1 else 0.0))
                if _LOW < match < _HIGH and x[0] + y[0] < _HIGH:
                    either = match + o[0] * x[0]
                    edge[j, 0], edge[j, 1], edge[j, 2] = either + o[0] * y[0], level, match + g[0] * x[0]
                    corner, y, total = above, (either + g[0] * y[0], level), _plus(total, (match, level))
                    continue
            m = _times(e, _plus(_ONE, corner))
            m_and_x = _plus(m, _times(o, x))
            corner = above
            edge[j, 0], edge[j, 1] = _plus(m_and_x, _times(o, y))
            edge[j, 2], edge[j, 3] = _plus(m, _times(g, x))
            y = _plus(m_and_x, _times(g, y))
            total = _plus(total, m)
    sums[0], sums[1] = total

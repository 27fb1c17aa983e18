"""Rows of numbers as tab-separated text. Python's own formatting takes ten times as long."""

import math
from itertools import pairwise

import numpy as np

from seqsvm.core.arrays import Array, Floats, Indices
from seqsvm.core.compiled import compiled

_DIGITS = 7
_WIDEST = 15  # a tab, then -1.234567e-100
_LIMIT = 300
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(-_LIMIT - 8, _LIMIT + 9)])
_TAB, _MINUS, _PLUS, _POINT, _ZERO, _E, _I, _N, _F = b"\t-+.0einf"


def number_cells(values: Floats) -> list[str]:
    r"""Each row's cells joined by tabs, to seven significant digits. NaN is an empty cell.

    >>> number_cells(np.array([[0.5, -1 / 3, np.nan, -np.inf, 1.25e-9]]))
    ['0.5\t-0.3333333\t\t-inf\t1.25e-09']
    """
    text, ends = np.empty(values.size * _WIDEST, np.uint8), np.zeros(len(values) + 1, np.int64)
    _write(np.array(values, np.float64, order="C"), _POWERS, text, ends)
    written = str(text[: ends[-1]].data, "ascii")
    return [written[start + 1 : end] for start, end in pairwise(ends.tolist())]


@compiled()
def _write(values: Floats, powers: Floats, text: Array, ends: Indices) -> None:
    """As `%.7g` does, but for the last digit of a near tie. Sizes past 1e±300 become 0 and inf."""
    at, unit = 0, len(powers) // 2
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            value = values[row, column]
            size = abs(value)
            text[at] = _TAB
            at += 1
            if math.isnan(value):
                continue
            if size < powers[unit - _LIMIT]:
                text[at] = _ZERO
                at += 1
                continue
            text[at] = _MINUS
            at += value < 0
            if size > powers[unit + _LIMIT]:
                text[at], text[at + 1], text[at + 2] = _I, _N, _F
                at += 3
                continue
            exponent = math.floor(math.log10(size))
            digits = int(size * powers[unit + _DIGITS - 1 - exponent] + 0.5)
            if digits >= 10**_DIGITS:
                digits, exponent = digits // 10, exponent + 1
            positional = -4 <= exponent < _DIGITS
            decimals = _DIGITS - 1 - (exponent if positional else 0)
            length = max(_DIGITS, decimals + 1)
            while decimals and digits % 10 == 0:
                digits, decimals, length = digits // 10, decimals - 1, length - 1
            text[at + length - decimals] = _POINT
            for place in range(length - 1, -1, -1):
                text[at + place + (place >= length - decimals)] = _ZERO + digits % 10
                digits //= 10
            at += length + (decimals > 0)
            if not positional:
                text[at], text[at + 1] = _E, _MINUS if exponent < 0 else _PLUS
                exponent, length = abs(exponent), 3 if abs(exponent) >= 100 else 2
                for place in range(length, 0, -1):
                    text[at + 1 + place] = _ZERO + exponent % 10
                    exponent //= 10
                at += 2 + length
        ends[row + 1] = at

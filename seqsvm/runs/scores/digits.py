"""Scores as text, in compiled code, which is five times as fast as Python."""

import math

import numpy as np
from numpy.typing import NDArray

from seqsvm.core.arrays import Floats, Mask
from seqsvm.core.compiled import compiled

Bytes = NDArray[np.uint8]

DIGITS = 7
_LONGEST_CELL = len("-1.234567e-100\t")
_SMALLEST, _LARGEST = 1e-90, 1e90  # so that an exponent has two digits
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(-100, 101)])
_DOUBT = 1e-6  # scaling a number to seven digits moves it by far less than this
_PLACEHOLDER, _MINUS_INFINITY = tuple(b"%.7g"), tuple(b"-inf")
_TAB, _NEWLINE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n+-.0e"


def score_rows(scores: Floats) -> list[str]:
    r"""Each row as tab-separated cells, exactly as `%.7g` writes them. NaN is an empty cell, and -0 is 0.

    >>> score_rows(np.array([[0.5, -1 / 3, np.nan, -np.inf, 1.25e-9]]))
    ['0.5\t-0.3333333\t\t-inf\t1.25e-09']
    """
    values = np.ascontiguousarray(scores, np.float64)
    out, doubtful = np.empty(values.size * _LONGEST_CELL, np.uint8), np.zeros(values.shape, bool)
    text = out[: _write_rows(values, out, doubtful)].tobytes()
    if doubtful.any():
        text %= tuple(values[doubtful].tolist())
    return text.decode().split("\n")[:-1]


@compiled()
def _write_rows(values: Floats, out: Bytes, doubtful: Mask) -> int:
    """Returns the length. A number that lies too near a tie in rounding is left for Python to fill in."""
    end = 0
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            value = values[row, column]
            size = abs(value)
            digits, exponent = _rounded(size) if _SMALLEST < size < _LARGEST else (-1, 0)
            if digits >= 0:
                out[end] = _MINUS  # which a positive number writes over
                end = _write_number(digits, exponent, out, end + (value < 0))
            elif size == 0:
                out[end] = _ZERO
                end += 1
            elif value == -np.inf:
                end = _write_text(_MINUS_INFINITY, out, end)
            elif not math.isnan(value):
                doubtful[row, column] = True
                end = _write_text(_PLACEHOLDER, out, end)
            out[end] = _TAB if column + 1 < values.shape[1] else _NEWLINE
            end += 1
    return end


@compiled()
def _rounded(size: float) -> tuple[int, int]:
    """Seven digits as one number, and the power of ten of the first. The digits are -1 if in doubt."""
    exponent = 0
    while size < _POWERS[100 + exponent]:
        exponent -= 1
    while size >= _POWERS[101 + exponent]:
        exponent += 1
    scaled = size * _POWERS[100 + DIGITS - 1 - exponent]
    digits = int(scaled + 0.5)
    if abs(abs(scaled - digits) - 0.5) < _DOUBT:
        return -1, 0
    if digits == 10**DIGITS:
        return digits // 10, exponent + 1
    return digits, exponent


@compiled()
def _write_text(text: tuple[int, ...], out: Bytes, end: int) -> int:
    for place, letter in enumerate(text):
        out[end + place] = letter
    return end + len(text)


@compiled()
def _write_number(digits: int, exponent: int, out: Bytes, end: int) -> int:
    """Write at `end`, and return the new end."""
    plain = -4 <= exponent < DIGITS
    decimals = DIGITS - 1 - (exponent if plain else 0)
    left, ten = np.uint64(digits), np.uint64(10)  # unsigned numbers divide faster
    while decimals and left % ten == 0:
        left //= ten
        decimals -= 1
    whole = exponent + 1 if plain and exponent > 0 else 1
    point = end + whole
    stop = point + decimals + 1 if decimals else point
    for place in range(stop - 1, end - 1, -1):
        if place == point:
            out[place] = _POINT
        else:
            out[place] = _ZERO + np.uint8(left % ten)
            left //= ten
    if plain:
        return stop
    out[stop], out[stop + 1] = _E, _MINUS if exponent < 0 else _PLUS
    out[stop + 2], out[stop + 3] = _ZERO + abs(exponent) // 10, _ZERO + abs(exponent) % 10
    return stop + 4

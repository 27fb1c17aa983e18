"""Arithmetic that gives None where a figure is undefined, since JSON has no NaN."""

import math
from collections.abc import Iterable


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def ratio(numerator: float, denominator: float) -> float | None:
    return finite(numerator / denominator) if denominator else None


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are defined."""
    return weighted_mean((value, 1) for value in values)


def weighted_mean(pairs: Iterable[tuple[float | None, int]]) -> float | None:
    """The mean of the (value, weight) pairs whose value is defined.

    >>> weighted_mean([(1.0, 3), (0.0, 1), (None, 5)])
    0.75
    """
    defined = [(value, weight) for value, weight in pairs if value is not None]
    total = math.fsum(value * weight for value, weight in defined)
    return ratio(total, sum(weight for _, weight in defined))

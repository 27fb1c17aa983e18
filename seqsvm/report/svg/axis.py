"""The axis of a plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from seqsvm.report.names import distinct_names

_LONGEST_NAME = 32


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def fraction(cls, title: str, ticks: int) -> Self:
        return cls(title, 0, 1.02, [(tick, f"{tick:g}") for tick in np.linspace(0, 1, ticks)])

    @classmethod
    def named(cls, title: str, names: Sequence[str]) -> Self:
        """One place for each name, at 0, 1, 2..."""
        return cls(title, -0.5, len(names) - 0.5, list(enumerate(distinct_names(names, _LONGEST_NAME))))

    @classmethod
    def around(cls, title: str, values: ArrayLike, margin: float = 0.05) -> Self:
        """Room for the values, with ticks at round numbers."""
        finite = np.asarray(values, float)[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
        size = max(abs(low), abs(high))
        all_alike = high - low <= size * 1e-9
        room = (size * 0.05 or 0.5) if all_alike else (high - low) * margin
        low, high = low - room, high + room
        power = 10.0 ** math.floor(math.log10((high - low) / 6))
        gap = next(power * m for m in (1, 2, 5, 10, 20) if (high - low) / (power * m) <= 6)
        ticks = np.arange(math.ceil(low / gap), math.floor(high / gap) + 1) * gap
        return cls(title, low, high, [(tick, f"{tick:z,.10g}") for tick in ticks])

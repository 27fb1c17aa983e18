"""How the time of some work grows with the number of items, from timing it on samples."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from math import log

from numba.core import event

_LEAST_GROWING_SHARE = 0.2  # of a time
_NEGLIGIBLE_SHARE = 0.1
_ROUNDS = 5
_TICK = 1e-6  # seconds


class _Stopwatch(event.Listener):  # type: ignore[misc]
    """The processor seconds spent within one of numba's events. Those that nest or overlap count once."""

    def __init__(self) -> None:
        self.seconds, self._started, self._depth = 0.0, 0.0, 0

    def on_start(self, _: event.Event) -> None:
        if not self._depth:
            self._started = time.process_time()
        self._depth += 1

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds += time.process_time() - self._started


@dataclass
class Growth(ABC):
    """The times of some work on samples, and the law by which they are carried over to more items."""

    timed: list[tuple[int, float]] = field(default_factory=list, kw_only=True)
    """Items and processor seconds, smallest first."""

    def time(self, items: int, work: Callable[[], object]) -> None:
        """Processor time is little swayed by other programs. Compiling is no part of the work.

        So work is timed again if it spent more than a little on compiling, or on loading compiled code.
        """
        for _ in range(2):
            with event.install_listener("numba:compiler_lock", _Stopwatch()) as compiling:
                start = time.process_time()
                work()
                seconds = time.process_time() - start
            if compiling.seconds <= _NEGLIGIBLE_SHARE * seconds:
                break
        self.timed.append((items, seconds))

    def seconds(self, items: float) -> float:
        """Processor seconds for so many items."""
        return self._extrapolate(items) if self.timed else 0.0

    @abstractmethod
    def _extrapolate(self, items: float) -> float: ...


class Parabola(Growth):
    """`seconds = a + b × items + c × items²`, through the three largest samples that were timed.

    That is a Gram matrix's law: each item is counted and indexed, and then each pair is multiplied. On a
    sample the first part is the larger, so one power fitted to both would fall far short on all the items.

    >>> round(Parabola(timed=[(10, 1.1), (30, 3.9), (90, 17.1)]).seconds(900))
    900
    """

    def _extrapolate(self, items: float) -> float:
        points = [(0, 0.0), *self.timed][-3:]
        slopes = [(longer - short) / (more - few) for (few, short), (more, longer) in pairwise(points)]
        (before, _), (largest, seconds) = points[-2:]
        curvature = (slopes[-1] - slopes[0]) / (largest - points[0][0])
        curvature = min(max(curvature, 0), seconds / largest**2)
        if items < largest:
            return seconds * items / largest
        return seconds + (items - largest) * (max(slopes[-1], 0) + curvature * (items - before))


@dataclass
class PowerLaw(Growth):
    """`seconds = fixed + scale × items^power`, through the largest samples that were timed.

    >>> round(PowerLaw(most_power=2, timed=[(10, 2.0), (30, 4.0), (90, 10.0)]).seconds(900))
    91
    """

    most_power: float
    usual_power: float | None = None
    """If it is known, the power that is measured counts for only half, as small samples can mislead."""

    def _extrapolate(self, items: float) -> float:
        largest, seconds = self.timed[-1]
        fixed, power = 0.0, 1.0
        for _ in range(_ROUNDS if len(self.timed) > 1 else 0):  # each of the two depends on the other
            fixed = self._fixed(power)
            power = self._power(fixed)
        if self.usual_power is not None:
            power = (power + self.usual_power) / 2
        return float(fixed + (seconds - fixed) * (items / largest) ** power)

    def _fixed(self, power: float) -> float:
        """What it takes on no items, by the smaller two of the last three samples."""
        (few, short), (more, longer) = self.timed[-3:][:2]
        fixed: float = short - (longer - short) / ((more / few) ** power - 1)
        return max(min(fixed, short, longer, (1 - _LEAST_GROWING_SHARE) * self.timed[-1][1]), 0)

    def _power(self, fixed: float) -> float:
        """By the last two samples. Where nearly all of a time is fixed, what is left is mostly noise."""
        (few, short), (more, longer) = self.timed[-2:]
        growing = max(short - fixed, _LEAST_GROWING_SHARE * short, _TICK)
        power = log(max(longer - fixed, _TICK) / growing) / log(more / few)
        return min(max(power, 1.0), self.most_power)

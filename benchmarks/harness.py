"""Timing seqsvm beside a peer."""

import time
from collections.abc import Callable
from dataclasses import dataclass

MISSED = "MISSED"


@dataclass(frozen=True)
class Ratio:
    """Seconds for the same work, by us and by a peer, in the same run."""

    work: str
    peer: str
    target: float | None
    our_seconds: float
    peer_seconds: float
    remark: str = ""

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.our_seconds


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of several runs. Work that takes over ten seconds runs only twice."""
    best = float("inf")
    for attempt in range(repeats):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
        if attempt and best > 10:
            break
    return best


def in_turn(ours: Callable[[], object], peer: Callable[[], object], rounds: int = 5) -> tuple[float, float]:
    """The best seconds of each, run alternately so that a slow spell of the machine falls on both."""
    times = [(seconds(ours, 1), seconds(peer, 1)) for _ in range(rounds)]
    return min(pair[0] for pair in times), min(pair[1] for pair in times)


def verdict(met: bool) -> str:
    return "met" if met else MISSED

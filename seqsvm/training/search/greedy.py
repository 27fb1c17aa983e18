"""Forward selection of a mix of kernel matrices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.threads import in_threads, one_blas_thread

Score = Callable[[Floats, float], float]
"""How well a kernel matrix does under a ridge penalty. Higher is better, and 1 is perfect."""

_FIRST_PENALTY = 0.3
_PENALTY_RANGE = (0.003, 30)
_STEPS = (1 / 2, 1 / 3, 1 / 4, 1 / 5)
_LEAST_GAIN = 0.01  # as a share of the way to a perfect score; less is not worth another kernel's time


@dataclass(frozen=True, eq=False)
class Selection:
    alone: list[float]
    """Each candidate's score by itself."""
    shares: Floats
    """Each candidate's part in the mix. They add up to 1."""
    score: float


def select_mix(kernels: Sequence[Floats], score: Score) -> Selection:
    """Start from the best kernel, and move towards whichever helps most, in ever smaller steps.

    A kernel may be added more than once. Of equals the first is taken. The penalty is adjusted between
    steps, since a better kernel leaves less noise to smooth away.
    """

    @cache  # a round that changed nothing would try the same penalties again
    def score_of(shares: tuple[float, ...], penalty: float) -> float:
        return score(_mixed(kernels, np.array(shares)), penalty)

    def score_each(trials: Sequence[tuple[Floats, float]]) -> list[float]:
        with one_blas_thread():  # or rounding could tip a near tie
            return in_threads(lambda trial: score_of(tuple(trial[0]), trial[1]), trials)

    pure, penalty = np.eye(len(kernels)), _FIRST_PENALTY
    alone = score_each([(shares, penalty) for shares in pure])
    shares, best = pure[int(np.argmax(alone))], max(alone)
    usable = pure[np.isfinite(alone)]
    for step in _STEPS if len(usable) > 1 else ():
        penalties = np.clip([penalty * 3, penalty / 3], *_PENALTY_RANGE).tolist()
        scores = score_each([(shares, other) for other in penalties])
        if max(scores) > best:
            penalty, best = penalties[int(np.argmax(scores))], max(scores)
        mixes = [(1 - step) * shares + step * other for other in usable if not np.array_equal(other, shares)]
        scores = score_each([(mix, penalty) for mix in mixes])
        if max(scores) > best + _LEAST_GAIN * (1 - best):
            shares, best = mixes[int(np.argmax(scores))], max(scores)
    return Selection(alone, shares, best)


def _mixed(kernels: Sequence[Floats], shares: Floats) -> Floats:
    first, *others = np.flatnonzero(shares).tolist()
    mixed: Floats = kernels[first] * np.float32(shares[first])
    for place in others:
        mixed += kernels[place] * np.float32(shares[place])
    return mixed

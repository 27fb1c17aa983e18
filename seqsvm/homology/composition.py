"""Allowing for biased composition in E-values (Schäffer et al. 2001).

Two sequences that are both rich in lysine, or in G and C, reach a high score by chance more often than the
usual λ says. So each pair has a λ of its own: with `p` and `q` the frequencies of their letters, it is the
positive root of `Σ p(a) q(b) exp(λ S(a, b)) = 1`.
"""

import math

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled
from seqsvm.homology.packed import Packed
from seqsvm.homology.scoring import scoring_system

_LEAST_RATIO = 0.5
_NEWTON_STEPS = 8


def lambda_ratios(queries: Packed, subjects: Packed, pairs: Indices) -> Floats:
    """For each row of query and subject, their λ over the usual one, kept from 0.5 to 1."""
    system, ratios = scoring_system(queries.molecule), np.ones(len(pairs), np.float32)
    scores = system.matrix[: system.unknown, : system.unknown].copy()
    _solve(pairs, queries.frequencies, subjects.frequencies, scores, system.ungapped_lambda, ratios)
    return ratios


@compiled()
def _solve(
    pairs: Indices, ours: Floats, theirs: Floats, scores: Indices, usual: float, ratios: Floats
) -> None:
    """The sum is convex in λ, so Newton's method comes down to the root from above and never passes it."""
    bound = 0
    for score in scores.flat:
        bound = max(bound, abs(int(score)))
    chances = np.empty(2 * bound + 1)  # of each score from -bound, for a random pair of letters
    for row in range(len(pairs)):
        chances[:] = 0
        for a in range(len(scores)):
            for b in range(len(scores)):
                chances[np.uint64(scores[a, b] + bound)] += ours[pairs[row, 0], a] * theirs[pairs[row, 1], b]
        root = usual
        for _ in range(_NEWTON_STEPS):
            base, power, total, slope = math.exp(root), math.exp(-bound * root), 0.0, 0.0
            for place, chance in enumerate(chances):
                total, slope = total + chance * power, slope + (place - bound) * chance * power
                power *= base
            if total <= 1 or root <= _LEAST_RATIO * usual:
                break
            root -= (total - 1) / slope
        ratios[row] = max(root / usual, _LEAST_RATIO)

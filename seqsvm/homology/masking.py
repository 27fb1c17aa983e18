"""Masking low complexity, so that poly-Q or a microsatellite does not make unrelated sequences match.

A stretch is masked if it aligns well, without gaps, with itself shifted by a few letters. That is the idea
of XNU (Claverie and States 1993), and it serves protein and DNA alike.
"""

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.threads import checkpoint
from seqsvm.homology.scoring import Molecule, scoring_system

_LONGEST_PERIOD = 16  # longer repeats, such as zinc fingers, are domains that show real kinship
# Runs of 8 Q or of 11 A reach these scores. Each masks under 0.1% of the letters of random sequences.
_LEAST_SCORE = {"protein": 25, "dna": 20}
# Taken from each score. Without it, an ordinary stretch of hydrophobic residues would pass for a repeat.
_PENALTY = {"protein": 1, "dna": 0}


def mask_repeats(codes: Indices, molecule: Molecule) -> Indices:
    """A copy of padded sequences, with X or N for the letters in short tandem repeats."""
    system, masked = scoring_system(molecule), codes.copy()
    matrix = system.matrix - _PENALTY[molecule]
    for period in range(1, _LONGEST_PERIOD + 1):
        checkpoint()
        _mask_period(codes, period, matrix, _LEAST_SCORE[molecule], system.unknown, masked)
    return masked


@compiled()
def _mask_period(
    codes: Indices, period: int, matrix: Indices, least: int, unknown: int, masked: Indices
) -> None:
    """A stretch ends at its peak, once its score has fallen to 0 or by `least`. Padding ends every one."""
    score = peak = start = end = 0
    for place in range(len(codes) - period):
        score += matrix[codes[np.uint64(place)], codes[np.uint64(place + period)]]
        end = place + 1 if score > peak else end
        peak = max(peak, score)
        if peak >= least and score <= peak - least:
            masked[start : end + period] = unknown
            score = 0
        # Written without a branch, since in most sequences the score comes and goes at random.
        alive = score > 0
        score, peak, start = score * alive, peak * alive, start if alive else place + 1

"""How local alignments are scored, and what a score means. The systems are those of blastp and blastn."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.errors import Error
from seqsvm.letters.alphabets import LETTERS
from seqsvm.letters.residues import Alphabet
from seqsvm.letters.substitutions import letter_scores

Molecule = Literal["protein", "dna"]

_PADDING_SCORE = -1000  # so low that no alignment runs on past the end of a sequence


def molecule_of(alphabet: Alphabet) -> Molecule:
    """The same alphabet, once it is known to be one that can be searched."""
    if alphabet == "text":
        raise Error("a homology search reads protein or DNA, not text")
    return alphabet


@dataclass(frozen=True, eq=False)
class ScoringSystem:
    """A substitution matrix and gap costs, with their Karlin-Altschul constants.

    >>> round(float(scoring_system("protein").bits(np.array(100))), 1)
    43.1
    """

    letters: str
    """A letter's code is its place here. The last, X or N, stands for any that is masked or ambiguous."""
    matrix: Indices
    """By code, with a further row and column for the padding between sequences."""
    gap_open: int
    gap_extend: int
    """A gap of k letters costs `gap_open + k gap_extend`."""
    lambda_: float
    k: float
    ungapped_lambda: float
    alpha: float
    beta: float
    """A chance alignment of score S is about `alpha S + beta` letters long."""

    @property
    def unknown(self) -> int:
        return len(self.letters) - 1

    @property
    def padding(self) -> int:
        return len(self.letters)

    @property
    def background(self) -> Floats:
        """The letter frequencies that the matrix implies, for which `Σ_b q(b) exp(λ S(a, b))` is constant."""
        odds = np.exp(self.ungapped_lambda * self.matrix[: self.unknown, : self.unknown])
        frequencies = np.linalg.solve(odds, np.ones(len(odds)))
        background: Floats = frequencies / frequencies.sum()
        return background

    def bits(self, scores: Indices) -> Floats:
        """`(λ S − ln K) / ln 2`."""
        bits: Floats = (self.lambda_ * scores - math.log(self.k)) / math.log(2)
        return bits

    def evalues(self, scores: Floats, query_lengths: Indices, subject_lengths: Indices) -> Floats:
        """How many alignments of each score two unrelated sequences give: `K m n exp(−λ S)`.

        An alignment cannot start too near the end of a sequence, so `m` and `n` are less than the lengths.
        Each is `L exp(−ℓ / L)` for an alignment of length ℓ, which is `L − ℓ` for a long sequence and stays
        positive for a short one.
        """
        span = np.maximum(self.alpha * scores + self.beta, 0)
        m, n = (np.maximum(each * np.exp(-span / each), 1) for each in (query_lengths, subject_lengths))
        evalues: Floats = self.k * m * n * np.exp(-self.lambda_ * scores)
        return evalues


@cache
def scoring_system(molecule: Molecule) -> ScoringSystem:
    """BLOSUM62 with gaps of 11 + k; or for DNA, 2 for a match, −3 for a mismatch and gaps of 5 + 2k."""
    if molecule == "dna":
        scores = np.pad(np.where(np.eye(4), 2, -3), (0, 1), constant_values=-1)
        return ScoringSystem(
            LETTERS["dna"] + "N",
            _padded(scores),
            5,
            2,
            lambda_=0.625,
            k=0.41,
            ungapped_lambda=0.634,
            alpha=0.8,
            beta=-2,
        )
    letters, scores = LETTERS["protein"] + "X", letter_scores("BLOSUM62", "protein", "X")
    return ScoringSystem(
        letters, _padded(scores), 11, 1, lambda_=0.267, k=0.041, ungapped_lambda=0.3176, alpha=1.9, beta=-30
    )


def _padded(scores: Indices | Floats) -> Indices:
    return np.pad(scores, (0, 1), constant_values=_PADDING_SCORE).astype(np.int16)

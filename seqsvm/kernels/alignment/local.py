"""The local alignment kernel (Saigo, Vert, Ueda and Akutsu 2004)."""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, field_validator

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.lanes import ALIGNMENT_LANES
from seqsvm.core.stage import Kind
from seqsvm.core.state import State, remembered, require
from seqsvm.core.threads import in_threads
from seqsvm.kernels.alignment.base import PairwiseKernel, PairwisePoints
from seqsvm.kernels.alignment.lanes import lane_sums
from seqsvm.kernels.alignment.wide import log_one_plus_sum, wide
from seqsvm.letters.substitutions import USUAL_MATRICES, known_matrix, load_matrix

_UNKNOWN = {"protein": "X", "dna": "N"}
_MOST_EXPONENT = 1e9


class Scoring(State, tag="alignment_scoring"):
    """The logarithms of the factors that make up an alignment's weight."""

    letters: str
    """ASCII. The last row and column of `exponents` are for any other letter."""
    exponents: Floats
    """`β S`."""
    gaps: Floats
    """`-β open` and `-β extend`."""
    beta: float

    def encode(self, string: str) -> Indices:
        return np.frombuffer(string.encode("ascii", "replace").translate(self._codes), np.uint8)

    def value(self, x: Indices, y: Indices) -> float:
        """The unnormalised kernel for one pair, however large."""
        return log_one_plus_sum(x, y, *self._wide) / self.beta

    @remembered
    def _codes(self) -> bytes:
        """For each byte, its row of `exponents`."""
        rows = {ord(letter): row for row, letter in enumerate(self.letters)}
        return bytes(rows.get(code, len(self.letters)) for code in range(256))

    @remembered
    def _wide(self) -> tuple[Floats, Floats]:
        return wide(self.exponents), wide(self.gaps)

    def check(self) -> None:
        size = len(self.letters) + 1
        require(size <= 256 and self.exponents.shape == (size, size), "the substitution matrix is misshapen")
        require(self.gaps.shape == (2,) and self.beta > 0, "the gap costs are misshapen")
        sane = (np.abs(part).max() <= _MOST_EXPONENT for part in (self.exponents, self.gaps))
        require(all(sane), "the alignment scores are out of range")


class LocalAlignment(PairwiseKernel[Scoring]):
    """`log(1 + Σ exp(beta × score)) / beta`, over all the local alignments of two sequences.

    It finds remote homologues well, takes time in the product of the lengths, and is slightly indefinite.

    >>> similar, unrelated = LocalAlignment().gram(["MKWVLHC"], ["MKWILHC", "GGPDGGS"])[0]
    >>> bool(similar > 0.9 > 0.3 > unrelated)
    True
    """

    type: ClassVar[str] = "local_alignment"
    phrase: ClassVar[str] = "a local alignment kernel"
    quoted: ClassVar[tuple[str, ...]] = ("matrix", "gap_open", "gap_extend", "beta")

    matrix: str | None = None
    """One of Biopython's substitution matrices. By default BLOSUM62 for protein and NUC.4.4 for DNA."""
    gap_open: float = Field(default=11.0, ge=0, le=1e6)
    """The cost of a gap's first position."""
    gap_extend: float = Field(default=1.0, ge=0, le=1e6)
    """The cost of each further position."""
    beta: float = Field(default=0.5, ge=1e-6, le=1000)
    """The higher it is, the more the best alignment counts; the limit is the Smith-Waterman score."""
    normalize: bool = True
    """Divide by `sqrt(k(x, x) k(y, y))`."""

    @field_validator("matrix")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        return None if name is None else known_matrix(name)

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        stage = super().in_pipeline(kind, seed)
        return stage.replace(matrix=stage._matrix_name())

    def fit(self, *inputs: list[str]) -> Scoring:
        """The matrix is kept with the model, so that its scores do not depend on Biopython's version."""
        letters, scores = load_matrix(self._matrix_name(), self.alphabet)
        if _UNKNOWN[self.alphabet] in letters:
            order = [*range(len(letters)), letters.index(_UNKNOWN[self.alphabet])]
            scores = scores[np.ix_(order, order)]
        else:  # as for a letter drawn at random
            scores = np.pad(scores, (0, 1), mode="mean")
        gaps = np.array([self.gap_open, self.gap_extend])
        return Scoring(letters, self.beta * scores, -self.beta * gaps, self.beta)

    def apply(self, state: Scoring, *inputs: list[str]) -> "AlignmentPoints":
        sequences = [self.letters(string) for string in inputs[0]]
        distinct = list(dict.fromkeys(sequences))
        found = in_threads(lambda string: state.value(state.encode(string), state.encode(string)), distinct)
        own = dict(zip(distinct, found, strict=True))
        return AlignmentPoints(
            sequences, state, np.array([own[string] for string in sequences]), self.normalize
        )

    def _matrix_name(self) -> str:
        if self.alphabet == "text":
            raise Error("local_alignment reads protein or DNA; for text, try the edit or substring kernel")
        return self.matrix or USUAL_MATRICES[self.alphabet]


class AlignmentPoints(PairwisePoints, tag="aligned"):
    title: ClassVar[str] = "Aligning"
    tile_width: ClassVar[int] = ALIGNMENT_LANES
    cells_per_tile: ClassVar[int] = 2**30

    scoring: Scoring
    own: Floats
    """Each item's unnormalised kernel with itself."""
    normalize: bool

    def take(self, rows: Indices) -> Self:
        return replace(self, sequences=take(self.sequences, rows), own=self.own[rows])

    def diagonal(self) -> Floats:
        return (self.own > 0).astype(np.float64) if self.normalize else self.own

    def tile(self, rows: Indices, other: Self, columns: Indices, dtype: np.dtype[np.floating]) -> Floats:
        """Each pair is done in the narrowest numbers that hold it, whatever else is in its tile."""
        scoring, (codes, bounds) = self.scoring, self._encoded
        lanes = [scoring.encode(other.sequences[column]) for column in columns]
        # Infinity marks a pair that has yet to be done, or that overflowed.
        sums = np.where(np.outer(self._lengths[rows], other._lengths[columns]) > 0, np.inf, 0)
        precisions = ["float64"] if dtype == np.float64 else ["float32", "float64"]
        for precision in precisions:
            pending = np.flatnonzero(np.isinf(sums).any(axis=1))
            if len(pending):
                found = lane_sums(
                    codes, bounds[rows[pending]], lanes, scoring.exponents, scoring.gaps, precision
                )
                sums[pending] = np.where(np.isinf(sums[pending]), found, sums[pending])
        values: Floats = np.log1p(sums) / scoring.beta
        for row, lane in np.argwhere(np.isinf(values)):
            sequence = self.sequences[rows[row]]
            same = sequence == other.sequences[columns[lane]]
            values[row, lane] = (
                self.own[rows[row]] if same else scoring.value(scoring.encode(sequence), lanes[lane])
            )
        if not self.normalize:
            return values
        norms = np.sqrt(np.outer(self.own[rows], other.own[columns]))
        return np.divide(values, norms, out=np.zeros_like(values), where=norms > 0)

    @remembered
    def _encoded(self) -> tuple[Indices, Indices]:
        """All the codes end to end, and where each item starts and stops."""
        ends = np.cumsum(self._lengths)
        return self.scoring.encode("".join(self.sequences)), np.column_stack([ends - self._lengths, ends])

    def check(self) -> None:
        require(self.own.shape == (len(self),), "the aligned sequences and their norms differ in number")

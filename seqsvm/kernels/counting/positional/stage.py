"""The weighted-degree kernel (Rätsch and Sonnenburg 2004), with shifts and substitutions."""

from typing import ClassVar, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.stage import Kind
from seqsvm.core.state import State, require
from seqsvm.kernels.counting.positional.explainer import PositionalExplainer
from seqsvm.kernels.counting.positional.placing import MOST_WORDS, PlacingKernel
from seqsvm.kernels.counting.positional.points import PositionalPoints
from seqsvm.kernels.explaining import ScoreTerm, TermExplainer
from seqsvm.letters.substitutions import known_matrix, letter_vectors


class LetterVectors(State, tag="letter_vectors"):
    vectors: Floats
    """(letters, dimensions). A model keeps them, so that its scores do not depend on Biopython's version."""

    def check(self) -> None:
        require(
            self.vectors.ndim == 2 and np.isfinite(self.vectors).all(), "the letters' vectors are damaged"
        )


class Positional(PlacingKernel[LetterVectors | None]):
    """Counts the k-mers that two sequences have at the same position, or nearly: the weighted-degree kernel.

    With `φ_j(x)` the counts of pairs of a j-mer and its position, `k(x, y)` is the mean, over the lengths
    `j` from 1 to `k`, of the cosine between `φ_j(x)` and `φ_j(y)`. Unnormalised it is `Σ_j φ_j(x) · φ_j(y)`.

    >>> exact = Positional(k=2, alphabet="dna", normalize=False)
    >>> exact.gram(["TATA"], ["TATA", "TACA", "ATAT"]).tolist()
    [[7.0, 4.0, 0.0]]
    >>> exact.replace(anchor="end").gram(["TATA"], ["GGGTATA"]).item()
    7.0
    """

    type: ClassVar[str] = "positional"
    phrase: ClassVar[str] = "a positional (weighted-degree) kernel"
    quoted: ClassVar[tuple[str, ...]] = ("k",)

    matrix: str | None = None
    """With `k: 1`: one of Biopython's substitution matrices, such as BLOSUM62, in place of identity. The
    squared distance between two letters is then `S(a, a) + S(b, b) − 2 S(a, b)`."""
    normalize: bool = True
    """Give each length of k-mer the same weight, whatever the sequences' lengths. If false, counts add up."""
    first: None = Field(None, exclude=True)
    """Not for this kernel: use `span` with `anchor: start`."""
    last: None = Field(None, exclude=True)
    """Not for this kernel: use `span` with `anchor: end`."""

    @field_validator("first", "last", mode="before")
    @classmethod
    def _span_instead(cls, letters: object) -> None:
        if letters is not None:
            raise ValueError("the positional kernel takes `span`, with `anchor: start` or `anchor: end`")

    @field_validator("matrix")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        return None if name is None else known_matrix(name)

    @model_validator(mode="after")
    def _substitutes_single_letters(self) -> Self:
        if self.matrix and self.k > 1:
            raise ValueError("a substitution matrix compares single letters; set k to 1")
        return self

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        stage = super().in_pipeline(kind, seed)
        stage.fit()  # to refuse settings that do not suit the alphabet, before any data is read
        return stage

    def fit(self, *inputs: list[str]) -> LetterVectors | None:
        longest = max(length for length in range(1, self.k + 1) if self.radix**length < MOST_WORDS)
        if longest < self.k:
            raise Error(
                f"for {self.alphabet}, the positional kernel's k may be {longest} at most, not {self.k}"
            )
        return LetterVectors(letter_vectors(self.matrix, self.alphabet)) if self.matrix else None

    def apply(self, state: LetterVectors | None, *inputs: list[str]) -> PositionalPoints:
        return PositionalPoints(self, inputs[0], state.vectors if state else None)

    def explainer(self, state: LetterVectors | None, term: ScoreTerm) -> TermExplainer:
        return PositionalExplainer(self, term)

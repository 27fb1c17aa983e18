"""The edit distance kernel."""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.items import take
from seqsvm.core.state import require
from seqsvm.kernels.alignment.base import PairwiseKernel, PairwisePoints


class Edit(PairwiseKernel[None]):
    """`exp(-d / scale)`, where `d` is the Levenshtein distance. It can be indefinite.

    >>> round(Edit(scale=2).gram(["MKVL"], ["MKA"]).item(), 4)  # two edits
    0.3679
    """

    type: ClassVar[str] = "edit"
    phrase: ClassVar[str] = "an edit-distance kernel"
    quoted: ClassVar[tuple[str, ...]] = ("scale",)

    scale: float = Field(default=100.0, gt=0)
    """How many edits divide the similarity by e. About a typical item's length is a good start."""

    def apply(self, state: None, *inputs: list[str]) -> "EditPoints":
        return EditPoints([self.letters(string) for string in inputs[0]], self.scale)


class EditPoints(PairwisePoints, tag="edited"):
    title: ClassVar[str] = "Measuring edit distances"
    tile_width: ClassVar[int] = 64
    cells_per_tile: ClassVar[int] = 2**30

    scale: float

    def take(self, rows: Indices) -> Self:
        return replace(self, sequences=take(self.sequences, rows))

    def diagonal(self) -> Floats:
        return np.ones(len(self))

    def tile(self, rows: Indices, other: Self, columns: Indices, dtype: np.dtype[np.floating]) -> Floats:
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cdist

        distances = cdist(
            take(self.sequences, rows), take(other.sequences, columns), scorer=Levenshtein.distance
        )
        similarities: Floats = np.exp(distances / -self.scale)
        return similarities

    def check(self) -> None:
        require(self.scale > 0, "the edit kernel's scale should be positive")

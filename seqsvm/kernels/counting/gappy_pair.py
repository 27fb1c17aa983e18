"""The kernel on pairs of letters at a distance."""

from typing import ClassVar

from pydantic import Field

from seqsvm.kernels.counting.windowed import WindowKernel
from seqsvm.letters.windows import LONGEST_WINDOW, Shape


class GappyPair(WindowKernel):
    """Counts single letters, and ordered pairs of letters at each distance, whatever lies between them.

    `k(x, y) = Σ_s φ_s(x) φ_s(y)`, where `s` is a letter, or two letters and their distance.

    >>> GappyPair(max_distance=2, normalize=False).gram(["CAC"], ["CKC"]).item()  # C (2 × 2) and C.C
    5.0
    """

    type: ClassVar[str] = "gappy_pair"
    phrase: ClassVar[str] = "a gappy-pair kernel"
    quoted: ClassVar[tuple[str, ...]] = ("max_distance",)

    max_distance: int = Field(10, ge=0, le=LONGEST_WINDOW)
    """The furthest apart that a pair may be. Neighbours are at distance 1."""

    def shapes(self, letters: int) -> list[Shape]:
        pairs = [Shape(distance + 1, (0, distance)) for distance in range(1, self.max_distance + 1)]
        return [Shape.solid(1), *pairs]

"""The kernel on pairs of letters at a distance."""

from typing import ClassVar

from pydantic import Field

from seqsvm.kernels.counting.windowed import WindowKernel
from seqsvm.letters.windows import LONGEST_WINDOW, Shape


class GappyPair(WindowKernel):
    """Counts single letters, and ordered pairs of letters at each distance, whatever lies between them."""

    type: ClassVar[str] = "gappy_pair"

    max_distance: int = Field(10, ge=0, le=LONGEST_WINDOW)
    """The furthest apart that a pair may be. Neighbours are at distance 1."""

    def shapes(self, letters: int) -> list[Shape]:
        pairs = [Shape(distance + 1, (0, distance)) for distance in range(1, self.max_distance + 1)]
        return [Shape.solid(1), *pairs]

"""The mismatch kernel (Leslie, Eskin, Cohen, Weston and Noble 2004), as a weighted sum of masked spectra.

Two windows that differ in d places share I(d) neighbours, and agree under C(k - d, j - d) of the masks that
hide j places. So weights with `I(d) = Σ_j w_j C(k - d, j - d)` give the kernel, and no neighbour is listed.
"""

from itertools import combinations
from math import comb
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from seqsvm.kernels.counting.windowed import AlphabetSize, WindowKernel
from seqsvm.letters.alphabets import BREAK, batches
from seqsvm.letters.windows import LONGEST_WINDOW, Shape

MOST_MASKS = 10_000


class Mismatch(WindowKernel):
    """Counts shared k-mers, where a window also counts for every k-mer within `m` substitutions of it.

    `k(x, y) = Σ_s φ_s(x) φ_s(y)`, where `φ_s` counts the windows within `m` substitutions of `s`.

    >>> Mismatch(k=3, m=1, alphabet="dna", normalize=False).gram(["ACG"], ["ACT"]).item()  # ACA to ACT
    4.0
    """

    type: ClassVar[str] = "mismatch"
    phrase: ClassVar[str] = "a mismatch kernel"
    quoted: ClassVar[tuple[str, ...]] = ("k", "m")

    k: int = Field(5, ge=1, le=LONGEST_WINDOW)
    """The length of the k-mers."""
    m: int = Field(1, ge=0, le=LONGEST_WINDOW)
    """The substitutions allowed. The cost grows with the ways to hide up to `2m` of `k` places,
    of which there may be 10,000 at most."""

    @model_validator(mode="after")
    def _affordable(self) -> Self:
        if sum(comb(self.k, hidden) for hidden in range(self._most_hidden + 1)) > MOST_MASKS:
            raise ValueError(
                f"k = {self.k} with m = {self.m} needs more than the limit of {MOST_MASKS:,} masked "
                "spectra; lower m or k"
            )
        return self

    @property
    def learns_from_items(self) -> bool:
        return self.alphabet == "text" and self.m > 0

    def alphabet_size(self, strings: list[str]) -> AlphabetSize | None:
        if not self.learns_from_items:
            return None
        seen = np.zeros(self.radix + 1, bool)
        for batch in batches(strings, 2**20):
            seen[self.encode(strings[batch]).codes] = True
        seen[BREAK] = False  # the spare last place
        return AlphabetSize(max(int(seen.sum()), 2))

    def shapes(self, letters: int) -> list[Shape]:
        return [
            Shape(self.k, offsets, float(weight))
            for hidden, weight in enumerate(self.mask_weights(letters))
            if weight or not hidden  # the unmasked windows name the k-mers in explanations
            for offsets in combinations(range(self.k), self.k - hidden)
        ]

    def mask_weights(self, letters: int) -> list[int]:
        """`w_j` for each number of hidden places. Some may be negative."""
        weights = [0] * (self._most_hidden + 1)
        for d in reversed(range(len(weights))):
            wider = sum(weights[j] * comb(self.k - d, j - d) for j in range(d + 1, len(weights)))
            weights[d] = self._shared_neighbours(d, letters) - wider
        return weights

    @property
    def _most_hidden(self) -> int:
        return min(2 * self.m, self.k)

    def _shared_neighbours(self, d: int, letters: int) -> int:
        """I(d). Where the windows agree, a neighbour has `changed` letters. Where they differ, it follows
        the `first` window, the second, or `neither`.
        """
        total = 0
        for changed in range(min(self.m, self.k - d) + 1):
            for neither in range(d + 1):
                for first in range(d - neither + 1):
                    if changed + neither + max(first, d - neither - first) <= self.m:
                        ways = comb(self.k - d, changed) * comb(d, neither) * comb(d - neither, first)
                        total += ways * (letters - 1) ** changed * (letters - 2) ** neither
        return total

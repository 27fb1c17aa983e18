"""The gapped k-mer kernel of gkm-SVM (Ghandi, Lee, Mohammad-Noori and Beer 2014)."""

import hashlib
from collections import Counter
from functools import lru_cache
from itertools import combinations
from math import comb
from typing import ClassVar, Self

from pydantic import Field, model_validator

from seqsvm.kernels.counting.mismatch import MOST_MASKS
from seqsvm.kernels.counting.windowed import WindowKernel
from seqsvm.letters.windows import LONGEST_WINDOW, Shape

Offsets = tuple[int, ...]
"""A mask: the places in a window that are read."""


class GappedKmer(WindowKernel):
    """Counts shared words of `l` letters of which only `k` are read, as gkm-SVM does.

    It is the sum of one spectrum for each of the `C(l, k)` masks. With all of them,
    `k(x, y) = Σ_u Σ_v C(l − mismatches(u, v), k)` over the windows `u` of `x` and `v` of `y`.

    >>> kernel = GappedKmer(l=4, k=2, alphabet="dna", normalize=False)
    >>> kernel.gram(["ACGT"], ["ACGT", "ACGA", "ACAA"]).tolist()
    [[6.0, 3.0, 1.0]]
    """

    type: ClassVar[str] = "gapped_kmer"

    l: int = Field(11, ge=1, le=LONGEST_WINDOW)  # noqa: E741  (the paper's name)
    """The length of a word, gaps included."""
    k: int = Field(7, ge=1, le=LONGEST_WINDOW)
    """How many of its letters are read. There may be 10,000 ways at most to choose them."""
    masks: int | None = Field(None, ge=1)
    """Use only a sample of this many masks, which is quicker in proportion. By default all are used."""
    seed: int = Field(0, ge=0)
    """Decides the sample of masks. In a pipeline it is the pipeline's `seed` unless set here."""

    @model_validator(mode="after")
    def _affordable(self) -> Self:
        if self.k > self.l:
            raise ValueError(f"k = {self.k} letters cannot be read from a word of l = {self.l}; lower k")
        if comb(self.l, self.k) > MOST_MASKS:
            raise ValueError(
                f"l = {self.l} with k = {self.k} has more than the limit of {MOST_MASKS:,} masks; lower l"
            )
        return self

    def shapes(self, letters: int) -> list[Shape]:
        """Over both strands a mask and its mirror image give the same values, so one counts for both."""
        masks = _sample_masks(self.l, self.k, self.masks, self.seed)
        if self.reverse_complement:
            masks = tuple(min(mask, _mirrored(mask, self.l)) for mask in masks)
        return [Shape(self.l, mask, float(times)) for mask, times in sorted(Counter(masks).items())]


@lru_cache(maxsize=32)
def _sample_masks(span: int, read: int, count: int | None, seed: int) -> tuple[Offsets, ...]:
    """`count` of the masks, or all of them, each as likely to be drawn as any other.

    Masks that differ by a shift or a reflection count nearly the same words, so two of them say little more
    than one. Such families are shuffled whole, and the sample is taken at even steps along them. A hash does
    the shuffling, since a stored model needs the same masks under every version of NumPy and Python.
    """
    masks = tuple(combinations(range(span), read))
    if count is None or count >= len(masks):
        return masks

    def draw(value: object) -> int:
        return int.from_bytes(hashlib.sha256(f"{seed} {value}".encode()).digest()[:8], "big")

    def family(mask: Offsets) -> Offsets:
        trimmed = tuple(offset - mask[0] for offset in mask)
        return min(trimmed, _mirrored(trimmed, trimmed[-1] + 1))

    shuffled = sorted(masks, key=lambda mask: (draw(family(mask)), draw(mask)))
    start = draw("start") % len(masks)
    return tuple(shuffled[(start + step * len(masks)) // count] for step in range(count))


def _mirrored(mask: Offsets, span: int) -> Offsets:
    return tuple(span - 1 - offset for offset in reversed(mask))

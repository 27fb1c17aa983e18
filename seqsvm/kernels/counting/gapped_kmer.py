"""The gapped k-mer kernel of gkm-SVM (Ghandi, Lee, Mohammad-Noori and Beer 2014)."""

import hashlib
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, groupby
from math import comb, inf, sqrt
from typing import ClassVar, Self

from pydantic import Field, model_validator

from seqsvm.core.arrays import Sparse
from seqsvm.core.memory import reserve
from seqsvm.core.state import remembered
from seqsvm.core.threads import spans
from seqsvm.gram.points import Term
from seqsvm.gram.terms import TermwisePoints
from seqsvm.kernels.counting.base import FEW_BYTES
from seqsvm.kernels.counting.mismatch import MOST_MASKS
from seqsvm.kernels.counting.windowed import AlphabetSize, SomeShapes, WindowKernel, WindowPoints
from seqsvm.letters.windows import LONGEST_WINDOW, Shape, Shapes, WindowColumns

_MASKS_PER_TERM = 2  # fewer take more passes over the matrix, and more take more memory

Offsets = tuple[int, ...]
"""A mask: the places in a window that are read."""

_MOST_MATCHES_IN_SEARCH = 6 * 10**10  # about a minute of work


class GappedKmer(WindowKernel):
    """Counts shared words of `l` letters of which only `k` are read, as gkm-SVM does.

    It is the sum of one spectrum for each of the `C(l, k)` masks. With all of them,
    `k(x, y) = Σ_u Σ_v C(l − mismatches(u, v), k)` over the windows `u` of `x` and `v` of `y`.

    >>> kernel = GappedKmer(l=4, k=2, alphabet="dna", normalize=False)
    >>> kernel.gram(["ACGT"], ["ACGT", "ACGA", "ACAA"]).tolist()
    [[6.0, 3.0, 1.0]]
    """

    type: ClassVar[str] = "gapped_kmer"
    phrase: ClassVar[str] = "a gapped k-mer kernel"
    quoted: ClassVar[tuple[str, ...]] = ("l", "k")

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

    @property
    def most_letters(self) -> float:
        """Under each mask, two windows match by chance once in `radix^k` pairs, and each match costs time."""
        masks = len(_sample_masks(self.l, self.k, self.masks, self.seed))
        strands = 2 if self.reverse_complement else 1
        return round(
            sqrt(2 * _MOST_MATCHES_IN_SEARCH * min(self.radix**self.k, 10**12) / masks) / strands, -4
        )

    def shapes(self, letters: int) -> list[Shape]:
        """Over both strands a mask and its mirror image give the same values, so one counts for both."""
        masks = _sample_masks(self.l, self.k, self.masks, self.seed)
        if self.reverse_complement:
            masks = tuple(min(mask, _mirrored(mask, self.l)) for mask in masks)
        by_weight = sorted((times, mask) for mask, times in Counter(masks).items())
        return [Shape(self.l, mask, float(times)) for times, mask in by_weight]

    def apply(self, state: AlphabetSize | None, *inputs: list[str]) -> "GappedPoints":
        return GappedPoints(self, inputs[0], self.radix)


class _SomeMasks(SomeShapes):
    """The same strings under a few of the masks, each of weight 1."""

    @property
    def _mostly_ones(self) -> bool:
        return True

    def _column_weights(self, columns: WindowColumns) -> None:
        return None


class GappedPoints(TermwisePoints, WindowPoints, tag="gapped_windows"):
    """The counts of all the masks are many times the size of the Gram matrix, so a few are held at a time."""

    def terms(self, room: float = inf) -> list[Term]:
        scales, groups = self.scales(), _group_masks(self._shapes)
        return [
            Term(points, weight, scales) for points, (weight, _) in zip(self._summands, groups, strict=True)
        ]

    def summands(self) -> list[_SomeMasks]:
        return self._summands

    def features(self) -> Sparse:
        """Unlike the rest, this counts with every mask at once."""
        if (size := self.total_scratch_bytes()) > FEW_BYTES:
            reserve(size, "listing the gapped_kmer kernel's features", "sample fewer masks")
        rows = super().features()
        self.scratch.counts = None
        return rows

    @remembered
    def _summands(self) -> list[_SomeMasks]:
        stage = self.stage.replace(normalize=False)
        return [_SomeMasks(stage, self.sequences, self.letters, few) for _, few in _group_masks(self._shapes)]


@lru_cache(maxsize=32)
def _group_masks(shapes: Shapes) -> list[tuple[float, Shapes]]:
    """A few masks of equal weight at a time: that weight, and the masks without it."""
    groups = []
    for weight, run in groupby(shapes.each, key=lambda shape: shape.weight):
        masks = [replace(shape, weight=1.0) for shape in run]
        groups += [(weight, Shapes(masks[few], shapes.radix)) for few in spans(len(masks), _MASKS_PER_TERM)]
    return groups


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

"""Counting placed words: pairs of a k-mer and the bin of positions that it starts in.

A position is counted from the anchor, from 0, and is negative before it. Bin `b` is centred on position
`b × shift`. An occurrence has `shift` shares, which go to the two nearest bins in proportion to how near it
is, so that counts stay whole numbers.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.errors import Error
from seqsvm.core.stage import Learnt
from seqsvm.kernels.counting.base import CountingKernel
from seqsvm.letters.alphabets import Encoded
from seqsvm.letters.windows import MIXER, Shape, Shapes, WindowColumns

# A bin and a word share one int64.
MOST_WORDS = 2**41
_LETTERS_PER_STRETCH = 2**18
_MOST_BINS = 2**21 - 1  # on either side of the anchor


class PlacingKernel(CountingKernel[Learnt]):
    """The settings that decide what is counted."""

    k: int = Field(5, ge=1, le=20)
    """Every length of k-mer from 1 to this is counted. At most 20 for DNA, 9 for protein and 2 for text."""
    shift: int = Field(1, ge=1, le=10_000)
    """How far a k-mer may move and still count: the width of the bins between two of which each occurrence
    is shared. With 1, positions must be equal."""
    anchor: Literal["start", "end", "center"] = "start"
    """Where positions are counted from, which lines up sequences of different lengths."""
    span: int | None = Field(None, ge=1, le=10**9)
    """Read only this many positions, those nearest the anchor. By default all are read."""


@dataclass(frozen=True, eq=False)
class Occurrences:
    """The k-mers of one length in a batch. Those of item `i` are `ends[i]:ends[i + 1]`."""

    ends: Indices
    starts: Indices
    """Where each begins in the batch's codes."""
    positions: Indices
    words: Indices


class Placing:
    """Finds and counts placed words. One's key is a row of two int64: its length less 1, and then its bin
    and its word packed together. So `WindowColumns` can list them as it lists any other words.
    """

    def __init__(self, stage: PlacingKernel) -> None:
        self.stage = stage
        self.shapes = Shapes([Shape.solid(length) for length in range(1, stage.k + 1)], stage.radix)
        self._words = WindowColumns(self.shapes, complete=True)

    def stretches(self, text: Encoded, with_keys: bool = False) -> list[range | None]:
        """Runs of bins that can be counted one after another in little memory. None is for all the bins.

        Only the bins `with_keys` can hold a word that training met.
        """
        longest = int(np.diff(text.starts).max(initial=0))
        if longest <= _LETTERS_PER_STRETCH:
            return [None]
        reach = min(longest, self.stage.span or longest) // self.stage.shift + 2
        if with_keys:
            reach = min(reach, _MOST_BINS - 1)
        bins = _LETTERS_PER_STRETCH // self.stage.shift + 1
        return [range(first, min(first + bins, reach)) for first in range(-reach, reach, bins)]

    def find(self, text: Encoded, length: int, bins: range | None = None) -> Occurrences:
        """Each strand is anchored on its own. A k-mer counts if all of it lies within the span.

        Given `bins`, only the occurrences that have a share in those are found.
        """
        stage, strands = self.stage, 2 if self.stage.reverse_complement else 1
        sizes = np.repeat(np.diff(text.starts) // strands - 1, strands)  # a break follows each strand
        firsts = np.cumsum(sizes + 1) - (sizes + 1)
        origins = {"start": 0 * sizes, "end": sizes, "center": sizes // 2}[stage.anchor]
        lowest, highest = self.limits(length)
        if bins is not None:
            lowest = max(lowest, (bins.start - 1) * stage.shift + 1)
            highest = min(highest, bins.stop * stage.shift - 1)
        begins, stops = np.maximum(origins + lowest, 0), np.minimum(origins + highest + 1, sizes)
        if bins is None:
            self._refuse_too_far(np.maximum(origins - begins, stops - origins), text)
            words = self._words.locate(text.codes, length - 1)
        else:
            words = self._locate_between(text.codes, firsts + begins, firsts + stops, length)
        ends, found = np.zeros(len(sizes) + 1, np.int64), np.empty((3, len(words)), np.int64)
        _collect(words, firsts + begins, firsts + stops, firsts + origins, ends, *found)
        return Occurrences(np.ascontiguousarray(ends[::strands]), *found[:, : ends[-1]])

    def _refuse_too_far(self, distances: Indices, text: Encoded) -> None:
        """A key has room for only so many bins."""
        if distances.max(initial=0) >= _MOST_BINS * self.stage.shift:
            letters = np.diff(text.starts).max() // (2 if self.stage.reverse_complement else 1) - 1
            raise Error(
                f"a sequence of {letters:,} letters is too long for the positional kernel; set its span"
            )

    def _locate_between(self, codes: Indices, begins: Indices, stops: Indices, length: int) -> Indices:
        """The words that start in these ranges. The rest is never touched, and so takes no memory."""
        words = np.empty(len(codes), np.int64)
        for begin, stop in zip(begins[begins < stops], stops[begins < stops], strict=True):
            words[begin:stop] = self._words.locate(codes[begin : stop + length], length - 1)[: stop - begin]
        return words

    def count(
        self, text: Encoded, length: int, bins: range | None = None
    ) -> tuple[Indices, Indices, Indices]:
        """The keys of each item's distinct placed words, their shares, and where each item's end.

        Given `bins`, words in any other bin have a share of 0.
        """
        found = self.find(text, length, bins)
        if bins is not None:
            self._refuse_too_far(np.abs(found.positions), text)
        most = len(found.words) * self.bins_per_occurrence
        keys, shares = np.empty((2, most), np.int64), np.empty(most, np.int32)
        longest = int(np.diff(found.ends).max(initial=0)) * self.bins_per_occurrence
        seen, ends = np.full(1 << (4 * longest).bit_length(), -1, np.int32), np.zeros_like(found.ends)
        _share_out(
            found.ends, found.positions, found.words, self.stage.shift, self.shapes.possible,
            seen, keys[1], shares, ends,
        )  # fmt: skip
        keys[0] = length - 1
        keys, shares = keys[:, : ends[-1]].T, shares[: ends[-1]]
        if bins is not None:
            shares[(self.bins(keys) < bins.start) | (self.bins(keys) >= bins.stop)] = 0
        return keys, shares, ends

    def shared(self, positions: Indices, words: Indices, length: int) -> list[tuple[Indices, Indices]]:
        """The keys and shares of some occurrences, for the bin below each and for the bin above."""
        bins, past = np.divmod(positions, self.stage.shift)
        below, above = self.keys(bins, words, length), self.keys(bins + 1, words, length)
        return [(below, self.stage.shift - past), (above, past)]

    def keys(self, bins: Indices, words: Indices, length: int) -> Indices:
        packed = (bins + _MOST_BINS) * self.shapes.possible + words
        return np.stack([np.full_like(packed, length - 1), packed], axis=1)

    def bins(self, keys: Indices) -> Indices:
        return keys[:, 1] // self.shapes.possible - _MOST_BINS

    def letters(self, keys: Indices, length: int) -> Indices:
        """The (words, letters) codes in keys of one length."""
        return self.shapes.letters(self._words.keys(keys[:, 1] % self.shapes.possible), length - 1)

    def words(self, letters: Indices) -> Indices:
        """The numbers of the words that these rows of codes spell."""
        length = letters.shape[1]
        return self._words.locate(letters.ravel(), length - 1)[::length]

    def limits(self, length: int) -> tuple[int, int]:
        """The first and last positions at which a k-mer of this length may start."""
        span = self.stage.span or 2**40
        lowest = {"start": 0, "end": -span, "center": -(span // 2)}[self.stage.anchor]
        return lowest, lowest + span - length

    def most_entries(self, sizes: Indices, length: int) -> int:
        """A bound on the distinct placed words of one length, added up over items of these sizes."""
        stage = self.stage
        read = np.minimum(sizes, stage.span) if stage.span else sizes
        occurrences = read * (2 if stage.reverse_complement else 1)
        possible = (read // stage.shift + 3) * float(stage.radix) ** length
        return int(np.minimum(occurrences * self.bins_per_occurrence, possible).sum())

    @property
    def bins_per_occurrence(self) -> int:
        return 1 if self.stage.shift == 1 else 2


@lru_cache(maxsize=32)
def placing(stage: PlacingKernel) -> Placing:
    return Placing(stage)


@compiled()
def _collect(
    located: Indices, begins: Indices, stops: Indices, origins: Indices,
    ends: Indices, starts: Indices, positions: Indices, words: Indices,
) -> None:  # fmt: skip
    """List the words that start from `begins` up to `stops` on each strand. -1 is no word."""
    end = 0
    for strand in range(len(begins)):
        for start in range(begins[strand], stops[strand]):
            if located[start] >= 0:
                starts[end], positions[end], words[end] = start, start - origins[strand], located[start]
                end += 1
        ends[strand + 1] = end


@compiled()
def _share_out(
    found_ends: Indices, positions: Indices, words: Indices, shift: int, possible: int,
    seen: Indices, packed: Indices, shares: Indices, ends: Indices,
) -> None:  # fmt: skip
    # `seen` hashes a placed word to its entry. Entries before `begin` are another item's, so it never
    # needs clearing.
    mask, end = len(seen) - 1, 0
    for item in range(len(ends) - 1):
        begin = end
        for occurrence in range(found_ends[item], found_ends[item + 1]):
            below, past = divmod(positions[occurrence], shift)
            for side in range(2 if past else 1):
                key = (below + side + _MOST_BINS) * possible + words[occurrence]
                slot = np.int64((np.uint64(key) * MIXER) >> np.uint64(32)) & mask
                while seen[slot] >= begin and packed[seen[slot]] != key:
                    slot = (slot + 1) & mask
                if seen[slot] < begin:
                    seen[slot], packed[end], shares[end] = end, key, 0
                    end += 1
                shares[seen[slot]] += past if side else shift - past
        ends[item + 1] = end

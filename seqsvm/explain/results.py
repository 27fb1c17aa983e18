"""What an explanation holds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from seqsvm.core.arrays import Floats

Term = tuple[str, float]


@dataclass(frozen=True)
class Listing:
    """The heaviest terms of one stage, on either side."""

    stage: str
    unit: str
    """What the terms are, in the plural: words, k-mers, support vectors and so on."""
    positive: list[Term]
    negative: list[Term]
    """Both are heaviest first."""
    rest: float
    """For an item: what the terms that are not listed add up to."""

    @property
    def total(self) -> float:
        return sum(value for _, value in self.positive + self.negative) + self.rest


@dataclass(frozen=True)
class ModelExplanation:
    """What counts most towards each category, whatever the item."""

    title: str
    method: str
    """How to read the numbers."""
    categories: dict[str, list[Listing]]
    """By category; by pair ("a vs b") for one-vs-one; under "value" for regression."""


@dataclass(frozen=True, eq=False)
class Track:
    """One field of an item, with each character's contribution."""

    field: str
    text: str
    values: Floats
    residues: bool

    def pieces(self) -> list[tuple[int, int, float]]:
        """(start, end, contribution) of each residue, or in text of each word: a run of equal values."""
        if not self.text:
            return []
        if self.residues:
            cuts = list(range(len(self.text) + 1))
        else:
            cuts = [0, *(np.flatnonzero(np.diff(self.values)) + 1).tolist(), len(self.text)]
        sums = np.add.reduceat(self.values, cuts[:-1]).tolist()
        return [(start, end, value) for (start, end), value in zip(pairwise(cuts), sums, strict=True)]


@dataclass(frozen=True, eq=False)
class ItemExplanation:
    """Why an item has one of its scores: `bias` and the listings' totals add up to `score`."""

    id: str
    description: str
    labels: list[str]
    """What the model predicts."""
    why_no_label: str
    """In words, if the model found nothing to go on."""
    category: str
    score: float
    bias: float
    listings: list[Listing]
    tracks: list[Track]
    """The same contributions by position, where they have one."""
    method: str
    is_value: bool = False
    """Whether the score is the prediction itself, as in a regression."""

    @property
    def unplaced(self) -> float:
        """What has no position: the share of support vectors, vectors and words that are absent."""
        placed = sum(float(track.values.sum()) for track in self.tracks)
        return round(sum(listing.total for listing in self.listings) - placed, 12) + 0.0  # never -0


@dataclass(frozen=True, eq=False)
class ItemExplanations:
    """The explanations of all the items in some input."""

    title: str
    """The model's."""
    residues: bool
    """Whether the items are sequences."""
    items: Iterable[ItemExplanation]
    """Each may be worked out only when it is reached. They can then be read just once."""

    def at_hand(self) -> Self:
        """With all the items worked out."""
        return replace(self, items=list(self.items))

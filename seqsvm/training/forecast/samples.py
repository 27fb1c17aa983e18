"""Ever larger samples of a training set, on which work can be timed."""

from collections.abc import Iterator
from math import ceil, log

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.tasks.base import Target

STEP = 3
"""Each sample has about so many times the items of the one before."""

_FEWEST_ITEMS, _MOST_ITEMS = 24, 40_000
_MOST_SAMPLES = 5
_FEW_CLASSES = 16
_FEWEST_PER_CLASS = 4


def sample_shares(items: int) -> list[float]:
    """Each sample's share of the items, rising to a ninth, or for few items to a third.

    >>> [[round(share * items) for share in sample_shares(items)] for items in (100, 300, 9000)]
    [[], [33, 100], [111, 333, 1000]]
    """
    shares = [1 / STEP**power for power in range(20, 0, -1)]
    shares = [share for share in shares if _FEWEST_ITEMS <= share * items <= _MOST_ITEMS]
    if len(shares) > 3 and shares[-1] == 1 / STEP:
        shares.pop()
    if len(shares) > 3 and shares[0] * items < _FEWEST_ITEMS * STEP:  # so few tell the least
        shares.pop(0)
    return shares[-_MOST_SAMPLES:] if len(shares) > 1 else []


def class_growth(target: Target) -> float:
    """The power of a sample's share of the items that gives its share of the classes.

    With classes and items both in a fixed power of the share, a time that is any product of powers of the
    two is itself a power of the sample's size. Few classes are all kept, and small ones are taken whole.
    """
    classes, shares = len(target.categories), sample_shares(len(target))
    if classes <= _FEW_CLASSES or not shares:
        return 0.0
    per_class = target.members.nnz / classes
    enough_members = 1 - log(_FEWEST_PER_CLASS / per_class) / log(shares[0])
    return float(np.clip(enough_members, 0.5, 1))


def samples_of(target: Target) -> Iterator[Indices]:
    """Sorted positions in `target`. A sample that would be little larger than the last is left out."""
    random, growth, last = np.random.default_rng(0), class_growth(target), 0
    for share in sample_shares(len(target)):
        pool = _members_of_some(target, share**growth) if growth else np.arange(len(target))
        positions = np.sort(random.permutation(pool)[: round(share * len(target))])
        if not growth:  # a rare class could be missed, and leave nothing to learn
            few = [target.members_of(each)[:_FEWEST_PER_CLASS] for each in range(len(target.categories))]
            positions = np.unique(np.concatenate([positions, *few]))
        if len(positions) >= max(2 * last, _FEWEST_ITEMS // 2):
            last = len(positions)
            yield positions


def _members_of_some(target: Target, share: float) -> Indices:
    """The members of a share of the classes, which are spread evenly from the smallest to the largest."""
    by_size = np.argsort(target.sizes, kind="stable")
    kept = max(ceil(share * len(by_size)), 3)
    classes = by_size[((np.arange(kept) + 0.5) * len(by_size) / kept).astype(int)]
    return np.unique(np.concatenate([target.members_of(category) for category in classes]))

"""The training items on which candidates are compared. Only the data and the seed decide them."""

import zlib

import numpy as np

from seqsvm.core.arrays import Indices, Mask
from seqsvm.tasks.base import Target

_FEWEST_ITEMS, _MOST_ITEMS = 1500, 3000
_FEWEST_PER_CLASS = 5
_PER_CHOSEN_CLASS = 20


def sample_size(items: int) -> int:
    """A quarter of the items, within limits, so that the search stays a small part of the run.

    >>> [sample_size(items) for items in (900, 4000, 10_000, 1_000_000)]
    [900, 1500, 2500, 3000]
    """
    return min(items, max(items // 4, _FEWEST_ITEMS), _MOST_ITEMS)


def draw_sample(target: Target, priority: Indices, seed: int) -> Indices:
    """Sorted positions in `target`.

    Items are taken in the order of `priority`, which all the folds of a run share. Their samples then
    overlap, and most kernel values are computed only once.
    """
    size, order = sample_size(len(target)), np.argsort(priority)
    if size == len(target) or not target.categories:
        return np.sort(order[:size])
    in_order = target.take(order)
    per_class = size // (2 * len(target.categories))
    if per_class >= _FEWEST_PER_CLASS:
        first = _first_members(in_order, np.arange(len(target.categories)), per_class, size)
    else:
        # With this many classes, a random item would seldom have a classmate in the sample.
        shuffled = np.argsort([zlib.crc32(f"{seed} {name}".encode()) for name in target.categories])
        first = _first_members(in_order, shuffled[target.sizes[shuffled] > 1], _PER_CHOSEN_CLASS, size)
    return np.sort(np.concatenate([order[first], order[~first]])[:size])


def _first_members(target: Target, classes: Indices, each: int, most: int) -> Mask:
    """Mark the first `each` members of one class after another, until `most` items are marked."""
    marked = np.zeros(len(target), bool)
    for column in classes:
        marked[target.members_of(column)[:each]] = True
        if np.count_nonzero(marked) >= most:
            break
    return marked

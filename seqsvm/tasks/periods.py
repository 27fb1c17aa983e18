"""Folds in order of time: each tests one period, and trains on all that came before it."""

import numpy as np

from seqsvm.core.arrays import Array, Indices
from seqsvm.core.items import Split


def period_starts(times: Array, share: float, count: int) -> Array:
    """The first moments of up to `count` periods, which hold the latest `share` of the items between them.

    Items of one moment are never parted, so each cut moves to the nearest change of time. There are no
    periods if all the items have one time.

    >>> period_starts(np.array([1, 2, 3, 3, 3, 4, 5, 6.0]), share=0.5, count=2)
    array([4., 5.])
    """
    dated = np.sort(times[~np.isnan(times)])
    moments, items_before = np.unique(dated, return_index=True)
    if len(moments) < 2:
        return moments[:0]
    wanted_before = len(dated) * (1 - share + share * np.arange(count) / count)
    nearest = np.abs(items_before[1:] - wanted_before[:, None]).argmin(axis=1)
    starts: Array = moments[1:][np.unique(nearest)]
    return starts


def period_folds(times: Array, groups: Indices | None, starts: Array) -> list[Split]:
    """A fold for each period that has something to test.

    An item is not tested if its group has a member in an earlier period. One with no time is on no side.

    >>> (fold,) = period_folds(np.array([1, 2, np.nan, 3, 4]), np.array([0, 1, 2, 0, 3]), np.array([3]))
    >>> fold.train, fold.test
    (array([0, 1]), array([4]))
    """
    folds = []
    for number, start in enumerate(starts, 1):
        earlier, tested = times < start, times >= start
        if number < len(starts):
            tested &= times < starts[number]
        if groups is not None:
            tested &= ~np.isin(groups, groups[earlier])
        if tested.any():
            folds.append(Split(str(number), np.flatnonzero(earlier), np.flatnonzero(tested), by_time=True))
    return folds

"""Joining groups of items."""

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Indices


def join_groups(groups: Indices, one: Indices, other: Indices) -> Indices:
    """Union-find in bulk: the groups once each item in `one` is joined to its partner in `other`.

    Groups are numbered below the number of items, both before and after.

    >>> join_groups(np.array([0, 1, 2, 2]), np.array([0]), np.array([3])).tolist()
    [0, 1, 0, 0]
    """
    from scipy.sparse.csgraph import connected_components  # slow to import, and most runs do not group

    apart = groups[one] != groups[other]
    if not apart.any():
        return groups
    ends = groups[one[apart]], groups[other[apart]]
    links = sparse.coo_array((np.ones(len(ends[0]), bool), ends), shape=(len(groups), len(groups)))
    merged: Indices = connected_components(links, directed=False)[1][groups]
    return merged

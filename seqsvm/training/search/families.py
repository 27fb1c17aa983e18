"""Families of homologues in the sample, which would otherwise decide the search by themselves.

Left out by itself, an item with a close relative is easy for any kernel that finds relatives. That says
nothing of the sequences that have none, and those are often the ones that a model is wanted for.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components

from seqsvm.core.arrays import Indices, Sparse

_RELATED_BITS = 40  # in a sample, chance gives one sequence in some thousands such a hit
_MOST_IN_A_FAMILY = 0.5  # as a share of the sample


def families_of(matches: Sparse) -> Indices:
    """Each item's family, from the items' bit scores against one another. Relatives of relatives belong.

    A family that is most of the sample cannot be held out, so its members each stand alone.

    >>> from scipy.sparse import csr_array
    >>> families_of(csr_array([[0, 90, 0, 0], [90, 0, 0, 0], [0, 0, 0, 35], [0, 0, 35, 0]])).tolist()
    [0, 0, 1, 2]
    """
    _, families = connected_components(matches >= _RELATED_BITS, directed=False)
    size = len(families)
    too_large = np.bincount(families)[families] > _MOST_IN_A_FAMILY * size
    return np.where(too_large, size + np.arange(size), families)


def share_with_relatives(matches: Sparse) -> float:
    """The share of the items that hit any item but themselves."""
    items, relatives = (matches >= _RELATED_BITS).nonzero()
    return len(np.unique(items[items != relatives])) / int(matches.shape[0])

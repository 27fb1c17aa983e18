"""Labels that are paths in a tree, such as `Bacteria; Firmicutes` or `3.4.21.4`."""

import re
from collections.abc import Sequence

import numpy as np

from seqsvm.core.arrays import Indices

NO_NODE = -1
"""What a path holds at the ranks below its end."""

_RANK_PREFIX = r"(?:[a-z]{0,2}|D_\d+)__"
_UNKNOWN = re.compile(rf"(?:{_RANK_PREFIX})?(?:|-|\?|unknown|unclassified|unidentified|unassigned)", re.I)


def ranks_of(label: str, joiner: str) -> list[str]:
    """The names in a lineage, from the top. A joiner at the very start is part of the first.

    >>> ranks_of("/Arts/Music", "/")
    ['/Arts', 'Music']
    """
    first, *rest = label.removeprefix(joiner).split(joiner)
    return [joiner + first if label.startswith(joiner) else first, *rest]


def lineage_label(names: Sequence[str], joiner: str) -> str:
    """The label of a lineage. It ends at the last name that is more than a placeholder.

    >>> lineage_label(["1", "1", "1", "-"], "."), lineage_label(["o__A", "f__", "g__B", "s__"], "; ")
    ('1.1.1', 'o__A; f__; g__B')
    """
    depth = len(names)
    while depth and _UNKNOWN.fullmatch(names[depth - 1]):
        depth -= 1
    return joiner.join(names[:depth])


class Tree:
    """The tree that some lineages span. A node is a whole path, so one name under two parents is two nodes.

    >>> tree = Tree(["a.x", "b", "b.x"], ".")
    >>> tree.labels, tree.paths.tolist()
    (['a', 'a.x', 'b', 'b.x'], [[0, 1], [2, -1], [2, 3]])

    Attributes:
        paths: (lineages, ranks): the node at each rank, or `NO_NODE`.
        labels: For each node, the lineage that ends there.
    """

    def __init__(self, lineages: Sequence[str], joiner: str) -> None:
        split = [tuple(ranks_of(lineage, joiner)) for lineage in lineages]
        nodes: dict[tuple[str, ...], int] = {}
        self.paths: Indices = np.full((len(split), max(map(len, split), default=1)), NO_NODE)
        for row, names in enumerate(split):
            for rank in range(len(names)):
                self.paths[row, rank] = nodes.setdefault(names[: rank + 1], len(nodes))
        self.labels = [lineage_label(names, joiner) for names in nodes]

    @property
    def ranks(self) -> int:
        return int(self.paths.shape[1])

    def paths_of(self, lineages: Indices) -> Indices:
        """The paths of some of the lineages, by number. One past the last stands for no label at all."""
        return np.vstack([self.paths, np.full(self.ranks, NO_NODE)])[lineages]

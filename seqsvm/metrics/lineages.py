"""How right lineages are: rank by rank, and as a whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqsvm.core.arrays import Indices, Mask
from seqsvm.core.lineages import NO_NODE, Tree, ranks_of
from seqsvm.metrics.arithmetic import ratio
from seqsvm.metrics.entries import Figures, LevelEntry, LineageFigures
from seqsvm.metrics.marks import first_label
from seqsvm.metrics.scored import ScoredItems

_TAXONOMIC_RANKS = {
    name[0]: name for name in ("domain", "kingdom", "phylum", "class", "order", "family", "genus", "species")
}
_TAXONOMIC_PREFIX = re.compile(r"([a-z])(?:__|:)")


@dataclass(frozen=True, eq=False)
class Marking:
    """Lineages given, held against the true ones. Each mask is (items, ranks).

    A true lineage says nothing of the ranks below its end, so a name there is neither right nor wrong.
    But any name is wrong for an item of no class.

    >>> import numpy as np
    >>> marking = Marking.of(truth=np.array([[0, -1], [0, 1]]), given=np.array([[0, 2], [0, 2]]))
    >>> marking.wrong.tolist()
    [[False, False], [False, True]]
    """

    known: Mask
    named: Mask
    right: Mask
    wrong: Mask

    @classmethod
    def of(cls, truth: Indices, given: Indices) -> "Marking":
        """From two arrays of paths."""
        known, named = truth != NO_NODE, given != NO_NODE
        right = named & (given == truth)
        return cls(known, named, right, named & ~right & (known | ~known[:, :1]))

    @classmethod
    def of_items(cls, items: ScoredItems, joiner: str) -> "Marking":
        tree = Tree(items.categories, joiner)
        return cls.of(tree.paths_of(first_label(items.truth)), tree.paths_of(first_label(items.chosen)))


def measure_lineages(items: ScoredItems, joiner: str) -> Figures:
    """`levels` and `lineages`."""
    marking, names = Marking.of_items(items, joiner), _rank_names(items.categories, joiner)
    levels = [_level(marking, rank, name) for rank, name in enumerate(names)]
    return {"levels": levels, "lineages": _as_wholes(marking)}


def _level(marking: Marking, rank: int, name: str | None) -> LevelEntry:
    known, named, right, wrong = (
        int(mask[:, rank].sum()) for mask in (marking.known, marking.named, marking.right, marking.wrong)
    )
    return {
        "level": rank + 1,
        "name": name,
        "support": known,
        "accuracy": ratio(right, known),
        "precision": ratio(right, right + wrong),
        "coverage": ratio(named, len(marking.named)),
        "unchecked": named - right - wrong,
    }


def _as_wholes(marking: Marking) -> LineageFigures:
    is_sound: Mask = marking.wrong.sum(axis=1) == 0
    beyond = marking.named.sum(axis=1) - marking.known.sum(axis=1)

    def share(among: Mask) -> float | None:
        return ratio(int(among.sum()), len(among))

    return {
        "exact": share(is_sound & (beyond == 0)),
        "shorter": share(is_sound & (beyond < 0)),
        "longer": share(is_sound & (beyond > 0)),
        "no_wrong_name": share(is_sound),
    }


def _rank_names(lineages: Sequence[str], joiner: str) -> list[str | None]:
    """For each rank, "genus" or the like, if all its names have that prefix."""
    letters: dict[int, set[str]] = {}
    for lineage in lineages:
        for rank, name in enumerate(ranks_of(lineage, joiner)):
            prefix = _TAXONOMIC_PREFIX.match(name)
            letters.setdefault(rank, set()).add(prefix[1] if prefix else "")
    return [_TAXONOMIC_RANKS.get(each.pop()) if len(each) == 1 else None for each in letters.values()]

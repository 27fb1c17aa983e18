"""Shorter forms of long names, which never make two of them look alike."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from os.path import commonprefix

from seqsvm.core.lineages import ranks_of

_LONGEST_WHOLE_LINEAGE = 44
_FEWEST_RANKS = 2


def lineage_names(lineages: Sequence[str], joiner: str) -> list[str]:
    """Long lineages by their last ranks: two, or as many more as tell each from all the others.

    >>> stem = "Bacteria; Firmicutes; Bacilli; Bacillales; Bacillaceae"
    >>> lineage_names(["Bacteria; Firmicutes", f"{stem}; Bacillus; cereus"], "; ")
    ['Bacteria; Firmicutes', '… Bacillus; cereus']
    """
    split = [tuple(ranks_of(lineage, joiner)) for lineage in lineages]
    endings = Counter(ranks[start:] for ranks in split for start in range(len(ranks)))

    def short(lineage: str, ranks: tuple[str, ...]) -> str:
        if len(lineage) > _LONGEST_WHOLE_LINEAGE:
            for start in range(len(ranks) - _FEWEST_RANKS, 0, -1):
                if endings[ranks[start:]] == 1:
                    return f"… {joiner.join(ranks[start:]).strip()}"
        return lineage

    return list(map(short, lineages, split))


def distinct_names(names: Sequence[str], limit: int) -> list[str]:
    """The names within about `limit` letters, each keeping the part that tells it from the others.

    >>> distinct_names(["short", "transfer_sent_to_my_account", "transfer_lost_to_my_account"], 16)
    ['short', '…sent_to_…ccount', '…lost_to_…ccount']
    """
    short = _shortened_apart(list(dict.fromkeys(names)), limit)
    uses = Counter(short.values())
    return [short[name] if uses[short[name]] == 1 else name for name in names]


def _shortened_apart(names: list[str], limit: int) -> dict[str, str]:
    """Each loses its middle. Those that then look alike lose the start that they share instead."""
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for name in names:
        alike[_without_middle(name, limit)].append(name)
    short: dict[str, str] = {}
    for form, group in alike.items():
        shared = len(commonprefix(group))  # noqa: RUF071, for these are not paths
        if len(group) == 1 or not shared:
            short |= dict.fromkeys(group, form)
            continue
        rests = _shortened_apart([name[shared:] for name in group], max(limit - 1, 4))
        short |= {name: f"…{rests[name[shared:]]}" for name in group}
    return short


def _without_middle(name: str, limit: int) -> str:
    if len(name) <= limit:
        return name
    kept_at_end = 2 * limit // 5
    return f"{name[: limit - kept_at_end - 1]}…{name[-kept_at_end:]}"

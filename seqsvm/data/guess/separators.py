"""Whether labels join several others, or the ranks of a lineage, and with what."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from seqsvm.data.tables.numbers import is_number

_USUAL_MARKS = "|;,"
_ANY_MARK = re.compile(r" (?:and|AND) |[\W_]+")
_MARKS_TRIED = 20
_RANK_MARKS = {";": 2, "|": 2, ">": 2, "::": 2, "/": 2, "\\": 2, ",": 3}
"""Each mark, with the fewest ranks that show a lineage. A comma needs three, as "Smith, John" is none."""
_DOTTED_CODE = re.compile(r"(?:EC[ :]?)?[1-9a-l](?:\.(?:[A-Zn]?\d{1,5}|[A-Z]|-)){0,4}")
"""A class of enzymes, transporters or folds, such as `3.4.21.4`, `2.A.1` or `a.1.1.2`."""


def likely_separator(labels: Collection[str]) -> str | None:
    """A mark that joins labels whose parts are labels too, or recur in other combinations.

    >>> likely_separator({"a", "b", "a|b"}), likely_separator({"a", "b", "b + a"})
    ('|', ' + ')
    >>> likely_separator({"Food, drink", "Travel"}), likely_separator({"a", "a;b", "a;b;c"})
    (None, None)
    """
    mark = _usual_mark(labels)
    if mark and not _are_lineages(labels, mark):
        return mark
    marks = Counter(mark for label in sorted(labels) for mark in dict.fromkeys(_ANY_MARK.findall(label)))
    return next((mark for mark, _ in marks.most_common(_MARKS_TRIED) if _joins_labels(labels, mark)), None)


def lineage_separator(labels: Collection[str]) -> str | None:
    """The mark between the ranks of labels that are paths in a tree: taxonomies, EC numbers or folders.

    >>> lineage_separator({"a", "a;b", "a;b;c"}), lineage_separator({"1.1.1.1", "1.1.1.-", "2.7.11.1"})
    (';', '.')
    >>> lineage_separator({"Home > Tools", "Home > Lamps", "Toys"}), lineage_separator({"HIV/AIDS", "Flu"})
    ('>', None)
    """
    if (usual := _usual_mark(labels)) and _are_lineages(labels, usual):
        return usual
    if sum(map(bool, map(_DOTTED_CODE.fullmatch, labels))) >= max(len(labels) - 1, 2):  # one may be "none"
        return "." if _branch(labels, ".", 3) and not any(";" in label for label in labels) else None
    marks = (mark for mark, fewest in _RANK_MARKS.items() if _branch(labels, mark, fewest))
    return next((mark for mark in marks if _are_lineages(labels, mark)), None)


def _branch(labels: Collection[str], mark: str, fewest_ranks: int) -> bool:
    """Whether most labels have so many ranks, and some of those share their first."""
    paths = [_parts(label.strip(mark), mark) for label in labels if mark in label]
    tops = [path[0] for path in paths if len(path) >= fewest_ranks]
    return 2 * len(tops) > len(labels) and len(set(tops)) < len(tops)


def _parts(label: str, mark: str) -> list[str]:
    return [part.strip() for part in label.split(mark)]


def _usual_mark(labels: Collection[str]) -> str | None:
    """The first of `|`, `;` and `,` whose parts are labels too, or recur in lists of several lengths."""
    for mark in _USUAL_MARKS:
        joined = [_parts(label.rstrip(mark), mark) for label in labels if mark in label]
        parts = Counter(part for each in joined for part in set(each))
        if "" in parts and any(mark * 2 in label for label in labels):
            continue
        explained = sum(len(each) > 1 and any(part in labels for part in each) for each in joined)
        if joined and 2 * explained >= len(joined) and "" not in parts:
            return mark
        if mark != "," and len({len(each) for each in joined}) > 1 and len(parts) < len(joined):
            return mark
    return None


def _joins_labels(labels: Collection[str], mark: str) -> bool:
    """A space, a slash or a dash is often part of a name, so here the parts must be labels themselves."""
    joined = [_parts(label, mark) for label in labels if mark in label]
    if any(map(is_number, (label for label in labels if mark in label and mark != " "))):
        return False
    known = [[part in labels for part in each] for each in joined if len(set(each)) == len(each)]
    return len(known) == len(joined) and all(map(any, known)) and 2 * sum(map(all, known)) >= len(joined)


def _are_lineages(labels: Collection[str], mark: str) -> bool:
    """Whether no name is both a top rank and a lower one, and nearly every lower one has a single parent."""
    paths = [_parts(label.strip(mark), mark) for label in labels]
    parents = defaultdict(set)
    for path in paths:
        for depth in range(1, len(path)):
            parents[path[depth]].add(path[depth - 1])
    single = sum(len(each) == 1 for each in parents.values())
    return single >= 0.7 * len(parents) > 0 and not any(path[0] in parents for path in paths)

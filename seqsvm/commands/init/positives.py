"""Telling when sequences are all positives, as the peaks of an experiment are."""

import re
from collections.abc import Sequence

from seqsvm.commands.init.headers import HeaderPattern

_PLACE = re.compile(
    r"""(?: [Cc]hr [\w.]+? [:_] | [A-Za-z0-9.]+ : ) \d+ [-_] \d+    # chr7:1200-1300, or chr7_1200_1300
        (?: \( [-+.] \) | [:_] [-+] (?!\w) )?                       # and its strand""",
    re.VERBOSE,
)
_CHROMOSOME = re.compile(r"[Cc]hr(\d+[A-Za-z]?|[IVX]+|[YZWM]|MT|Un)([._].*)?")


def are_places(labels: Sequence[str]) -> bool:
    """Whether some labels are all names of chromosomes."""
    return bool(labels) and all(map(_CHROMOSOME.fullmatch, labels))


def gives_a_place(candidate: HeaderPattern, header: str) -> bool:
    """Whether a pattern sorts sequences by where in a genome they lie, which is seldom meant as a label."""
    if candidate.named:
        return False
    place, value = _PLACE.search(header), re.search(candidate.pattern, header)
    if place and value and value.start(1) < place.end() and place.start() < value.end(1):
        return True
    return are_places(candidate.values) or (place is not None and set(candidate.values) == {"+", "-"})


def look_like_positives(headers: Sequence[str]) -> bool:
    """Whether headers with no label in them are all alike, or all give a place in a genome."""
    return len(set(headers)) == 1 or all(
        _PLACE.search(header) or _CHROMOSOME.match(header) for header in headers
    )

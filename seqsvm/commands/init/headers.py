"""Looking for the part of sequences' headers that is a label, or that names a side."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqsvm.core.wording import count, first_few, shell_quote
from seqsvm.data.guess.folders import side_named

_LABEL_KEYS = frozenset(("label", "labels", "class", "category", "target", "family", "location", "type"))
_UNIPROT_KEYS = frozenset(("OX", "PE", "SV", "GN"))
_SAMPLE = 5000
_MOST_ALONE = 0.2
"""A pattern that leaves more than this share of items alone in a class has found free text, not labels."""


class HeaderPattern(NamedTuple):
    """A pattern that sorts the headers into classes."""

    pattern: str
    values: tuple[str, ...]
    """The distinct values that it finds, the commonest first."""
    named: bool
    """Whether the header itself calls it a label."""

    @property
    def may_be_organism(self) -> bool:
        """UniProt and NCBI put the organism in every header, where it is seldom meant as the label."""
        return self.pattern.startswith(("OS=", r"\["))

    def __str__(self) -> str:
        values = count(len(self.values), "value")
        return f"--pattern {shell_quote(self.pattern)} gives {values} ({first_few(self.values, 3)})"


def label_candidates(headers: Sequence[str]) -> list[HeaderPattern]:
    """The patterns that could give labels."""
    return [each for each in _sorting_patterns(headers) if not _names_sides(each)]


def side_pattern(headers: Sequence[str]) -> str | None:
    """The pattern that finds `train` or `test` in every header, if there is one."""
    if not any(map(side_named, re.findall("[A-Za-z]+", headers[0]))):
        return None
    return next((each.pattern for each in _sorting_patterns(headers) if _names_sides(each)), None)


def _names_sides(candidate: HeaderPattern) -> bool:
    sides = set(map(side_named, candidate.values))
    return "" not in sides and "train" in sides and len(sides) > 1


def _sorting_patterns(headers: Sequence[str]) -> list[HeaderPattern]:
    """Patterns that match every header and sort them into classes. Each way of sorting is listed once."""
    sample = headers[:: len(headers) // _SAMPLE + 1]
    found: dict[tuple[int, ...], HeaderPattern] = {}
    for pattern, named in _patterns(sample[0]):
        search = re.compile(pattern).search
        values = [match[1].strip() if (match := search(header)) else "" for header in sample]
        sizes = Counter(values)
        alone = sum(size == 1 for size in sizes.values())
        if "" in sizes or len(sizes) < 2 or (not named and alone > _MOST_ALONE * len(sample)):
            continue
        # A value like `SV=1` is whichever key came last. Keys that all headers have get their own pattern.
        keyed = sum(size for value, size in sizes.items() if re.match(r"\w+=", value))
        if 2 * keyed > len(sample) or sizes.keys() == {"sp", "tr"}:
            continue
        if all(matches := list(map(search, headers))):
            numbers = {value: number for number, value in enumerate(sizes)}
            in_all = Counter(match[1].strip() for match in matches if match)
            candidate = HeaderPattern(pattern, tuple(value for value, _ in in_all.most_common()), named)
            found.setdefault(tuple(numbers[value] for value in values), candidate)
    return list(found.values())


def _patterns(header: str) -> Iterator[tuple[str, bool]]:
    """Each pattern, and whether the header calls its value a label.

    Simple ones come first, as the first of several equivalent ones is kept.
    """
    yield from _keyed_patterns(header)
    for pattern in _positional_patterns(header):
        yield pattern, False


def _keyed_patterns(header: str) -> Iterator[tuple[str, bool]]:
    """For values written as `key=value` or `key:value`."""
    for key, mark in dict.fromkeys(re.findall(r"\b([A-Za-z_]\w{0,30})([=:])", header[:1000])):
        named = key.lower() in _LABEL_KEYS
        if key == "OS" and " OX=" in header:
            yield "OS=(.+?) OX=", False
        elif f"[{key}{mark}" in header:
            yield rf"\[{key}{mark}([^\]]+)", named
        elif key not in _UNIPROT_KEYS:
            yield rf"\b{key}{mark}(.+?)(?:\W\w+{mark}|$)", named


def _positional_patterns(header: str) -> Iterator[str]:
    """For the whole header, its description, and each part between one sort of mark."""
    yield r"^(\S+)$"
    yield r"^\S+\s+(.+)"
    yield r"\[([^\]]+)\]$"
    for depth in range(4):  # a hierarchy such as SCOP's a.1.1.2
        if re.search(r"[/ ]\w\.\d+\.\d", header):
            yield r"[/ ](\w" + r"\.\d+" * depth + r")\b"
    for mark in ("|", " ", "/", ";", ":", "_", "-"):
        if mark in header:
            escaped = r"\|" if mark == "|" else mark
            part = f"[^{mark}]" if mark in "| ;" else f"[^ {mark}]"
            yield f"^({part}+)"
            yield f"{escaped}({part}+)$"
            for position in range(1, min(header.count(mark), 6) + 1):
                yield f"^(?:{part}*{escaped}){{{position}}}({part}+)"
    yield r"^([A-Za-z]+)\d+\b"

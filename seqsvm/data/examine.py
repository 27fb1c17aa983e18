"""What in a dataset a user should know of before training on it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.duplicates import comparable_contents, first_copies
from seqsvm.data.kinds import byte_counts
from seqsvm.letters.alphabets import LETTERS
from seqsvm.letters.residues import STOP
from seqsvm.metrics.marks import categories_of, per_item
from seqsvm.tasks.base import Target


@dataclass(frozen=True)
class Findings:
    class_sizes: dict[str, int]
    """The largest first."""
    unlabelled: int
    lengths: tuple[int, int, int] | None
    """The shortest, median and longest, in residues or characters. None for vectors."""
    empty: tuple[str, ...]
    short: tuple[str, ...]
    """Ids of the items that are not empty, but shorter than `shortest`."""
    shortest: int
    duplicates: tuple[tuple[str, ...], ...]
    """Each set of ids with the same content."""
    conflicts: int
    """How many of those sets differ in their labels."""
    odd_residues: dict[str, int]
    """How often each occurs. `other` counts the bytes that are neither a letter, a gap nor a stop."""

    @property
    def concerns(self) -> list[str]:
        """A sentence for each thing that is amiss."""
        sentences = []
        if self.empty:
            sentences.append(
                f"{count(len(self.empty), 'item is', 'items are')} empty: {first_few(self.empty)}."
            )
        if self.short:
            items = count(len(self.short), "item is", "items are")
            sentences.append(f"{items} shorter than {self.shortest}: {first_few(self.short)}.")
        if self.duplicates:
            copies = count(sum(map(len, self.duplicates)) - len(self.duplicates), "duplicate")
            examples = first_few([" = ".join(ids[:2]) for ids in self.duplicates], 3)
            sentences.append(f"{copies} of other items: {examples}.")
        if self.conflicts:
            sentences.append(f"In {count(self.conflicts, 'set')} of duplicates, the labels differ.")
        if self.odd_residues:
            listing = ", ".join(f"{letter} ({number:,})" for letter, number in self.odd_residues.items())
            sentences.append(f"Odd residues, whose windows the counting kernels skip: {listing}.")
        return sentences


def examine(dataset: Dataset, shortest: int) -> Findings:
    """`shortest` is the least length that gives an item any features, such as a kernel's k."""
    items, target = dataset.items, dataset.target
    contents = list(comparable_contents(items, dataset.kind)) if items.fields else []
    strings = [content for content in contents if isinstance(content, str)]
    lengths = np.array([len(string) for string in strings], int)
    copies = _sets_of_copies(dataset) if items.fields else []
    return Findings(
        class_sizes=_class_sizes(target),
        unlabelled=int((per_item(target.members) == 0).sum()) if target.categories else 0,
        lengths=(int(lengths.min()), int(np.median(lengths)), int(lengths.max())) if strings else None,
        empty=tuple(items.ids[row] for row, content in enumerate(contents) if not content),
        short=tuple(items.ids[row] for row in np.flatnonzero((lengths > 0) & (lengths < shortest))),
        shortest=shortest,
        duplicates=tuple(tuple(items.ids[row] for row in rows) for rows in copies),
        conflicts=sum(len({_answer(target, row) for row in rows}) > 1 for rows in copies),
        odd_residues=_odd_residues(strings, LETTERS[dataset.kind]) if dataset.kind in LETTERS else {},
    )


def _answer(target: Target, row: int) -> float | bytes:
    return float(target.values[row]) if target.task.numeric else categories_of(target.members, row).tobytes()


def _class_sizes(target: Target) -> dict[str, int]:
    if not target.categories:
        return {}
    return _largest_first(zip(target.categories, target.sizes.tolist(), strict=True))


def _sets_of_copies(dataset: Dataset) -> list[list[int]]:
    rows_by_first = defaultdict(list)
    for row, first in enumerate(first_copies(dataset.items, dataset.kind).tolist()):
        rows_by_first[first].append(row)
    return [rows for rows in rows_by_first.values() if len(rows) > 1]


def _odd_residues(sequences: list[str], usual: str) -> dict[str, int]:
    counts = byte_counts(sequences)
    odd = {letter: int(counts[ord(letter)]) for letter in ascii_uppercase if letter not in usual}
    odd["other"] = int(counts.sum() - counts[list(f"{ascii_uppercase}{STOP}\n".encode())].sum())
    return _largest_first((name, number) for name, number in odd.items() if number)


def _largest_first(counts: Iterable[tuple[str, int]]) -> dict[str, int]:
    return dict(sorted(counts, key=lambda pair: -pair[1]))

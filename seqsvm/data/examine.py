"""What in a dataset a user should know of before training on it."""

from collections import defaultdict
from dataclasses import dataclass
from string import ascii_letters

import numpy as np

from seqsvm.core.arrays import Matrix
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.kinds import byte_counts

_USUAL = {"protein": "ACDEFGHIKLMNPQRSTVWY", "dna": "ACGTU"}
_GAPS_AND_STOPS = str.maketrans("", "", "-.*")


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
    sizes = (
        dict(zip(target.categories, target.values.sum(axis=0).tolist(), strict=True))
        if target.categories
        else {}
    )
    content = items.content() if items.fields else []
    lengths = np.zeros(0, int)
    if isinstance(content, list):
        sequences = dataset.kind in _USUAL
        strings = [s.translate(_GAPS_AND_STOPS).upper() if sequences else s.strip() for s in content]
        lengths = np.array(list(map(len, strings)), int)
        keys: list[str] | list[bytes] = strings
    else:
        keys = _row_bytes(content)
    copies = defaultdict(list)
    for row, key in enumerate(keys):
        copies[key].append(row)
    repeated = [rows for key, rows in copies.items() if key and len(rows) > 1]
    return Findings(
        class_sizes=dict(sorted(sizes.items(), key=lambda pair: -pair[1])),
        unlabelled=int((~target.values.any(axis=1)).sum()) if sizes else 0,
        lengths=(int(lengths.min()), int(np.median(lengths)), int(lengths.max())) if len(lengths) else None,
        empty=tuple(items.ids[row] for row, key in enumerate(keys) if not key),
        short=tuple(items.ids[row] for row in np.flatnonzero((lengths > 0) & (lengths < shortest))),
        shortest=shortest,
        duplicates=tuple(tuple(items.ids[row] for row in rows) for rows in repeated),
        conflicts=sum(bool((target.values[rows] != target.values[rows[0]]).any()) for rows in repeated),
        odd_residues=_odd_residues(strings, _USUAL[dataset.kind]) if len(lengths) and sequences else {},
    )


def _row_bytes(matrix: Matrix) -> list[bytes]:
    if isinstance(matrix, np.ndarray):
        return [row.tobytes() for row in matrix]
    spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
    return [matrix.indices[span].tobytes() + matrix.data[span].tobytes() for span in spans]


def _odd_residues(sequences: list[str], usual: str) -> dict[str, int]:
    counts = byte_counts(sequences)
    odd = {letter: int(counts[ord(letter)]) for letter in ascii_letters if letter not in usual}
    odd["other"] = int(counts.sum() - counts[list(f"{ascii_letters}\n".encode())].sum())
    return dict(sorted(((name, n) for name, n in odd.items() if n), key=lambda pair: -pair[1]))

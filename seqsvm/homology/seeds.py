"""The index of spaced seeds: where in the subjects each word occurs.

A *shape* such as 11011 says which letters of a window are read. Similar amino acids are read as one, so
that a seed survives the commonest substitutions.
"""

from typing import NamedTuple, Self

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.compiled import compiled
from seqsvm.core.threads import in_threads
from seqsvm.homology.packed import BLOCK, Packed
from seqsvm.homology.scoring import scoring_system

NO_WORD = 0
"""The word of a window that reads a masked letter or padding. The index lists no place for it."""

GROUP_BITS = 0xF0
"""A letter's *fingerprint* is a byte that has its group in these bits, and its place there in the others."""

_GROUPS = {
    "protein": ("ILVM", "FYW", "KRQE", "DN", "ST", "A", "G", "P", "C", "H"),
    "dna": ("A", "C", "G", "T"),
}
_SHAPES = {
    "protein": (
        "1110111", "110110011", "1101001101", "11001010011",
        "101100010101", "110100010011", "1110000100101", "11000101000011",
    ),
    "dna": ("11101101101111", "1101110010101111"),
}  # fmt: skip
# Masked letters and padding have one fingerprint in subjects and another in queries, so they never match.
_NO_LETTER_IN_SUBJECT, _NO_LETTER_IN_QUERY = 0xE0, 0xF0


class SeedIndex(NamedTuple):
    """Word `w` of shape `s` occurs in the subjects at `places[bounds[s, w]:bounds[s, w + 1]]`."""

    bounds: Indices
    places: Indices
    fingerprints: Indices
    """One for each of the subjects' codes."""
    owners: Indices
    """For each `BLOCK` of places, the subject that lies there."""

    @classmethod
    def of(cls, subjects: Packed) -> Self:
        shapes, groups = _SHAPES[subjects.molecule], len(_GROUPS[subjects.molecule])
        fingerprints = _fingerprints(subjects, _NO_LETTER_IN_SUBJECT)
        bounds = np.zeros((len(shapes), groups ** shapes[0].count("1") + 3), np.uint32)
        letters = int(subjects.lengths.sum())
        places = np.empty(len(shapes) * letters, np.uint32)

        def index(shape: int) -> None:
            _sort_by_word(_words(fingerprints, shapes[shape], groups), shape * letters, bounds[shape], places)

        in_threads(index, range(len(shapes)))
        blocks = np.diff(subjects.starts, prepend=0) // BLOCK
        owners = np.repeat(np.arange(-1, len(subjects), dtype=np.int32), blocks)
        return cls(bounds, places, fingerprints, owners)


def query_seeds(queries: Packed) -> tuple[Indices, Indices]:
    """The (shapes, places) words that start at each place, and each place's fingerprint."""
    fingerprints, groups = _fingerprints(queries, _NO_LETTER_IN_QUERY), len(_GROUPS[queries.molecule])
    words = np.stack([_words(fingerprints, shape, groups) for shape in _SHAPES[queries.molecule]])
    return words, fingerprints


def _fingerprints(sequences: Packed, no_letter: int) -> Indices:
    system = scoring_system(sequences.molecule)
    table = np.full(system.padding + 1, no_letter, np.uint8)
    for group, letters in enumerate(_GROUPS[sequences.molecule]):
        for place, letter in enumerate(letters):
            table[system.letters.index(letter)] = group << 4 | place
    return table[sequences.codes]


def _words(fingerprints: Indices, shape: str, groups: int) -> Indices:
    words = np.full(len(fingerprints), NO_WORD, np.uint32)
    offsets = np.array([offset for offset, read in enumerate(shape) if read == "1"])
    _read_words(fingerprints, offsets, groups, words)
    return words


@compiled()
def _read_words(fingerprints: Indices, offsets: Indices, groups: int, words: Indices) -> None:
    """A word is 1 more than the number whose digits are its letters' groups."""
    for place in range(len(words) - offsets[-1]):
        word = highest = 0
        for offset in offsets:
            group = fingerprints[np.uint64(place + offset)] >> 4
            word, highest = word * groups + group, max(highest, group)
        if highest < groups:
            words[place] = word + 1


@compiled()
def _sort_by_word(words: Indices, first: int, bounds: Indices, places: Indices) -> None:
    """A counting sort, into `places` from `first`. Meanwhile `bounds[w + 1]` is where the next `w` goes."""
    bounds[0] = first
    for word in words:
        if word != NO_WORD:
            bounds[word + 2] += 1
    for word in range(1, len(bounds)):
        bounds[word] += bounds[word - 1]
    for place, word in enumerate(words):
        if word != NO_WORD:
            places[bounds[word + 1]] = place
            bounds[word + 1] += 1

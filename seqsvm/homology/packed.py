"""Sequences as compiled loops read them: coded, masked and laid end to end."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices, lengths_of
from seqsvm.core.compiled import compiled
from seqsvm.core.errors import Error
from seqsvm.core.state import remembered
from seqsvm.homology.masking import mask_repeats
from seqsvm.homology.scoring import Molecule, scoring_system

BLOCK = 64
"""Each sequence starts on a multiple of this, and has at least so much padding on either side. A loop may
therefore read that far past an end with no check, and without seeing another sequence."""

STRANDS = {"protein": 1, "dna": 2}
_PSEUDOCOUNTS = 20  # a short sequence says little of its composition
_MOST_PLACES = 2**29  # the index holds each place once for each shape of seed, and counts them in 32 bits


@dataclass(frozen=True, eq=False)
class Packed:
    """Sequence `i` is `codes[starts[i]:starts[i] + lengths[i]]`.

    >>> Packed.of(["MKWVTFQQQQQQQQQQHCDE"], "protein").masked(0)
    'MKWVTFXXXXXXXXXXHCDE'
    """

    molecule: Molecule
    codes: Indices
    """With low complexity masked."""
    unmasked: Indices
    starts: Indices
    """One more than there are sequences: the last is the length of `codes`."""
    lengths: Indices

    @classmethod
    def of(cls, sequences: list[str], molecule: Molecule) -> Self:
        """The sequences hold residues alone, as `residues` gives them."""
        system = scoring_system(molecule)
        lengths = lengths_of(sequences)
        widths = lengths + -lengths % BLOCK + BLOCK
        starts = np.cumsum([BLOCK, *widths])
        if starts[-1] >= _MOST_PLACES:
            raise Error(f"{lengths.sum():,} letters are too many to search; use fewer or shorter sequences")
        text = " " * BLOCK + "".join(map(str.ljust, sequences, widths.tolist()))
        table = np.full(256, system.unknown, np.uint8)
        table[list(f"{system.letters} ".encode())] = range(system.padding + 1)
        unmasked = table[np.frombuffer(text.encode("ascii", "replace"), np.uint8)]
        return cls(molecule, mask_repeats(unmasked, molecule), unmasked, starts, lengths)

    @classmethod
    def of_strands(cls, sequences: list[str], molecule: Molecule) -> Self:
        """For DNA, each sequence is followed by its reverse complement."""
        if molecule == "dna":
            sequences = [strand for each in sequences for strand in (each, _reverse_complement(each))]
        return cls.of(sequences, molecule)

    def __len__(self) -> int:
        return len(self.lengths)

    @remembered
    def frequencies(self) -> Floats:
        """(sequences, letters): each letter's share of those that are not masked, with pseudocounts."""
        system = scoring_system(self.molecule)
        counts = np.zeros((len(self), system.padding + 1))
        _count_codes(self.codes, self.starts, counts)
        letters = counts[:, : system.unknown] + _PSEUDOCOUNTS * system.background
        frequencies: Floats = letters / letters.sum(axis=1, keepdims=True)
        return frequencies

    def span(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row] + self.lengths[row])

    def masked(self, row: int) -> str:
        """A sequence as it is scored."""
        letters = scoring_system(self.molecule).letters
        return "".join(letters[code] for code in self.codes[self.span(row)])


@compiled()
def _count_codes(codes: Indices, starts: Indices, counts: Floats) -> None:
    for row in range(len(counts)):
        for place in range(starts[row], starts[row + 1]):
            counts[row, codes[place]] += 1


def _reverse_complement(sequence: str) -> str:
    return sequence[::-1].translate(str.maketrans("ACGT", "TGCA"))

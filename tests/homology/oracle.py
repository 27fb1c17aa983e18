"""Biopython as the judge of alignments, and sequences to try it on."""

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices
from Bio.Seq import reverse_complement

from seqsvm.homology.packed import Packed

LETTERS = {"protein": list("ACDEFGHIKLMNPQRSTVWY"), "dna": list("ACGT")}
COLUMNS = ("query", "subject", "score", "bits", "evalue", "reverse", "diagonal", "crowded")


def aligner(alphabet):
    """Biopython's opening cost includes the gap's first letter, and BLAST's does not."""
    if alphabet == "dna":
        return PairwiseAligner(
            mode="local", match_score=2, mismatch_score=-3, open_gap_score=-7, extend_gap_score=-2
        )
    blosum = substitution_matrices.load("BLOSUM62")
    return PairwiseAligner(mode="local", substitution_matrix=blosum, open_gap_score=-12, extend_gap_score=-1)


def strand(sequence, reverse):
    return reverse_complement(sequence) if reverse else sequence


def random_sequence(rng, alphabet, length):
    return "".join(rng.choice(LETTERS[alphabet], length))


def evolved(rng, sequence, alphabet, rate):
    """With letters drawn afresh at this rate, and at a tenth of it short insertions and deletions."""
    pieces, skipping = [], 0
    for letter in sequence:
        if rng.random() < rate / 20:
            skipping = rng.integers(1, 12)
        if rng.random() < rate / 20:
            pieces.append(random_sequence(rng, alphabet, rng.integers(1, 12)))
        if skipping:
            skipping -= 1
        else:
            pieces.append(random_sequence(rng, alphabet, 1) if rng.random() < rate else letter)
    return "".join(pieces)


def families(alphabet, count=4, size=6, rate=0.15, seed=0):
    """Sequences of many lengths with nothing to mask, and the family of each. Some DNA is reversed."""
    rng, sequences, labels = np.random.default_rng(seed), [], []
    for family in range(count):
        founder = random_sequence(rng, alphabet, rng.integers(150, 250))
        while labels.count(family) < size:
            before, after = (random_sequence(rng, alphabet, rng.integers(40)) for _ in range(2))
            member = before + evolved(rng, founder, alphabet, rate) + after
            member = strand(member, alphabet == "dna" and rng.random() < 0.5)
            if Packed.of([member], alphabet).masked(0) == member:
                sequences.append(member)
                labels.append(family)
    return sequences, np.array(labels)


def variants(count, length=80, seed=0):
    """A library of one protein's double mutants, in which everything hits everything."""
    rng = np.random.default_rng(seed)
    library = np.tile(rng.choice(LETTERS["protein"], length), (count, 1))
    for row in library:
        row[rng.integers(length, size=2)] = rng.choice(LETTERS["protein"], 2)
    return ["".join(row) for row in library]


def assert_same_hits(found, expected):
    assert found.shape == expected.shape
    for column in COLUMNS:
        np.testing.assert_array_equal(getattr(found, column), getattr(expected, column), err_msg=column)

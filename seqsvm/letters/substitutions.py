"""Biopython's substitution matrices."""

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.letters.alphabets import LETTERS

USUAL_MATRICES = {"protein": "BLOSUM62", "dna": "NUC.4.4"}


def known_matrix(name: str) -> str:
    """A matrix's name as Biopython spells it. An unknown one raises `ValueError`, as validators do."""
    from Bio.Align import substitution_matrices  # slow to import, and few runs need it

    known = [other for other in substitution_matrices.load() if other != "SCHNEIDER"]  # that is of codons
    if name.upper() not in known:
        raise ValueError(
            f"unknown matrix {name}" + (did_you_mean(name, known) or f"; use {', '.join(known)}")
        )
    return name.upper()


def load_matrix(name: str, alphabet: str) -> tuple[str, Floats]:
    """A matrix's own letters, which may include ambiguous ones, and its scores in their order."""
    from Bio.Align import substitution_matrices

    if alphabet not in LETTERS:
        raise Error(f"a substitution matrix compares protein or DNA, not {alphabet}")
    table = substitution_matrices.load(name)
    if (alphabet == "protein") != ("L" in table.alphabet):
        raise Error(f"{name} is no matrix for {alphabet}; try {USUAL_MATRICES[alphabet]}")
    return "".join(table.alphabet), np.array(table, np.float64)


def letter_scores(name: str, alphabet: str, further_letters: str = "") -> Floats:
    """A matrix's scores in the order of the alphabet's letters, and then of any further ones, such as X."""
    letters, scores = load_matrix(name, alphabet)
    order = [letters.index(letter) for letter in LETTERS[alphabet] + further_letters]
    return scores[np.ix_(order, order)]


def letter_vectors(name: str, alphabet: str) -> Floats:
    """A vector for each letter, such that squared distances are `S(a, a) + S(b, b) − 2 S(a, b)`.

    This is classical scaling. The vectors' mean is 0, so a letter that is missing or ambiguous lies amid
    the others. If no vectors have those very distances, the negative eigenvalues are dropped.

    >>> vectors = letter_vectors("NUC.4.4", "dna")  # 5 for a match and -4 for a mismatch
    >>> round(float(((vectors[0] - vectors[1]) ** 2).sum()), 9)
    18.0
    """
    scores = letter_scores(name, alphabet)
    centring = np.eye(len(scores)) - 1 / len(scores)
    values, directions = np.linalg.eigh(centring @ (scores + scores.T) / 2 @ centring)
    kept = values > 1e-9 * np.abs(values).max()
    vectors: Floats = np.ascontiguousarray(directions[:, kept] * np.sqrt(values[kept]))
    return vectors

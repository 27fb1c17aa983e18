"""Libraries of one sequence's variants."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seqsvm.letters.residues import residues

_MOST_COMPARED = 2000
_LEAST_OF_ONE_LENGTH = 0.9
_LEAST_IDENTITY = 0.75


def letter_table(sequences: Sequence[str], length: int) -> NDArray[np.uint8]:
    """(sequences, length) ASCII codes of clean residues, cut to that length or padded with zeros."""
    fitted = [sequence.encode("ascii", "replace")[:length].ljust(length, b"\0") for sequence in sequences]
    return np.frombuffer(b"".join(fitted), np.uint8).reshape(len(sequences), length)


def consensus(sequences: Sequence[str]) -> str:
    """The commonest letter at each position, among the clean sequences of the commonest length.

    >>> consensus(["MKV", "MAV", "LKV", "MK"])
    'MKV'
    """
    length = int(np.bincount([len(sequence) for sequence in sequences]).argmax())
    table = letter_table([sequence for sequence in sequences if len(sequence) == length], length)
    return "".join(chr(np.bincount(column).argmax()) for column in table.T)


def is_variant_library(proteins: Sequence[str]) -> bool:
    """Whether nearly all the proteins have one length, and most differ from their consensus in few places.

    >>> is_variant_library(["MKVLA", "MKVLG", "AKVLA"]), is_variant_library(["MKVLA", "GSHWT", "PPQRE"])
    (True, False)
    """
    return library_consensus(proteins) is not None


def library_consensus(proteins: Sequence[str]) -> str | None:
    """None unless they are a library of variants."""
    some = [residues(protein, "protein") for protein in proteins[:: len(proteins) // _MOST_COMPARED + 1]]
    parent = consensus(some)
    same_length = [protein for protein in some if len(protein) == len(parent)]
    if not parent or len(same_length) < _LEAST_OF_ONE_LENGTH * len(some):
        return None
    matches = letter_table(same_length, len(parent)) == letter_table([parent], len(parent))
    return parent if np.median(matches.mean(axis=1)) >= _LEAST_IDENTITY else None


def substitutions(parent: str, variant: str) -> list[str]:
    """The names of the differences between two sequences of one length.

    >>> substitutions("MKVLA", "MRVLG")
    ['K2R', 'A5G']
    """
    sites = enumerate(zip(parent, variant, strict=True), 1)
    return [f"{old}{site}{new}" for site, (old, new) in sites if old != new]

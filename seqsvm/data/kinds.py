"""Telling text from protein from DNA."""

import re
from collections.abc import Sequence
from string import ascii_letters, ascii_uppercase, digits, whitespace
from typing import Literal

import numpy as np

from seqsvm.core.arrays import Array
from seqsvm.core.progress import warn
from seqsvm.data.notation import if_modified

WATCHED = 12
"""How many items of each batch are looked at, to see that they are of the model's kind."""

_IN_WORDS = {"dna": "DNA", "text": "prose", "protein": "protein"}
_UNBROKEN = re.compile(r"[A-Za-z*.-]+")


def byte_counts(strings: Sequence[str]) -> Array:
    """How often each of the 256 bytes occurs in the strings, as UTF-8."""
    counts = np.zeros(256, np.int64)
    for start in range(0, len(strings), 512):
        joined = "".join(strings[start : start + 512]).encode("utf-8", "replace")
        counts += np.bincount(np.frombuffer(joined, np.uint8), minlength=256)
    return counts


def infer_kind(strings: Sequence[str], known_sequences: bool = False) -> Literal["text", "protein", "dna"]:
    """Judge by the letters of all the strings together. `known_sequences` rules out text.

    >>> infer_kind(["GATTACAGAT", "MKVLAAGIW"]), infer_kind(["gattacagat"]), infer_kind(["a cat at a tag"])
    ('protein', 'dna', 'text')
    """
    if not known_sequences:
        strings = _without_odd_cells(strings)
    counts = byte_counts(strings)
    letters = _total(counts, ascii_letters)
    are_nucleotides = letters > 0 and _total(counts, "ACGTUNacgtun") >= 0.9 * letters
    if not known_sequences and _look_like_text(counts, sum(map(bool, strings)), are_nucleotides):
        return "text"
    return "dna" if are_nucleotides else "protein"


def _without_odd_cells(strings: Sequence[str]) -> Sequence[str]:
    """A few cells such as `n/a` do not make a column of sequences into text. If they are many, all stay."""
    filled, unbroken = sum(map(bool, strings)), []
    left = filled
    for residues in map(if_modified, filter(None, strings)):
        if _UNBROKEN.fullmatch(residues):
            unbroken.append(residues)
        elif (left := left - 1) < 0.9 * filled:
            return strings
    return unbroken


def _look_like_text(counts: Array, strings: int, are_nucleotides: bool) -> bool:
    """From the byte counts of so many strings. Sequences may be in numbered blocks, as GenBank has them."""
    letters, capitals = _total(counts, ascii_letters), _total(counts, ascii_uppercase)
    spaces, numerals = _total(counts, whitespace), _total(counts, digits)
    symbols = int(counts.sum()) - letters - spaces - numerals - _total(counts, "*-.")
    if not letters or symbols > 0.02 * letters or numerals > letters / 3:
        return True
    has_few_spaces = 7 * spaces <= letters + numerals
    is_capital_residues = capitals == letters and letters > 200 and not _total(counts, "BJOZ")
    if not (has_few_spaces or is_capital_residues):
        return True
    if are_nucleotides:
        return False
    # B, J, O, U and Z are an eighth of English letters, and are rare or absent in proteins.
    has_rare_letters = _total(counts, "BJOUZbjouz") > 0.03 * letters
    # Words such as `Alice` and `free` can be spelled in amino acids, but short peptides are in capitals.
    are_short_words = capitals < 0.9 * letters and letters < 12 * strings
    return has_rare_letters or are_short_words


def _total(counts: Array, characters: str) -> int:
    return int(counts[list(characters.encode())].sum())


class KindWatch:
    """Warns, once, when a model is given another kind of data than it was trained on."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._watching = kind in ("protein", "dna")

    def look_at(self, strings: Sequence[str], where: str) -> None:
        """Take a few of the strings. Judge them together, and then each long one by itself."""
        if not self._watching:
            return
        spread = [string[:300] for string in strings[:: len(strings) // WATCHED + 1]]
        samples = [spread] if sum(map(len, spread)) >= 15 else []
        samples += [[string] for string in spread if len(string) >= 50]
        for sample in samples:
            found = infer_kind(sample, known_sequences=not any(" " in string for string in sample))
            # GAGAGA or AAAAAA could as well be protein.
            if found != self._kind and (found != "dna" or len(set("".join(sample).upper())) > 3):
                wanted, given = _IN_WORDS[self._kind], _IN_WORDS[found]
                warn(f"The model is for {wanted}, but {where} holds what looks like {given}")
                self._watching = False
                return

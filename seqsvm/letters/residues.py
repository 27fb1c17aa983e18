"""Which characters of a protein or DNA sequence are residues.

Cleaning has two steps. Readers remove only a file's layout (`without_layout`), so that positions still
refer to the sequence as its owner knows it. Whatever compares sequences then calls `residues`.
"""

import re
from string import digits
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Alphabet = Literal["protein", "dna", "text"]

GAPS = "-."
STOP = "*"
SPACES = "".join(character for character in map(chr, range(0x3001)) if character.isspace())
"""All of Unicode's white space."""
IGNORED = GAPS + digits + SPACES + "\ufeff"
"""What is passed over wherever it stands. The last is the byte order mark that joined files leave."""
SYNONYMS: dict[str, dict[str, str]] = {"protein": {}, "dna": {"U": "T"}}
"""For each alphabet, the letters that are read as another."""

_LAYOUT = re.compile(r"[\s\d]+")
_IGNORED = re.compile(f"[{re.escape(IGNORED)}]+")


def residues(sequence: str, alphabet: str) -> str:
    """A sequence as it is compared: in upper case, without gaps, layout or final stops.

    In DNA, U is read as T. Ambiguous letters and inner stops stay, and text is returned as it is.

    >>> residues("1 mkv-l 6 X*A*", "protein"), residues("acg.u", "dna"), residues("A cat.", "text")
    ('MKVLX*A', 'ACGT', 'A cat.')
    """
    if alphabet == "text":
        return sequence
    if not _is_all_letters(sequence):
        sequence = _IGNORED.sub("", sequence).rstrip(STOP)
    sequence = sequence.upper()
    for letter, meaning in SYNONYMS[alphabet].items():
        sequence = sequence.replace(letter, meaning)
    return sequence


def without_layout(sequence: str) -> str:
    """A sequence without its white space and position numbers. Case, gaps and stops stay.

    >>> without_layout("1 mkv-l 6 AA*")
    'mkv-lAA*'
    """
    return sequence if _is_all_letters(sequence) else _LAYOUT.sub("", sequence)


def has_no_layout(text: str) -> bool:
    """A quick test. True means that there is no white space, no digit and no comment mark (`#` or `;`).

    False proves nothing: it is also the answer for `!`, `"`, `:` and anything beyond ASCII.

    >>> has_no_layout("MKV-l*"), has_no_layout("MKV 4")
    (True, False)
    """
    if not text.isascii():
        return False
    codes = ascii_codes(text)
    # White space lies below `#` in ASCII, and `;` just above the digits. Bytes below `0` wrap round.
    above_zero = codes - ord("0")
    return bool(codes.min(initial=255) > ord("#") and above_zero.min(initial=255) > ord(";") - ord("0"))


def ascii_codes(text: str) -> NDArray[np.uint8]:
    """A byte for each character, with `?` for those beyond ASCII. NumPy scans these faster than `str` can."""
    return np.frombuffer(text.encode("ascii", "replace"), np.uint8)


def _is_all_letters(sequence: str) -> bool:
    # The test on bytes is several times as fast as `str.isalpha`, which consults Unicode's tables.
    return sequence.isascii() and sequence.encode().isalpha()

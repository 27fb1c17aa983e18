"""Telling text from protein from DNA."""

import re
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase, digits, whitespace
from typing import Literal

import numpy as np

from seqsvm.core.arrays import Array
from seqsvm.core.progress import warn

WATCHED = 12
"""How many items of each batch are looked at, to see that they are of the model's kind."""

_LAYOUT = re.compile(r"[\s\d]+")
_UNBROKEN = re.compile(r"[A-Za-z*.-]+")


def residues_of(sequence: str) -> str:
    """A sequence less its white space and position numbers.

    >>> residues_of("1 mkv-l 6 AA*")
    'mkv-lAA*'
    """
    return sequence if sequence.isascii() and sequence.encode().isalpha() else _LAYOUT.sub("", sequence)


def letter_codes(text: str) -> Array:
    """A byte per character, with `?` for those beyond ASCII. NumPy scans these far faster than `str` does."""
    return np.frombuffer(text.encode("ascii", "replace"), np.uint8)


def only_residues(text: str) -> bool:
    """Whether there is surely no white space, digit or comment mark."""
    codes = letter_codes(text)
    from_zero = codes - ord("0")  # lower codes wrap round; `;` becomes 11
    return bool(text.isascii() and codes.min(initial=255) > ord("#") and from_zero.min(initial=255) > 11)


def all_residues_of(sequences: list[str]) -> list[str]:
    tidied: list[str] = []
    for start in range(0, len(sequences), 1024):
        some = sequences[start : start + 1024]
        tidied += some if only_residues("".join(some)) else map(residues_of, some)
    return tidied


def byte_counts(strings: Sequence[str]) -> Array:
    counts = np.zeros(256, np.int64)
    for start in range(0, len(strings), 512):
        joined = "".join(strings[start : start + 512]).encode("utf-8", "replace")
        counts += np.bincount(np.frombuffer(joined, np.uint8), minlength=256)
    return counts


def infer_kind(strings: Sequence[str], known_sequences: bool = False) -> Literal["text", "protein", "dna"]:
    """By the letters of all the strings together. B, J, O, U and Z are an eighth of English letters.

    >>> infer_kind(["GATTACAGAT", "MKVLAAGIW"]), infer_kind(["gattacagat"]), infer_kind(["a cat at a tag"])
    ('protein', 'dna', 'text')
    """
    if not known_sequences:  # a few cells such as `n/a` do not make a column of sequences into text
        unbroken = list(filter(_UNBROKEN.fullmatch, strings))
        strings = unbroken if len(unbroken) >= 0.9 * sum(map(bool, strings)) else strings
    counts = byte_counts(strings)

    def total(characters: str) -> int:
        return int(counts[list(characters.encode())].sum())

    letters = total(ascii_uppercase + ascii_lowercase)
    nucleotides = total("ACGTUNacgtun") >= 0.9 * letters > 0
    if not known_sequences:
        spaces, numbers, capitals = total(whitespace), total(digits), total(ascii_uppercase)
        foreign = int(counts.sum()) - letters - spaces - numbers - total("*-.")
        symbols = foreign > 0.02 * letters or numbers > letters / 3
        blocks = spaces * 7 <= letters + numbers or (capitals == letters > 200 and not total("BJOZ"))
        like_words = not nucleotides and total("BJOUZbjouz") > 0.03 * letters
        # Words such as `Alice` and `free` can be spelled in amino acids; a short sequence is in capitals.
        short = not nucleotides and capitals < 0.9 * letters and letters < 12 * sum(map(bool, strings))
        if not letters or symbols or like_words or short or not blocks:
            return "text"
    return "dna" if nucleotides else "protein"


class KindWatch:
    """Warns, once, when a model is given another kind of data than it was trained on."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._watching = kind in ("protein", "dna")

    def look_at(self, strings: Sequence[str], where: str) -> None:
        """Judge a spread of the strings together, and each of those that is long enough on its own."""
        if not self._watching:
            return
        spread = [string[:300] for string in strings[:: len(strings) // WATCHED + 1]]
        for sample, least in [(spread, 15), *(([string], 50) for string in spread)]:
            if sum(map(len, sample)) < least:
                continue
            found = infer_kind(sample, known_sequences=not any(" " in string for string in sample))
            # GAGAGA or AAAAAA could as well be protein.
            if found != self._kind and (found != "dna" or len(set("".join(sample).upper())) > 3):
                names = {"dna": "DNA", "text": "prose", "protein": "protein"}
                warn(
                    f"The model is for {names[self._kind]}, but {where} holds what looks like {names[found]}"
                )
                self._watching = False
                return

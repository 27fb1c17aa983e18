"""Telling text from protein from DNA."""

import re
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase, digits, whitespace
from typing import Literal

import numpy as np

from seqsvm.core.arrays import Array
from seqsvm.core.progress import warn
from seqsvm.data.notation import if_modified

WATCHED = 12
"""How many items of each batch are looked at, to see that they are of the model's kind."""

_UNBROKEN = re.compile(r"[A-Za-z*.-]+")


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
        unbroken = list(filter(_UNBROKEN.fullmatch, map(if_modified, strings)))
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

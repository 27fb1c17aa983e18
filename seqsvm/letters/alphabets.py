"""From strings as users give them to integer codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from seqsvm.core.arrays import Indices, Mask, lengths_of
from seqsvm.core.compiled import compiled
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.settings import Settings
from seqsvm.letters.residues import IGNORED, SPACES, STOP, SYNONYMS
from seqsvm.letters.residues import Alphabet as Alphabet

# A letter's code is its place here; in text it is the code point. In DNA, 3 - code is the complement.
LETTERS = {"protein": "ACDEFGHIKLMNPQRSTVWY", "dna": "ACGT"}
BREAK = -1
"""An ambiguous residue, an inner stop or the end of an item. No window holds one."""

_STOP, _SKIP, _SPACE = -2, -3, ord(" ")
_SPACE_CODES = [ord(space) for space in SPACES]
_IGNORED_TO_SPACE = str.maketrans(dict.fromkeys(IGNORED, " "))
_FEW_LETTERS = 2**22  # too few to be worth asking how much memory is free
_ONE_STRAND = "reverse_complement needs the dna alphabet, not {}"


@cache
def _byte_codes(alphabet: str, alike: tuple[str, ...]) -> bytes:
    """The rules of `residues` as a table from an ASCII character to its code, for whole batches at once."""
    codes = {letter: code for code, letter in enumerate(LETTERS[alphabet])}
    codes |= {letter: codes[group[0]] for group in alike for letter in group}
    codes |= {letter: codes[meaning] for letter, meaning in SYNONYMS[alphabet].items()}
    table = np.full(256, BREAK, np.int8)
    for letter, code in codes.items():
        table[[ord(letter), ord(letter.lower())]] = code
    table[list(IGNORED.encode("ascii", "ignore"))] = _SKIP
    table[ord(STOP)] = _STOP
    return table.tobytes()


@dataclass(frozen=True, eq=False)
class Encoded:
    """Item `i` is `codes[starts[i]:starts[i + 1]]`, and ends with a `BREAK`."""

    codes: Indices
    starts: Indices
    positions: Indices
    """Where each letter stands in its own item's string."""


class LetterSettings(Settings):
    """How the stages that count letters read a string.

    >>> LetterSettings(alphabet="dna").encode(["ac-gU", "ANA"]).codes.tolist()
    [0, 1, 2, 3, -1, 0, -1, 0, -1]
    """

    alphabet: Alphabet = "protein"
    """What the letters are. In a pipeline it is `data.kind` unless set here."""
    first: int | None = Field(None, ge=1, le=10**9)
    """Read only this many letters from the start, where signal peptides lie."""
    last: int | None = Field(None, ge=1, le=10**9)
    """Read only this many letters from the end. With `first`, both ends are read."""
    reverse_complement: bool = False
    """For DNA: count both strands, so that a sequence and its reverse complement are the same item.
    The ends are cut first, so that does not hold if `first` and `last` differ."""
    fold_text: bool = False
    """For text: ignore case, and read each run of white space as one space. Residues never heed either."""
    alike: tuple[str, ...] | None = None
    """For protein: groups of amino acids that each count as one letter, such as `[ILVM, DE, KR]`.
    Explanations write a group as its first letter in lower case."""

    @model_validator(mode="after")
    def _only_dna_has_strands(self) -> Self:
        if self.reverse_complement and "alphabet" in self.model_fields_set and self.alphabet != "dna":
            raise ValueError(_ONE_STRAND.format(self.alphabet))
        return self

    @model_validator(mode="after")
    def _groups_are_of_amino_acids(self) -> Self:
        if not self.alike:
            return self
        if self.alphabet != "protein":
            raise ValueError(f"alike groups amino acids, and the alphabet is {self.alphabet}")
        letters = "".join(self.alike)
        if unknown := sorted(set(letters) - set(LETTERS["protein"])):
            raise ValueError(f"alike takes the 20 amino acids in upper case, and {unknown[0]!r} is not one")
        if repeated := [letter for letter in letters if letters.count(letter) > 1]:
            raise ValueError(f"alike names {repeated[0]} twice")
        return self

    @property
    def radix(self) -> int:
        """One more than the largest code."""
        return 0x110000 if self.alphabet == "text" else len(LETTERS[self.alphabet])

    @property
    def distinct_codes(self) -> int:
        """How many codes are in use, since the letters of a group share one."""
        return self.radix - sum(len(group) - 1 for group in self.alike or ())

    def letters_read(self, strings: Sequence[str]) -> Indices:
        """The most letters that `encode` gives for each string, with its ends and strands."""
        lengths = lengths_of(strings)
        if ends := (self.first or 0) + (self.last or 0):
            lengths = np.minimum(lengths, ends)
        return lengths * 2 if self.reverse_complement else lengths

    def encode(self, strings: Sequence[str]) -> Encoded:
        """Residues lose their case, gaps, white space, position numbers and final stops."""
        if self.reverse_complement and self.alphabet != "dna":
            raise Error(_ONE_STRAND.format(self.alphabet))
        strands = 2 if self.reverse_complement else 1
        lengths = lengths_of(strings)
        if (letters := int(lengths.sum())) > _FEW_LETTERS:
            reserve(letters * (8 + 8 * strands), f"reading {letters:,} letters at once", "use shorter items")
        squeeze = self.alphabet == "text" and self.fold_text
        if squeeze:  # İ is the one letter whose lower case is longer, which would shift the positions
            strings = [string.replace("İ", "i").lower() for string in strings]
        raw = self._raw_codes("".join(strings))
        if squeeze:
            raw[np.isin(raw, _SPACE_CODES, kind="table")] = _SPACE
        codes, positions = np.empty((2, (len(raw) + len(lengths)) * strands), np.int32)
        starts = np.zeros(len(lengths) + 1, np.int64)
        first, last = self.first or 0, self.last or 0
        _arrange(raw, lengths, squeeze, first, last, self.reverse_complement, codes, positions, starts)
        return Encoded(codes[: starts[-1]], starts, positions[: starts[-1]])

    def decode(self, codes: Indices) -> str:
        if self.alphabet == "text":
            return "".join(map(chr, codes.tolist()))
        letters = "".join(LETTERS[self.alphabet][code] for code in codes.tolist())
        return letters.translate({ord(group[0]): group[0].lower() for group in self.alike or () if group[1:]})

    def is_leading_strand(self, words: Indices) -> Mask:
        """For rows of codes: whether each stands for both strands, being the first in alphabetical order.

        Without `reverse_complement` every word stands for itself.
        """
        if not self.reverse_complement:
            return np.ones(len(words), np.bool_)
        difference = words - (3 - words[:, ::-1])
        first_difference = (difference != 0).argmax(axis=1)
        leading: Mask = difference[np.arange(len(words)), first_difference] <= 0
        return leading

    def _raw_codes(self, text: str) -> Indices:
        """One code for each character, where residues may also be `BREAK`, `_STOP` or `_SKIP`."""
        if self.alphabet == "text":
            return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4").astype(np.int32)
        if not text.isascii():
            text = text.translate(_IGNORED_TO_SPACE)
        codes = text.encode("ascii", "replace").translate(_byte_codes(self.alphabet, self.alike or ()))
        return np.frombuffer(codes, np.int8).astype(np.int32)


@compiled()
def _arrange(
    raw: Indices, lengths: Indices, squeeze: bool, first: int, last: int, both_strands: bool,
    codes: Indices, positions: Indices, starts: Indices,
) -> None:  # fmt: skip
    """Fill the arrays of an `Encoded` from the raw codes of items of these `lengths`.

    Each item loses its final stops and what is skipped, then its middle if only the ends are read, and is
    followed by its reverse complement if both strands are. With `squeeze`, a run of spaces becomes one.
    """
    source = 0
    for item in range(len(lengths)):
        given = raw[source : source + lengths[item]]
        source += len(given)
        kept, places = codes[starts[item] :], positions[starts[item] :]
        size = len(given)
        while size and (given[size - 1] == _STOP or given[size - 1] == _SKIP):
            size -= 1
        end = 0
        for place in range(size):
            code = given[place]
            if code == _SKIP or (squeeze and code == _SPACE and place and given[place - 1] == _SPACE):
                continue
            kept[np.uint64(end)], places[np.uint64(end)] = max(code, BREAK), place
            end += 1
        if 0 < first + last < end:
            kept[first] = BREAK
            for step in range(last):
                kept[first + 1 + step] = kept[end - last + step]
                places[first + 1 + step] = places[end - last + step]
            end = first + 1 + last
        kept[end], places[end] = BREAK, 0
        if both_strands:
            for step in range(end):
                code = kept[end - 1 - step]
                kept[end + 1 + step] = BREAK if code == BREAK else 3 - code
                places[end + 1 + step] = places[end - 1 - step]
            end = 2 * end + 1
            kept[end], places[end] = BREAK, 0
        starts[item + 1] = starts[item] + end + 1


def batches(strings: Sequence[str], letters: int) -> list[slice]:
    """Runs of items with about this many letters in each. There is always at least one."""
    ends = np.cumsum(lengths_of(strings) + 1)
    cuts = [0, *(np.flatnonzero(np.diff(ends // max(letters, 1))) + 1).tolist(), len(strings)]
    return [slice(start, stop) for start, stop in pairwise(cuts)]


def short_length(strings: Sequence[str]) -> int:
    """The length that nine in ten of the strings reach, leaving aside empty ones.

    >>> short_length(["", "AC", "ACGT"])
    2
    """
    lengths = lengths_of(strings)
    lengths = np.sort(lengths[lengths > 0])
    return int(lengths[len(lengths) // 10]) if len(lengths) else 1

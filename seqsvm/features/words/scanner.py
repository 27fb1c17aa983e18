"""Finding the tokens of many texts at once, with no Python object per token."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from string import ascii_letters, punctuation
from string import digits as ascii_digits

import numpy as np

from seqsvm.core.arrays import Array, Indices, Mask, lengths_of
from seqsvm.core.compiled import compiled
from seqsvm.letters.positions import UNSPACED_SCRIPTS
from seqsvm.letters.residues import SPACES

_UNCLASSIFIED, _GAP, _LETTER, _DIGIT, _MARK, _UNSPACED, _SYMBOL = range(7)
_INVISIBLE = "\u00ad\u034f\u200c\u200d\u2060\ufe00-\ufe0f\U000e0100-\U000e01ef"
_ASCII_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
_ONE = np.uint64(1)
_LINE_END = ord("\n")

# Each code point's class, filled in as we meet it: classifying all of Unicode would take a second.
_classes = np.zeros(0x110000, np.uint8)
_classes[:128] = _GAP
_classes[list(ascii_letters.encode())] = _LETTER
_classes[list(ascii_digits.encode())] = _DIGIT
_classes[list(punctuation.encode())] = _SYMBOL


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch. Positions count from the start of the batch's first text."""

    spellings: str
    """Each distinct token as it was written, followed by a line end."""
    numbers: Indices
    """For each token, which of the spellings it is."""
    starts: Indices
    ends: Indices
    unspaced: Mask
    """Whether it is a run of characters from a script without spaces."""
    bounds: Indices
    """Text `i` has the tokens `bounds[i]:bounds[i + 1]`."""


def scan(texts: list[str], *, digits: bool, symbols: bool, longest: int) -> Tokens:
    """Cut texts into words, and scripts without spaces into runs of up to `longest` characters."""
    points, is_ascii = _code_points(texts)
    if not is_ascii:
        _classify(points)
    roles = np.arange(_SYMBOL + 1, dtype=np.uint8)
    roles[_DIGIT] = _LETTER if digits else _GAP
    roles[_SYMBOL] = _SYMBOL if symbols else _GAP
    return _tokens(texts, points, _classes, roles, 1 if is_ascii else longest)


def split(texts: list[str]) -> Tokens:
    """Cut texts at white space only, as `str.split` does."""
    points, _ = _code_points(texts)
    return _tokens(texts, points, _spaces_and_letters(), np.arange(_SYMBOL + 1, dtype=np.uint8), 1)


def _code_points(texts: list[str]) -> tuple[Array, bool]:
    """The texts in one array, each followed by a line end, and whether they are all ASCII."""
    joined = "\n".join([*texts, ""])
    return np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32), joined.isascii()


def _tokens(texts: list[str], points: Array, classes: Array, roles: Array, longest: int) -> Tokens:
    """`classes` gives each code point's class, and `roles` the class that each class is treated as."""
    limits = np.cumsum(lengths_of(texts) + 1)
    most = len(points) * longest
    starts, ends, unspaced = np.empty(most, np.int32), np.empty(most, np.int32), np.zeros(most, np.bool_)
    bounds = np.zeros(len(texts) + 1, np.int64)
    _find(points, limits, classes, roles, longest, starts, ends, unspaced, bounds)
    total = int(bounds[-1])
    starts, ends = starts[:total], ends[:total]

    numbers, offsets = np.empty(total, np.int32), np.zeros(total + 1, np.int64)
    slots = np.zeros(2 ** (total + total // 2).bit_length(), np.int32)
    letters = np.empty(int(ends.sum() - starts.sum()) + total, np.uint32)
    used = _number(points, starts, ends, slots, offsets, letters, numbers)
    spellings = letters[:used].tobytes().decode("utf-32-le", "surrogatepass")
    return Tokens(spellings, numbers, starts, ends, unspaced[:total], bounds)


@cache
def _spaces_and_letters() -> Array:
    classes = np.full(len(_classes), _LETTER, np.uint8)
    classes[[ord(space) for space in SPACES]] = _GAP
    return classes


def normalized(text: str, *, lowercase: bool, mask_digits: bool) -> str:
    """One spelling for what reads the same. It holds no space, since spaces join the words of a phrase."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", re.sub(f"[{_INVISIBLE}]", "", text)).replace(" ", "")
    if mask_digits:
        text = text.translate(_ASCII_DIGITS_TO_ZERO) if text.isascii() else re.sub(r"\d", "0", text)
    return text.lower() if lowercase else text


def is_word(token: str) -> bool:
    """Whether a normalised token is a word, and not a symbol or characters of a script without spaces."""
    return (_classes[ord(token[0])] or _class_of(token[0])) in (_LETTER, _DIGIT)


def _classify(points: Array) -> None:
    rare = points[points > 127]
    for point in np.unique(rare[_classes[rare] == _UNCLASSIFIED]).tolist():
        _classes[point] = _class_of(chr(point))


def _class_of(character: str) -> int:
    return next((kind for kind, matches in _class_tests() if matches(character)), _GAP)


@cache
def _class_tests() -> list[tuple[int, Callable[[str], object]]]:
    import regex  # slow to import, and ASCII text never needs it

    patterns = {
        _MARK: rf"[\p{{M}}{_INVISIBLE}\uff9e\uff9f]",  # the last two are half-width voicing marks
        # The modifier letters that these scripts share with others are left out.
        _UNSPACED: rf"(?=[\p{{L}}\p{{Nl}}])(?![\u02b0-\u02ff])[{UNSPACED_SCRIPTS}]",
        _LETTER: r"[\p{L}\p{Nl}]",
        _DIGIT: r"\p{Nd}",
        _SYMBOL: r"[\p{P}\p{S}]",
    }
    return [(kind, regex.compile(pattern).match) for kind, pattern in patterns.items()]


@compiled()
def _find(
    points: Array, limits: Array, classes: Array, roles: Array, longest: int,
    starts: Array, ends: Array, unspaced: Array, bounds: Array,
) -> None:  # fmt: skip
    """Fill in where each token starts and ends. Every text ends in a line end, which stops the inner loops.

    In a script without spaces, each character is a token, and so is each run of up to `longest` of them.
    """
    # Unsigned, since numba checks signed subscripts for counting from the end.
    total, position = 0, np.uint64(0)
    for text in range(len(limits)):
        run = 0  # how many tokens ended with the last character, if that was of an unspaced script
        while position < np.uint64(limits[text]):
            start = position
            role = roles[classes[points[position]]]
            position += _ONE
            if role in (_GAP, _MARK):
                run = 0
                continue
            joins = _LETTER if role == _LETTER else _MARK
            while True:
                following = roles[classes[points[position]]]
                if following != joins and following != _MARK:
                    break
                position += _ONE
            first = total - run
            run = min(run + 1, longest) if role == _UNSPACED else 0
            starts[total], ends[total], unspaced[total] = start, position, run > 0
            total += 1
            for earlier in range(first, first + run - 1):
                starts[total], ends[total], unspaced[total] = starts[earlier], position, True
                total += 1
        bounds[text + 1] = total


@compiled()
def _number(
    points: Array, starts: Array, ends: Array, slots: Array, offsets: Array, letters: Array, numbers: Array
) -> int:
    """Number the distinct tokens through a hash table whose slots hold a number plus one, or 0.

    Spelling `n` is copied to `letters[offsets[n]:offsets[n + 1]]`. Gives how much of `letters` is used.
    """
    distinct = 0
    for token in range(len(starts)):
        start, length = starts[token], ends[token] - starts[token]
        code = 0
        for i in range(length):
            code = (code + points[np.uint64(start + i)]) * 0x2545F4914F6CDD1D
        slot = (code >> 32) & (len(slots) - 1)
        while True:
            number = slots[slot] - 1
            if number < 0:
                number, offset = distinct, offsets[distinct]
                for i in range(length):
                    letters[offset + i] = points[start + i]
                letters[offset + length] = _LINE_END
                distinct += 1
                slots[slot], offsets[distinct] = distinct, offset + length + 1
                break
            offset = offsets[number]
            if offsets[number + 1] - offset == length + 1:
                differences = 0
                for i in range(length):
                    differences |= letters[np.uint64(offset + i)] ^ points[np.uint64(start + i)]
                if differences == 0:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        numbers[token] = number
    used: int = offsets[distinct]
    return used

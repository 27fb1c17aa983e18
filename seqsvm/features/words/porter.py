"""Porter's stemmer (1980), with the amendments that NLTK makes by default, so that the stems are NLTK's.

Importing NLTK takes longer than stemming all of Reuters does. A rule applies if enough of the word stands
before its suffix, by the *measure*: the number of times that a consonant follows a vowel.
"""

import re
from collections.abc import Mapping

_IRREGULAR = {
    **{word: word for word in ("sky", "news", "howe", "proceed", "exceed", "succeed")},
    **{word + ending: word for word in ("inning", "outing", "canning") for ending in ("", "s")},
    "skies": "sky", "dying": "die", "lying": "lie", "tying": "tie",
}  # fmt: skip
_DOUBLE_SUFFIXES = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize", "bli": "ble",
    "entli": "ent", "eli": "e", "ousli": "ous", "fulli": "ful", "ization": "ize", "ation": "ate",
    "ator": "ate", "alism": "al", "iveness": "ive", "fulness": "ful", "ousness": "ous", "aliti": "al",
    "iviti": "ive", "biliti": "ble",
}  # fmt: skip
_DERIVING_SUFFIXES = {
    "icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": "",
}  # fmt: skip
_LAST_SUFFIXES = dict.fromkeys(
    ("al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ou", "ism", "ate",
     "iti", "ous", "ive", "ize"), "",
)  # fmt: skip
_LONGEST_SUFFIX = 7
_VOWEL = re.compile("[aeiou]")
_CONSONANT = re.compile("[^aeiouy]")


def porter_stem(word: str) -> str:
    """The stem of a word in lower case.

    >>> [porter_stem(word) for word in ("ponies", "hopping", "relational", "skies")]
    ['poni', 'hop', 'relat', 'sky']
    """
    if word in _IRREGULAR or len(word) <= 2:
        return _IRREGULAR.get(word, word)
    word = _without_participle(_without_plural(word))
    if word.endswith("y") and len(word) > 2 and _shape(word[:-1]).endswith("C"):
        word = word[:-1] + "i"
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    if word.endswith("logi") and _measure(word[:-3]):
        word = word[:-1]
    word = _replaced(_replaced(word, _DOUBLE_SUFFIXES, 1), _DERIVING_SUFFIXES, 1)
    if word.endswith(("sion", "tion")) and _measure(word[:-3]) > 1:
        return _tidied(word[:-3])
    return _tidied(_replaced(word, _LAST_SUFFIXES, 2))


def _without_plural(word: str) -> str:
    if word.endswith("sses") or (word.endswith("ies") and len(word) != 4):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_participle(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    stem = word.removesuffix("ed" if word.endswith("ed") else "ing")
    if stem == word or "V" not in (shape := _shape(stem)):
        return word
    if stem[-2:-1] == stem[-1] and shape.endswith("C"):
        return stem if stem[-1] in "lsz" else stem[:-1]
    return stem + "e" if stem.endswith(("at", "bl", "iz")) or _is_short(stem) else stem


def _replaced(word: str, replacements: Mapping[str, str], least_measure: int) -> str:
    """Only the longest suffix that the word has is tried."""
    for start in range(max(len(word) - _LONGEST_SUFFIX, 0), len(word) - 1):
        if word[start:] in replacements:
            stem = word[:start]
            return stem + replacements[word[start:]] if _measure(stem) >= least_measure else word
    return word


def _tidied(word: str) -> str:
    """Without a final e, or the second of two final ls."""
    if word.endswith("e") and _measure(word[:-1]) and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word[:-1]) > 1 else word


def _is_short(stem: str) -> bool:
    """Whether it is one syllable with a short vowel, as "hop" is."""
    shape = _shape(stem)
    return shape == "VC" or (shape.count("VC") == 1 and shape.endswith("CVC") and stem[-1] not in "wxy")


def _measure(stem: str) -> int:
    return _shape(stem).count("VC")


def _shape(stem: str) -> str:
    """V for each vowel and C for each consonant. A y is a vowel only after a consonant."""
    shape = _VOWEL.sub("V", _CONSONANT.sub("C", stem))
    while (place := shape.find("y")) >= 0:
        shape = shape.replace("y", "V" if shape[:place].endswith("C") else "C", 1)
    return shape

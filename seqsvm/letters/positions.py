"""The units that windows are measured in: a sequence's letters, or a text's words."""

import re
from collections.abc import Sequence

UNSPACED_SCRIPTS = "".join(
    rf"\p{{scx={script}}}"
    for script in ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")
)
"""The scripts that put no spaces between words, as the inside of a character class of `regex`."""


def position_starts(content: str, kind: str) -> Sequence[int]:
    """Where in the string each position begins.

    A word is what stands between spaces. In a script that has no spaces, each letter counts as a word.

    >>> list(position_starts("MK-v", "protein")), position_starts("No, it is 東京", "text")
    ([0, 1, 2, 3], [0, 4, 7, 10, 11])
    """
    if kind != "text":
        return range(len(content))
    if content.isascii():
        return [word.start() for word in re.finditer(r"\S+", content)]
    import regex  # slow to import, and ASCII text never needs it

    unspaced = rf"[\p{{Lo}}&&[{UNSPACED_SCRIPTS}]]"
    words = regex.finditer(rf"(?V1){unspaced}[\p{{M}}\p{{P}}]*|[\S--{unspaced}]+", content)
    return [word.start() for word in words]

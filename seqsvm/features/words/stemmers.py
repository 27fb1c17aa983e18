"""Porter's stemmer, and NLTK's others."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal

from seqsvm.features.words.porter import porter_stem

Stemmer = Literal[
    "porter", "lancaster", "arabic", "danish", "dutch", "english", "finnish", "french", "german",
    "hungarian", "italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish",
]  # fmt: skip

_LONGEST_WORD = 100  # anything longer is no word, and some stemmers take quadratic time


@cache
def stemmer(name: Stemmer) -> Callable[[str], str]:
    """A function from a word to its stem. It remembers recent words, which every fold meets again.

    >>> stemmer("porter")("rising"), stemmer("german")("häuser")
    ('rise', 'haus')
    """
    stem_of = porter_stem if name == "porter" else _nltk_stemmer(name)

    @lru_cache(maxsize=2**17)
    def stem(word: str) -> str:
        if len(word) > _LONGEST_WORD:
            return word
        return stem_of(word) or word  # a word that is all affixes stays as it is

    return stem


def _nltk_stemmer(name: Stemmer) -> Callable[[str], str]:
    from nltk import stem  # over a second, which only a run that needs it should pay

    function: Callable[[str], str]
    if name == "lancaster":
        function = stem.LancasterStemmer().stem
        function("word")  # it parses its rules on first use, which is not safe on two threads at once
    elif name == "arabic":
        # This one keeps flags from one word to the next, so each word gets a new stemmer.
        return lambda word: stem.snowball.ArabicStemmer().stem(word)
    else:
        function = stem.SnowballStemmer(name).stem
    return function

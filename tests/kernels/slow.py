"""The string kernels straight from their definitions."""

import re
from collections import Counter
from itertools import product

import numpy as np
from hypothesis import strategies

PROTEIN, DNA = "ACDEFGHIKLMNPQRSTVWY", "ACGT"

# Few distinct letters, so that strings share long pieces; and all that a reader may leave in.
_LETTERS = {"protein": "AAAACCCcKWYX*- ", "dna": "AAACCGgTTuN-", "text": "aaabbB \né中😀\x00"}


def strings_in(alphabet, longest=24):
    return strategies.lists(strategies.text(_LETTERS[alphabet], max_size=longest), min_size=1, max_size=5)


def random_strings(seed, number, letters=PROTEIN, shortest=20, longest=80):
    generator = np.random.default_rng(seed)
    return [
        "".join(generator.choice(list(letters), n)) for n in generator.integers(shortest, longest, number)
    ]


def runs(string, alphabet):
    """The stretches that windows may lie in."""
    if alphabet == "text":
        return [string]
    string = re.sub(r"[-.\s\d]", "", string.upper())
    if alphabet == "dna":
        return re.findall(f"[{DNA}]+", string.replace("U", "T"))
    return re.findall(f"[{PROTEIN}]+", string)


def windows(string, length, alphabet):
    return [run[i : i + length] for run in runs(string, alphabet) for i in range(len(run) - length + 1)]


def substrings(string, alphabet):
    return Counter(w for length in range(1, len(string) + 1) for w in windows(string, length, alphabet))


def neighbours(string, k, m, alphabet, letters):
    found = windows(string, k, alphabet)
    return Counter(
        {word: sum(sum(map(str.__ne__, word, w)) <= m for w in found) for word in product(letters, repeat=k)}
    )


def pairs(string, max_distance, alphabet):
    return Counter(
        (w[0], w[-1], d) for d in range(max_distance + 1) for w in windows(string, d + 1, alphabet)
    )


def products(rows, columns, weight=lambda piece: 1):
    return np.array([[sum(weight(s) * n * y[s] for s, n in x.items()) for y in columns] for x in rows], float)

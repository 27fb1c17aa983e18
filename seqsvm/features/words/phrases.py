"""Numbering runs of words."""

import numpy as np

from seqsvm.core.arrays import Array, Indices, Mask
from seqsvm.core.compiled import compiled

SKIPPED = -1
"""In place of a word's number: a filtered word, which a phrase passes over."""
UNKNOWN = -2
"""A word outside the vocabulary, which no phrase crosses."""


class Phrases:
    """A trie in a hash table. A phrase is a shorter phrase, or nothing, and one more word."""

    def __init__(self, longest: int) -> None:
        self.longest = longest
        self.size = 0
        self._keys = np.empty(0, np.int64)  # (the shorter phrase + 1) << 32 | word
        self._slots = np.zeros(1, np.int32)  # a phrase + 1, or 0

    def find(self, words: Indices, alone: Mask, bounds: Indices, *, add: bool) -> Indices:
        """(tokens, longest): the phrases of 1, 2, ... words that end at each token, or -1.

        Tokens that are `alone` join no phrase. Only one thread at a time may `add`.
        """
        found = np.full((len(words), self.longest), -1, np.int32)
        if add and self.size + found.size > len(self._keys):
            self._grow(self.size + found.size)
        size = _walk(words, alone, bounds, self._slots, self._keys, self.size, add, found)
        self.size = max(self.size, size)
        return found

    def names(self, phrases: Indices, words: list[str]) -> list[str]:
        """Each phrase's words, joined by spaces."""
        names = [""] * len(phrases)
        places = np.arange(len(phrases))
        while len(places):
            keys = self._keys[phrases]
            for place, word in zip(places.tolist(), (keys & 0xFFFFFFFF).tolist(), strict=True):
                names[place] = f"{words[word]} {names[place]}" if names[place] else words[word]
            longer = keys >> 32 > 0
            places, phrases = places[longer], (keys[longer] >> 32) - 1
        return names

    def _grow(self, needed: int) -> None:
        keys = np.empty(2 ** needed.bit_length(), np.int64)
        keys[: self.size] = self._keys[: self.size]
        self._keys, self._slots = keys, np.zeros(2 * len(keys), np.int32)
        _rehash(self._slots, keys, self.size)


@compiled(inline="always")
def _slot(slots: Array, keys: Array, key: int) -> int:
    """Where the key is, or else where it would go."""
    slot = (((key ^ (key >> 29)) * 0x2545F4914F6CDD1D) >> 32) & (len(slots) - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@compiled()
def _rehash(slots: Array, keys: Array, size: int) -> None:
    for phrase in range(size):
        slots[_slot(slots, keys, keys[phrase])] = phrase + 1


@compiled()
def _walk(
    words: Array, alone: Array, bounds: Array, slots: Array, keys: Array, size: int, add: bool, found: Array
) -> int:
    """Fill `found`, and give the new number of phrases.

    The phrase of n + 1 words that ends at a token is that of n words at the previous token, extended.
    """
    for text in range(len(bounds) - 1):
        previous = -1
        for token in range(bounds[text], bounds[text + 1]):
            if words[token] == SKIPPED:
                continue
            if words[token] != UNKNOWN:
                longest = 1 if previous < 0 or alone[token] else found.shape[1]
                for earlier_words in range(longest):
                    shorter = found[previous, earlier_words - 1] if earlier_words else -1
                    if earlier_words and shorter < 0:
                        break
                    key = (shorter + 1) << 32 | words[token]
                    slot = _slot(slots, keys, key)
                    if add and not slots[slot]:
                        keys[size] = key
                        size += 1
                        slots[slot] = size
                    found[token, earlier_words] = slots[slot] - 1
            previous = -1 if alone[token] else token
    return size

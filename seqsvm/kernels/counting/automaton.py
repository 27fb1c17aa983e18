"""The suffix automaton of a set of strings (Blumer et al. 1985), which holds all their substrings.

A state stands for the substrings that end at the very same places, and so have the same count in every
string: the suffixes of its longest one, down to one letter more than the state that it links to. The links
form a tree, with the empty string at state 0. There are under two states and three edges for each letter.
"""

import threading

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.compiled import compiled
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.threads import checkpoint, spans
from seqsvm.letters.alphabets import Encoded
from seqsvm.letters.windows import MIXER

_LONGEST, _LINK, _FIRST_EDGE = range(3)  # the columns of a state
_SOURCE, _LETTER, _TARGET, _NEXT_EDGE = range(4)  # of an edge, in a hash table keyed by the first two
BYTES_PER_LETTER = 180
_MOST_LETTERS = 500_000_000  # so that int32 can number the edges


class Automaton:
    """`tails[n]` is the total weight of the lengths above `n`, for every `n` up to the longest string."""

    def __init__(self, codes: Indices, tails: Floats) -> None:
        if len(codes) > _MOST_LETTERS:
            raise Error(f"the substring kernel takes at most {_MOST_LETTERS:,} letters; use spectrum instead")
        if len(codes) > 2**20:
            reserve(
                BYTES_PER_LETTER * len(codes),
                "the substring kernel",
                "use fewer items, or the spectrum kernel",
            )
        self.tails = tails
        self._edges = np.full((3 * len(codes) + len(codes) // 2 + 1, 4), -1, np.int32)
        states = np.empty((2 * len(codes) + 1, 3), np.int32)
        states[0] = 0, -1, -1
        self.size, last = 1, 0
        for piece in spans(len(codes), 2**18):
            checkpoint()
            self.size, last = _extend(codes[piece], states, self._edges, self.size, last)
        self._states = states[: self.size]
        self._local = threading.local()

    def state_weights(self, states: Indices) -> Floats:
        """The total weight of the substrings that each state stands for."""
        longest = self._states[:, _LONGEST]
        weights: Floats = self.tails[longest[self._states[states, _LINK]]] - self.tails[longest[states]]
        return weights

    def match(self, text: Encoded) -> tuple[Sparse, Indices]:
        """An (items, states) matrix of `Σ_s w_s φ_s(item)` over each state's substrings, and with the same
        entries the count of each state's shortest substring.
        """
        if not hasattr(self._local, "entries"):
            self._local.entries = np.zeros(self.size, np.int32)
        ends, room = np.zeros(len(text.starts), np.int32), 4 * len(text.codes)
        while True:
            (columns, counts, parents), sums = np.empty((3, room), np.int32), np.empty(room)
            if _match(
                text.codes, text.starts, self._states, self._edges, self.tails, self._local.entries,
                columns, counts, parents, sums, ends,
            ):  # fmt: skip
                parts = sums[: ends[-1]], columns[: ends[-1]].copy(), ends
                return scipy.sparse.csr_array(parts, (len(ends) - 1, self.size)), counts[: ends[-1]].copy()
            room *= 2


@compiled(inline="always")
def _slot(edges: Indices, state: int, letter: int) -> int:
    """Where this edge is, or else where it would go."""
    mixed = (np.uint64(state) << np.uint64(21) | np.uint64(letter)) * MIXER
    mixed = (mixed ^ (mixed >> np.uint64(32))) * MIXER
    slot = int(np.int64((mixed >> np.uint64(32)) * np.uint64(len(edges)) >> np.uint64(32)))
    while edges[slot, _SOURCE] >= 0 and (edges[slot, _SOURCE] != state or edges[slot, _LETTER] != letter):
        slot = slot + 1 if slot + 1 < len(edges) else 0
    return slot


@compiled()
def _extend(codes: Indices, states: Indices, edges: Indices, size: int, last: int) -> tuple[int, int]:
    """Add letters to the string whose state is `last`. Gives the new `size` and `last`."""
    for letter in codes:
        if letter < 0:
            last = 0
            continue
        state, fresh, slot = last, -1, _slot(edges, last, letter)
        if edges[slot, _SOURCE] < 0:
            fresh, size = size, size + 1
            states[fresh, _LONGEST], states[fresh, _FIRST_EDGE] = states[last, _LONGEST] + 1, -1
        while state >= 0 and edges[slot, _SOURCE] < 0:
            edges[slot, _SOURCE], edges[slot, _LETTER], edges[slot, _TARGET] = state, letter, fresh
            edges[slot, _NEXT_EDGE], states[state, _FIRST_EDGE] = states[state, _FIRST_EDGE], slot
            state = states[state, _LINK]
            slot = _slot(edges, max(state, 0), letter)
        known = edges[slot, _TARGET] if state >= 0 else 0  # the longest suffix that was there before
        if state >= 0 and states[known, _LONGEST] > states[state, _LONGEST] + 1:
            # Only the shorter of that state's substrings end here too, so they get a state of their own.
            whole, known, size = known, size, size + 1
            states[known, _LONGEST], states[known, _FIRST_EDGE] = states[state, _LONGEST] + 1, -1
            states[known, _LINK], states[whole, _LINK] = states[whole, _LINK], known
            edge = states[whole, _FIRST_EDGE]
            while edge >= 0:
                copy = _slot(edges, known, edges[edge, _LETTER])
                edges[copy, _SOURCE], edges[copy, _LETTER] = known, edges[edge, _LETTER]
                edges[copy, _TARGET] = edges[edge, _TARGET]
                edges[copy, _NEXT_EDGE], states[known, _FIRST_EDGE] = states[known, _FIRST_EDGE], copy
                edge = edges[edge, _NEXT_EDGE]
            while state >= 0 and edges[slot, _TARGET] == whole:
                edges[slot, _TARGET] = known
                state = states[state, _LINK]
                slot = _slot(edges, max(state, 0), letter)
        if fresh >= 0:
            states[fresh, _LINK] = known
        last = fresh if fresh >= 0 else known
    return size, last


@compiled(inline="always")
def _follow(states: Indices, edges: Indices, state: int, length: int, letter: int) -> tuple[int, int]:
    """After one more letter: the state and length of the text's longest suffix that the automaton holds."""
    while letter >= 0 and state >= 0:
        slot = _slot(edges, state, letter)
        if edges[slot, _SOURCE] >= 0:
            return int(np.int64(edges[slot, _TARGET])), length + 1
        state = states[state, _LINK]
        length = states[max(state, 0), _LONGEST]
    return 0, 0


@compiled()
def _add_to_ancestors(
    states: Indices, tails: Floats, columns: Indices, counts: Indices, parents: Indices, sums: Floats,
    begin: int, end: int,
) -> None:  # fmt: skip
    """Where a substring occurs, so do its suffixes. Pass each entry's count up the links, and weigh it."""
    for entry in range(end - 1, begin - 1, -1):
        node = columns[entry]
        weight = tails[states[states[node, _LINK], _LONGEST]] - tails[states[node, _LONGEST]]
        sums[entry] += counts[entry] * weight
        if parents[entry] >= 0:
            counts[parents[entry]] += counts[entry]


@compiled()
def _match(
    codes: Indices, starts: Indices, states: Indices, edges: Indices, tails: Floats, entries: Indices,
    columns: Indices, counts: Indices, parents: Indices, sums: Floats, ends: Indices,
) -> bool:  # fmt: skip
    """Fill a CSR matrix with each item's matches, and say whether its arrays had room.

    `entries[state]` is the state's entry in the current row. It is believed only if that entry lies in the
    row and names the state in turn, so it never needs clearing.
    """
    end = 0
    for item in range(len(starts) - 1):
        begin, state, length = end, 0, 0
        for letter in codes[starts[item] : starts[item + 1]]:
            state, length = _follow(states, edges, state, length, letter)
            if not state:
                continue
            # The suffix's state and that state's ancestors get entries, each after its parent's.
            above, missing = state, 0
            while above and not (begin <= entries[above] < end and columns[entries[above]] == above):
                above, missing = states[above, _LINK], missing + 1
            if end + missing > len(columns):
                return False
            node = state
            for entry in range(end + missing - 1, end - 1, -1):
                entries[node], columns[entry], counts[entry], sums[entry] = entry, node, 0, 0.0
                parents[entry] = entry - 1
                node = states[node, _LINK]
            if missing:
                parents[end] = entries[above] if above else -1
            end += missing
            counts[entries[state]] += 1
            sums[entries[state]] -= tails[length] - tails[states[state, _LONGEST]]  # the lengths not matched
        _add_to_ancestors(states, tails, columns, counts, parents, sums, begin, end)
        found, end = end, begin
        for entry in range(begin, found):
            if sums[entry] > 0:
                columns[end], counts[end], sums[end] = columns[entry], counts[entry], sums[entry]
                end += 1
        ends[item + 1] = end
    return True

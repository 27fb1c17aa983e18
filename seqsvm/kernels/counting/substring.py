"""The kernel on substrings of every length (Vishwanathan and Smola 2002), exact and in linear time.

The columns are the states of one side's suffix automaton. That side holds plain counts, and the other holds
weighted ones, since it may match only some of the lengths that a state stands for.
"""

from typing import Annotated, ClassVar, Self

import numpy as np
import scipy.sparse
from pydantic import Field, model_validator

from seqsvm.core.arrays import Floats, Sparse
from seqsvm.core.threads import in_threads
from seqsvm.kernels.counting.automaton import BYTES_PER_LETTER, Automaton
from seqsvm.kernels.counting.base import CountingKernel, CountingPoints, Counts
from seqsvm.letters.alphabets import Encoded, batches
from seqsvm.letters.windows import stack

_LETTERS_PER_BATCH = 2**14


class Substring(CountingKernel[None]):
    """Counts the substrings of every length that two strings share, each weighted by `decay ^ length`.

    `k(x, y) = Σ_s decay^|s| φ_s(x) φ_s(y)`, where `φ_s` counts the substring `s`.

    >>> Substring(normalize=False).gram(["MKV"], ["KVL"]).item()  # K, V and KV
    3.0
    """

    type: ClassVar[str] = "substring"
    phrase: ClassVar[str] = "a substring kernel"

    decay: float = Field(1.0, gt=0, le=1)
    """Below 1, longer substrings count for less."""
    min_length: int = Field(1, ge=1, le=10**9)
    """The shortest substring that counts."""
    max_length: int | None = Field(None, ge=1, le=10**9)
    """The longest. By default there is no limit, which costs no more."""
    weights: tuple[Annotated[float, Field(ge=0, le=1e12)], ...] | None = None
    """In place of `decay` and `max_length`: a weight for each length from `min_length` on."""

    @model_validator(mode="after")
    def _some_length_counts(self) -> Self:
        if self.max_length and self.max_length < self.min_length:
            raise ValueError("max_length should be at least min_length")
        if self.weights is not None and (self.max_length or self.decay != 1):
            raise ValueError("weights takes the place of decay and max_length; give one or the other")
        if self.weights is not None and not any(self.weights):
            raise ValueError("weights should have a number above 0")
        return self

    @property
    def shortest_input(self) -> int:
        unweighted = next((place for place, weight in enumerate(self.weights or ()) if weight), 0)
        return self.min_length + unweighted

    def apply(self, state: None, *inputs: list[str]) -> "SubstringPoints":
        return SubstringPoints(self, inputs[0])

    def tails(self, longest: int) -> Floats:
        """For each n from 0 to `longest`, the total weight of the lengths above n and up to `longest`."""
        by_length = np.zeros(longest + 2)
        counted = by_length[self.min_length : min(self.max_length or longest, longest) + 1]
        if self.weights:
            counted[: len(self.weights)] = self.weights[: len(counted)]
        else:  # normalising would cancel the factor `decay ^ min_length`, which might underflow
            counted[:] = self.decay ** (np.arange(len(counted)) + (0 if self.normalize else self.min_length))
        return np.cumsum(by_length[:0:-1])[::-1].copy()


class SubstringPoints(CountingPoints[Automaton], tag="substrings"):
    stage: Substring

    def scratch_bytes(self) -> int:
        return BYTES_PER_LETTER * int(self.stage.letters_read(self.sequences).sum())

    def _count(self) -> tuple[Counts[Automaton], Floats]:
        texts = self._texts()
        automaton = self._automaton(texts)
        counted = in_threads(lambda text: _own_counts(automaton, text), texts)
        counts = Counts(stack([block for block, _ in counted], automaton.size), automaton)
        return counts, np.concatenate([squares for _, squares in counted])

    def _measure(self) -> Floats:
        def measure(batch: slice) -> Floats:
            text = self.stage.encode(self.sequences[batch])
            return _own_counts(self._automaton([text]), text)[1]

        return np.concatenate(in_threads(measure, batches(self.sequences, _LETTERS_PER_BATCH)))

    def _rows_for(self, columns: Automaton) -> Sparse:
        if (counts := self._counted_in(columns)) is not None:
            sums = counts.data * columns.state_weights(counts.indices)
            return scipy.sparse.csr_array((sums, counts.indices, counts.indptr), counts.shape)
        return stack(in_threads(lambda text: columns.match(text)[0], self._texts()), columns.size)

    def _texts(self) -> list[Encoded]:
        return [self.stage.encode(self.sequences[b]) for b in batches(self.sequences, _LETTERS_PER_BATCH)]

    def _automaton(self, texts: list[Encoded]) -> Automaton:
        longest = max(int(np.diff(text.starts).max(initial=0)) for text in texts)
        return Automaton(np.concatenate([text.codes for text in texts]), self.stage.tails(longest))


def _own_counts(automaton: Automaton, text: Encoded) -> tuple[Sparse, Floats]:
    """The counts and `k(x, x)` of items that the automaton was built from."""
    sums, counts = automaton.match(text)
    items = np.repeat(np.arange(sums.shape[0]), np.diff(sums.indptr))
    squares = np.bincount(items, sums.data * counts, sums.shape[0]).astype(np.float64)
    return scipy.sparse.csr_array((counts, sums.indices, sums.indptr), sums.shape), squares

"""The kinds of evidence that an item belongs among a model's training items. In each, more is better."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse
from seqsvm.core.items import ContextTable
from seqsvm.core.state import State, require
from seqsvm.gram.points import Points
from seqsvm.model.graph import Value


@dataclass(frozen=True, eq=False)
class Observed:
    """What a model worked out on the way to its predictions for a batch of items."""

    read: Mapping[str, Value]
    """What each stage with no input took from the items, by name."""
    outputs: Mapping[str, Value]
    """Each stage's output, by name."""
    learner_input: Points | Matrix | list[str]
    overlaps: Floats | None
    """For a kernel machine, each item's mean kernel value against the items that the machine rests on."""
    scores: Floats
    best: Indices
    """Each item's likeliest category."""


class Clue(State):
    """One kind of evidence."""

    about: ClassVar[str]
    """For people: what is true of an item that this clue finds unfamiliar."""

    @abstractmethod
    def measure(self, observed: Observed) -> Floats:
        """The evidence for each item."""


class TopScore(Clue, tag="top_score"):
    """The highest raw score. Probabilities add up to 1, and so hide that every class said no."""

    about: ClassVar[str] = "every class scores it low"

    def measure(self, observed: Observed) -> Floats:
        top: Floats = observed.scores.max(axis=1)
        return top


class Closeness(Clue, tag="closeness"):
    """How near an item lies to the centre `μ` of the training items: `2 ⟨x, μ⟩ − max(0, |x|² − usual)`.

    Up to a constant that is `−|x − μ|²`, except that an item with few features gains nothing by lying near
    the origin. It is 0 for an item of the usual norm that shares nothing with any training item.

    >>> Closeness(usual=1.0).of(overlaps=np.array([0.25, 0.0, 0.5]), squares=np.array([1.0, 0.5, 9.0]))
    array([ 0.5,  0. , -7. ])
    """

    usual: float
    """The training items' median `|x|²`."""
    centre: Floats | None = None
    """`μ`, for a learner that reads features. Under a kernel it is the mean of the support vectors."""

    about: ClassVar[str] = "it lies far from the training items"

    def measure(self, observed: Observed) -> Floats:
        value = observed.learner_input
        if isinstance(value, Points):
            assert observed.overlaps is not None
            return self.of(observed.overlaps, value.diagonal())
        assert self.centre is not None
        assert not isinstance(value, list)
        rows, squares = comparable_rows(value)
        return self.of(rows @ self.centre, squares)

    def of(self, overlaps: Floats, squares: Floats) -> Floats:
        """From each item's `⟨x, μ⟩` and `|x|²`."""
        closeness: Floats = 2 * overlaps - np.fmax(0, squares - self.usual)
        return closeness


def comparable_rows(rows: Matrix) -> tuple[Matrix, Floats]:
    """Feature rows and their squared norms. Counts grow with length, so sparse rows are scaled to norm 1."""
    if isinstance(rows, np.ndarray):
        return rows, np.square(rows, dtype=np.float64).sum(axis=1)
    counts = rows.astype(np.float64)
    norms = np.sqrt(counts.power(2).sum(axis=1))
    counts.data /= np.repeat(np.where(norms > 0, norms, 1), np.diff(counts.indptr))
    return counts, (norms > 0).astype(np.float64)


class KnownPieces(Clue, tag="known_pieces"):
    """How many known words or k-mers a stage counts for each character of an item.

    A stage passes over what is not in its vocabulary, so to the kernel, gibberish around "the" is just "the".
    """

    stage: str

    about: ClassVar[str] = "little of it is in the model's vocabulary"

    def measure(self, observed: Observed) -> Floats:
        texts, counts = observed.read[self.stage], observed.outputs[self.stage]
        assert isinstance(texts, list)
        assert not isinstance(counts, list | Points | ContextTable)
        return per_character(counts.sum(axis=1).astype(np.float64), texts)


def per_character(pieces: Floats, texts: list[str]) -> Floats:
    """Each text's `pieces` over its length. Spaces are not counted, so that layout does not matter."""
    lengths = np.array([len(text) - text.count(" ") for text in texts])
    rates: Floats = pieces / np.maximum(lengths, 1)
    return rates


class MatchInClass(Clue, tag="match_in_class"):
    """An item's strongest match, in bits, with a training item of its likeliest class."""

    stage: str
    """The kernel whose points give the `matches`."""
    members: Sparse
    """Boolean (training items, categories)."""

    about: ClassVar[str] = "it has no homologue in its likeliest class"

    def measure(self, observed: Observed) -> Floats:
        points = observed.outputs[self.stage]
        assert isinstance(points, Points)
        matches = points.matches()
        assert matches is not None
        return self.of(matches, observed.best)

    def of(self, matches: Sparse, best: Indices) -> Floats:
        """From (items, training items) matches, and each item's likeliest class."""
        require(matches.shape[1] == self.members.shape[0], "its matches do not fit its training items")
        pairs, strongest = scipy.sparse.coo_array(matches), np.zeros(len(best))
        if pairs.nnz:  # scipy gives no array for an empty index
            np.maximum.at(strongest, pairs.row, pairs.data * self.members[pairs.col, best[pairs.row]])
        return strongest

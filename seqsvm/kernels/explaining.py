"""How a kernel accounts for its part of a model's score.

A kernel machine's score is a bias plus `f(x) = Σ_i c_i k(x_i, x)`. A kernel over other kernels may `split`
that into one term for each of its inputs. Any other gives a `TermExplainer`, which breaks its term down in
one of five forms: by support vector, training item, feature column, letter, or piece (such as a k-mer).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic

import numpy as np
from typing_extensions import TypeVar

from seqsvm.core.arrays import Floats, Sparse
from seqsvm.core.memory import pieces_needed
from seqsvm.gram.fill import cross_in_pieces
from seqsvm.gram.points import MOST_WEIGHTS, Points, Weights

OwnPoints = TypeVar("OwnPoints", bound=Points, default=Any)


@dataclass(frozen=True, eq=False)
class ScoreTerm(Generic[OwnPoints]):
    """`Σ_i coefficients[output, i] k(support[i], x)`, for one kernel.

    A model file holds either the support vectors or the `weights` that they fold into, and so does this.
    """

    coefficients: Sparse
    support: OwnPoints | None
    weights: Weights | None = None
    ids: list[str] | None = None
    """The support vectors' ids, if they are known."""
    precise: bool = True
    """Whether prediction computes kernel values in float64."""
    room: int = field(default_factory=lambda: 2 * MOST_WEIGHTS // pieces_needed(16 * MOST_WEIGHTS))
    """How many weights its explainer may keep. The parts of a sum share the sum's room."""

    def __post_init__(self) -> None:
        if (self.support is None) == (self.weights is None):
            raise ValueError("a term should have either support vectors or weights")

    def coefficients_of(self, output: int) -> Floats:
        return self.coefficients[[output]].toarray().ravel()


@dataclass(frozen=True, eq=False)
class TermSplit:
    """A term as `scale(x) × Σ_j terms[j](x)`, with one term for each input, or None where it is 0."""

    terms: list[ScoreTerm | None]
    scale: Callable[[Points], Floats] | None = None
    """Each item's factor, from its points under the kernel that was split. By default 1."""


@dataclass(frozen=True, eq=False)
class BySupportVector:
    values: Floats


@dataclass(frozen=True, eq=False)
class ByTrainingItem:
    """One value for each of the items that the kernel was fitted to."""

    unit: str
    """What they are to the kernel, in the plural, such as "homologues"."""
    values: Floats


@dataclass(frozen=True, eq=False)
class ByColumn:
    """One value for each column of the features that the kernel reads."""

    values: Floats


@dataclass(frozen=True, eq=False)
class ByLetter:
    """One value for each character of an item's string, as the user gave it."""

    values: Floats


@dataclass(frozen=True, eq=False)
class ByPiece:
    """Values of things that the kernel names itself."""

    unit: str
    """What they are, in the plural, such as "k-mers"."""
    names: list[str]
    values: Floats


Breakdown = BySupportVector | ByTrainingItem | ByColumn | ByLetter | ByPiece


class TermExplainer(ABC):
    """Takes one kernel's term apart."""

    about: ClassVar[str]
    """A sentence on how to read the numbers of `heaviest`."""
    needs_column_names: ClassVar[bool] = False
    """Whether it is of use only if people can read the columns of the kernel's input."""

    @abstractmethod
    def heaviest(self, output: int, top: int) -> Breakdown:
        """What counts most for and against an output, whatever the item: at least `top` of each."""

    @abstractmethod
    def contributions(self, batch: Points, row: int, output: int) -> Breakdown:
        """Values that add up to the term at one item. A batch's items are asked about one after another."""


class SupportExplainer(TermExplainer):
    """Suits any kernel: each support vector contributes `c_i k(x_i, x)`."""

    about = "A support vector is a training item; its weight multiplies its similarity."

    def __init__(self, term: ScoreTerm, support: Points) -> None:
        self._term, self._support = term, support

    def heaviest(self, output: int, top: int) -> BySupportVector:
        return BySupportVector(self._term.coefficients_of(output))

    def contributions(self, batch: Points, row: int, output: int) -> BySupportVector:
        values = similarities(batch.take(np.array([row])), self._support, self._term.precise)
        return BySupportVector(values * self._term.coefficients_of(output))


class UndividedExplainer(TermExplainer):
    """For a kernel that folded its support vectors into weights, but does not say how to read those."""

    about = "A kernel that kept neither support vectors nor readable weights lists nothing."

    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def heaviest(self, output: int, top: int) -> ByPiece:
        return ByPiece("kernels", [], np.zeros(0))

    def contributions(self, batch: Points, row: int, output: int) -> ByPiece:
        scores = batch.take(np.array([row])).score(self._weights)
        return ByPiece("kernels", ["the whole kernel"], scores[:, output])


def similarities(item: Points, reference: Points | None, precise: bool) -> Floats:
    """The kernel between one item and each training item, in the precision that prediction uses."""
    if not reference:
        return np.zeros(0)
    block = np.empty((1, len(reference)), np.float64 if precise else np.float32)
    cross_in_pieces(item, reference, block, pieces_needed(reference.least_cross_bytes()))
    return block.ravel().astype(np.float64)

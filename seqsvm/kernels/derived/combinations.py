"""Sums and products of kernels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf, sqrt
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import scipy.sparse
from pydantic import Field, model_validator

from seqsvm.core.arrays import Floats, Mask, Matrix, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.stage import Flow
from seqsvm.core.state import require, size_in_bytes
from seqsvm.core.wording import count as counted
from seqsvm.core.wording import listed
from seqsvm.gram.points import (
    MOST_WEIGHTS,
    DerivedPoints,
    ExplicitPoints,
    FoldablePoints,
    Points,
    Term,
    Weights,
)
from seqsvm.gram.terms import fill_by_terms
from seqsvm.kernels.base import Kernel
from seqsvm.kernels.derived.maps import refusing_overflow
from seqsvm.kernels.explaining import ScoreTerm, TermSplit
from seqsvm.kernels.linear import VectorPoints

Numbers = Annotated[tuple[Annotated[float, Field(ge=0, le=1e12)], ...], Field(min_length=1)]


class Combination(Kernel[None, Points]):
    reads: ClassVar[tuple[Flow, ...]] = (Flow.KERNEL,)
    many_inputs: ClassVar[bool] = True

    kernels: tuple[Kernel, ...] = Field((), exclude=True)
    """In Python, the kernels to combine."""

    def operands(self) -> tuple[Kernel, ...]:
        return self.kernels


class Sum(Combination):
    """A weighted sum of kernels, which sees all that any of them sees.

    `k(x, y) = Σ_j weights[j] k_j(x, y)`.

    >>> from seqsvm.kernels import Cosine, Linear
    >>> Sum(kernels=[Linear(), Cosine()], weights=[1, 10]).gram([[2, 0]]).item()
    14.0
    """

    type: ClassVar[str] = "sum"

    weights: Numbers | Literal["auto", "search"] | None = None
    """One for each input. By default they are equal and add up to 1. `search` chooses the mix by
    cross-validation and drops the inputs that do not help; `auto` learns it by kernel alignment."""

    @model_validator(mode="after")
    def _one_weight_each(self) -> Self:
        if isinstance(self.weights, tuple) and not any(self.weights):
            raise ValueError("weights should have a number above 0")
        if isinstance(self.weights, tuple) and len(self.kernels) not in (0, len(self.weights)):
            raise ValueError(self._mismatch(len(self.weights), len(self.kernels)))
        return self

    @property
    def learns_from_labels(self) -> bool:
        return self.weights == "auto"

    @property
    def searches_inputs(self) -> bool:
        return self.weights == "search"

    def apply(self, state: None, *inputs: Points) -> "SumPoints":
        if isinstance(self.weights, str):
            raise Error(
                f"`weights: {self.weights}` learns from labels, so it works only in a model; give numbers"
            )
        self.check_inputs(len(inputs))
        return SumPoints(inputs, self.weights or (1 / len(inputs),) * len(inputs))

    def split(self, state: None, term: "ScoreTerm[SumPoints]") -> TermSplit:
        parts: list[ScoreTerm | None] = []
        whole: ScoreTerm = term
        if term.support is not None:
            room = term.room // sum(weight > 0 for weight in term.support.weights)
            for support, weight in zip(term.support.parts, term.support.weights, strict=True):
                part = replace(whole, support=support, coefficients=term.coefficients * weight, room=room)
                parts.append(part if weight else None)
        elif term.weights is not None:
            for place, weights in enumerate(SumWeights.expect(term.weights).parts):
                unused = isinstance(self.weights, tuple) and not self.weights[place]
                parts.append(None if unused else replace(whole, weights=weights))
        return TermSplit(parts)

    def in_words(self, inputs: Sequence[str], supplied: Mapping[str, object]) -> str:
        if not isinstance(self.weights, tuple):
            return f"the {'weighted sum' if self.weights else 'mean'} of {listed(inputs)}"
        if len(inputs) == 1:
            return f"{inputs[0]}, multiplied by {self.weights[0]:.3g}"
        weights = [f"{weight:.3g}" for weight in self.weights]
        return f"the sum, with weights {listed(weights)}, of {listed(inputs)}"

    def check_inputs(self, count: int) -> None:
        if isinstance(self.weights, tuple) and len(self.weights) != count:
            raise Error(self._mismatch(len(self.weights), count))

    @staticmethod
    def _mismatch(weights: int, kernels: int) -> str:
        return f"the sum has {counted(weights, 'weight')} for {counted(kernels, 'kernel')}; give one for each"


class Product(Combination):
    """The product of kernels, under which items are alike only if every one of them says so.

    `k(x, y) = Π_j k_j(x, y)`.

    >>> from seqsvm.kernels import Linear
    >>> Product(kernels=[Linear(), Linear()]).gram([[1, 2]]).item()
    25.0
    """

    type: ClassVar[str] = "product"
    phrase: ClassVar[str] = "the product"

    def apply(self, state: None, *inputs: Points) -> "ProductPoints":
        return ProductPoints(inputs)


class SumWeights(Weights, tag="sum_weights"):
    parts: tuple[Weights, ...]
    """One for each part of the sum, already multiplied by that part's weight: the scores just add up."""


class SumPoints(DerivedPoints, ExplicitPoints, FoldablePoints, tag="summed"):
    weights: tuple[float, ...]

    def combine(self, blocks: list[Floats], rows: list[Floats], columns: list[Floats], out: Floats) -> None:
        np.multiply(blocks[0], self.weights[0], out=out)
        for block, weight in zip(blocks[1:], self.weights[1:], strict=True):
            out += block * weight

    def terms(self, room: float = inf) -> list[Term]:
        return [
            replace(term, weight=weight * term.weight)
            for part, weight in zip(self.parts, self.weights, strict=True)
            if weight
            for term in part.terms(room)
        ]

    def gram(self, out: Floats) -> None:
        fill_by_terms(self, out)

    def scratch_bytes(self) -> int:
        """That of the largest part, since a Gram matrix is filled with one part at a time."""
        parts = zip(self.parts, self.weights, strict=True)
        return max(part.scratch_bytes() for part, weight in parts if weight)

    def least_cross_bytes(self) -> int:
        return super().scratch_bytes()

    def blank(self) -> Mask:
        blanks = [part.blank() for part, weight in zip(self.parts, self.weights, strict=True) if weight]
        blank: Mask = np.logical_and.reduce(blanks)
        return blank

    @property
    def explicit(self) -> bool:
        return all(part.explicit for part in self.parts)

    def features(self) -> Matrix:
        blocks = [part.features() * sqrt(w) for part, w in zip(self.parts, self.weights, strict=True)]
        dense = [block for block in blocks if isinstance(block, np.ndarray)]
        if len(dense) == len(blocks):
            return np.hstack(dense)
        sparse: list[Sparse] = [scipy.sparse.csr_array(block) for block in blocks]
        return scipy.sparse.hstack([block.astype(np.float32, copy=False) for block in sparse], format="csr")

    def joined(self) -> Points | None:
        """A sum of dot products of sparse rows is the dot product of the rows side by side."""
        if all(isinstance(part, VectorPoints) and scipy.sparse.issparse(part.matrix) for part in self.parts):
            return VectorPoints(self.features())
        return None

    def collapse(self, coefficients: Sparse) -> SumWeights | None:
        folded: dict[int, Weights] = {}
        # Parts with no explicit features are likeliest to decline, so they are asked first.
        for place in sorted(range(len(self.parts)), key=lambda place: self.parts[place].explicit):
            weights = self.parts[place].collapse(coefficients * self.weights[place])
            if weights is None or size_in_bytes([*folded.values(), weights]) > 8 * MOST_WEIGHTS:
                return None
            folded[place] = weights
        return SumWeights(tuple(folded[place] for place in sorted(folded)))

    def score(self, weights: Weights) -> Floats:
        parts = zip(self.parts, SumWeights.expect(weights).parts, strict=True)
        scores: Floats = np.sum([part.score(own) for part, own in parts], axis=0)
        return scores

    def check(self) -> None:
        super().check()
        require(len(self.weights) == len(self.parts), "a sum should have one weight for each part")
        require(min(self.weights) >= 0 and any(self.weights), "a sum's weights are out of range")


class ProductPoints(DerivedPoints, tag="multiplied"):
    def combine(self, blocks: list[Floats], rows: list[Floats], columns: list[Floats], out: Floats) -> None:
        out[...] = blocks[0]
        with refusing_overflow(
            "the product of kernels overflows; normalize them, or standardize the features"
        ):
            for block in blocks[1:]:
                out *= block

    def blank(self) -> Mask:
        """An item is blank too if one factor finds nothing in it and is 0, which makes the product 0."""
        erased: Mask = np.any([part.blank() & (part.diagonal() == 0) for part in self.parts], axis=0)
        return super().blank() | erased

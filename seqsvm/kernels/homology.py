"""The homology kernel: sequences are alike if a search finds them the same relatives."""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse
from seqsvm.core.items import take
from seqsvm.core.stage import Flow, Kind
from seqsvm.core.state import remembered, require
from seqsvm.gram.points import ExplicitPoints, FoldablePoints, Points, Weights
from seqsvm.homology.database import Database
from seqsvm.homology.hits import NO_HIT
from seqsvm.homology.scoring import molecule_of
from seqsvm.kernels.base import Kernel
from seqsvm.kernels.explaining import ByTrainingItem, ScoreTerm, TermExplainer
from seqsvm.kernels.linear import FeatureExplainer, LinearWeights, VectorPoints
from seqsvm.letters.residues import Alphabet

_BITS_PER_UNIT = 5
_LEAST_LENGTH = 2.5  # that of a row with one hit, 56 bits above the floor


class Homology(Kernel[Database, list[str]]):
    """The cosine between two sequences' hits in a search of the training set. It finds shared relatives.

    A sequence's row holds `log(1 + (bits − min_bits) / 5)` for each training sequence that it hits, itself
    included. The row is scaled to length 1, unless its hits are so few and weak that they may be chance: a
    row shorter than 2.5 is divided by 2.5. A sequence with no hit has no features.

    >>> ras = "MTEYKLVVVGAGGVGKSALTIQLIQNHFVDEYDPTIEDSYRKQVVIDGETCLLDILDTAG"
    >>> albumin = "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGEENFKALVLIAFAQYLQQCPF"
    >>> Homology().gram([ras.replace("V", "I")], [ras, albumin]).round(2).tolist()
    [[1.0, 0.0]]
    """

    type: ClassVar[str] = "homology"
    why_blank: ClassVar[str] = NO_HIT
    phrase: ClassVar[str] = "a cosine kernel of local-alignment bit scores against the training sequences"
    quoted: ClassVar[tuple[str, ...]] = ("min_bits",)
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    alphabet: Alphabet = "protein"
    """What the letters are. In a pipeline it is `data.kind` unless set here."""
    min_bits: float = Field(default=30.0, ge=0, le=1e6)
    """Only the part of a bit score above this counts."""

    @property
    def learns_from_items(self) -> bool:
        return True

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        stage = super().in_pipeline(kind, seed)
        return stage.replace(alphabet=molecule_of(stage.alphabet))

    def fit(self, *inputs: list[str]) -> Database:
        return Database.of(inputs[0], self.alphabet)

    def apply(self, state: Database, *inputs: list[str]) -> "HitPoints":
        hits = state.search(inputs[0], least_bits=self.min_bits)
        hits = hits.take(hits.bits > self.min_bits)
        return HitPoints(hits.matrix(hits.bits.astype(np.float32)), self.min_bits)

    def explainer(self, state: Database, term: ScoreTerm) -> TermExplainer:
        return _HitExplainer(term)


class HitPoints(ExplicitPoints, FoldablePoints, tag="homology_hits"):
    """Sequences, as their hits in the training set."""

    bits: Sparse
    """(items, training sequences)."""
    min_bits: float

    def __len__(self) -> int:
        return int(self.bits.shape[0])

    def take(self, rows: Indices) -> Self:
        return replace(self, bits=take(self.bits, rows))

    def diagonal(self) -> Floats:
        return self._vectors.diagonal()

    def cross(self, other: Self, out: Floats) -> None:
        self._vectors.cross(other._vectors, out)

    def cross_leading(self, other: Self, out: Floats) -> None:
        self._vectors.cross_leading(other._vectors, out)

    def gram(self, out: Floats) -> None:
        self._vectors.gram(out)

    def matches(self) -> Sparse:
        return self.bits

    def features(self) -> Matrix:
        return self._vectors.matrix

    def collapse(self, coefficients: Sparse) -> LinearWeights | None:
        return self._vectors.collapse(coefficients)

    def score(self, weights: Weights) -> Floats:
        return self._vectors.score(weights)

    def check(self) -> None:
        require(self.bits.has_canonical_format, "a sequence lists a hit twice")
        require((self.bits.data >= np.float32(self.min_bits)).all(), "a hit scores less than its floor")

    @remembered
    def _vectors(self) -> VectorPoints:
        rows = self.bits.astype(np.float64)
        rows.data = np.log1p(np.maximum(rows.data - self.min_bits, 0) / _BITS_PER_UNIT)
        lengths = np.sqrt(VectorPoints(rows).diagonal())
        rows.data /= np.repeat(np.maximum(lengths, _LEAST_LENGTH), np.diff(rows.indptr))
        return VectorPoints(rows)


class _HitExplainer(TermExplainer):
    """The kernel is a dot product of rows whose columns are training sequences, so each has a weight."""

    about = "A homologue is a training sequence; its weight counts for every sequence that hits it."

    def __init__(self, term: ScoreTerm) -> None:
        self._by_column = FeatureExplainer(term)

    def heaviest(self, output: int, top: int) -> ByTrainingItem:
        return ByTrainingItem("homologues", self._by_column.heaviest(output, top).values)

    def contributions(self, batch: Points, row: int, output: int) -> ByTrainingItem:
        return ByTrainingItem("homologues", self._by_column.contributions(batch, row, output).values)

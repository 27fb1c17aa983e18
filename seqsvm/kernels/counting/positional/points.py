"""Strings under the positional kernel: the sum of one kernel for each length of k-mer."""

from dataclasses import replace
from functools import partial
from math import inf, sqrt
from typing import Self

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.items import take
from seqsvm.core.memory import reserve
from seqsvm.core.state import remembered, require
from seqsvm.core.threads import in_threads
from seqsvm.gram.engine import inverse_norms
from seqsvm.gram.points import MOST_WEIGHTS, ExplicitPoints, FoldablePoints, Term, Weights
from seqsvm.gram.terms import TermwisePoints
from seqsvm.kernels.counting.base import FEW_BYTES
from seqsvm.kernels.counting.positional.lengths import PlacedPoints, SubstitutedPoints
from seqsvm.kernels.counting.positional.placing import MOST_WORDS, PlacingKernel, placing
from seqsvm.kernels.counting.weights import WindowWeights, add_to_weights
from seqsvm.letters.windows import WindowColumns


class PlacedWeights(WindowWeights, tag="placed_weights"):
    """The keys are those of `Placing`, and a weight is what one share adds."""

    def columns(self, stage: PlacingKernel) -> WindowColumns:
        """Finds each placed word's row."""
        if stage not in self._columns:
            self._columns[stage] = WindowColumns(placing(stage).shapes, self.keys)
        return self._columns[stage]

    @remembered
    def _columns(self) -> dict[PlacingKernel, WindowColumns]:
        return {}


class PositionalPoints(TermwisePoints, ExplicitPoints, FoldablePoints, tag="positional"):
    stage: PlacingKernel
    sequences: list[str]
    vectors: Floats | None
    """With a substitution matrix, the vector that each letter stands for."""

    def __len__(self) -> int:
        return len(self.sequences)

    def take(self, rows: Indices) -> Self:
        taken = replace(self, sequences=take(self.sequences, rows))
        for own, theirs in zip(self.lengths, taken.lengths, strict=True):
            if own.scratch.squares is not None:
                theirs.scratch.squares = own.scratch.squares[rows]
        return taken

    def diagonal(self) -> Floats:
        squares = np.array([part.diagonal() for part in self.lengths])
        diagonal: Floats = (
            (squares > 0).mean(axis=0) if self.stage.normalize else squares.sum(axis=0) / self.stage.shift**2
        )
        return diagonal

    def terms(self, room: float = inf) -> list[Term]:
        return [Term(part, scales=self.scales(part)) for part in self.lengths]

    def summands(self) -> list[PlacedPoints]:
        return self.lengths

    @remembered
    def lengths(self) -> list[PlacedPoints]:
        """The same items under the kernel of each length, from 1."""
        stage = self.stage.replace(normalize=False)
        if self.vectors is not None:
            return [SubstitutedPoints(stage, self.sequences, 1, self.vectors)]
        return [PlacedPoints(stage, self.sequences, length) for length in range(1, stage.k + 1)]

    def scales(self, part: PlacedPoints) -> Floats:
        """What each item's shares of one length are multiplied by."""
        if self.stage.normalize:
            return inverse_norms(part.diagonal()) / sqrt(self.stage.k)
        return np.full(len(self), 1 / self.stage.shift)

    @property
    def precise(self) -> bool:
        return not self.stage.normalize

    def content(self) -> list[str]:
        return self.sequences

    def features(self) -> Sparse:
        if (size := self.total_scratch_bytes()) > FEW_BYTES:
            reserve(size, "listing the positional kernel's features", "set its span, or a smaller k")
        blocks = []
        for part in self.lengths:
            rows = part.features()
            values = (rows.data * np.repeat(self.scales(part), np.diff(rows.indptr))).astype(np.float32)
            blocks.append(scipy.sparse.csr_array((values, rows.indices, rows.indptr), rows.shape))
            part.drop_scratch()
        return scipy.sparse.csr_array(scipy.sparse.hstack(blocks, "csr")).sorted_indices()

    def collapse(self, coefficients: Sparse) -> PlacedWeights | None:
        return self.fold(coefficients, MOST_WEIGHTS)

    def fold(
        self, coefficients: Sparse, room: float, only: WindowColumns | None = None
    ) -> PlacedWeights | None:
        """The weights of `only` these placed words or of all, unless they take over `room` numbers.

        Items are counted a batch at a time, and their counts are not kept.
        """
        columns, outputs = only or self.lengths[0].new_columns(), coefficients.shape[0]
        sums = np.zeros((columns.size, outputs))
        for part in self.lengths:
            by_item = scipy.sparse.csr_array(coefficients.T * self.scales(part)[:, None])
            for batch in part.batches():
                counts = part.count(batch, columns, learn=only is None)
                if columns.size * (outputs + 2) > room:
                    return None
                if columns.size > len(sums):
                    sums = np.pad(sums, [(0, columns.size * 3 // 2 - len(sums)), (0, 0)])
                add_to_weights(counts.indptr, counts.indices, counts.data, by_item[batch].toarray(), sums)
        return PlacedWeights(columns.keys().copy(), self.lengths[0].spread(sums[: columns.size].copy()))

    def score(self, weights: Weights) -> Floats:
        weights = PlacedWeights.expect(weights)
        columns, scores = weights.columns(self.stage), np.zeros((len(self), weights.matrix.shape[1]))

        def score_batch(part: PlacedPoints, batch: slice) -> Floats:
            sums: Floats = part.count(batch, columns) @ weights.matrix
            return sums

        for part in self.lengths:
            by_batch = in_threads(partial(score_batch, part), part.batches())
            scores += np.concatenate(by_batch) * self.scales(part)[:, None]
        return scores

    def check(self) -> None:
        require(self.stage.radix**self.stage.k < MOST_WORDS, "the positional kernel's k is out of range")
        if self.vectors is not None:
            fit = self.stage.k == 1 and self.vectors.ndim == 2 and len(self.vectors) == self.stage.radix
            require(fit, "the letters' vectors do not fit the positional kernel")

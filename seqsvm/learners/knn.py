"""Nearest neighbours by kernel distance, `r² = k(x, x) + k(y, y) − 2 k(x, y)`."""

from dataclasses import replace
from typing import ClassVar, Literal, Self

import numpy as np
import scipy.sparse
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.compiled import compiled
from seqsvm.core.state import require
from seqsvm.core.threads import checkpoint, in_threads, spans
from seqsvm.gram.sources import GramSource, MatrixGram
from seqsvm.learners.base import Learner, Needs
from seqsvm.learners.machine import Machine
from seqsvm.learners.training_rows import with_features
from seqsvm.tasks.base import Target, TaskName

_CELLS_PER_PIECE = 2**21


class KNN(Learner):
    """The vote of the nearest training items, or for regression their mean."""

    type: ClassVar[str] = "knn"
    label: ClassVar[str] = "kNN"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel", "regression")

    k: int = Field(default=5, ge=1)
    """How many neighbours vote. Of equally distant items, the earlier is nearer."""
    weights: Literal["similarity", "uniform"] = "similarity"
    """`similarity` weighs each vote by the cosine under the kernel, or by 0 if that is negative."""

    def needs(self) -> Needs:
        return Needs(single_pass=True)

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Machine:
        kept = with_features(inputs, rows)
        values = target.values.reshape(len(rows), -1)
        return Neighbours(
            support=rows[kept],
            diagonal=inputs.diagonal[rows[kept]],
            answers=scipy.sparse.csr_array(values[kept]).astype(np.float64),
            mean=values.mean(axis=0),
            offset=0.0 if target.task == "regression" else 0.5,
            k=min(self.k, len(kept)),
            weighted=self.weights == "similarity",
        )


class Neighbours(Machine, tag="neighbours"):
    """The weighted mean of the neighbours' (support, outputs) `answers`, less `offset`.

    An item that resembles none of its neighbours gets the `mean` of all the training items.
    """

    support: Indices
    diagonal: Floats
    answers: Sparse
    mean: Floats
    offset: float
    k: int
    weighted: bool

    def outputs(self, inputs: GramSource, rows: Indices) -> Floats:
        out = np.empty((len(rows), len(self.mean)))
        if isinstance(inputs, MatrixGram):  # read in place: copying a block costs more than searching it
            require(self.support.max() < inputs.shape[1], "the kernel matrix has too few columns")
            self._vote(inputs.matrix, rows, self.support, out)
            return out
        for strip, block in inputs.strips(rows, self.support):
            checkpoint()
            whole = np.arange(block.shape[0]), np.arange(block.shape[1])
            self._vote(block, *whole, out[strip])
        return out

    def _vote(self, matrix: Floats, rows: Indices, columns: Indices, out: Floats) -> None:
        rows, columns = rows.astype(np.intp), columns.astype(np.intp)
        halves = self.diagonal / 2

        def fill(piece: slice) -> None:
            nearest = np.zeros((len(rows[piece]), self.k), np.intp)
            _find_nearest(matrix, rows[piece], columns, halves, nearest)
            weights = np.ones(nearest.shape)
            if self.weighted:  # an item's own norm is common to its votes, and cancels
                norms = np.sqrt(np.maximum(self.diagonal[nearest], 0))
                similarity = np.maximum(matrix[rows[piece, None], columns[nearest]], 0)
                weights = np.divide(similarity, norms, out=np.zeros(nearest.shape), where=norms > 0)
            starts = np.arange(0, nearest.size + 1, self.k)
            votes = scipy.sparse.csr_array(
                (weights.ravel(), nearest.ravel(), starts), shape=(len(nearest), len(columns))
            )
            total = weights.sum(axis=1, keepdims=True)
            out[piece] = self.mean
            np.divide((votes @ self.answers).toarray(), total, out=out[piece], where=total > 0)
            out[piece] -= self.offset

        in_threads(fill, spans(len(rows), _CELLS_PER_PIECE // max(len(columns), len(self.mean)) + 1))

    def columns(self) -> Indices:
        return self.support

    def compacted(self) -> Self:
        return replace(self, support=np.arange(len(self.support)))

    def check(self) -> None:
        items, outputs = self.answers.shape
        require(
            self.support.shape == self.diagonal.shape == (items,), "the neighbours' arrays differ in length"
        )
        require(self.mean.shape == (outputs,), "the neighbours' outputs differ in number")
        require(1 <= self.k <= items and self.support.min() >= 0, "the neighbours are out of range")


@compiled()
def _find_nearest(matrix: Floats, rows: Indices, columns: Indices, halves: Floats, nearest: Indices) -> None:
    """For each row, the positions in `columns` with the least `k(y, y) / 2 − k(x, y)`, nearest first."""
    last = nearest.shape[1] - 1
    distances = np.empty(last + 1)
    for item in range(len(rows)):
        row, found = matrix[rows[item]], nearest[item]
        for rank in range(last + 1):
            distances[rank] = np.inf
        limit = np.inf
        for position in range(len(columns)):
            distance = halves[position] - row[np.uintp(columns[position])]
            if distance < limit:
                rank = min(position, last)
                while rank > 0 and distances[rank - 1] > distance:
                    distances[rank], found[rank] = distances[rank - 1], found[rank - 1]
                    rank -= 1
                distances[rank], found[rank] = distance, position
                limit = distances[last]

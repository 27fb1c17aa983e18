"""Nearest neighbours by kernel distance, `r² = k(x, x) + k(y, y) − 2 k(x, y)`."""

from typing import ClassVar, Literal

import numpy as np
import scipy.sparse
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Sparse, dense
from seqsvm.core.compiled import compiled
from seqsvm.core.errors import Error
from seqsvm.core.state import require
from seqsvm.core.threads import checkpoint, in_threads, strips
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner, Needs
from seqsvm.learners.machine import Summary, SupportMachine
from seqsvm.learners.terms import InputNames, Terms
from seqsvm.learners.training_rows import with_features
from seqsvm.tasks.base import Target, TaskName

_PROBE_ROWS = 20


class KNN(Learner[GramSource]):
    """The vote of the nearest training items, or for regression their mean.

    Nearness is the distance under the kernel, `r² = k(x, x) + k(y, y) − 2 k(x, y)`. A category's score is
    its share of the vote, less ½.

    >>> import numpy as np
    >>> x = np.array([[1.0], [2.0], [8.0], [9.0]])
    >>> fitted = KNN(k=2).fit(x @ x.T, ["low", "low", "high", "high"])
    >>> fitted.predict([[3.0], [7.0]] @ x.T).tolist()
    ['low', 'high']
    """

    type: ClassVar[str] = "knn"
    phrase: ClassVar[str] = "a k-nearest-neighbours model"
    quoted: ClassVar[tuple[str, ...]] = ("k",)
    label: ClassVar[str] = "kNN"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel", "regression")

    k: int = Field(default=5, ge=1)
    """How many neighbours vote. Of equally distant items, the earlier is nearer."""
    weights: Literal["similarity", "uniform"] = "similarity"
    """`similarity` weighs each vote by the cosine under the kernel, or by 0 if that is negative."""

    def needs(self) -> Needs:
        return Needs(single_pass=True)

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> "Neighbours":
        kept = with_features(inputs, rows)
        if target.task.numeric:
            answers, mean = scipy.sparse.csr_array(target.values[:, None]), target.values.mean(keepdims=True)
        else:
            answers, mean = target.members, target.sizes / len(rows)
        return Neighbours(
            support=rows[kept],
            diagonal=inputs.diagonal[rows[kept]],
            answers=answers[kept].astype(np.float64),
            mean=mean,
            offset=0.0 if target.task.numeric else 0.5,
            k=min(self.k, len(kept)),
            weighted=self.weights == "similarity",
            summary=_summary_if_isolated(inputs, rows[kept]),
        )


def _summary_if_isolated(inputs: GramSource, support: Indices) -> Summary | None:
    """Advice for when most items resemble no other at all, as under an RBF kernel that is far too narrow."""
    if len(support) < _PROBE_ROWS:
        return None
    probes = support[np.linspace(0, len(support) - 1, _PROBE_ROWS).astype(int)]
    resembled = np.count_nonzero(inputs.block(probes, support), axis=1)  # each resembles itself
    if np.median(resembled) > 1:
        return None
    return Summary(
        problems=["neighbours"],
        vectors=np.array([len(support)]),
        iterations=np.ones(1, int),
        converged=np.ones(1, bool),
        advice="under this kernel most training items have a similarity of 0 to every other, so there are no "
        "nearest neighbours to find; use a wider kernel, such as one with a larger sigma or shorter k-mers",
    )


class Neighbours(SupportMachine, tag="neighbours"):
    """The weighted mean of the neighbours' (support, outputs) `answers`, less `offset`.

    An item that resembles none of its neighbours gets the `mean` of all the training items.
    """

    diagonal: Floats
    answers: Sparse
    mean: Floats
    offset: float
    k: int
    weighted: bool
    summary: Summary | None = None

    about_contributions: ClassVar[str] = (
        "Each of the nearest training items contributes its share of the vote."
    )

    def outputs(self, inputs: GramSource, rows: Indices) -> Floats:
        out = np.empty((len(rows), len(self.mean)))
        if stored := inputs.stored:  # it is read in place, since copying a block costs more than searching it
            require(self.support.max() < inputs.shape[1], "the kernel matrix has too few columns")
            self._vote(stored.matrix, inputs.places(rows), inputs.places(self.support), out)
            return out
        for strip, block in inputs.strips(rows, self.support):
            checkpoint()
            self._vote(block, np.arange(block.shape[0]), np.arange(block.shape[1]), out[strip])
        return out

    def _vote(self, matrix: Floats, rows: Indices, columns: Indices, out: Floats) -> None:
        """Fill `out` for these rows of `matrix`, whose `columns` are the support."""

        def fill(strip: slice) -> None:
            nearest, weights = self._nearest(matrix, rows[strip], columns)
            starts = np.arange(0, nearest.size + 1, self.k)
            votes = scipy.sparse.csr_array(
                (weights.ravel(), nearest.ravel(), starts), shape=(len(nearest), len(columns))
            )
            total, tally = weights.sum(axis=1), (votes @ self.answers).tocoo()
            block = out[strip]
            block[:] = 0 - self.offset  # what every category gets that no neighbour has
            block[tally.row, tally.col] = tally.data / total[tally.row] - self.offset
            block[total == 0] = self.mean - self.offset

        in_threads(fill, strips(len(rows), max(len(columns), len(self.mean)), cells=2**21))

    def _nearest(self, matrix: Floats, rows: Indices, columns: Indices) -> tuple[Indices, Floats]:
        """The (rows, k) positions in `columns` of each row's neighbours, and the weights of their votes."""
        rows, columns = rows.astype(np.intp, copy=False), columns.astype(np.intp, copy=False)
        # For one item x, r² rises with k(y, y) / 2 − k(x, y). In many dimensions an RBF's k(x, y) can be
        # under 1e-16 for every y, and would vanish beside ½. So the part that all y share is taken out.
        halves = (self.diagonal - self.diagonal.min()) / 2
        nearest = np.zeros((len(rows), self.k), np.intp)
        _find_nearest(matrix, rows, columns, halves, nearest)
        if not self.weighted:
            return nearest, np.ones(nearest.shape)
        # The cosine also divides by the item's own norm, but that is common to its votes and cancels.
        norms = np.sqrt(np.maximum(self.diagonal[nearest], 0))
        similarity = np.maximum(matrix[rows[:, None], columns[nearest]], 0)
        return nearest, np.divide(similarity, norms, out=np.zeros(nearest.shape), where=norms > 0)

    def output_terms(self, output: int, names: InputNames) -> Terms:
        raise Error("a knn model has no weights of its own; give it items, to see their nearest neighbours")

    def item_terms(self, item: GramSource, output: int, names: InputNames) -> Terms:
        first, every = np.arange(1), np.arange(len(self.support))
        nearest, weights = self._nearest(item.block(first, self.support), first, every)
        if not weights.any():
            return Terms("neighbours", np.zeros(0), names.training_item, self.mean[output] - self.offset)
        shares = np.zeros(len(self.support))
        shares[nearest[0]] = weights[0] / weights.sum()
        answers = dense(self.answers[:, [output]])[:, 0] - self.offset
        return Terms("neighbours", shares * answers, names.training_item)

    def training_summary(self) -> Summary | None:
        return self.summary

    def check(self) -> None:
        items, outputs = self.answers.shape
        require(
            self.support.shape == self.diagonal.shape == (items,), "the neighbours' arrays differ in length"
        )
        require(self.mean.shape == (outputs,), "the neighbours' outputs differ in number")
        require(1 <= self.k <= items and self.support.min() >= 0, "the neighbours are out of range")


@compiled()
def _find_nearest(matrix: Floats, rows: Indices, columns: Indices, halves: Floats, nearest: Indices) -> None:
    """For each row, the positions in `columns` with the least `halves − k(x, y)`, nearest first."""
    last = nearest.shape[1] - 1
    distances = np.empty(last + 1)
    for item in range(len(rows)):
        row, found = matrix[rows[item]], nearest[item]
        for rank in range(last + 1):
            distances[rank] = np.inf
        furthest = np.inf
        for position in range(len(columns)):
            distance = halves[position] - row[np.uintp(columns[position])]
            if distance < furthest:  # insert it in order, and drop the furthest
                rank = min(position, last)
                while rank > 0 and distances[rank - 1] > distance:
                    distances[rank], found[rank] = distances[rank - 1], found[rank - 1]
                    rank -= 1
                distances[rank], found[rank] = distance, position
                furthest = distances[last]

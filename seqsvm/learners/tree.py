"""Decision trees, kept as plain arrays."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.sparse
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Mask, Matrix, Sparse
from seqsvm.core.compiled import compiled
from seqsvm.core.executor import spread
from seqsvm.core.items import take
from seqsvm.core.stage import Flow
from seqsvm.core.state import require
from seqsvm.core.threads import in_threads, spans
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Machine
from seqsvm.learners.selection import Selector
from seqsvm.solvers.tree import Columns, grow
from seqsvm.tasks.base import Target, TaskName

_CELLS_PER_STRIP = 2**19


class Tree(Learner):
    """A decision tree, split by entropy or by squared error. Each multilabel category gets its own."""

    type: ClassVar[str] = "tree"
    label: ClassVar[str] = "Decision tree"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.MATRIX,)
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel", "regression")

    select: int | None = Field(default=None, ge=1)
    """Let each tree use only this many features, those of highest information gain."""
    min_leaf: int = Field(default=5, ge=1)
    """The fewest training items in a leaf."""
    max_depth: int | None = Field(default=None, ge=1)
    """The most questions on the way to a leaf."""
    seed: int = Field(default=0, ge=0)
    """Decides between equally good splits."""

    def train(self, inputs: Matrix, rows: Indices, target: Target) -> Machine:
        features = take(inputs, rows)
        categories = range(len(target.categories)) if target.task == "multilabel" else [None]
        used = np.arange(features.shape[1])
        chosen = [used] * len(categories)
        if self.select and self.select < len(used):
            selector, count = Selector(features), self.select
            chosen = [selector.best(_classes(target, category), count) for category in categories]
            used = np.unique(np.concatenate(chosen))
            features = features[:, used]
            del selector
        shared = _Problem(self, Columns.of(features), used, target)
        del features
        trees = spread(_grow, shared, zip(categories, chosen, strict=True))
        roots = np.cumsum([0, *(len(tree.feature) for tree in trees[:-1])])
        return Forest(
            roots=roots,
            feature=np.concatenate([tree.feature for tree in trees]),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            children=np.concatenate([tree.children + root for tree, root in zip(trees, roots, strict=True)]),
            answers=scipy.sparse.csr_array(scipy.sparse.block_diag([tree.answers for tree in trees])),
            offset=shared.offset,
        )


class Forest(Machine, tag="trees"):
    """Trees laid end to end. The outputs are the sum of the (nodes, outputs) `answers` of an item's leaves,
    plus `offset`.

    A node sends an item to its first child if `x[feature] <= threshold`. A leaf's `feature` is -1.
    """

    roots: Indices
    feature: Indices
    threshold: Floats
    children: Indices
    answers: Sparse
    offset: float

    def outputs(self, inputs: Matrix, rows: Indices) -> Floats:
        require(self.feature.max() < inputs.shape[1], "the tree asks about a feature that the items lack")
        out = np.empty((len(rows), self.answers.shape[1]))
        nodes = self.roots.astype(np.intp), self.feature.astype(np.intp), self.children.astype(np.intp)
        sparse = scipy.sparse.issparse(inputs)

        def fill(strip: slice) -> None:
            items = scipy.sparse.csr_array(inputs[rows[strip]], dtype=np.float32)
            leaves = np.empty((items.shape[0], len(self.roots)), np.intp)
            arrays = items.indptr.astype(np.intp), items.indices.astype(np.intp), items.data
            _walk(*arrays, np.zeros(items.shape[1], np.float32), *nodes, self.threshold, leaves)
            reached = scipy.sparse.csr_array(
                (np.ones(leaves.size), leaves.ravel(), np.arange(0, leaves.size + 1, len(self.roots))),
                shape=(len(leaves), len(self.feature)),
            )
            out[strip] = (reached @ self.answers).toarray() + self.offset

        width = max(out.shape[1], inputs.nnz // max(inputs.shape[0], 1) if sparse else inputs.shape[1])
        in_threads(fill, spans(len(rows), _CELLS_PER_STRIP // width + 1))
        return out

    def check(self) -> None:
        nodes = self.answers.shape[0]
        shapes = self.feature.shape, self.threshold.shape, self.children.shape
        require(shapes == ((nodes,), (nodes,), (nodes, 2)), "a tree's arrays differ in length")
        require(self.roots.ndim == 1 and len(self.roots), "there is no tree")
        require(self.roots.min() >= 0 and self.roots.max() < nodes, "a tree's root is out of range")
        inner = np.flatnonzero(self.feature >= 0)
        below = self.children[inner]
        require(np.all((below > inner[:, None]) & (below < nodes)), "a tree's branches loop or lead nowhere")


@dataclass(frozen=True, eq=False)
class _Problem:
    settings: Tree
    columns: Columns
    used: Indices
    """The feature that each of the `columns` is."""
    target: Target

    @property
    def offset(self) -> float:
        """A leaf holds each class's share of its items, and over a half means "yes"."""
        return 0.0 if self.target.task == "regression" else -0.5


def _classes(target: Target, category: int | None) -> Mask:
    """What features are selected to tell apart."""
    if target.task == "regression":
        return np.atleast_2d(target.values > np.median(target.values))
    return target.values.T if category is None else target.values[None, :, category]


def _grow(problem: _Problem, job: tuple[int | None, Indices]) -> Forest:
    """One category's tree, or with None the one tree for all the classes or for a value."""
    (category, chosen), settings, values = job, problem.settings, problem.target.values
    if category is not None:
        answers = values = np.ascontiguousarray(values[:, category])
    else:
        answers = values.astype(np.float64) if problem.target.task == "regression" else values.argmax(axis=1)
    columns = problem.columns.only(problem.used.searchsorted(chosen))
    count, width = columns.shape
    ranks = np.random.default_rng(settings.seed).permutation(width)
    tree = grow(columns, answers, settings.min_leaf, settings.max_depth, ranks)

    table = values.reshape(count, -1)
    items, outputs = table.nonzero()
    entries = table[items, outputs].astype(np.float64), (tree.leaves[items], outputs)
    means = scipy.sparse.csr_array(entries, (len(tree.feature), table.shape[1]))
    means.data /= np.repeat(np.bincount(tree.leaves, minlength=len(tree.feature)), np.diff(means.indptr))
    feature = np.append(problem.used, -1)[tree.feature]
    return Forest(np.zeros(1, int), feature, tree.threshold, tree.children, means, problem.offset)


@compiled()
def _walk(
    starts: Indices,
    columns: Indices,
    data: Floats,
    row: Floats,
    roots: Indices,
    feature: Indices,
    children: Indices,
    threshold: Floats,
    leaves: Indices,
) -> None:
    """The leaf that each CSR row reaches in each tree. `row` is zeroed space for one dense row."""
    for item in range(len(leaves)):
        for entry in range(starts[item], starts[item + 1]):
            row[columns[entry]] = data[entry]
        for tree in range(len(roots)):
            node = roots[tree]
            while feature[node] >= 0:
                node = children[node, 0] if row[feature[node]] <= threshold[node] else children[node, 1]
            leaves[item, tree] = node
        for entry in range(starts[item], starts[item + 1]):
            row[columns[entry]] = 0

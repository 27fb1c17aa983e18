"""Decision trees, kept as plain arrays."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.sparse
from pydantic import Field

from seqsvm.core.arrays import Array, Floats, Indices, Matrix, Sparse, dense
from seqsvm.core.compiled import compiled
from seqsvm.core.executor import spread
from seqsvm.core.items import take
from seqsvm.core.stage import Flow
from seqsvm.core.state import require
from seqsvm.core.threads import in_threads, strips
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Machine
from seqsvm.learners.miniature import categories_stood_for
from seqsvm.learners.selection import FeatureSelector
from seqsvm.learners.terms import InputNames, Terms, feature_terms
from seqsvm.metrics.marks import as_marks
from seqsvm.solvers.tree.grow import Branch, grow
from seqsvm.solvers.tree.histograms import Bins, CountedBranch
from seqsvm.solvers.tree.sorted_values import SortedBranch, SortedValues
from seqsvm.tasks.base import Target, TaskName

_MOST_MEMBERS = 32  # of a rare category
_MANY_RARE = 100  # with fewer rare categories, their histograms would not repay the time to compile them


class Tree(Learner[Matrix]):
    """A decision tree, split by entropy or by squared error. Each multilabel category gets its own.

    Each node takes the threshold on one feature that most lowers `Σ n · impurity` over its two sides, where
    the impurity is the entropy of the classes or the variance of the values. It reads feature rows.

    >>> rows = [[1.0, 7.0], [2.0, 0.0], [8.0, 7.0], [9.0, 0.0]]
    >>> fitted = Tree(min_leaf=1).fit(rows, ["low", "low", "high", "high"])
    >>> fitted.predict([[4.9, 0.0], [5.1, 0.0]]).tolist()
    ['low', 'high']
    """

    type: ClassVar[str] = "tree"
    phrase: ClassVar[str] = "a decision tree"
    quoted: ClassVar[tuple[str, ...]] = ("min_leaf",)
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

    def train(self, inputs: Matrix, rows: Indices, target: Target) -> "Forest":
        features = take(inputs, rows)
        used: Indices = np.arange(features.shape[1])
        chosen = [used] * (len(target.categories) if target.task.overlapping else 1)  # for each tree
        if self.select and self.select < len(used):
            chosen = _selected(FeatureSelector(features), target, self.select)
            used = np.flatnonzero(np.bincount(np.concatenate(chosen)))
            features = features[:, used]
        columns = SortedValues.of(features)
        del features  # growing is when memory peaks, and it needs only the sorted values
        rare = np.count_nonzero(target.sizes <= _MOST_MEMBERS) * categories_stood_for()
        many_rare = target.task.overlapping and rare >= _MANY_RARE
        ranks = np.random.default_rng(self.seed).permutation(len(used))
        shared = _TreeInputs(self, columns, Bins.of(columns) if many_rare else None, used, ranks, target)
        return _joined(spread(_grow, shared, enumerate(chosen)), target)


class Forest(Machine[Matrix], tag="trees"):
    """One or more trees, with their nodes laid end to end.

    An item's outputs are `offset` plus the sum of the (nodes, outputs) `answers` of the leaves it reaches.
    A node sends an item to its first child if `x[feature] <= threshold`. A leaf's `feature` is -1.
    """

    roots: Indices
    feature: Indices
    threshold: Floats
    children: Indices
    answers: Sparse
    offset: float

    about_weights: ClassVar[str] = (
        "A weight is how far the tree's questions about a feature raise the score when there is more of it, "
        "halved for each level below the root."
    )
    about_contributions: ClassVar[str] = (
        "Each answer on the way to the leaf moves the score from midway between its two branches."
    )

    def outputs(self, inputs: Matrix, rows: Indices) -> Floats:
        require(self.feature.max() < inputs.shape[1], "the tree asks about a feature that the items lack")
        out = np.empty((len(rows), self.answers.shape[1]))
        # One set of types means that `_walk` is compiled only once.
        roots, feature, children = (a.astype(np.intp) for a in (self.roots, self.feature, self.children))

        def fill(strip: slice) -> None:
            items = scipy.sparse.csr_array(inputs[rows[strip]].astype(np.float32, copy=False))
            leaves = np.empty((items.shape[0], len(roots)), np.intp)
            starts, columns = items.indptr.astype(np.intp), items.indices.astype(np.intp)
            scratch = np.zeros(inputs.shape[1], np.float32)
            _walk(starts, columns, items.data, scratch, roots, feature, children, self.threshold, leaves)
            reached = scipy.sparse.csr_array(
                (np.ones(leaves.size), leaves.ravel(), np.arange(0, leaves.size + 1, len(roots))),
                shape=(len(leaves), len(feature)),
            )
            out[strip] = (reached @ self.answers).toarray() + self.offset

        stored_per_row = inputs.size // max(inputs.shape[0], 1)
        in_threads(fill, strips(len(rows), max(out.shape[1], stored_per_row), cells=2**19))
        return out

    def output_terms(self, output: int, names: InputNames) -> Terms:
        questions, worth = self._questions(output), self._worth(output)
        weights = np.zeros(self.feature.max() + 1)
        reach = np.ones(len(worth))
        for node in questions:
            low, high = self.children[node]
            weights[self.feature[node]] += reach[node] * (worth[high] - worth[low])
            reach[low] = reach[high] = reach[node] / 2
        return feature_terms(weights, names)

    def item_terms(self, item: Matrix, output: int, names: InputNames) -> Terms:
        """An answer contributes the step from its question's worth to its branch's."""
        worth = self._worth(output)
        features = dense(item)[0].astype(np.float32)  # as the tree compares them
        node = root = self._nodes(output).start
        by_feature, steps, answers = np.zeros(len(features)), [], []
        while (column := self.feature[node]) >= 0:
            above = bool(features[column] > self.threshold[node])
            branch = self.children[node, int(above)]
            steps.append(worth[branch] - worth[node])
            answers.append(f"{names.feature(column)} {'>' if above else '≤'} {self.threshold[node]:.3g}")
            by_feature[column] += steps[-1]
            node = branch
        return Terms("answers", np.array(steps), answers.__getitem__, worth[root] + self.offset, by_feature)

    def _nodes(self, output: int) -> slice:
        """The nodes of the tree that gives this output. Multilabel categories have a tree each."""
        tree = output if len(self.roots) > 1 else 0
        starts = [*self.roots.tolist(), len(self.feature)]
        return slice(starts[tree], starts[tree + 1])

    def _questions(self, output: int) -> Indices:
        """The inner nodes of the output's tree, parents first."""
        nodes = self._nodes(output)
        questions: Indices = nodes.start + np.flatnonzero(self.feature[nodes] >= 0)
        return questions

    def _worth(self, output: int) -> Floats:
        """For each node: a leaf is worth its answer, and a question the mean of its two branches."""
        worth = dense(self.answers[:, [output]])[:, 0]
        for node in self._questions(output)[::-1]:
            low, high = self.children[node]
            worth[node] = (worth[low] + worth[high]) / 2
        return worth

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
class _TreeInputs:
    """What the trees of all the categories share."""

    settings: Tree
    columns: SortedValues
    bins: Bins | None
    """The same values, if there are many rare categories."""
    used: Indices
    """The feature that each of the `columns` is."""
    ranks: Indices
    target: Target


@dataclass(frozen=True, eq=False)
class _OneTree:
    feature: Indices
    threshold: Floats
    children: Indices
    leaves: Indices
    """The leaf of each label of the tree's categories, or of each value."""
    leaf_sizes: Indices
    """How many items end at each node."""


def _selected(selector: FeatureSelector, target: Target, count: int) -> list[Indices]:
    """The features that each tree may use."""
    if target.task.overlapping:
        return selector.best_for_each(target.members, count)
    if target.task.numeric:
        median = np.median(target.values)
        # If most items have the highest value, as star ratings may, none is above the median.
        is_high = target.values > median if median < target.values.max() else target.values == median
        return [selector.best(as_marks(is_high[:, None]), count)]
    return [selector.best(target.members, count)]


def _grow(inputs: _TreeInputs, job: tuple[int, Indices]) -> _OneTree:
    """An overlapping category's tree, or else the one tree for all the classes or for a value."""
    category, chosen = job
    settings, target, features = inputs.settings, inputs.target, inputs.used.searchsorted(chosen)
    labelled: Indices = np.arange(len(target))
    answers: Array
    if target.task.overlapping:
        labelled, answers = target.members_of(category), np.zeros(len(target), np.bool_)
        answers[labelled] = True
    else:
        answers = target.values.astype(np.float64) if target.task.numeric else target.labels
    root: Branch
    if inputs.bins is not None and len(labelled) <= _MOST_MEMBERS:
        every, marked = np.arange(len(target)), answers.astype(np.bool_)
        root = CountedBranch(inputs.bins, features, marked, settings.min_leaf, inputs.ranks, every)
    else:
        root = SortedBranch.root(inputs.columns.only(features), answers, settings.min_leaf, inputs.ranks)
    tree = grow(root, answers, settings.min_leaf, settings.max_depth)
    feature, asks = tree.feature.copy(), tree.feature >= 0
    feature[asks] = inputs.used[feature[asks]]
    leaf_sizes = np.bincount(tree.leaves, minlength=len(feature))
    return _OneTree(feature, tree.threshold, tree.children, tree.leaves[labelled], leaf_sizes)


def _joined(trees: list[_OneTree], target: Target) -> Forest:
    """The trees end to end. A leaf answers with its items' mean value, or each category's share of them."""
    roots = np.cumsum([0, *(len(tree.feature) for tree in trees[:-1])])
    leaves = np.concatenate([tree.leaves + root for tree, root in zip(trees, roots, strict=True)])
    leaf_sizes = np.concatenate([tree.leaf_sizes for tree in trees])
    if target.task.numeric:
        values, outputs = target.values.astype(np.float64), np.zeros(len(leaves), int)
    else:
        values = np.ones(len(leaves))
        outputs = np.repeat(np.arange(len(trees)), target.sizes) if target.task.overlapping else target.labels
    shape = (len(leaf_sizes), len(target.categories) or 1)
    answers = scipy.sparse.csr_array((values, (leaves, outputs)), shape)  # it sums
    answers.data /= np.repeat(leaf_sizes, np.diff(answers.indptr))
    return Forest(
        roots=roots,
        feature=np.concatenate([tree.feature for tree in trees]),
        threshold=np.concatenate([tree.threshold for tree in trees]),
        children=np.concatenate([tree.children + root for tree, root in zip(trees, roots, strict=True)]),
        answers=answers,
        offset=0.0 if target.task.numeric else -0.5,  # a share of over a half means "yes"
    )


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

"""Computing a graph's feature and kernel stages, each as seldom as it can be."""

import hashlib
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Indices, Mask, Matrix, canonical
from seqsvm.core.items import ContextTable, Items, take
from seqsvm.core.progress import note, step
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, size_in_bytes
from seqsvm.gram.points import Points
from seqsvm.gram.repeats import Repeats
from seqsvm.model.graph import Node, Value, digest, featureless
from seqsvm.storage.cache import cached

Result = TypeVar("Result")


class StageResults:
    """The stages' states and outputs for some items, of which the first `training` are learned from.

    A run has one for all its items. Each fold of a cross-validation has a `subset` of that, which fits
    again only the stages that learn from items, and takes rows of the whole's outputs for the rest.
    """

    def __init__(self, items: Items, training: int) -> None:
        self.items, self.training = items, training
        self.whole: StageResults | None = None
        """What this is a subset of."""
        self.rows: Indices = np.arange(len(items))
        """Where the items lie in the whole."""
        self.from_cache: dict[str, bool] = {}
        """For each stage computed so far, by name, whether it came from the cache."""
        self._results: dict[str, tuple[State | None, Value]] = {}
        self._repeats: dict[str, Repeats] = {}
        self._digests: dict[tuple[str | None, bool, bool], str] = {}

    def subset(self, train: Indices, test: Indices) -> "StageResults":
        rows = np.concatenate([train, test])
        subset = StageResults(self.items.take(rows), len(train))
        subset.whole, subset.rows, subset.from_cache = self, rows, self.from_cache
        return subset

    def excerpt(self, rows: Indices) -> "StageResults":
        """Some items by themselves, with their rows of all that has been computed. Nothing is refitted."""
        excerpt = StageResults(self.items.take(rows), len(rows))
        excerpt._results = {key: (state, take(out, rows)) for key, (state, out) in self._results.items()}
        return excerpt

    def feature_bytes(self, nodes: Iterable[Node]) -> int:
        """What the outputs of the feature stages among these take. They are computed if need be."""
        features = {node.key: node for node in nodes if node.flow is Flow.MATRIX}
        return sum(size_in_bytes(self._result(node)[1]) for node in features.values())

    def width(self, kernel: Node) -> int:
        """How many columns the features have that a kernel reads; 0 if it reads strings or other kernels."""
        inputs = self._inputs(kernel)
        return sum(rows.shape[1] for rows in inputs if not isinstance(rows, list | Points | ContextTable))

    def state(self, node: Node) -> State | None:
        return self._result(node)[0]

    def points(self, kernel: Node) -> Points:
        """All the items, as a kernel sees them."""
        points = self._result(kernel)[1]
        assert isinstance(points, Points)
        return points

    def features(self, stage: Node) -> Matrix:
        """All the items' rows from a feature stage."""
        features = self._result(stage)[1]
        assert not isinstance(features, list | Points | ContextTable)
        return features

    def features_for(self, model: Node) -> Matrix | list[str]:
        """What a learner with no kernel reads: rows of features, or the items' own strings."""
        features = self._inputs(model)[0]
        assert not isinstance(features, Points | ContextTable)
        return features

    def blank(self, model: Node) -> Mask:
        """The items in which none of a model's stages finds anything."""
        leaves = [node for node in model.walk()[:-1] if not node.inputs]
        outputs = {node.name: self._result(node)[1] for node in leaves}
        return featureless(model, self.items, outputs, {node.name: self.state(node) for node in leaves})

    def repeats(self, kernel: Node) -> Repeats | None:
        """The items that a kernel cannot tell apart, because they are the same strings.

        It gives None if the kernel reads anything but strings.
        """
        if kernel.key not in self._repeats:
            contents = [node.read(self.items) for node in kernel.walk() if not node.inputs]
            strings = [content for content in contents if isinstance(content, list)]
            if len(strings) < len(contents):
                return None
            self._repeats[kernel.key] = Repeats.of(zip(*strings, strict=True), self.training)
        return self._repeats[kernel.key]

    def keep_only(self, keys: Iterable[str]) -> None:
        self._results = {key: self._results[key] for key in keys if key in self._results}

    def cached(self, node: Node, variant: str, title: str, compute: Callable[[], Result]) -> Result:
        """Something computed from a node for these items: from the cache on disk, if it is there."""

        def key() -> str:
            leaves = [self._digest(leaf) for leaf in node.walk() if not leaf.inputs]
            return digest([node.key, variant, self.training, leaves])

        def announce_and_compute() -> Result:
            with step(title):
                return compute()

        result, reused = cached(key, announce_and_compute)
        if reused:
            note(f"{title}: reused from the cache")
        self.from_cache[node.name] = reused and self.from_cache.get(node.name, True)
        return result

    def _inputs(self, node: Node) -> list[Value]:
        return [self._result(source)[1] for source in node.inputs] or [node.read(self.items)]

    def _result(self, node: Node) -> tuple[State | None, Value]:
        if node.key not in self._results:
            self._results[node.key] = self._compute(node)
        return self._results[node.key]

    def _compute(self, node: Node) -> tuple[State | None, Value]:
        if self.whole and not node.learns_from_items:
            state, output = self.whole._result(node)
            return state, take(output, self.rows)
        inputs = self._inputs(node)
        if node.flow is Flow.KERNEL:  # points are cheap; it is their matrix that is worth caching
            return self._fit_and_apply(node, inputs)
        state, output = self.cached(
            node, "", f"{node.name}: {node.stage.type}", lambda: self._fit_and_apply(node, inputs)
        )
        return state, canonical(output)  # a user's stage may list a term once for each time that it occurs

    def _fit_and_apply(self, node: Node, inputs: list[Value]) -> tuple[State | None, Value]:
        """Fit a stage to the training items, and apply it to all the items."""
        stage = node.transform
        if self.training == len(self.items):
            return stage.fit_apply(*inputs)
        training, test = np.split(np.arange(len(self.items)), [self.training])
        training_inputs = [take(column, training) for column in inputs]
        if node.flow is Flow.KERNEL or not stage.learns_from_items:
            state = stage.fit(*training_inputs)
            return state, stage.apply(state, *inputs)
        state, top = stage.fit_apply(*training_inputs)  # so that no text is tokenized twice
        bottom = stage.apply(state, *(take(column, test) for column in inputs))
        return state, _stacked(top, bottom)

    def _digest(self, leaf: Node) -> str:
        """A hash of what a stage reads from the items."""
        key = (leaf.field, Flow.IDS in leaf.stage.reads, Flow.CONTEXT in leaf.stage.reads)
        if key not in self._digests:
            self._digests[key] = _content_digest(leaf.read(self.items))
        return self._digests[key]


def _stacked(top: Value, bottom: Value) -> Matrix:
    if isinstance(top, np.ndarray) and isinstance(bottom, np.ndarray):
        return np.vstack([top, bottom])
    assert not isinstance(top, list | Points | ContextTable)
    assert not isinstance(bottom, list | Points | ContextTable)
    return scipy.sparse.vstack([scipy.sparse.csr_array(top), scipy.sparse.csr_array(bottom)], format="csr")


def _content_digest(content: list[str] | Matrix | ContextTable) -> str:
    if isinstance(content, ContextTable):
        return digest([(name, _content_digest(values)) for name, values in content.columns.items()])
    hashed = hashlib.sha256()
    if isinstance(content, list):
        for text in content:
            hashed.update(text.encode(errors="surrogatepass") + b"\xff")  # no UTF-8 holds that byte
        return hashed.hexdigest()
    hashed.update(f"{content.shape}{content.dtype}".encode())
    arrays = [content] if isinstance(content, np.ndarray) else [content.data, content.indices, content.indptr]
    for array in arrays:
        hashed.update(np.ascontiguousarray(array).view(np.uint8).data)
    return hashed.hexdigest()

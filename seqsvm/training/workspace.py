"""Computing a graph's stages for a split, each as seldom as it can be."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, cast

import numpy as np
import scipy.sparse

from seqsvm.core import memory
from seqsvm.core.arrays import Indices, Mask
from seqsvm.core.items import Items, take
from seqsvm.core.progress import note, step
from seqsvm.core.stage import Flow, Transform
from seqsvm.core.state import State
from seqsvm.gram.fill import gram_matrix
from seqsvm.gram.points import Derived, Points
from seqsvm.gram.sources import MatrixGram
from seqsvm.model.graph import Node, digest, featureless
from seqsvm.storage.cache import cached

Precision = type[np.floating]

_SHARE_KEPT = 1 / 3  # of the budget, for matrices that no model is using just now


class Matrices:
    """The Gram matrices that a run holds, dropping those used longest ago when memory is short."""

    def __init__(self) -> None:
        self.held: OrderedDict[tuple[object, str, Precision], MatrixGram] = OrderedDict()

    def size(self) -> int:
        return sum(source.matrix.nbytes for source in self.held.values())

    def make_room(self, size: float) -> None:
        while self.held and (size > memory.headroom() or self.size() > _SHARE_KEPT * memory.budget()):
            self.held.popitem(last=False)

    def forget(self, owner: object) -> None:
        self.held = OrderedDict((key, source) for key, source in self.held.items() if key[0] is not owner)


class Workspace:
    """The stages' results for some items, the first `training` of which are the ones to learn from.

    A run has one whole workspace. Each fold of a cross-validation has a `part` of it, which fits again
    only the stages that learn from items, and takes rows of the whole one's results for the rest.
    """

    def __init__(self, items: Items, training: int) -> None:
        self.items, self.training = items, training
        self.matrices = Matrices()
        self.reused: dict[str, bool] = {}
        """For each stage computed so far, whether it came from the cache."""
        self.checked: set[str] = set()
        """The keys of the kernels whose eigenvalues have been looked at."""
        self.last_use: set[str] = set()
        """The keys of kernels whose matrices nothing will read once another has been derived from them."""
        self._whole: Workspace | None = None
        self._rows: Indices = np.arange(len(items))
        self._results: dict[str, tuple[State | None, Any]] = {}
        self._digests: dict[tuple[str | None, bool], str] = {}

    def part(self, train: Indices, test: Indices) -> "Workspace":
        rows = np.concatenate([train, test])
        part = Workspace(self.items.take(rows), len(train))
        part._whole, part._rows = self, rows
        part.matrices, part.reused, part.checked = self.matrices, self.reused, self.checked
        return part

    def state(self, node: Node) -> State | None:
        return self._result(node)[0]

    def output(self, node: Node) -> Any:
        """A feature stage's matrix or a kernel's points, for all the items."""
        return self._result(node)[1]

    def input_of(self, node: Node) -> Any:
        return self.output(node.inputs[0]) if node.inputs else node.read(self.items)

    def blank(self, model: Node) -> Mask:
        leaves = {node.name: self.output(node) for node in model.walk()[:-1] if not node.inputs}
        return featureless(model, self.items, leaves)

    def keep_only(self, nodes: list[Node]) -> None:
        """Let go of all that these nodes do not rest on."""
        wanted = {source.key for node in nodes for source in node.walk()}
        self._results = {key: result for key, result in self._results.items() if key in wanted}
        for key in [key for key in self.matrices.held if key[0] is self and key[1] not in wanted]:
            del self.matrices.held[key]

    def gram(self, node: Node, dtype: Precision) -> MatrixGram:
        """The whole matrix of a kernel: all the items against the training ones."""
        key = (self, node.key, dtype)
        held = self.matrices.held
        if key not in held:
            points = self.output(node)
            matrix = self._matrix(node, points, dtype)
            held[key] = MatrixGram(matrix, points.diagonal(), points)
            points.drop_scratch()
        held.move_to_end(key)
        return held[key]

    def _matrix(self, node: Node, points: Points, dtype: Precision) -> Any:
        shape = (len(self.items), self.training)
        size = shape[0] * shape[1] * np.dtype(dtype).itemsize
        spare = memory.headroom() + self.matrices.size() - size
        if self._whole and not node.learns_from_items:
            whole_size = len(self._whole.items) * self._whole.training * np.dtype(dtype).itemsize
            if 2 * whole_size < spare:
                return self._whole.gram(node, dtype).block(self._rows, self._rows[: self.training])
        if isinstance(points, Derived) and self._from_parts(node, points, dtype, size, spare):
            parts = [self.gram(source, dtype) for source in node.inputs]
            diagonals = [part.diagonal for part in parts]
            first, *others = (source.key for source in node.inputs)
            if first in self.last_use and first not in others:  # new memory is slow to touch
                self.matrices.held.pop((self, first, dtype), None)
                out = parts[0].matrix
            else:
                self.matrices.make_room(size)
                out = np.empty(shape, dtype)
            with step(f"{node.name}: Gram matrix, from {', '.join(source.name for source in node.inputs)}"):
                points.derive(
                    [p.matrix for p in parts], diagonals, [d[: self.training] for d in diagonals], out
                )
            self.reused.setdefault(node.name, False)
            return out
        self.matrices.make_room(1.5 * size)
        memory.reserve(size, f"the Gram matrix of {node.name}")
        title = f"{node.name}: Gram matrix, {shape[0]:,} × {shape[1]:,}"
        return self._cached(node, np.dtype(dtype).name, title, lambda: gram_matrix(points, shape[1], dtype))

    def _from_parts(self, node: Node, points: Derived, dtype: Precision, size: int, spare: int) -> bool:
        """Whether to use its inputs' matrices: if they fit, or take less than all their counts at once."""
        if not node.inputs or node.inputs[0].flow is not Flow.KERNEL:
            return False
        if all((self, source.key, dtype) in self.matrices.held for source in node.inputs):
            return (len(node.inputs) + 1) * size < spare
        return part_by_part(points, size) < max(spare, size + points.scratch_bytes())

    def _result(self, node: Node) -> tuple[State | None, Any]:
        if node.key not in self._results:
            if self._whole and not node.learns_from_items:
                state, output = self._whole._result(node)
                self._results[node.key] = state, take(output, self._rows)
            else:
                inputs = [self.output(source) for source in node.inputs] or [node.read(self.items)]
                stage = cast(Transform, node.stage)
                if node.flow is Flow.KERNEL:  # points are cheap; it is their matrix that is cached
                    self._results[node.key] = self._fit_apply(stage, inputs)
                else:
                    title = f"{node.name}: {stage.type}"
                    self._results[node.key] = self._cached(
                        node, "", title, lambda: self._fit_apply(stage, inputs)
                    )
        return self._results[node.key]

    def _fit_apply(self, stage: Transform, inputs: list[Any]) -> tuple[State | None, Any]:
        if self.training == len(self.items):
            return stage.fit_apply(*inputs)
        training, rest = np.split(np.arange(len(self.items)), [self.training])
        known = [take(column, training) for column in inputs]
        if stage.section == "kernels" or not stage.learns_from_items:
            state = stage.fit(*known)
            return state, stage.apply(state, *inputs)
        state, top = stage.fit_apply(*known)  # so that no text is tokenized twice
        bottom = stage.apply(state, *(take(column, rest) for column in inputs))
        stack = scipy.sparse.vstack if scipy.sparse.issparse(top) else np.vstack
        return state, stack([top, bottom])

    def _cached(self, node: Node, variant: str, title: str, compute: Callable[[], Any]) -> Any:
        def key() -> str:
            leaves = [self._digest(leaf) for leaf in node.walk() if not leaf.inputs]
            return digest([node.key, variant, self.training, leaves])

        def announced() -> Any:
            with step(title):
                return compute()

        result, reused = cached(key, announced)
        if reused:
            note(f"{title}: reused from the cache")
        self.reused[node.name] = reused and self.reused.get(node.name, True)
        return result

    def _digest(self, leaf: Node) -> str:
        """A hash of what a stage reads from the items."""
        key = (leaf.field, Flow.IDS in leaf.stage.reads)
        if key not in self._digests:
            self._digests[key] = _content_digest(leaf.read(self.items))
        return self._digests[key]


def part_by_part(points: Derived, size: int) -> int:
    """The bytes that a matrix of `size` takes to derive from its parts' own, which are made in turn."""
    return (len(points.parts) + 1) * size + max(part.scratch_bytes() for part in points.parts)


def _content_digest(content: Any) -> str:
    hashed = hashlib.sha256()
    if isinstance(content, list):
        for text in content:
            hashed.update(text.encode(errors="surrogatepass") + b"\xff")  # no UTF-8 holds that byte
    else:
        hashed.update(f"{content.shape}{content.dtype}".encode())
        for array in (
            (content.data, content.indices, content.indptr) if hasattr(content, "indptr") else [content]
        ):
            hashed.update(np.ascontiguousarray(array).data)
    return hashed.hexdigest()

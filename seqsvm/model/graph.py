"""Stages wired together."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from seqsvm.core.arrays import Mask, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.items import ContextTable, Items
from seqsvm.core.stage import FLOW_FROM, Flow, Stage, Transform
from seqsvm.core.state import State
from seqsvm.features.base import Features
from seqsvm.gram.points import Points
from seqsvm.learners.base import Learner

BYTES_PER_LETTER = 60
"""About the most that a graph's stages hold for each letter that they read: counts of character n-grams or
masked k-mers, and their copies."""

Value: TypeAlias = list[str] | Matrix | Points | ContextTable
"""What passes from one stage to the next, with an entry for each item."""


@dataclass(frozen=True, eq=False)
class Node:
    """A named stage and all that feeds it. With no inputs it reads the items."""

    name: str
    stage: Stage
    inputs: tuple["Node", ...] = ()
    field: str | None = None

    @cached_property
    def key(self) -> str:
        """Equal for nodes that compute the same thing, whatever their names."""
        stage = self.stage
        name = getattr(stage, "type", type(stage).__qualname__)  # a kernel used only in Python needs no type
        parts = [name, stage.version, stage.model_dump(), stage.fingerprint(), self.field]
        return digest([*parts, *(node.key for node in self.inputs)])

    @cached_property
    def learns_from_items(self) -> bool:
        """Whether its output depends on which items are the training set."""
        own = isinstance(self.stage, Transform) and self.stage.learns_from_items
        return own or any(node.learns_from_items for node in self.inputs)

    @property
    def flow(self) -> Flow | None:
        return FLOW_FROM.get(self.stage.section)

    @property
    def learner(self) -> Learner:
        """The stage of a model's node."""
        assert isinstance(self.stage, Learner)
        return self.stage

    @property
    def transform(self) -> Transform[State | None, Value, Value]:
        """The stage of any other node."""
        assert isinstance(self.stage, Transform)
        return self.stage

    @property
    def is_searched(self) -> bool:
        """Whether it is a sum whose mix has yet to be chosen, by `weights: search`."""
        return isinstance(self.stage, Transform) and self.stage.searches_inputs

    def walk(self) -> list["Node"]:
        """Each node once, inputs first and this one last."""
        found: dict[str, Node] = {}

        def visit(node: Node) -> None:
            if node.name not in found:
                for source in node.inputs:
                    visit(source)
                found[node.name] = node

        visit(self)
        return list(found.values())

    def changed(self, changes: Mapping[str, object]) -> "Node":
        """A private copy with other settings: `C` names this node's, and `mismatch.k` another's."""
        copies: dict[str, Node] = {}
        for node in self.walk():
            own = dict(_settings_for(node.name, self.name, changes))
            inputs = tuple(copies[source.name] for source in node.inputs)
            if own or inputs != node.inputs:
                node = replace(node, stage=node.stage.replace(**own), inputs=inputs)
            copies[node.name] = node
        return copies[self.name]

    def with_inputs(self, name: str, kept: Collection[str]) -> "Node":
        """A private copy in which the node called `name` reads only the inputs that are `kept`."""
        if self.name == name:
            return replace(self, inputs=tuple(source for source in self.inputs if source.name in kept))
        return replace(self, inputs=tuple(source.with_inputs(name, kept) for source in self.inputs))

    def read(self, items: Items) -> list[str] | Matrix | ContextTable:
        """What a node with no inputs takes from the items."""
        if Flow.IDS in self.stage.reads:
            return items.ids
        if Flow.CONTEXT in self.stage.reads:
            if items.context is None:
                raise Error(f"{self.name}: the items have no context; list columns in data.columns.context")
            return items.context
        content = items.content(self.field)
        flow = Flow.STRINGS if isinstance(content, list) else Flow.MATRIX
        if flow not in self.stage.reads:
            raise Error(f"{self.name}: a {self.stage.type} stage cannot read {flow.value}")
        return content


def _settings_for(name: str, root: str, changes: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for key, value in changes.items():
        owner, _, setting = key.rpartition(".")
        if (owner or root) == name:
            yield setting, value


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]


def featureless(
    root: Node, items: Items, outputs: Mapping[str, Value], states: Mapping[str, State | None]
) -> Mask:
    """The items in which no stage found anything. The mappings hold each stage's results, by name.

    A vector of zeros is an ordinary point, so only stages that read strings or context can find nothing.
    A learner that reads the items itself has no such stage.
    """
    blank = np.ones(len(items), bool)
    for node in root.walk():
        if node.inputs:
            continue
        if Flow.CONTEXT in node.stage.reads and items.context is not None:
            blank &= items.context.blank()
            continue
        if Flow.STRINGS not in node.stage.reads or node is root:
            return np.zeros(len(items), bool)
        output = outputs[node.name]
        if isinstance(output, Points):
            blank &= output.blank()
        elif isinstance(node.stage, Features) and not isinstance(output, list | ContextTable):
            blank &= _empty_rows(output, node.stage.telling_columns(states[node.name]))
    return blank


def _empty_rows(rows: Matrix, columns: Mask | None) -> Mask:
    """The rows that have nothing in any of some columns, or with None in any column at all."""
    if columns is not None:
        return np.asarray((rows != 0) @ columns == 0)
    return np.asarray(~rows.any(axis=1) if isinstance(rows, np.ndarray) else np.diff(rows.indptr) == 0)

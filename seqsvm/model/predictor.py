"""A trained graph, from raw items to labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from seqsvm.core.arrays import Floats, Mask
from seqsvm.core.items import Items
from seqsvm.core.stage import Transform
from seqsvm.core.state import State, require, size_in_bytes
from seqsvm.core.threads import spans
from seqsvm.data.reading import Reading
from seqsvm.gram.points import Points, Weights
from seqsvm.gram.sources import MatrixGram
from seqsvm.learners.decision import Decision
from seqsvm.learners.expansion import Expansion
from seqsvm.learners.machine import Machine
from seqsvm.model.graph import Node, featureless
from seqsvm.tasks.base import TaskName

_CELLS_PER_BATCH = 2**23
_ITEMS_PER_BATCH = 4096


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's word on some items. Regression has one column of scores and nothing chosen."""

    scores: Floats
    chosen: Mask | None
    probabilities: Floats | None
    blank: Mask


class Learned(State, tag="learned"):
    """What a model's last stage learned, with all that it needs of the training items."""

    task: TaskName
    categories: list[str]
    machine: Machine
    decision: Decision
    reference: Points | None = None
    """The training items that a kernel machine rests on, in the order of its columns."""
    reference_ids: list[str] | None = None
    weights: Weights | None = None
    """Stored in place of `reference` where that is smaller."""
    precise: bool = False
    """Whether kernel values are computed in float64."""

    @cached_property
    def collapsed(self) -> Weights | None:
        """One weight per feature and output, if the kernel and the machine allow it."""
        if self.reference is not None and isinstance(self.machine, Expansion):
            return self.reference.collapse(self.machine.coefficients)
        return self.weights

    def smallest(self) -> "Learned":
        if self.collapsed is not None and size_in_bytes(self.collapsed) < size_in_bytes(self.reference):
            return replace(self, reference=None, reference_ids=None, weights=self.collapsed)
        return self

    def batch_size(self) -> int:
        """How many items' outputs and kernel values to hold at once."""
        pairs = self.machine.pairs()
        cells = max(len(self.categories), 0 if pairs is None else len(pairs), 1)
        if self.collapsed is None:
            cells += len(self.reference or ())
        return _CELLS_PER_BATCH // cells + 1

    def outputs(self, value: Any, count: int) -> Floats:
        """The machine's raw outputs, from what the stage before it gave for `count` items."""
        if self.collapsed is not None and isinstance(self.machine, Expansion):
            outputs: Floats = value.score(self.collapsed) + self.machine.bias
            return outputs
        if self.reference is not None:
            block = np.empty((count, len(self.reference)), np.float64 if self.precise else np.float32)
            if block.size:
                value.cross(self.reference, block)
            value = MatrixGram(block, value.diagonal(), value)
        return self.machine.outputs(value, np.arange(count))

    def predict(self, outputs: Floats, blank: Mask) -> Prediction:
        scores = self.machine.scores(outputs)
        if self.task == "regression":
            return Prediction(scores, None, None, blank)
        chosen, probabilities = self.decision.decide(outputs, scores)
        return Prediction(scores, chosen & ~blank[:, None], probabilities, blank)

    def check(self) -> None:
        columns = self.machine.columns()
        if columns is not None and self.weights is None:
            require(self.reference is not None, "its support vectors are missing")
            size = len(self.reference or ())
            require(np.array_equal(columns, np.arange(size)), "its support vectors do not fit its machine")
            require(len(self.reference_ids or ()) == size, "its support vectors do not fit their ids")
        require(self.decision.fits(len(self.categories)), "its thresholds do not fit its categories")


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Everything in a model file. `Model` is its public face."""

    node: Node
    states: Mapping[str, State | None]
    """What each feature and kernel stage learned, by name."""
    learned: Learned
    reading: Reading
    """How the training data was read."""
    about: Mapping[str, Any] = field(default_factory=dict)
    """For people: its `title`, `trained_on`, `notes` and `versions`."""

    def transform(self, items: Items) -> dict[str, Any]:
        """Each stage's output, by name. Under the learner's own name is its input."""
        outputs: dict[str, Any] = {}
        for node in self.node.walk():
            inputs = [outputs[source.name] for source in node.inputs] or [node.read(items)]
            stage = node.stage
            outputs[node.name] = (
                stage.apply(self.states[node.name], *inputs) if isinstance(stage, Transform) else inputs[0]
            )
        return outputs

    def predict(self, items: Items) -> Prediction:
        learned = self.learned
        width = len(learned.categories)
        if not len(items):
            none = np.zeros((0, width or 1))
            calibrated = learned.decision.calibration is not None
            return Prediction(none, none > 0, none if calibrated else None, np.zeros(0, bool))
        size = min(learned.batch_size(), _ITEMS_PER_BATCH)
        rows = np.arange(len(items))
        return joined([self._predict_batch(items.take(rows[span])) for span in spans(len(items), size)])

    def _predict_batch(self, items: Items) -> Prediction:
        outputs = self.transform(items)
        raw = self.learned.outputs(outputs[self.node.name], len(items))
        return self.learned.predict(raw, featureless(self.node, items, outputs))


def joined(parts: list[Prediction]) -> Prediction:
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    arrays: list[Any] = [None if column[0] is None else np.concatenate(column) for column in columns]
    return Prediction(*arrays)

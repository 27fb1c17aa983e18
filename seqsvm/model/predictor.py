"""A trained graph, from raw items to predictions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import ceil
from typing import TypedDict

import numpy as np

from seqsvm.core.arrays import canonical
from seqsvm.core.items import ContextTable, Items
from seqsvm.core.memory import pieces_needed
from seqsvm.core.state import State
from seqsvm.core.threads import spans
from seqsvm.data.reading import Reading
from seqsvm.learners.learned import Learned
from seqsvm.learners.prediction import Prediction
from seqsvm.model.familiarity.clues import Observed
from seqsvm.model.familiarity.gauges import Familiarity
from seqsvm.model.graph import BYTES_PER_LETTER, Node, Value, featureless
from seqsvm.model.training_items import TrainingItems

_ITEMS_PER_BATCH = 4096
_SCORES_TO_WRITE = 2**20


class About(TypedDict, total=False):
    """What a model file tells people of itself."""

    title: str
    trained_on: int
    notes: list[str]
    versions: dict[str, str]


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Everything in a model file. `Model` is its public face."""

    node: Node
    states: Mapping[str, State | None]
    """What each feature and kernel stage learned, by name."""
    learned: Learned
    reading: Reading
    """How the training data was read."""
    about: About = field(default_factory=About)
    training_items: TrainingItems | None = None
    """Kept to show each new item's nearest. No prediction depends on them."""
    familiarity: Familiarity | None = None
    """What a classifier knows of the items that it is fit for."""

    def items_held(self) -> dict[str, int]:
        """By stage, how many training items it holds. Stages that hold none are left out."""
        states = {**self.states, self.node.name: self.learned}
        counts = {name: state.items_held() for name, state in states.items() if state is not None}
        return {name: count for name, count in counts.items() if count}

    def transform(self, items: Items) -> dict[str, Value]:
        """Each stage's output, by name. Under the learner's own name is its input."""
        outputs: dict[str, Value] = {}
        for node in self.node.walk():
            inputs = [outputs[source.name] for source in node.inputs] or [node.read(items)]
            is_learner = node is self.node
            outputs[node.name] = (
                inputs[0] if is_learner else canonical(node.transform.apply(self.states[node.name], *inputs))
            )
        return outputs

    def predict(self, items: Items, with_deviations: bool = False) -> Prediction:
        """The predictions for all the items. Standard deviations are costly, and given only on request."""
        with_deviations = with_deviations and self.learned.machine.gives_deviations
        if not len(items):
            return self._predict_for_no_items(with_deviations)
        return Prediction.joined([batch for _, batch in self.batches(items, with_deviations)])

    @property
    def rows_at_once(self) -> int:
        """How many items' predictions to write at once. Each score may then take a whole Python object."""
        return _SCORES_TO_WRITE // max(len(self.learned.categories), 1) + 1

    def batches(self, items: Items, with_deviations: bool = False) -> Iterator[tuple[slice, Prediction]]:
        """`predict` in pieces of bounded size, each with the part of `items` that it covers."""
        size = min(len(items), self.learned.batch_size(), _ITEMS_PER_BATCH)
        letters = items.letters() / max(len(items), 1)
        for batch in spans(len(items), ceil(size / pieces_needed(size * letters * BYTES_PER_LETTER))):
            yield batch, self._predict_batch(items.take(np.arange(batch.start, batch.stop)), with_deviations)

    def _predict_for_no_items(self, with_deviations: bool) -> Prediction:
        """Empty arrays, with the columns and the parts that any other prediction of this model has."""
        decision, scores = self.learned.decision, np.zeros((0, len(self.learned.categories) or 1))
        prediction = Prediction(
            scores=scores,
            chosen=None,
            probabilities=None if decision.calibration is None else scores,
            blank=np.zeros(0, bool),
            deviations=np.zeros(0) if with_deviations else None,
            familiarity=None if self.familiarity is None else np.zeros(0),
        )
        return prediction if self.learned.tested_as.numeric else prediction.decided_by(decision)

    def _predict_batch(self, items: Items, with_deviations: bool) -> Prediction:
        outputs = self.transform(items)
        value = outputs[self.node.name]
        assert not isinstance(value, ContextTable)
        raw, overlaps = self.learned.outputs_and_overlaps(value, len(items))
        prediction = self.learned.predict(raw, featureless(self.node, items, outputs, self.states))
        if self.familiarity is not None:
            read = {node.name: node.read(items) for node in self.node.walk() if not node.inputs}
            best = self.learned.decision.likeliest(prediction.scores, prediction.probabilities)
            found = self.familiarity.of(Observed(read, outputs, value, overlaps, prediction.scores, best))
            prediction = replace(prediction, familiarity=np.where(prediction.blank, 0.0, found))
        if with_deviations:
            prediction = replace(prediction, deviations=self.learned.deviations(value))
        return prediction

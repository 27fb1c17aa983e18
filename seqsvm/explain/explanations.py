"""Explaining a whole model, or the scores that it gives to items."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.items import ContextTable, Items
from seqsvm.core.progress import note
from seqsvm.core.stage import Stage
from seqsvm.core.threads import checkpoint, spans
from seqsvm.core.wording import first_few
from seqsvm.explain.expansions import ExpansionExplainer
from seqsvm.explain.machines import MachineExplainer
from seqsvm.explain.results import ItemExplanation, ModelExplanation, Track
from seqsvm.explain.shares import Explainer, Shares, Subject
from seqsvm.learners.expansion import Expansion
from seqsvm.model.graph import featureless
from seqsvm.model.predictor import Predictor

_ITEMS_PER_BATCH = 64
_MOST_PAIRS = 300


def explain_model(predictor: Predictor, top: int = 10, category: str | None = None) -> ModelExplanation:
    """The `top` words, k-mers, columns or support vectors for and against each category, or just one."""
    explainer, outputs = _explainer(predictor, top), _Outputs(predictor)
    sides = outputs.all_sides() if category is None else outputs.sides_of(outputs.find(category))
    categories = {}
    for side in sides:
        checkpoint()
        parts = explainer.weights(side.output, top)
        categories[side.name] = [shares.times(side.sign).listing(top) for shares in parts]
    return ModelExplanation(title_of(predictor), explainer.about_model, categories)


def item_explainer(
    predictor: Predictor, category: str | None, top: int
) -> Callable[[Items], Iterator[ItemExplanation]]:
    """Why each item of a batch has its score for `category`; by default, for each label that it is given.

    An item with no label is explained by its best category. One-vs-one explains a category against the
    rival that it did worst against.
    """
    return _ItemExplainer(predictor, category, top).explain


def title_of(predictor: Predictor) -> str:
    return predictor.about.get("title") or predictor.node.name


def reads_residues(predictor: Predictor) -> bool:
    return predictor.reading.kind in ("protein", "dna")


def _explainer(predictor: Predictor, top: int) -> Explainer:
    """A sum over support vectors is explained by its kernel, and any other machine by itself."""
    if top < 1:
        raise Error(f"top should be at least 1, not {top}")
    machine = predictor.learned.machine
    if isinstance(machine, Expansion):
        return ExpansionExplainer(predictor, machine)
    return MachineExplainer(predictor)


@dataclass(frozen=True)
class _Side:
    """One of a machine's outputs, with the sign that makes it speak for a category."""

    name: str
    output: int
    sign: int = 1


class _Outputs:
    """Which of a machine's outputs speak of which categories."""

    def __init__(self, predictor: Predictor) -> None:
        self.categories = predictor.learned.categories or ["value"]
        self.pairs = predictor.learned.machine.pairs()

    def find(self, category: str) -> int:
        if category not in self.categories:
            hint = did_you_mean(category, self.categories) or f"; it has {first_few(self.categories, 10)}"
            raise Error(f"the model has no category named {category}{hint}")
        return self.categories.index(category)

    def sides_of(self, column: int) -> list[_Side]:
        """The category's own output, or its pairs, each turned so that the category is the positive side."""
        if self.pairs is None:
            return [_Side(self.categories[column], column)]
        sides = []
        for output in np.flatnonzero((self.pairs == column).any(axis=1)).tolist():
            first, second = self.pairs[output]
            if first == column:
                sides.append(_Side(self._versus(first, second), output))
            else:
                sides.append(_Side(self._versus(second, first), output, sign=-1))
        return sides

    def all_sides(self) -> list[_Side]:
        if self.pairs is None:
            return [_Side(name, column) for column, name in enumerate(self.categories)]
        if len(self.pairs) > _MOST_PAIRS:
            note(f"Showing the first {_MOST_PAIRS} of {len(self.pairs):,} pairs; name a category for its own")
        return [_Side(self._versus(*pair), output) for output, pair in enumerate(self.pairs[:_MOST_PAIRS])]

    def weakest_side(self, column: int, outputs: Floats) -> _Side:
        """Of the category's sides, the one on which an item with these `outputs` does worst."""
        return min(self.sides_of(column), key=lambda side: side.sign * outputs[side.output])

    def _versus(self, first: int, second: int) -> str:
        return f"{self.categories[first]} vs {self.categories[second]}"


class _ItemExplainer:
    def __init__(self, predictor: Predictor, category: str | None, top: int) -> None:
        self._predictor, self._top = predictor, top
        self._explainer, self._outputs = _explainer(predictor, top), _Outputs(predictor)
        self._wanted = [] if category is None else [self._outputs.find(category)]

    def explain(self, items: Items) -> Iterator[ItemExplanation]:
        for span in spans(len(items), _ITEMS_PER_BATCH):
            yield from self._explain_batch(items.take(np.arange(span.start, span.stop)))

    def _explain_batch(self, items: Items) -> Iterator[ItemExplanation]:
        predictor, learned = self._predictor, self._predictor.learned
        by_pair = self._outputs.pairs is not None
        stages = predictor.transform(items)
        learner_input = stages[predictor.node.name]
        assert not isinstance(learner_input, ContextTable)
        raw = learned.outputs(learner_input, len(items))
        prediction = learned.predict(raw, featureless(predictor.node, items, stages, predictor.states))
        lineages = None if prediction.lineages is None else prediction.lineages.labels
        for row, scores in enumerate(prediction.scores):
            checkpoint()
            chosen = [] if prediction.chosen is None else np.flatnonzero(prediction.chosen[row]).tolist()
            chosen = [column for column in chosen if column < len(learned.classes)]
            chosen.sort(key=scores.__getitem__, reverse=True)
            labels = [self._outputs.categories[column] for column in chosen]
            if lineages and lineages[row]:  # one that stops early has no column
                labels = [lineages[row]]
            for column in self._wanted or chosen or [int(scores[: len(learned.classes) or 1].argmax())]:
                side = self._outputs.weakest_side(column, raw[row])
                bias, parts = self._explainer.contributions(Subject(items, stages, row), side.output)
                parts = [shares.times(side.sign) for shares in parts]
                method = self._explainer.about_items
                yield ItemExplanation(
                    id=items.ids[row],
                    description=items.descriptions[row] if items.descriptions else "",
                    labels=labels,
                    why_no_label=_why_blank(predictor) if prediction.blank[row] else "",
                    category=side.name,
                    score=float(side.sign * raw[row, side.output] if by_pair else scores[side.output]),
                    bias=side.sign * bias,
                    listings=[shares.listing(self._top) for shares in parts],
                    tracks=_tracks(items, row, parts, reads_residues(predictor)),
                    method=f"{method} It is that of one pair of classes." if by_pair else method,
                    is_value=not learned.categories,
                )


def _why_blank(predictor: Predictor) -> str:
    """An item is blank when no stage finds anything in it. If they look for different things, it has none."""
    reasons = {node.stage.why_blank for node in predictor.node.walk() if not node.inputs}
    return reasons.pop() if len(reasons) == 1 else Stage.why_blank


def _tracks(items: Items, row: int, parts: list[Shares], residues: bool) -> list[Track]:
    """Each field's contributions from every stage, whether it read that field or all of them joined."""
    texts = {name: column[row] for name, column in items.fields.items() if isinstance(column, list)}
    sums: dict[str, Floats] = {}
    for shares in parts:
        if shares.by_position is None:
            continue
        fields_read = list(texts) if shares.field is None else [shares.field]
        start = 0
        for name in fields_read:
            end = start + len(texts[name])
            sums[name] = sums.get(name, 0) + shares.by_position[start:end]
            start = end + 1  # fields are joined by a line end
    return [Track(name, text, sums[name], residues) for name, text in texts.items() if name in sums and text]
